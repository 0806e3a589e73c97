"""Work under way, and what it came to: its counts, its faults and its progress."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..base.text import counted
from ..intake.caller import Caller


@dataclass(frozen=True, slots=True)
class Progress:
    """`done` of `total`: bytes in an import, sessions in a pull, entries in an export."""

    done: int
    total: int

    @property
    def percent(self) -> int:
        return min(100, 100 * self.done // self.total) if self.total else 100


#: Is given each fault, as a line that names its file.
Report = Callable[[str], None]
#: Is called between transactions. It may raise to stop the work, which a later run resumes.
Watch = Callable[[Progress], None]


def unwatched(progress: Progress) -> None:
    """For a caller that shows no progress."""


@dataclass(slots=True)
class Tally:
    added: int = 0
    #: How many of those added are not messages.
    others: int = 0
    known: int = 0
    #: Blank, nobody's words, forgotten, past retention, or from a private chat.
    left_out: int = 0
    faults: int = 0
    #: What the user should know, though nothing went wrong.
    remarks: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        others = f" and {counted(self.others, 'other entry', 'other entries')}" if self.others else ""
        extras = {"already stored": self.known, "left out": self.left_out, "bad": self.faults}
        rest = "".join(f", {count:,} {what}" for what, count in extras.items() if count)
        return f"Imported {counted(self.added - self.others, 'message')}{others}{rest}."


@dataclass(slots=True)
class Run:
    caller: Caller
    now: float
    report: Report
    watch: Watch
    #: The caller for another sender, project and profile, under the settings that apply there.
    caller_in: Callable[[str, str, str], Caller]
    #: How to read 01/02/2026; None refuses it.
    day_first: bool | None = None
    tally: Tally = field(default_factory=Tally)
    done: int = 0
    total: int = 0

    def fault(self, text: str) -> None:
        self.tally.faults += 1
        self.report(text)

    def advance(self, amount: int) -> None:
        self.done += amount
        self.watch(Progress(self.done, self.total))
