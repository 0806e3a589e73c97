"""Opens connections and transactions on the SQLite file.

The file uses a rollback journal, not WAL, and an idle connection holds no lock. The host backs
files up one by one and restores them in place, in its own process: WAL's second file would be copied
out of step, and truncating its memory-mapped index would crash the host. This way the store at rest
is one whole file, on any file system. No hook waits for it: they write to the spill file.

Only SQLite may open the store or a snapshot. Closing a plain file drops every lock that the process has on
it, and lets another process write in the middle of a transaction.
"""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..base.paths import signature
from . import migrations, snapshot_files
from .errors import CORRUPT, NEWER, StoreError, translated

LOCK_WAIT = 5.0
# SQLite writes to the file before the commit only once twice as many bytes have changed.
_UNSPILLED = 16 * 2**20
_HIGHEST_VERSION = 1_000
# Forgotten text is overwritten, readers are shut out only for a commit itself, and 12 MB of pages are kept.
_SETTINGS = "PRAGMA secure_delete = ON; PRAGMA cache_spill = 8192; PRAGMA cache_size = 3000"
# Windows cannot replace or delete a file that is open.
_MOST_IDLE = 0 if os.name == "nt" else 3
#: The starts of the names of tables that a rebuild makes anew, or does without.
_NOT_KEPT = (
    "sqlite_",
    "note_",
    "search",
    "passages",
    "shelves",
    "vectors",
    "models",
    "links",
    "cursors",
    "import",
)


class Database:
    """The store's file, with a few connections that are kept, as each has read the schema and many pages.

    They are dropped when anything else has written to the file. It may be another store by then, which
    SQLite would not notice.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.RLock()
        self._idle: list[sqlite3.Connection] = []
        self._signature: tuple[int, int, int] | None = None

    @contextmanager
    def transaction(self, *, write: bool, wait: float = LOCK_WAIT) -> Iterator[sqlite3.Connection]:
        """Run one transaction on the store, which is created and migrated first if need be."""
        path, waiting = self._path, f"PRAGMA busy_timeout = {int(1000 * wait)}"
        with translated(path):
            if (now := signature(path)) is None:
                _require_new(path)
                snapshot_files.create(path)
            with self._lock:
                if now is None or now != self._signature:
                    self.close()
                    self._signature = now
                idle = self._idle
                db = idle.pop() if idle else None
            is_new, is_sound, db = db is None, False, db or _connect(path, wait)
            try:
                if is_new or write:
                    db.executescript(f"{waiting}; {_SETTINGS}" if is_new else waiting)
                    _prepare(db, path)
                    db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                else:
                    # The last of these takes the lock.
                    db.executescript(f"{waiting}; BEGIN; PRAGMA user_version")
                before = signature(path) if write else None
                yield db
                if write:
                    _require_untouched(db, path, before)
                    db.commit()
                    if before == self._signature:
                        self._signature = signature(path)
                db.rollback()
                is_sound = True
            finally:
                with self._lock:
                    if is_sound and idle is self._idle and len(idle) < _MOST_IDLE:
                        idle.append(db)
                    else:
                        db.close()

    def close(self) -> None:
        """Let go of the file until the next transaction."""
        with self._lock:
            idle, self._idle = self._idle, []
        for db in idle:
            db.close()

    __del__ = close


@contextmanager
def transaction(path: Path, *, write: bool) -> Iterator[sqlite3.Connection]:
    """Run one transaction on a store, with a connection of its own."""
    with closing(Database(path)) as database, database.transaction(write=write) as db:
        yield db


@contextmanager
def connection(path: Path, wait: float = LOCK_WAIT) -> Iterator[sqlite3.Connection]:
    """Connect to a file that exists. What is not committed at the end is rolled back."""
    with translated(path), closing(_connect(path, wait)) as db:
        yield db


def _connect(path: Path, wait: float) -> sqlite3.Connection:
    address = f"{path.absolute().as_uri()}?mode=rw"
    db = sqlite3.connect(address, timeout=wait, isolation_level=None, check_same_thread=False, uri=True)
    db.row_factory = sqlite3.Row
    return db


def _prepare(db: sqlite3.Connection, path: Path) -> None:
    if (found := migrations.version(db)) == len(migrations.MIGRATIONS):
        return
    if found < 0 or found > len(migrations.MIGRATIONS):
        raise StoreError(NEWER if 0 < found < _HIGHEST_VERSION else CORRUPT, path)
    if not found:
        _require_new(path)
    db.execute("BEGIN IMMEDIATE")
    if 0 < migrations.version(db) < len(migrations.MIGRATIONS) and snapshot_files.has_room(path):
        with snapshot_files.draft(snapshot_files.named(path, "update", time.time())) as draft:
            copy(path, draft)
    migrations.migrate(db)
    db.execute("COMMIT")


def copy(path: Path, to: Path) -> None:
    """Copy a database. Hold its write lock meanwhile, or a waiting writer would shut all readers out."""
    with connection(path) as source, connection(to) as target:
        target.execute("PRAGMA journal_mode = OFF")
        source.backup(target)


def vacuum(path: Path) -> None:
    """Rewrite the file. `secure_delete` clears a row, but not the copies that it left when it was moved."""
    with connection(path) as db:
        db.execute("VACUUM")


def has_fts5() -> bool:
    with closing(sqlite3.connect(":memory:")) as db:
        return bool(db.execute("SELECT sqlite_compileoption_used('ENABLE_FTS5')").fetchone()[0])


def columns(db: sqlite3.Connection, table: str, schema: str = "main") -> dict[str, str | None]:
    """Return the table's stored columns in order, each with its default as SQL; none without the table."""
    return {row[1]: row[4] for row in db.execute(f"PRAGMA {schema}.table_info({table})")}


def kept_tables(db: sqlite3.Connection, schema: str = "main") -> list[str]:
    """Return the tables that the running copy follows, and a rebuild takes over."""
    names = db.execute(f"SELECT name FROM {schema}.sqlite_master WHERE type = 'table'")
    return [name for (name,) in names if not name.startswith(_NOT_KEPT)]


def _require_new(path: Path) -> None:
    """Refuse to start a store beside snapshots. It was emptied, or is being restored just now."""
    if snapshot_files.folder_of(path).exists():
        raise StoreError(CORRUPT, path)


def _require_untouched(db: sqlite3.Connection, path: Path, before: tuple[int, int, int] | None) -> None:
    """Refuse to commit into a file that the host's restore, which takes no lock, has replaced meanwhile."""
    if (now := signature(path)) == before:
        return
    if now and before and now[1] >= before[1]:
        (size,) = db.execute(
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        ).fetchone()
        _, journal, _ = signature(f"{path}-journal") or (0, 0, 0)
        if size - before[1] + journal > _UNSPILLED:
            return
    raise StoreError(CORRUPT, path)
