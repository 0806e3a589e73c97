"""Makes the snapshots when they are due, and goes back to one."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, replace

from ..base.errors import BadInput, Problem
from ..base.model import DAY, NOTE, Row
from ..base.text import counted
from ..notes import noticing
from ..store import forgotten, outbox, restoring, shared, snapshots, state, written
from ..store.database import connection
from ..store.restoring import Difference
from ..store.snapshot_files import RESTORE, SHARE, Snapshot
from ..store.store import Store
from ..sync import merging

_NO_ROOM = f"No snapshot was made: it would take more than {SHARE:.0%} of the disk's free space."
#: The names of the snapshots from before a restore whose entries the store is known to hold.
_ADOPTED = "adopted-snapshots"
_ELSEWHERE = (
    " Only this machine goes back: Honcho and your other machines keep what they have,"
    " and still get what waits for them."
)
# Comparing a store of more bytes with its running copy is too slow to do after every answer.
_SMALL, _FOLLOW_EVERY = 5 * 2**20, 60.0


@dataclass(frozen=True, slots=True)
class Preview:
    """The numbers of entries that restoring a snapshot would change."""

    back: int
    going: int
    changed: int
    is_shared: bool

    def __str__(self) -> str:
        return (
            f"{counted(self.back, 'entry', 'entries')} will come back, {self.going:,} will go, and"
            f" {self.changed:,} will change back. What was forgotten or corrected stays so."
            f" A new snapshot keeps the present, so you can undo this.{_ELSEWHERE * self.is_shared}"
        )


class Backups:
    """Makes, lists and restores the snapshots of one store."""

    def __init__(self, store: Store, clock: Callable[[], float]) -> None:
        self._store = store
        self._clock = clock
        self._followed = 0.0

    def listed(self) -> list[Snapshot]:
        return self._store.snapshots.listed()

    def age(self) -> float | None:
        """Return the age of the latest, leaving out a restore's and any that a wrong clock dated ahead."""
        ages = (self._clock() - each.time for each in self.listed() if each.reason != RESTORE)
        return min((max(0, age) for age in ages if age > -1), default=None)

    def make(self, reason: str = "manual") -> Snapshot:
        if (made := self._store.snapshot(reason, self._clock())) is None:
            raise Problem(_NO_ROOM)
        return made

    def tend(self) -> None:
        """Keep the running copy in step, and make the day's snapshot."""
        if not self._store.path.exists():
            return
        self._store.scrub()
        now, is_small = self._clock(), self._store.path.stat().st_size <= _SMALL
        if whole := is_small or abs(now - self._followed) >= _FOLLOW_EVERY:
            self._followed = now
        self._store.update_running_copy(now, whole=whole)
        self._adopt()
        if (age := self.age()) is not None and age < DAY:
            return
        self._store.compact()
        if not self._store.snapshot("daily", self._clock()):
            raise Problem(_NO_ROOM)

    def preview(self, name: str) -> Preview:
        with connection(self._find(name).path) as old, self._store.reading() as db:
            return _preview(db, restoring.compare(db, old))

    def restore(self, name: str) -> str:
        """Make this machine's entries those of the snapshot, and return what the user is told."""
        snapshot = self._find(name)
        before = self.make(RESTORE)
        with self._store.snapshots.locked(), connection(snapshot.path) as old, self._store.writing() as db:
            restoring.adopt(db, old)
            difference = restoring.compare(db, old)
            restoring.apply(db, difference)
            written.go_back(db, old)
            noticing.go_back(db, old)
            _keep_here(db, [then for _, then in difference.changed], restoring.waiting_changes(old))
            # Honcho's copy of a newer wording would show among its conclusions.
            newer = {now.entry.text for now, then in difference.changed if now.entry.text != then.entry.text}
            forgotten.add(db, map(forgotten.note_mark, newer))
            state.drop(db, state.PROFILES)
            self._store.new_epoch()
            self._store.snapshots.drop_running()
            done = _preview(db, difference)
        self.tend()
        return (
            f"Restored: {counted(done.back, 'entry', 'entries')} came back, {done.going:,} went, and"
            f" {done.changed:,} changed back. To undo this, restore snapshot {before.name}."
        )

    def _find(self, name: str) -> Snapshot:
        self._store.mend()
        self._store.fold()
        self._store.scrub()
        if (snapshot := next((each for each in self.listed() if each.name == name.strip()), None)) is None:
            raise BadInput("Nothing was restored: there is no snapshot of that name.")
        if not snapshots.is_sound(snapshot.path):
            raise Problem("Nothing was restored: that snapshot is damaged. Choose another.")
        return snapshot

    def _adopt(self) -> None:
        """Let a forget find what the host's restore, or an earlier version's, left only in a snapshot."""
        adopted = self._store.read(state.get, _ADOPTED) or []
        for snapshot in (each for each in self.listed() if each.reason == RESTORE):
            if snapshot.name not in adopted:
                with self._store.snapshots.locked(), self._store.writing() as db:
                    if snapshots.is_sound(snapshot.path):
                        with connection(snapshot.path) as old:
                            restoring.adopt(db, old)
                    state.put(db, _ADOPTED, adopted := [*adopted, snapshot.name])


def _preview(db: sqlite3.Connection, difference: Difference) -> Preview:
    changed = {now.entry.key for now, _ in difference.changed}.difference(difference.back)
    return Preview(len(difference.back), len(difference.going), len(changed), bool(outbox.destinations(db)))


def _keep_here(db: sqlite3.Connection, changed: list[Row], waiting: set[tuple[str, int]]) -> None:
    """Keep these changes from the other machines, except one that was waiting for them, and still is."""
    for row in changed:
        for place in shared.published_in(db, row.entry.key):
            known = shared.get(db, row.entry.key, place)
            if (known.key, known.revision) in waiting:
                shared.put(db, replace(known, base={}, is_restored=False))
            else:
                base = merging.outline(merging.form(row))
                # A note that is edited again is meant as it stands. Lines and counts are merged.
                known = replace(known, is_restored=row.entry.kind != NOTE)
                shared.put(db, replace(known, base=base, edited=0, is_due=known.corrects))
