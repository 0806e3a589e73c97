"""Rewrites the store's file after something was forgotten."""

import sqlite3
from contextlib import closing
from pathlib import Path

from .database import LOCK_WAIT
from .errors import translate


def compact(path: Path, wait: float = LOCK_WAIT) -> None:
    """Call it once the deleting transaction is committed. It takes about as long as copying the file.

    `secure_delete` overwrites a row where it stands. But when SQLite moves rows between pages it leaves
    old copies in the pages' unused space, and only VACUUM, which no transaction may hold, clears those.
    """
    try:
        with closing(sqlite3.connect(path, timeout=wait, isolation_level=None)) as db:
            db.execute("VACUUM")
    except (sqlite3.Error, OSError) as error:
        if fault := translate(error, path):
            raise fault from error
        raise
