"""How two statements of one person stand to each other."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from ...base import cues
from ...store.terms import WEAK, every_word, terms
from .own_words import in_first_person

_SAME = 0.8
_MOST_KEPT = 2_048
_FIGURE = re.compile(r"\d|(?:dai|tag|woch)$")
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
    #: The terms after its verb.
    values: frozenset[str]
    #: What it puts an end to.
    ended: frozenset[str]

    @staticmethod
    @lru_cache(_MOST_KEPT)
    def of(text: str) -> "Gist":
        text = in_first_person(text)
        plain = cues.pattern("change").sub(" ", cues.pattern("negation").sub(" ", text.replace("’", "'")))
        about = frozenset(terms(plain)) - WEAK
        verb = cues.find("linking", text)
        values = frozenset(terms(text[verb.end() :]) if verb else ())
        ending = cues.find("ending", text)
        ended = frozenset(terms(ending[ending.lastindex or 0]) if ending else ())
        return Gist(
            about, slots_of(text), cues.has("negation", text), cues.has("change", text), values, ended
        )


def slots_of(text: str) -> frozenset[str]:
    """The matters that it settles, of which only one value holds at a time."""
    named = {name.removeprefix("slot ") for name in cues.names("slot ") if cues.has(name, text)}
    if not named and (subject := next(_subjects(text), "")) and not _MANY.search(subject):
        named.add(" ".join(terms(subject)))
    return frozenset(named - {""})


def described(text: str) -> frozenset[str]:
    """The things of theirs that it says something of: "my bike is green"."""
    return frozenset(" ".join(terms(subject)) for subject in _subjects(text)) - {""}


def owned(text: str) -> frozenset[str]:
    """What it may mean by "my …", in the form of `described`."""
    after = (terms(text[found.end() :][:80]) for found in cues.pattern("possessive").finditer(text))
    return frozenset(" ".join(each[:count]) for each in after for count in (1, 2, 3)) - WEAK - {""}


def _subjects(text: str) -> Iterator[str]:
    return (found[found.lastindex or 0] for found in cues.pattern("describes").finditer(text))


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
    if newer.ended and newer.ended <= older.terms and not (older.ended and older.ended != newer.ended):
        return True
    if newer.slots & older.slots:
        # "Never yarn" and "always pnpm" hold together.
        return bool(shared or newer.is_change or not (newer.is_negative or older.is_negative))
    smaller = min(len(newer.terms), len(older.terms))
    if not shared or (newer.slots and older.slots):
        return False
    if newer.is_change:
        # Two long statements share a few words by chance.
        return shared >= max(min(2, smaller / 2), smaller / 3) and (
            shared > 1 or smaller <= 2 or len(newer.terms) <= 3
        )
    if newer.terms == older.terms:
        return newer.is_negative != older.is_negative
    # A figure that says which one, as in "invoice 12 is paid", is no value.
    is_figure = all(_FIGURE.search(term) for term in newer.terms ^ older.terms)
    return is_figure and newer.values >= newer.terms - older.terms != set()
