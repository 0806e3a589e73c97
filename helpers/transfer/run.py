"""Work under way, and what it came to: its counts, its faults and its progress."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache

from ..base.errors import Problem
from ..base.notices import Notices
from ..base.text import counted
from ..intake.caller import Caller
from ..intake.origins import Origin, identify
from ..settings.source import SettingsSource


class Stopped(Problem):
    """The user has stopped the work."""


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
    #: In a sync: the entries that other machines changed, and those that they forgot.
    changed: int = 0
    forgotten: int = 0
    #: What the user should know, though nothing went wrong.
    remarks: list[str] = field(default_factory=list)

    @property
    def has_news(self) -> bool:
        return bool(self.added or self.changed or self.forgotten)

    @property
    def taken(self) -> str:
        """For a sync."""
        return self._told("Took in", {}) if self.has_news else "Nothing new has come from other machines."

    def __str__(self) -> str:
        return self._told(
            "Imported", {"already stored": self.known, "left out": self.left_out, "bad": self.faults}
        )

    def _told(self, verb: str, extras: dict[str, int]) -> str:
        others = f" and {counted(self.others, 'other entry', 'other entries')}" if self.others else ""
        extras = {"changed": self.changed, "forgotten": self.forgotten, **extras}
        rest = "".join(f", {count:,} {what}" for what, count in extras.items() if count)
        return f"{verb} {counted(self.added - self.others, 'message')}{others}{rest}."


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


def callers(
    source: SettingsSource, notices: Notices, is_companion: Callable[[str], bool]
) -> Callable[[str, str, str], Caller]:
    """For one run, during which the settings are not read again."""

    @cache
    def caller_in(sender: str, project: str, profile: str) -> Caller:
        origin = Origin(sender, project, profile, companion=profile if is_companion(profile) else "")
        found = identify(origin, source, notices)
        # The host switches a plugin off for a project or a profile without a setting.
        is_on = found.settings.enabled and source.is_switched_on(project, profile)
        return replace(found, settings=replace(found.settings, enabled=is_on))

    return caller_in
