"""A handoff, and the text that it is kept as. Everything here is pure.

The entry's key is its id, and its time that of the last change. Its text holds all of its words:

    Move the build to pnpm
    Tried (fail): npm ci in the old image
    Checkpoint: the lock file is converted
    Next: update the CI file
    File: package.json

Its data: status, phase, fixed (the phase was set), chats (those that work on it, latest last), seen (the
time of the last activity that moved the phase), goal (the chat whose goal it mirrors), and added (see
additions.py).
"""

import re
from dataclasses import dataclass, field

from ..base import kinds
from ..base.data import names, word
from ..base.model import DAY, HANDOFF, Entry, Row
from ..settings.resolve import Settings

PHASES = ("research", "planning", "implementing", "review")
OPEN_STATUSES = ("open", "blocked", "paused")
CLOSED_STATUSES = ("done", "dropped")
OUTCOMES = ("fail", "partial", "success")
#: Honcho takes it as one conclusion.
LONGEST = kinds.of(HANDOFF).longest

_ID = re.compile(r"[\[`]?(?:hf-)?([0-9a-z]{7})[\]`]?[:,.]?", re.IGNORECASE | re.ASCII)
_LINE = re.compile(r"(?:Tried(?: \((fail|partial|success)\))?|(Checkpoint|Next|File|Note)): (.+)")
_SPELLINGS = {
    **dict.fromkeys(("fail", "failed", "fails", "failure"), "fail"),
    **dict.fromkeys(("partial", "partly", "partially"), "partial"),
    **dict.fromkeys(("success", "succeeded", "successful", "ok", "worked"), "success"),
}


@dataclass(frozen=True, slots=True)
class Step:
    #: One of OUTCOMES, or empty if nobody said.
    outcome: str
    text: str


@dataclass(frozen=True, slots=True)
class Body:
    title: str
    tried: tuple[Step, ...] = ()
    checkpoint: str = ""
    next_steps: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Change:
    """What is empty stays as it is. Attempts, files and notes are added; the rest replaces."""

    title: str = ""
    status: str = ""
    #: One of PHASES, or "auto" to have it inferred again.
    phase: str = ""
    tried: tuple[Step, ...] = ()
    checkpoint: str = ""
    next_steps: tuple[str, ...] | None = None
    files: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    by_agent: bool = field(default=False, compare=False)


@dataclass(frozen=True, slots=True)
class Handoff:
    entry: Entry
    archived: bool
    body: Body
    status: str
    phase: str
    #: Open, but untouched for so long that it has left the briefing.
    is_stale: bool

    @property
    def id(self) -> str:
        return self.entry.key

    @property
    def row(self) -> Row:
        return Row(self.entry, self.archived)

    @property
    def chats(self) -> list[str]:
        return names(self.entry, "chats")


def read(row: Row, settings: Settings, now: float) -> Handoff:
    entry = row.entry
    return Handoff(
        entry,
        row.archived,
        parse(entry.text),
        status=word(entry, "status", CLOSED_STATUSES if row.archived else OPEN_STATUSES),
        phase=word(entry, "phase", PHASES),
        is_stale=not row.archived and entry.time < stale_before(settings, now),
    )


def stale_before(settings: Settings, now: float) -> float:
    return now - settings.handoff_stale_days * DAY if settings.handoff_stale_days else 0


def usual_id(text: str) -> str:
    found = _ID.fullmatch(text.strip())
    return f"hf-{found[1].lower()}" if found else ""


def outcome_of(text: str) -> str:
    return _SPELLINGS.get(text.strip().lower(), "")


def write(body: Body) -> str:
    lines = [
        body.title,
        *(f"Tried{step.outcome and f' ({step.outcome})'}: {step.text}" for step in body.tried),
        *([f"Checkpoint: {body.checkpoint}"] if body.checkpoint else []),
        *(f"Next: {step}" for step in body.next_steps),
        *(f"File: {path}" for path in body.files),
        *(f"Note: {note}" for note in body.notes),
    ]
    return "\n".join(lines)


def parse(text: str) -> Body:
    """A line in no known form, as someone may write by hand, is kept as a note."""
    title, *lines = [line.strip() for line in text.splitlines() if line.strip()] or [""]
    tried: list[Step] = []
    parts: dict[str, list[str]] = {"Checkpoint": [], "Next": [], "File": [], "Note": []}
    for line in lines:
        if not (found := _LINE.fullmatch(line)):
            parts["Note"].append(line)
        elif found[2]:
            parts[found[2]].append(found[3])
        else:
            tried.append(Step(found[1] or "", found[3]))
    checkpoint = " ".join(parts["Checkpoint"])
    return Body(title, tuple(tried), checkpoint, *(tuple(parts[name]) for name in ("Next", "File", "Note")))
