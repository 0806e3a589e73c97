"""Tells whether something that Honcho concluded is in the notes already."""

from collections import Counter, defaultdict
from functools import lru_cache
from itertools import chain

from ..store.terms import terms
from .query import WEAK

_THIRD_PERSON = frozenset(("user", "owner"))


@lru_cache(2)
class Known:
    """The words of some notes, current or not. It is built again only when their texts have changed."""

    def __init__(self, notes: tuple[str, ...]) -> None:
        self._sizes, self._holders = list[int](), defaultdict[str, list[int]](list)
        for number, words in enumerate(map(telling_terms, notes)):
            self._sizes.append(len(words))
            for word in words:
                self._holders[word].append(number)

    def has(self, text: str, least: int = 1) -> bool:
        """Return whether a note speaks of the same. It must share `least` words, if either has so many."""
        own = telling_terms(text) - _THIRD_PERSON
        counts = Counter(chain.from_iterable(self._holders.get(word, ()) for word in own))
        return any(
            (2 * shared >= len(own) or shared >= max(2, self._sizes[note] * 2 / 3))
            and shared >= min(least, max(len(own), self._sizes[note]))
            for note, shared in counts.items()
        )


@lru_cache(10_000)
def telling_terms(text: str) -> frozenset[str]:
    return frozenset(terms(text)) - WEAK
