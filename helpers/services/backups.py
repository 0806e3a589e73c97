"""Snapshots: when they are made, and going back to one."""

import sqlite3
from collections.abc import Callable

from ..base.errors import BadInput, Problem
from ..base.model import DAY, Row
from ..base.notices import Notices
from ..base.text import counted
from ..store import entries, index, snapshots, state
from ..store.database import connection
from ..store.snapshot_files import SHARE, Snapshot
from ..store.store import Store

_NO_ROOM = f"No snapshot was made: it would take more than {SHARE:.0%} of the disk's free space."


class Backups:
    def __init__(self, store: Store, notices: Notices, clock: Callable[[], float]) -> None:
        self._store = store
        self._notices = notices
        self._clock = clock

    def listed(self) -> list[Snapshot]:
        return self._store.snapshots.listed()

    def age(self) -> float | None:
        """Of the latest. One that a wrong clock has dated ahead does not count."""
        ages = (self._clock() - each.time for each in self.listed())
        return min((max(0, age) for age in ages if age > -1), default=None)

    def make(self, reason: str = "manual") -> Snapshot:
        if (made := self._store.snapshot(reason, self._clock())) is None:
            raise Problem(_NO_ROOM)
        return made

    def tend(self) -> None:
        """Keep the running copy in step, and make the day's snapshot."""
        if not self._store.path.exists():
            return
        age = self.age()
        if self._store.follow(self._clock()) and age is not None and age < DAY:
            return
        more = True
        while more:
            with self._store.writing() as db:
                more = index.merge(db)
        if self._store.snapshot("daily", self._clock()):
            self._notices.well("snapshots")
        else:
            self._notices.trouble("snapshots", "no-room", _NO_ROOM)

    def restore(self, name: str) -> str:
        """The entries become the snapshot's. What was forgotten stays so, and Honcho is left as it is."""
        self._store.mend()
        self._store.scrub()
        if (snapshot := next((each for each in self.listed() if each.name == name.strip()), None)) is None:
            raise BadInput("Nothing was restored: there is no snapshot of that name.")
        if not snapshots.is_sound(snapshot.path):
            raise Problem("Nothing was restored: that snapshot is damaged.")
        # Opened first, as the next one may push it out.
        with connection(snapshot.path) as old:
            old.execute("SELECT 1 FROM entries LIMIT 1").fetchall()
            before = self.make("restore")
            with self._store.snapshots.locked(), self._store.writing() as db:
                added, dropped = _go_back(db, old)
                self._store.new_epoch()
                self._store.snapshots.drop_running()
        self.tend()
        return (
            f"Restored: {counted(added, 'entry', 'entries')} came back, and {dropped:,} went. "
            f"Snapshot {before.name} holds the memory as it was a moment ago."
        )


def _go_back(db: sqlite3.Connection, old: sqlite3.Connection) -> tuple[int, int]:
    db.execute("CREATE TEMP TABLE wanted (key TEXT PRIMARY KEY)")
    added = 0
    for row in old.execute("SELECT * FROM entries ORDER BY id"):
        then = Row(entries.from_row(row), bool(row["archived"]))
        db.execute("INSERT INTO wanted VALUES (?)", (row["key"],))
        added += entries.add(db, then.entry)
        found = db.execute("SELECT * FROM entries WHERE key = ?", (row["key"],)).fetchone()
        if found and (now := Row(entries.from_row(found), bool(found["archived"]))) != then:
            entries.update(db, now, then)
    later = [key for (key,) in db.execute("SELECT key FROM entries WHERE key NOT IN wanted")]
    for key in later:
        entries.archive(db, key)
    db.execute("DELETE FROM entries WHERE key NOT IN wanted")
    state.drop(db, state.PROFILES)
    # Going back is no change for other machines to follow. What they share comes again.
    db.execute("DELETE FROM shared WHERE NOT is_gone")
    db.execute("DELETE FROM cursors")
    return added, len(later)
