"""Connections to the SQLite file.

The file uses a rollback journal, not WAL, and a connection lasts for one operation. The host backs
files up one by one and restores them in place, in its own process: WAL's second file would be copied
out of step, and truncating its memory-mapped index would crash the host. This way the store at rest
is one whole file, on any file system. No hook waits for it: they write to the spill file.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..base.paths import open_private
from . import migrations
from .errors import NEWER, StoreError, translate

LOCK_WAIT = 5.0


@contextmanager
def transaction(path: Path, *, write: bool, wait: float = LOCK_WAIT) -> Iterator[sqlite3.Connection]:
    """One transaction on the store, which is created and migrated first if need be."""
    try:
        if not path.exists():
            os.close(open_private(path, os.O_RDONLY))
        with closing(sqlite3.connect(path, timeout=wait, isolation_level=None)) as db:
            db.row_factory = sqlite3.Row
            _prepare(db, path)
            if write:
                # Forgotten text is overwritten, and readers are shut out only for the commit itself.
                db.execute("PRAGMA secure_delete = ON")
                db.execute("PRAGMA cache_spill = 8192")
            db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield db
            if write:
                db.execute("COMMIT")
    except (sqlite3.Error, OSError) as error:
        if fault := translate(error, path):
            raise fault from error
        raise


def _prepare(db: sqlite3.Connection, path: Path) -> None:
    found = migrations.version(db)
    if found > len(migrations.MIGRATIONS):
        raise StoreError(NEWER, path)
    if found < len(migrations.MIGRATIONS):
        db.execute("BEGIN IMMEDIATE")
        migrations.migrate(db)
        db.execute("COMMIT")
