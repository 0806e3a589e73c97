"""Reads a note's fields from an entry's data. That may be hand-edited, so each field is checked."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import date
from typing import Any

from ..base.model import RULE, Entry
from ..base.text import clip
from ..entries.rewording import figures

EVENT, TASK, AMOUNT, GOAL = "event", "task", "amount", "goal"
TYPES = (
    *("fact", "preference", GOAL, "decision", "pattern", "observation", "insight", "identity"),
    *(RULE, EVENT, TASK, AMOUNT),
)
PERIODS = ("day", "week", "month", "year")
QUOTE, ENDED = "quote", "ended"
_LONGEST_NAME = 60
_MOST_NAMES = 12
_MOST_CUES = 60


@dataclass(frozen=True, slots=True)
class Note:
    """The fields of a note. Its text, time, scope, author and sources are the entry's own."""

    type: str = TYPES[0]
    #: A name. Empty means the user.
    subject: str = ""
    #: Other names for the subject.
    names: tuple[str, ...] = ()
    always: bool = False
    #: Words that a later request would use. They are searched, and never shown to the chat model.
    cues: tuple[str, ...] = ()
    #: ISO days: the one that it is about, and the last on which it holds.
    on: str = ""
    until: str = ""
    value: float | None = None
    unit: str = ""
    #: From specific to general.
    labels: tuple[str, ...] = ()
    #: The period of a goal's value.
    per: str = ""
    #: The user's words that a write-up drew it from.
    quote: str = ""
    replaced_by: str = ""
    #: The day on which it stopped holding, with nothing in its place.
    ended: str = ""
    #: The key of the note that it would replace, once the user accepts it.
    corrects: str = ""

    @classmethod
    def of(cls, entry: Entry, *only: str) -> "Note":
        """Return an entry's fields. Naming those that are needed saves checking the others."""
        return cls.from_data({name: entry.data.get(name) for name in only} if only else entry.data)

    @classmethod
    def from_data(cls, data: Mapping[str, object]) -> "Note":
        """Return the fields of an entry's data or a model's change. A malformed one is left empty."""
        found = {name: value for name, value in data.items() if name in _CHECKS and value is not None}
        return cls(**{name: _CHECKS[name](value) for name, value in found.items()})

    @property
    def data(self) -> dict[str, object]:
        """Return the fields that are set, in the form of an entry's data."""
        found = {name: value for name, value in asdict(self).items() if value}
        found |= {"value": self.value} if self.value is not None else {}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in found.items()}


def field_of(entry: Entry, name: str) -> str:
    """Return one field that holds a text, many times faster than a whole `Note` is made."""
    return str(_CHECKS[name](entry.data.get(name)))


def cleaned(value: object, clean: Callable[[str], str]) -> object:
    """Return a field's value with what may be kept of its words."""
    if isinstance(value, list):
        return [clean(each) for each in value if isinstance(each, str)]
    return clean(value) if isinstance(value, str) else value


def _text(value: object) -> str:
    return value.strip() if isinstance(value, str) else ""


def _name(value: object) -> str:
    return clip(_text(value), _LONGEST_NAME)


def _cues(value: object) -> tuple[str, ...]:
    cues = " ".join(_listed(value)).split()
    return tuple(dict.fromkeys(cue[:_LONGEST_NAME] for cue in cues))[:_MOST_CUES]


def _listed(value: object) -> list[str]:
    items = value.split(",") if isinstance(value, str) else value if isinstance(value, list) else []
    return [item for item in items if isinstance(item, str) and any(map(str.isalnum, item))]


def _names(value: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(clip(name, _LONGEST_NAME) for name in _listed(value)))[:_MOST_NAMES]


def _day(value: object) -> str:
    with suppress(ValueError):
        return date.fromisoformat(_text(value)[:10]).isoformat()
    return ""


def _number(value: object) -> float | None:
    with suppress(ValueError, OverflowError):
        if isinstance(value, int | float | str) and math.isfinite(number := float(value)):
            return number
        return None
    # It is written as "4,50" or "$1,200".
    found = figures(text := _text(value))
    return found.pop() * (-1 if text.startswith("-") else 1) if len(found) == 1 else None


#: For each field, what makes a sound value of anything.
_CHECKS: dict[str, Callable[[object], Any]] = {
    "type": lambda value: kind if (kind := _text(value).lower()) in TYPES else TYPES[0],
    "per": lambda value: per if (per := _text(value).lower()) in PERIODS else "",
    "always": lambda value: value in (True, "true"),
    "labels": lambda value: tuple(label.lower() for label in _names(value)),
    "names": _names,
    "cues": _cues,
    "value": _number,
    **dict.fromkeys(("subject", "unit"), _name),
    **dict.fromkeys(("on", "until", ENDED), _day),
    **dict.fromkeys((QUOTE, "replaced_by", "corrects"), _text),
}
