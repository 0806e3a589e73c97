"""Chooses those of Honcho's answers and conclusions that add to the notes."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice

from ..base.model import CONCLUSION, NOTE, Entry
from ..base.text import clip, one_line
from ..remote.profiles import Profile
from ..store import note_search, queries
from ..store.passages import spans
from ..store.scope import View
from ..store.search import Passage
from ..store.terms import terms
from .message_ranking import Hit, Ranker
from .query import telling_terms
from .quotes import Floor

_THIRD_PERSON = frozenset(("user", "owner"))
_LONGEST = 25_000
# Once write-ups keep the notes, Honcho's conclusions only fill gaps.
_BESIDE_NOTES = 5
_OF_AGENT = 3


def hits(ranker: Ranker, remote: Iterable[Entry], floor: Floor) -> Iterator[Hit]:
    """Yield the hits among Honcho's answers. A conclusion counts only if no note speaks of the same."""
    known = None
    for entry in remote:
        text, found = entry.text[:_LONGEST], []
        for start, stop in spans(text):
            cover = ranker.weights.cover(held := terms(text[start:stop]))
            found.append(Hit(Passage(0, 0, entry, start, stop, " ".join(held)), set(held), cover, cover))
        if floor.admits(hit := max(found, key=lambda each: each.cover)):
            known = known or _Known(note_search.texts(ranker.search.db, ranker.search.view))
            if entry.kind != CONCLUSION or not known.has(text):
                yield hit


def to_brief(db: sqlite3.Connection, view: View, profile: Profile, companion: str) -> list[list[str]]:
    """Return the card's lines and the conclusions that add to the notes, and those about the agent."""
    known, copies = _Known(note_search.texts(db, view)), queries.wordings(db, view.scope.person)
    drawn, of_agent = (
        [each.text for each in sorted(found, key=lambda each: -each.time)]
        for found in (profile.conclusions, () if companion else profile.of_agent)
    )
    adding = (text for text in drawn if not (one_line(text) in copies or known.has(text)))
    has_write_ups = queries.exists(db, view, kind=NOTE, has_quote=True)
    return [
        # A card's lines are so short that one word is half of many.
        [line for line in profile.card if not known.has(line, least=2)],
        list(islice(adding, _BESIDE_NOTES if has_write_ups else None)),
        [clip(text, 200) for text in of_agent[:_OF_AGENT]],
    ]


@lru_cache(2)
class _Known:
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
