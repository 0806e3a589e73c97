"""Makes a store's snapshots, keeps its running copy in step, and carries forgetting into them all.

A snapshot has the tables that the store had then, less the index, which can be made again. With the store
attached to it as `live`, a few statements bring it up to date. They name their columns, as the store may
have gained some since.
"""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from ..base.files import exclusively
from ..base.model import MESSAGE, WORDED, edited_stem
from ..base.paths import signature
from . import database, entries, forgotten, state
from . import snapshot_files as files
from .database import connection
from .errors import CORRUPT, LOCKED, StoreError
from .snapshot_files import Snapshot

_INDEX_TABLES = ("search", "passages", "shelves", "vectors", "models", "links", "note_cards", "note_terms")
#: A snapshot's version. Put in a store's place, it is taken for a damaged one, and so gets an index.
_SLIM = -1
# A draft is thrown away after a crash, so only its last write has to wait for the disk.
_UNGUARDED = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF"
_PATIENCE = 600.0
# Only a message keeps its words for as long as it keeps its key.
_CHANGEABLE = f"INDEXED BY entries_by_person WHERE kind != '{MESSAGE}'"


class Snapshots:
    """The snapshots of one store, and its running copy."""

    def __init__(self, store: Path, writing: Callable[[], AbstractContextManager[object]]) -> None:
        self._store = store
        self._writing = writing
        self._running = files.running_copy(store)

    def listed(self) -> list[Snapshot]:
        return files.listed(self._store)

    def best_first(self) -> list[Path]:
        return [path for path in (self._running, *(each.path for each in self.listed())) if path.exists()]

    def make(self, reason: str, now: float) -> Snapshot | None:
        """Return a new snapshot, or None if the disk has no room for one."""
        if self._running.exists():
            self.update_running_copy(now)
        with self.locked():
            if not files.has_room(self._store):
                return None
            self._copy_to(path := files.named(self._store, reason, now))
            with files.draft(self._running) as draft:
                database.copy(path, draft)
            if reason != files.RESTORE:
                files.rotate(self._store, now)
            return next(each for each in self.listed() if each.path == path)

    def update_running_copy(self, now: float, *, whole: bool = True) -> None:
        """Bring the running copy up to date, or make one. If not `whole`, it gets only the new messages."""
        # Its time of change is set to the store's, and so tells any process that it is up to date.
        own, live = signature(self._running), signature(self._store)
        if not live or (own and own[0] == live[0]):
            return
        with self.locked():
            with _dropped_if_damaged(self._running), self._writing():
                changed = self._store.stat().st_mtime_ns
                if self._running.exists() and self._take_new(now, whole):
                    # A copy that lacks something is dated earlier, but not so early that no ZIP can hold it.
                    os.utime(self._running, ns=(changed, changed if whole else changed - 60 * 10**9))
                    return
            files.remove(self._running)
            if files.has_room(self._store):
                self._copy_to(self._running)

    def drop_running(self) -> None:
        files.remove(self._running)

    def forget(self) -> None:
        """Take out of every snapshot what was forgotten or corrected, and nothing else."""
        with self.locked():
            files.remove_drafts(self._store)
            for path in self.best_first():
                with _dropped_if_damaged(path):
                    _slim(path)
                    with self._writing(), self._attached(path) as db:
                        _take_losses(db)

    def compact(self) -> None:
        """Rewrite every snapshot and then the store, which is the only one that anybody waits for."""
        with self.locked():
            for path in self.best_first():
                with _dropped_if_damaged(path):
                    database.vacuum(path)
            database.vacuum(self._store)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the snapshots' lock, which is taken before the store's own."""
        # The store must exist, as the snapshots' folder says that it does.
        with self._writing():
            pass
        with exclusively(files.folder_of(self._store) / "snapshots.lock", _PATIENCE) as held:
            if not held:
                raise StoreError(LOCKED, files.folder_of(self._store))
            yield

    def _copy_to(self, path: Path) -> None:
        with files.draft(path) as draft:
            with self._writing(), connection(self._store) as live, connection(draft) as db:
                db.executescript(_UNGUARDED)
                live.backup(db)
            _slim(draft, _UNGUARDED)

    def _take_new(self, now: float, whole: bool) -> bool:
        """Add the store's changes to the running copy. Return False if it must be made anew."""
        with self._attached(self._running) as db:
            latest = f"SELECT id, key FROM main.entries WHERE kind = '{MESSAGE}' ORDER BY id DESC LIMIT 1"
            top, key = db.execute(latest).fetchone() or (0, "")
            known = (
                "SELECT 1 FROM live.entries WHERE id = :top AND key = :key"
                " UNION SELECT 1 FROM live.forgotten WHERE mark = :key"
            )
            if not top or db.execute(known, {"top": top, "key": key}).fetchone():
                return _add_changes(db, top, whole)
        # A backup was put in the store's place, and this is all that is left of the memory before it.
        self._running.replace(files.named(self._store, files.RESTORE, now))
        return False

    @contextmanager
    def _attached(self, path: Path) -> Iterator[sqlite3.Connection]:
        with connection(path) as db:
            if not db.execute("PRAGMA user_version").fetchone()[0]:
                raise StoreError(CORRUPT, path)
            db.executescript("PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON; PRAGMA temp_store = 2")
            db.execute("ATTACH ? AS live", (str(self._store),))
            db.execute("BEGIN")
            yield db
            db.execute("COMMIT")


@contextmanager
def _dropped_if_damaged(path: Path) -> Iterator[None]:
    """Delete the snapshot if it is damaged. The same error may be the attached store's."""
    try:
        yield
    except StoreError as fault:
        if fault.kind != CORRUPT or not path.exists() or is_sound(path):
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


def _slim(path: Path, pragmas: str = "") -> None:
    with connection(path) as db:
        if (version := db.execute("PRAGMA user_version").fetchone()[0]) == _SLIM:
            return
        if not version:
            raise StoreError(CORRUPT, path)
        db.executescript(f"PRAGMA secure_delete = OFF; {pragmas}")
        triggers = db.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall()
        drops = "".join(f"DROP TABLE IF EXISTS {table};" for table in _INDEX_TABLES)
        drops += "".join(f"DROP TRIGGER {name};" for (name,) in triggers)
        # The names of imported files may hold words that are forgotten later.
        drops += "UPDATE imports SET files = '';" * ("files" in database.columns(db, "imports"))
        db.executescript(f"BEGIN; {drops} COMMIT; VACUUM")
        db.executescript(f"PRAGMA synchronous = FULL; PRAGMA user_version = {_SLIM}")


def _add_changes(db: sqlite3.Connection, last_message: int, whole: bool) -> bool:
    """Return False, and change nothing, if the store has been migrated since the copy was made."""
    tables = database.kept_tables(db, "live")
    if any(database.columns(db, table) != database.columns(db, table, "live") for table in tables):
        return False
    stored = ", ".join(database.columns(db, "entries"))
    db.execute(
        f"INSERT OR IGNORE INTO main.entries SELECT {stored} FROM live.entries WHERE id > ? AND +kind = ?",
        (last_message, MESSAGE),
    )
    (sent,) = db.execute(
        "SELECT id FROM main.outbox WHERE +key != '' ORDER BY id DESC LIMIT 1"
    ).fetchone() or (0,)
    db.execute("INSERT OR REPLACE INTO main.outbox SELECT * FROM live.outbox WHERE id > ?", (sent,))
    _mirror(db, "destinations")
    # These compare whole tables.
    if whole:
        _mirror(db, "entries", _CHANGEABLE)
        _take_marks(db)
        for table in set(tables) - {"entries", "outbox", "forgotten", "destinations"}:
            _mirror(db, table)
    return True


def _take_losses(db: sqlite3.Connection) -> None:
    """Delete what was forgotten, and give what was corrected its present words."""
    _take_marks(db)
    state.drop(db, state.PROFILES)
    erased = (
        "SELECT substr(key, length(:mark) + 1) FROM live.state WHERE key > :mark AND key < :mark || x'ff'"
    )
    lost = db.execute(
        f"SELECT key FROM main.entries WHERE key IN forgotten OR key IN ({erased})", {"mark": entries.ERASED}
    )
    for key in [*(key for (key,) in lost), *_forgotten_unseen(db)]:
        present = db.execute(
            "SELECT key, text, data FROM live.entries WHERE key = :key OR key BETWEEN :stem AND :stem || 'g'",
            {"key": key, "stem": edited_stem(key)},
        ).fetchone()
        reword = "UPDATE OR IGNORE main.entries SET (key, text, data) = (?, ?, ?) WHERE key = ?"
        if not (present and db.execute(reword, (*present, key)).rowcount):
            db.execute("DELETE FROM main.entries WHERE key = ?", (key,))
    state.prune_transcripts(db)


def _forgotten_unseen(db: sqlite3.Connection) -> Iterator[str]:
    """Yield the keys of what a forget would have taken, had the store still held it so.

    That is an earlier wording, or a command that has left the log of activity.
    """
    rows = f"SELECT key, person, chat, time, text, data FROM {{}}.entries {_CHANGEABLE}"
    differing = db.execute(f"{rows.format('main')} EXCEPT {rows.format('live')}").fetchall()
    for key, person, chat, time, text, data in differing:
        fields = json.loads(data or "{}")
        text = " ".join([text, *(str(fields.get(name, "")) for name in WORDED)])
        speaker = forgotten.speaker(person)
        until = max(forgotten.chat_until(db, each) for each in (chat, speaker, forgotten.speaker("")))
        if time <= until or forgotten.words_filter(db, speaker)(text, 0):
            yield key


def _take_marks(db: sqlite3.Connection) -> None:
    """Copy what was forgotten, and the deletions that Honcho is still owed, which a rebuild needs."""
    db.execute(
        "INSERT INTO main.forgotten (mark) SELECT mark FROM live.forgotten EXCEPT SELECT mark FROM forgotten"
    )
    _mirror(db, "destinations")
    _mirror(db, "outbox", "WHERE key = ''")


def _mirror(db: sqlite3.Connection, table: str, which: str = "") -> None:
    """Make these rows the same as the store's, writing only those that differ."""
    names = ", ".join(database.columns(db, table).keys() & database.columns(db, table, "live").keys())
    own, live = (f"SELECT {names} FROM {schema}.{table} {which}" for schema in ("main", "live"))
    keys = db.execute("SELECT name FROM pragma_table_info(?, 'main') WHERE pk", (table,))
    key = ", ".join(name for (name,) in keys) or names
    db.execute(f"DELETE FROM main.{table} WHERE ({key}) IN (SELECT {key} FROM ({own} EXCEPT {live}))")
    db.execute(f"INSERT OR REPLACE INTO main.{table} ({names}) {live} EXCEPT {own}")
