"""Holds the state of one import, pull or export: its counts, its faults and its progress."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cache

from ..base import kinds
from ..base.errors import BadInput, Problem
from ..base.model import DAY, MESSAGE, USER, Entry
from ..base.notices import Notices
from ..base.progress import Progress, Report, Watch
from ..base.text import counted, day
from ..intake.caller import Caller
from ..intake.origins import Origin, identify
from ..intake.redaction import PatternTooSlow
from ..settings.source import SettingsSource
from ..store import imports, queries
from ..store.store import Store
from .sources import readable

#: Why something is left out, as the user reads it.
FORGOTTEN = "forgotten earlier"
PRIVATE = "private"
NOT_WANTED = "too old for the retention setting, or in a project without memory"
_FUTURE = "Some times lie in the future. The time of this import stands in for them."


class Stopped(Problem):
    """The user has stopped the work."""


@dataclass(slots=True)
class Tally:
    """The counts of what a run has added, left out and failed to read."""

    added: int = 0
    known: int = 0
    #: Blank, nobody's words, forgotten, past retention, or from a private chat.
    left_out: int = 0
    faults: int = 0
    #: In a sync: the entries that other machines changed, and those that they forgot.
    changed: int = 0
    forgotten: int = 0
    #: What the user should know, though nothing went wrong.
    remarks: list[str] = field(default_factory=list)
    #: For an import: its files by format, why things were left out, and what it adds.
    formats: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    kinds: Counter[str] = field(default_factory=Counter)
    chats: set[str] = field(default_factory=set)
    typed: int = 0
    period: tuple[float, float] | None = None
    #: What names it for undoing; 0 if it added nothing.
    number: int = 0
    is_dry: bool = False

    def skip(self, reason: str, count: int = 1) -> None:
        self.left_out += count
        self.reasons[reason] += count

    def count(self, added: Sequence[Entry], now: float) -> None:
        self.added += len(added)
        self.kinds.update(entry.kind for entry in added)
        said = [entry for entry in added if entry.kind == MESSAGE]
        self.chats.update(entry.scope.chat for entry in said)
        self.typed += sum(entry.role == USER for entry in said)
        if times := [*(self.period or ()), *(entry.time for entry in added if entry.time != now)]:
            self.period = min(times), max(times)

    def rows(self) -> list[tuple[str, str]]:
        """Return what an import found, as labelled lines."""
        chats = counted(len(self.chats), "chat")
        said = f"{self.kinds[MESSAGE]:,}, of which {self.typed:,} typed, in {chats}"
        labels = {kinds.of(kind).label: count for kind, count in self.kinds.items() if kind != MESSAGE}
        formats = (name if n == 1 else f"{name} ({n:,} files)" for name, n in (+self.formats).items())
        rows = [
            ("Format", ", ".join(formats)),
            ("Messages", said if self.chats else ""),
            *((f"{label.capitalize()}s", f"{count:,}") for label, count in labels.items() if label),
            ("Dates", " to ".join(dict.fromkeys(map(day, self.period or ())))),
            ("Already stored", f"{self.known:,}" if self.known else ""),
            *(("Left out", f"{count:,} {reason}") for reason, count in (+self.reasons).most_common()),
        ]
        return [(label, text) for label, text in rows if text]

    @property
    def others(self) -> int:
        """Return how many of the added entries are not messages."""
        return self.added - self.kinds[MESSAGE]

    @property
    def has_news(self) -> bool:
        return bool(self.added or self.changed or self.forgotten)

    @property
    def taken(self) -> str:
        """Return the summary of a sync."""
        if self.has_news:
            return self._summary("Took in", {})
        return "Nothing could be taken in." if self.faults else "Nothing new has come from other machines."

    def __str__(self) -> str:
        extras = {"already stored": self.known, "left out": self.left_out, "bad": self.faults}
        return self._summary("Would import" if self.is_dry else "Imported", extras)

    def _summary(self, verb: str, extras: dict[str, int]) -> str:
        others = f" and {counted(self.others, 'other entry', 'other entries')}" if self.others else ""
        extras = {"changed": self.changed, "forgotten": self.forgotten, **extras}
        rest = "".join(f", {count:,} {what}" for what, count in extras.items() if count)
        return f"{verb} {counted(self.added - self.others, 'message')}{others}{rest}."


@dataclass(slots=True)
class Run:
    """One import, pull or round of syncing."""

    store: Store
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
    #: The project of a folder and a repository's address.
    project_of: Callable[[str, str], str] = lambda folder, origin: ""
    #: The folders that the files have named so far.
    folders: set[str] = field(default_factory=set)
    #: The names of Claude's projects, by their ids.
    project_names: dict[str, str] = field(default_factory=dict)
    #: Whether what it adds is recorded under an import's number.
    is_undoable: bool = False
    #: The names of the files that it was given, for the list of imports.
    files: str = ""
    #: In a dry run, the keys that it would have added.
    _seen: set[str] = field(default_factory=set)
    _offset: int = 0

    def would_add(self, db: sqlite3.Connection, arriving: Sequence[Entry]) -> list[Entry]:
        known = queries.known_keys(db, (entry.key for entry in arriving), set_aside=False)
        new = {e.key: e for e in arriving if e.key not in known and e.key not in self._seen}
        self._seen.update(new)
        return list(new.values())

    def dated(self, time: float | None) -> float:
        """Return the time to store. One in the future would stand as the latest until it came."""
        if time is not None and time <= self.now + DAY:
            return time
        if time and _FUTURE not in self.tally.remarks:
            self.tally.remarks.append(_FUTURE)
        return self.now

    def caller_at(self, folder: tuple[str, str], project: str | None = None) -> Caller:
        """Return the caller for a file's folder or project, unless the user has picked a project."""
        scope = self.caller.scope
        self.folders.add(folder[0])
        project = self.project_of(*folder) if project is None and folder[0] else project
        if not project or scope.project:
            return self.caller
        return self.caller_in(scope.person, project, scope.profile)

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Open a transaction, which a dry run takes back, and show the progress after it."""
        with self.store.writing() as db, imports.dry_run(db) if self.tally.is_dry else nullcontext():
            yield db
            if self.tally.number:
                imports.describe(db, self.tally.number, ", ".join(+self.tally.formats), self.tally.added)
        self.reached(self._offset)

    def number(self, db: sqlite3.Connection) -> int:
        if not (self.tally.number or self.tally.is_dry):
            self.tally.number = imports.begin(db, self.now, self.files)
        return self.tally.number

    def fault(self, text: str) -> None:
        self.tally.faults += 1
        self.report(text)

    def reached(self, offset: int) -> None:
        """Show the progress at an offset in the current file."""
        self._offset = offset
        self.watch(Progress(self.done + offset, self.total))

    @contextmanager
    def reporting(self, name: str) -> Iterator[None]:
        """Report a file that cannot be read as a fault, and let the run go on."""
        try:
            with readable():
                yield
        except (BadInput, PatternTooSlow) as problem:
            self.fault(f"{name}: {problem}")

    def advance(self, amount: int) -> None:
        self.done += amount
        self.reached(0)


def callers(
    source: SettingsSource, notices: Notices, is_companion: Callable[[str], bool]
) -> Callable[[str, str, str], Caller]:
    """Return a lookup of callers for one run, during which the settings are not read again."""

    @cache
    def caller_in(sender: str, project: str, profile: str) -> Caller:
        companion = profile if is_companion(profile) else ""
        origin = Origin(project=project, sender=sender, profile=profile, companion=companion)
        found = identify(origin, source, notices)
        # The host switches a plugin off for a project or a profile without a setting.
        is_on = found.settings.enabled and source.is_switched_on(project, profile)
        return replace(found, settings=replace(found.settings, enabled=is_on))

    return caller_in
