"""The notes in view by their terms and topics, kept in memory for as long as they do not change."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from ..base import cues
from ..base.model import NOTE
from ..store import index, stemming
from ..store.search import Search
from ..store.terms import WEAK, terms

_MOST_NOTES = 10_000
_MOST_VIEWS = 4


@dataclass(frozen=True, slots=True)
class NoteIndex:
    """It holds the ids of passages."""

    by_term: Mapping[str, Sequence[int]]
    by_topic: Mapping[str, Sequence[int]]

    @classmethod
    def of(cls, passages: Sequence[tuple[int, str]]) -> "NoteIndex":
        by_term: dict[str, list[int]] = defaultdict(list)
        by_topic: dict[str, list[int]] = defaultdict(list)
        for passage, held in passages:
            for term in (own := set(held.split())):
                by_term[term].append(passage)
            for topic in topics_of(own):
                by_topic[topic].append(passage)
        return cls(dict(by_term), dict(by_topic))


class NoteIndexes:
    def __init__(self) -> None:
        self._kept: dict[object, NoteIndex] = {}
        self._lock = threading.Lock()

    def get(self, search: Search, epoch: str) -> NoteIndex:
        key = (epoch, search.signature(NOTE), stemming.name(), index.stale(search.db) > 0)
        with self._lock:
            if key not in self._kept:
                self._kept = dict(list(self._kept.items())[1 - _MOST_VIEWS :])
                self._kept[key] = NoteIndex.of(search.of_kind(NOTE, _MOST_NOTES))
            return self._kept[key]


def topics_of(held: Iterable[str]) -> frozenset[str]:
    by_term = _topics_by_term(stemming.name())
    return frozenset(topic for term in held for topic in by_term.get(term, ()))


def terms_of(topics: frozenset[str]) -> set[str]:
    """Return the terms that belong to any of the topics."""
    return {term for term, own in _topics_by_term(stemming.name()).items() if not topics.isdisjoint(own)}


@cache
def _topics_by_term(stemmer: str) -> dict[str, Sequence[str]]:
    found: dict[str, list[str]] = {}
    for topic, words in cues.lists("topics").items():
        for term in set(terms(words)) - WEAK:
            found.setdefault(term, []).append(topic)
    return dict(found)
