"""Defines how slow work tells of its progress and its faults."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Progress:
    """`done` of `total`: bytes in an import, sessions in a pull, entries in an export."""

    done: int
    total: int

    @property
    def percent(self) -> int:
        return min(100, 100 * self.done // self.total) if self.total else 0


#: Is given each fault, as a line that names its file.
Report = Callable[[str], None]
#: Is called between transactions. It may raise to stop the work, which a later run resumes.
Watch = Callable[[Progress], None]


def unwatched(progress: Progress) -> None:
    """Ignore the progress."""
