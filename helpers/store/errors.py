"""Turns the faults of SQLite and of the disk into errors that a user can act on."""

import errno
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..base.errors import Problem

FULL = "full"
LOCKED = "locked"
READ_ONLY = "read-only"
CORRUPT = "corrupt"
NEWER = "newer"
FAILING = "failing"

_EXPLANATIONS = {
    FULL: "The disk that holds {path} is full. Free some space.",
    LOCKED: "Another program has locked {path}.",
    READ_ONLY: "{path} cannot be written. Make it and its folder writable.",
    CORRUPT: "{path} is damaged, or is being restored. If it stays so, it is rebuilt from what can be read "
    "and from a snapshot.",
    NEWER: "{path} was written by a newer Honcho Memory and is left untouched. Update the plugin.",
    FAILING: "{path} cannot be used ({detail}). Check the disk.",
}
_SQLITE_KINDS = {
    sqlite3.SQLITE_FULL: FULL,
    sqlite3.SQLITE_BUSY: LOCKED,
    sqlite3.SQLITE_LOCKED: LOCKED,
    sqlite3.SQLITE_READONLY: READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: READ_ONLY,
    sqlite3.SQLITE_PERM: READ_ONLY,
    sqlite3.SQLITE_CORRUPT: CORRUPT,
    sqlite3.SQLITE_NOTADB: CORRUPT,
    sqlite3.SQLITE_IOERR: FAILING,
}
_OS_KINDS = {
    errno.ENOSPC: FULL,
    errno.EDQUOT: FULL,
    errno.EFBIG: FULL,
    errno.EACCES: READ_ONLY,
    errno.EPERM: READ_ONLY,
    errno.EROFS: READ_ONLY,
}


class StoreError(Problem):
    """A fault of the store's file or of its disk."""

    def __init__(self, kind: str, path: Path, detail: object = "") -> None:
        super().__init__(_EXPLANATIONS[kind].format(path=path, detail=detail))
        self.kind = kind
        #: When the operation began that met it, by `time.monotonic`.
        self.since = time.monotonic()


@contextmanager
def translated(path: Path) -> Iterator[None]:
    """Raise a fault of the file or the disk as `StoreError`. A fault of the query is raised as it is."""
    try:
        yield
    except OSError as error:
        raise StoreError(_OS_KINDS.get(error.errno or 0, FAILING), path, error.strerror) from error
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if kind := CORRUPT if "Could not decode to UTF-8" in str(error) else _SQLITE_KINDS.get(code):
            raise StoreError(kind, path, error) from error
        raise
