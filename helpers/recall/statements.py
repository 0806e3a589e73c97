"""Tells whether something that Honcho concluded is in the notes already."""

from collections.abc import Iterable
from functools import lru_cache

from ..store.terms import terms
from .query import WEAK

_THIRD_PERSON = frozenset(("user", "owner"))


def is_known(text: str, notes: Iterable[str], least: int = 1) -> bool:
    """Return whether one of the notes, current or not, speaks of the same, so that the text adds nothing.

    The two must share `least` words, unless neither has so many.
    """
    own = _words(text) - _THIRD_PERSON
    shares = ((len(own & other), len(other)) for other in map(_words, notes))
    return any(
        shared and (2 * shared >= len(own) or shared >= max(2, size * 2 / 3))
        for shared, size in shares
        if shared >= min(least, max(len(own), size))
    )


@lru_cache(10_000)
def _words(text: str) -> frozenset[str]:
    return frozenset(terms(text)) - WEAK
