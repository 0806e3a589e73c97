"""Converts between the parts of a handoff and the text that is rendered from them.

The parts stand in the entry's data. Search, Honcho and the vault get them as text, one on each line:

    Move the build to pnpm
    Tried (fail): npm ci in the old image
    Next: update the CI file
"""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace

from .coerce import to_dict, to_list, to_text
from .model import HANDOFF, Entry
from .text import digest

PHASES = ("research", "planning", "implementing", "review")
OPEN_STATUSES = ("open", "blocked", "paused")
CLOSED_STATUSES = ("done", "dropped")
OUTCOMES = ("fail", "partial", "success")
#: The fields of attempts. The last is for one whose outcome nobody gave.
ATTEMPTS = (*OUTCOMES, "tried")
PARTS = "parts"

#: Each field, with what opens its line.
_LABELS = {
    "title": "",
    **{outcome: f"Tried ({outcome}): " for outcome in OUTCOMES},
    "tried": "Tried: ",
    **{name: f"{name.title()}: " for name in ("checkpoint", "next", "file", "note")},
}


@dataclass(frozen=True, slots=True)
class Part:
    """One line of a handoff, such as its title, an attempt or a next step."""

    field: str
    text: str
    #: The chat that added it, unless that chat began the handoff.
    chat: str = ""
    by_agent: bool = False

    @property
    def line(self) -> str:
        return _LABELS[self.field] + self.text


def render(parts: Iterable[Part]) -> str:
    return "\n".join(part.line for part in parts)


def fields(parts: Iterable[Part]) -> tuple[str, list[dict[str, object]]]:
    """Return the text of these parts and their stored form. Attempts keep their order among each other."""
    order = list(_LABELS)
    parts = sorted(parts, key=lambda part: order.index("tried" if part.field in ATTEMPTS else part.field))
    return render(parts), [_stored(part) for part in parts]


def parts_of(text: str, data: Mapping[str, object]) -> list[Part]:
    """Return the parts of a handoff. If its text has been given other words, the text decides."""
    parts = [
        Part(each["field"], to_text(each.get("text")), to_text(each.get("chat")), "by_agent" in each)
        for each in map(to_dict, to_list(data.get(PARTS)))
        if to_text(each.get("field")) in _LABELS
    ]
    if parts and parts[0].field == "title" and render(parts) == text:
        return parts
    known = {part.line: part for part in parts}
    return [known.get(part.line) or _with_old_marks(part, data) for part in from_text(text)]


def with_parts(entry: Entry, parts: Iterable[Part]) -> Entry:
    """Return the handoff with these parts, and with their text."""
    text, stored = fields(parts)
    return fitted(replace(entry, text=text, data={**entry.data, PARTS: stored}))


def fitted(entry: Entry) -> Entry:
    """Return the entry ready to be stored: a handoff's parts then hold no word that its text has lost."""
    return replace(entry, data=fitted_data(entry.text, entry.data)) if entry.kind == HANDOFF else entry


def fitted_data(text: str, data: Mapping[str, object]) -> dict[str, object]:
    rest = {name: value for name, value in data.items() if name not in ("added", "agents")}
    return rest | {PARTS: [_stored(part) for part in parts_of(text, data)]}


def from_text(text: str) -> list[Part]:
    """Read a handoff that 0.1.0 or 0.2.0 stored, or that was edited as text. An unknown line is a note."""
    title, *lines = [line.strip() for line in text.splitlines() if line.strip()] or [""]
    parts = [Part("title", title)]
    for line in lines:
        field = next((name for name, label in _LABELS.items() if label and line.startswith(label)), "note")
        parts.append(Part(field, line.removeprefix(_LABELS[field])))
    return parts


def _with_old_marks(part: Part, data: Mapping[str, object]) -> Part:
    """Return the part with its chat and author, which older releases kept as lists of digests."""
    added, mark = to_dict(data.get("added")), digest(part.line, length=8)
    chat = next((chat for chat, marks in added.items() if mark in to_list(marks)), "")
    return replace(part, chat=chat, by_agent=digest(part.text, length=8) in to_list(data.get("agents")))


def _stored(part: Part) -> dict[str, object]:
    return {name: value for name, value in asdict(part).items() if value}
