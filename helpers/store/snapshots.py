"""Makes a store's snapshots, keeps its running copy in step, and carries forgetting into them all.

A snapshot has the store's own tables and no index, which can be made again. With the store attached to it
as `live`, a few statements bring it up to date.
"""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from ..base.files import replacing
from ..base.model import MESSAGE, edited_stem
from ..base.paths import signature
from . import snapshot_files as files
from . import state, traces
from .database import connection, copy
from .errors import CORRUPT, LOCKED, StoreError
from .locks import exclusively
from .snapshot_files import Snapshot

_INDEX_TABLES = ("search", "passages", "shelves", "vectors", "models")
#: Its version. Put in a store's place, it is taken for a damaged one, and so gets an index.
_SLIM = -1
_PATIENCE = 600.0
# Only a message keeps its words for as long as it keeps its key.
_CHANGEABLE = f"entries INDEXED BY entries_by_person WHERE kind != '{MESSAGE}'"


class Snapshots:
    def __init__(self, store: Path, writing: Callable[[], AbstractContextManager[object]]) -> None:
        self._store = store
        self._writing = writing
        self._running = files.running_copy(store)

    def listed(self) -> list[Snapshot]:
        return files.listed(self._store)

    def best_first(self) -> list[Path]:
        return [path for path in (self._running, *(each.path for each in self.listed())) if path.exists()]

    def make(self, reason: str, now: float) -> Snapshot | None:
        """None if the disk has no room for one."""
        with self.locked():
            if not files.has_room(self._store):
                return None
            with files.draft(self._store, reason, now) as draft:
                with self._writing():
                    copy(self._store, draft)
                _slim(draft)
                files.remove(self._running)
                with draft.open("rb") as source, replacing(self._running) as target:
                    shutil.copyfileobj(source, target)
            files.rotate(self._store, now)
            return next(each for each in self.listed() if each.path == draft.with_suffix(".db"))

    def follow(self, now: float) -> bool:
        """Bring the running copy up to date. False if there is none, or it is of another store by now."""
        # Its time of change is set to the store's, and so tells any process that it is up to date.
        own, live = signature(self._running), signature(self._store)
        if not own or not live or own[0] == live[0]:
            return bool(own)
        with self.locked(), self._writing():
            changed = self._store.stat().st_mtime_ns
            with _dropped_if_damaged(self._running):
                if self._change(self._running, _take_new):
                    os.utime(self._running, ns=(changed, changed))
                elif self._running.exists():
                    # A backup was restored, and this is all that is left of the memory before it.
                    self._running.replace(files.named(self._store, "restore", now))
        return self._running.exists()

    def drop_running(self) -> None:
        files.remove(self._running)

    def forget(self) -> None:
        """Take out of every snapshot what the store no longer holds, or holds in other words."""
        with self.locked():
            for path in files.folder_of(self._store).glob("*"):
                if path.suffix in (".draft", ".draft-journal", ".tmp"):
                    path.unlink(missing_ok=True)
            for path in self.best_first():
                with _dropped_if_damaged(path):
                    _slim(path)
                    with self._writing():
                        self._change(path, _take_losses)
                    traces.clear(path)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Take it before the store's own lock. The store must exist, as the folder says that it does."""
        with self._writing():
            pass
        with exclusively(files.folder_of(self._store) / "snapshots.lock", _PATIENCE) as held:
            if not held:
                raise StoreError(LOCKED, files.folder_of(self._store))
            yield

    def _change(self, path: Path, change: Callable[[sqlite3.Connection], bool]) -> bool:
        if not path.exists():
            return False
        with connection(path) as db:
            if not db.execute("PRAGMA user_version").fetchone()[0]:
                raise StoreError(CORRUPT, path)
            db.execute("PRAGMA secure_delete = ON")
            db.execute("PRAGMA temp_store = MEMORY")
            db.execute("ATTACH ? AS live", (str(self._store),))
            db.execute("BEGIN")
            is_done = change(db)
            db.execute("COMMIT")
        return is_done


@contextmanager
def _dropped_if_damaged(path: Path) -> Iterator[None]:
    """Only if it is the snapshot that is damaged: the same error may be the attached store's."""
    try:
        yield
    except StoreError as fault:
        if fault.kind != CORRUPT or is_sound(path):
            raise
        files.remove(path)


def is_sound(path: Path) -> bool:
    try:
        with connection(path) as db:
            has_entries = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'entries'").fetchone()
            return bool(has_entries) and db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok"
    except StoreError as fault:
        if fault.kind != CORRUPT:
            raise
        return False


def _slim(path: Path) -> None:
    with connection(path) as db:
        if (version := db.execute("PRAGMA user_version").fetchone()[0]) == _SLIM:
            return
        if not version:
            raise StoreError(CORRUPT, path)
        db.execute("PRAGMA secure_delete = OFF")
        drops = "".join(f"DROP TABLE IF EXISTS {table};" for table in _INDEX_TABLES)
        db.executescript(f"BEGIN; {drops} COMMIT; VACUUM; PRAGMA user_version = {_SLIM}")


def _take_new(db: sqlite3.Connection) -> bool:
    """False, and nothing is changed, if the store has not grown out of this copy."""
    latest = f"SELECT id, key FROM main.entries WHERE kind = '{MESSAGE}' ORDER BY id DESC LIMIT 1"
    top, key = db.execute(latest).fetchone() or (0, "")
    known = (
        "SELECT 1 FROM live.entries WHERE id = ? AND key = ?"
        " UNION SELECT 1 FROM live.forgotten WHERE mark = ?"
    )
    is_current = db.execute("SELECT 1 FROM main.sqlite_master WHERE name = 'shared'").fetchone()
    if not is_current or (top and not db.execute(known, (top, key, key)).fetchone()):
        return False
    _mirror(db, _CHANGEABLE, "id")
    db.execute("INSERT OR IGNORE INTO main.entries SELECT * FROM live.entries WHERE id > ?", (top,))
    (sent,) = db.execute("SELECT coalesce(max(id), 0) FROM main.outbox WHERE key != ''").fetchone()
    db.execute("INSERT OR REPLACE INTO main.outbox SELECT * FROM live.outbox WHERE id > ?", (sent,))
    _take_marks(db)
    _mirror(db, "state", "key")
    _mirror(db, "shared", "key, place")
    _mirror(db, "usage", "day, what")
    return True


def _take_losses(db: sqlite3.Connection) -> bool:
    """An entry that was edited stands there in its new words."""
    gone = "SELECT key FROM main.entries WHERE key NOT IN (SELECT key FROM live.entries)"
    own, live = (f"SELECT key, text FROM {name}.{_CHANGEABLE}" for name in ("main", "live"))
    reworded = f"SELECT key FROM ({own} EXCEPT {live})"
    db.create_function("edited_stem", 1, edited_stem)
    db.execute(
        "CREATE TEMP TABLE lost AS SELECT id, key, edited_stem(key) AS stem FROM main.entries"
        f" WHERE key IN ({gone}) OR key IN ({reworded})"
    )
    db.execute("DELETE FROM main.entries WHERE id IN (SELECT id FROM lost)")
    # Row numbers tell nothing, as a restore and a rebuild give out new ones.
    _, *names = (f"e.{row[1]}" for row in db.execute("PRAGMA main.table_info(entries)"))
    db.execute(
        f"INSERT OR IGNORE INTO main.entries SELECT lost.id, {', '.join(names)}"
        " FROM lost CROSS JOIN live.entries AS e"
        " WHERE e.key = lost.key OR e.key BETWEEN lost.stem AND lost.stem || 'g'"
    )
    state.drop(db, state.PROFILES)
    _take_marks(db)
    return True


def _take_marks(db: sqlite3.Connection) -> None:
    """What was forgotten, and the deletions that Honcho is still owed."""
    db.execute("INSERT INTO main.forgotten SELECT * FROM live.forgotten EXCEPT SELECT * FROM main.forgotten")
    _mirror(db, "destinations", "id")
    _mirror(db, "outbox WHERE key = ''", "id")


def _mirror(db: sqlite3.Connection, rows: str, identity: str) -> None:
    """Make these rows the same as the store's, writing only those that differ."""
    table, own, live = rows.split()[0], f"SELECT * FROM main.{rows}", f"SELECT * FROM live.{rows}"
    db.execute(
        f"DELETE FROM main.{table} WHERE ({identity}) IN (SELECT {identity} FROM ({own} EXCEPT {live}))"
    )
    db.execute(f"INSERT OR REPLACE INTO main.{table} {live} EXCEPT {own}")
