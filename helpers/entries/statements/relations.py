"""How two statements of one person stand to each other."""

import re
from dataclasses import dataclass
from typing import Self

from ...base import cues
from ...store.terms import WEAK, every_word, terms

_SAME = 0.8
_FIGURE = re.compile(r"\d|(?:dai|tag|woch)$")
_MUCH_ALIKE = 0.6
_SUBJECT = re.compile(
    r"(?i)\b(?:my|our|meine?|unsere?) (?:new |neue[rs]? )?((?:[\w'-]+ ){1,4}?)"
    r"(?:is|are|runs?|ist|heißt|lautet) "
)
# One person has several of these, and says many things of each.
_MANY = re.compile(
    r"(?i)\b(?:sons?|daughters?|kids?|sisters?|brothers?|friends?|dogs?|cats?|wife|husband|partner) $"
)


@dataclass(frozen=True, slots=True)
class Gist:
    #: What it is about, without the words that say how.
    terms: frozenset[str]
    slots: frozenset[str]
    is_negative: bool
    is_change: bool

    @classmethod
    def of(cls, text: str) -> Self:
        plain = cues.pattern("change").sub(" ", cues.pattern("negation").sub(" ", text.replace("’", "'")))
        about = frozenset(terms(plain)) - WEAK
        return cls(about, slots_of(text), cues.has("negation", text), cues.has("change", text))


def slots_of(text: str) -> frozenset[str]:
    """The matters that it settles, of which only one value holds at a time."""
    named = {name.removeprefix("slot ") for name in cues.names("slot ") if cues.has(name, text)}
    if not named and (subject := _SUBJECT.search(text)) and not _MANY.search(subject[1]):
        named.add(" ".join(terms(subject[1])))
    return frozenset(named - {""})


def wording(text: str) -> str:
    """Equal for texts that differ only in case and punctuation."""
    return " ".join(every_word(text))


def repeats(one: Gist, other: Gist) -> bool:
    different = one.terms ^ other.terms
    # The same words with one exchanged say something else.
    is_within = one.terms <= other.terms or other.terms <= one.terms
    is_alike = is_within and len(different) <= (1 - _SAME) * len(one.terms | other.terms) + 1e-9
    has_figures = any(map(_FIGURE.search, different))
    is_same_turn = (one.is_negative, one.slots) == (other.is_negative, other.slots)
    return bool(one.terms) and is_alike and is_same_turn and not has_figures


def follows(newer: Gist, older: Gist) -> bool:
    """Whether the newer seems to take the older's place. It is a guess, so both are still shown."""
    shared = len(newer.terms & older.terms)
    if newer.slots & older.slots:
        # "Never yarn" and "always pnpm" hold together.
        return bool(shared or newer.is_change or not (newer.is_negative or older.is_negative))
    smaller = min(len(newer.terms), len(older.terms))
    if not shared or (newer.slots and older.slots):
        return False
    if newer.is_change:
        return shared >= min(2, smaller / 2) and (shared > 1 or smaller <= 2 or len(newer.terms) <= 3)
    different = newer.terms ^ older.terms
    if different and all(_FIGURE.search(term) for term in different):
        return True
    is_reversal = newer.is_negative != older.is_negative
    return shared >= _MUCH_ALIKE * len(newer.terms | older.terms) or (
        is_reversal and newer.terms == older.terms
    )
