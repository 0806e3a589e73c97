"""Names, lists, creates and rotates the files of a store's snapshots."""

import re
import shutil
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from ..base.paths import signature

RESTORE = "restore"
#: For each reason: how many are kept, and how it is told. A restore's are kept for good, to undo it.
REASONS = {
    "daily": (3, "daily"),
    "manual": (3, "made by you"),
    "import": (1, "after an import"),
    "update": (1, "before an update"),
    RESTORE: (None, "before a restore"),
}
#: Of the disk's space that is free or theirs.
SHARE = 0.25
_STAMP = "%Y%m%d-%H%M%S-%f"
_NAME = re.compile(rf"(\d{{8}})-(\d{{6}})-(\d{{6}})-({'|'.join(REASONS)})")


@dataclass(frozen=True, slots=True)
class Snapshot:
    """The file of one snapshot."""

    path: Path
    time: float
    reason: str
    size: int

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def description(self) -> str:
        when = datetime.fromtimestamp(self.time).astimezone()
        return f"{when:%Y-%m-%d %H:%M}, {REASONS[self.reason][1]}, {self.size / 1e6:,.1f} MB"


def folder_of(store: Path) -> Path:
    return store.with_name("snapshots")


def running_copy(store: Path) -> Path:
    """Return the path of the copy that follows the store, and so is no point in time."""
    return folder_of(store) / "running.db"


def listed(store: Path) -> list[Snapshot]:
    """Return the snapshots, the latest first."""
    found = []
    for path in sorted(folder_of(store).glob("*.db"), reverse=True):
        if (name := _NAME.fullmatch(path.stem)) and (seen := signature(path)):
            time = datetime.fromisoformat(f"{name[1]}T{name[2]}.{name[3]}Z").timestamp()
            found.append(Snapshot(path, time, name[4], seen[1]))
    return found


def named(store: Path, reason: str, now: float) -> Path:
    """Return the path for a new snapshot, which sorts after the others even if the clock stands still."""
    now = max([now, *(each.time + 0.001 for each in listed(store) if each.time < now + 1)])
    return folder_of(store) / f"{datetime.fromtimestamp(now, UTC):{_STAMP}}-{reason}.db"


def create(path: Path) -> None:
    """Make an empty database for its owner alone, without opening it as a plain file."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    sqlite3.connect(path).close()
    path.chmod(0o600)


@contextmanager
def draft(target: Path) -> Iterator[Path]:
    """Yield an empty database, which takes the target's place if the block ends well."""
    remove(path := target.with_suffix(".draft"))
    create(path)
    try:
        yield path
        remove(target)
        path.replace(target)
    finally:
        remove(path)


def remove_drafts(store: Path) -> None:
    for path in folder_of(store).glob("*"):
        if path.suffix in (".draft", ".draft-journal", ".tmp"):
            path.unlink(missing_ok=True)


def has_room(store: Path) -> bool:
    """Return whether another fits. It is as large as the store while it is being made."""
    return store.stat().st_size <= _allowance(store)


def rotate(store: Path, now: float) -> None:
    """Delete the oldest, and before them those that a wrong clock dated ahead, which would outlast all."""
    kept: Counter[str] = Counter()
    _, used, _ = signature(running_copy(store)) or (0, 0, 0)
    allowance = _allowance(store)
    for snapshot in sorted(listed(store), key=lambda each: each.time > now + 1):
        if (most := REASONS[snapshot.reason][0]) is None:
            continue
        if kept and (kept[snapshot.reason] == most or used + snapshot.size > allowance):
            remove(snapshot.path)
        else:
            kept[snapshot.reason] += 1
            used += snapshot.size


def remove(path: Path) -> None:
    for suffix in ("", "-journal"):
        path.with_name(path.name + suffix).unlink(missing_ok=True)


def _allowance(store: Path) -> float:
    return SHARE * (shutil.disk_usage(store.parent).free + sum(each.size for each in listed(store)))
