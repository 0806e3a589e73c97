"""Where a store's snapshots lie, how they are named, and how many are kept."""

import os
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from ..base.paths import open_private, signature

#: For each reason: how many are kept, and how it is told.
REASONS = {
    "daily": (3, "daily"),
    "manual": (3, "made by you"),
    "import": (1, "after an import"),
    "update": (1, "before an update"),
    "restore": (1, "before a restore"),
}
#: Of the disk's space that is free or theirs.
SHARE = 0.25
_STAMP = "%Y%m%d-%H%M%S-%f"
_NAME = re.compile(rf"(\d{{8}}-\d{{6}}-\d{{6}})-({'|'.join(REASONS)})")


@dataclass(frozen=True, slots=True)
class Snapshot:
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
    """It is no point in time: it follows the store."""
    return folder_of(store) / "running.db"


def listed(store: Path) -> list[Snapshot]:
    """The latest first."""
    found = []
    for path in sorted(folder_of(store).glob("*.db"), reverse=True):
        if (name := _NAME.fullmatch(path.stem)) and (seen := signature(path)):
            time = datetime.strptime(name[1], _STAMP).replace(tzinfo=UTC).timestamp()
            found.append(Snapshot(path, time, name[2], seen[1]))
    return found


def named(store: Path, reason: str, now: float) -> Path:
    return folder_of(store) / f"{datetime.fromtimestamp(now, UTC):{_STAMP}}-{reason}.db"


@contextmanager
def draft(store: Path, reason: str, now: float) -> Iterator[Path]:
    """An empty file, which becomes a snapshot if the block ends well."""
    path = named(store, reason, now).with_suffix(".draft")
    os.close(open_private(path, os.O_WRONLY | os.O_TRUNC))
    try:
        yield path
        path.replace(path.with_suffix(".db"))
    finally:
        remove(path)


def has_room(store: Path) -> bool:
    """One is as large as the store while it is being made."""
    return store.stat().st_size <= _allowance(store)


def rotate(store: Path, now: float) -> None:
    """Those that a wrong clock dated ahead go first, or they would outlast all others."""
    kept: Counter[str] = Counter()
    _, used, _ = signature(running_copy(store)) or (0, 0, 0)
    allowance = _allowance(store)
    for snapshot in sorted(listed(store), key=lambda each: each.time > now + 1):
        if kept and (
            kept[snapshot.reason] == REASONS[snapshot.reason][0] or used + snapshot.size > allowance
        ):
            remove(snapshot.path)
        else:
            kept[snapshot.reason] += 1
            used += snapshot.size


def remove(path: Path) -> None:
    for suffix in ("", "-journal"):
        path.with_name(path.name + suffix).unlink(missing_ok=True)


def _allowance(store: Path) -> float:
    return SHARE * (shutil.disk_usage(store.parent).free + sum(each.size for each in listed(store)))
