"""The notes in view by their terms, subjects and labels. It is kept in memory until a note changes."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from ..notes.note import AMOUNT, EVENT, TASK, Note
from ..store.note_search import Indexed
from ..store.terms import terms
from .query import WEAK

_T = TypeVar("_T")

# Words that share this many first letters, and differ only in so many last ones, are forms of one word.
_ROOT, _ENDING = 5, 2
# A few notes say little about how rare a word is, so they count as this many more.
_LEAST_NOTES = 30
_THIRD_PERSON = frozenset(("user", "owner"))


@dataclass(frozen=True, slots=True, eq=False)
class Card:
    """What ranking needs of a live note."""

    key: str
    passage: int
    time: float
    note: Note
    #: Its subject, case-folded.
    subject: str
    own: frozenset[str]
    #: The terms of its subject, names, labels and cues.
    cues: frozenset[str]


class NoteIndex:
    def __init__(self, rows: Sequence[Indexed]) -> None:
        self._rows = rows
        self.cards = [_card(row, row.passage) for row in rows if row.passage]
        self.by_term = _grouped((term, card) for card in self.cards for term in card.own | card.cues)
        self.by_subject = _grouped((card.subject, card) for card in self.cards)
        self.by_label = _grouped(
            (label, c) for c in self.cards if c.note.type == AMOUNT for label in c.note.labels
        )
        self._rarities: dict[str, float] = {}

    def rarity(self, term: str) -> float:
        """Return 1 for a term of one note, and less the more have it. Many notes of one page count as few."""
        if term not in self._rarities:
            pages = Counter(
                card.note.labels[:1] or card.subject or card for card in self.by_term.get(term, ())
            )
            size = len(self.by_subject) + len(self.by_subject.get("", ())) + _LEAST_NOTES
            spread = max(1, sum(count**0.25 for count in pages.values()))
            self._rarities[term] = math.log(1 + size / spread) / math.log(1 + size)
        return self._rarities[term]

    def forms(self, term: str) -> set[str]:
        """Return the notes' other terms that differ from this one in their ending, or that it is made of."""
        kin = (
            other
            for other in self._by_root.get(term[:_ROOT], ())
            if term[: (common := max(_ROOT, max(len(term), len(other)) - _ENDING))] == other[:common]
        )
        parts = (part for at in range(_ROOT + 1, len(term) - _ENDING) for part in (term[:at], term[-at:]))
        return {*kin, *(part for part in parts if part in self.by_term)} - {term} if term.isalpha() else set()

    def alike(self, card: Card) -> dict[Card, float]:
        """Return the notes that share terms with this one, each with a likeness from 0 to 1."""
        shared: dict[Card, float] = defaultdict(float)
        for term in sorted(self._telling(card)):
            weight = self.rarity(term) ** 2
            for other in self.by_term[term][: 2 * _LEAST_NOTES]:
                shared[other] += weight
        return {other: weight / shared[card] for other, weight in shared.items()} if shared.get(card) else {}

    def named(self, held: Iterable[str]) -> dict[str, float]:
        """Return the subjects of which these terms spell a good part of a name, each with that share."""
        said, found = set(held), dict[str, float]()
        for subject, name in (pair for term in sorted(said) for pair in self._names.get(term, ())):
            share = sum(map(self.rarity, sorted(name & said))) / sum(map(self.rarity, sorted(name)))
            if share > 0.45:
                found[subject] = max(share, found.get(subject, 0))
        return found

    @cached_property
    def general(self) -> dict[str, set[str]]:
        """For tasks, events and amounts, the cues that many of them and few others have. They ask for all."""
        found = {}
        for kind, kin in ((TASK, (TASK, EVENT)), (EVENT, (TASK, EVENT)), (AMOUNT, (AMOUNT,))):
            cards = [card for card in self.cards if card.note.type == kind]
            names = set(
                terms(" ".join({name for card in cards for name in (card.subject, *card.note.labels)}))
            )
            # What the notes of one subject or label share is its topic, and no general word.
            pages = {
                (term, card.note.labels[:1] or card.subject or card)
                for card in cards
                for term in card.cues - names
            }
            counts = Counter(term for card in cards for term in card.cues)
            found[kind] = {
                term
                for term, spread in Counter(term for term, _ in pages).items()
                if spread > 1
                and counts[term]
                >= max(len(cards) / 3, sum(c.note.type not in kin for c in self.by_term[term]))
            }
        return found

    @cached_property
    def general_terms(self) -> set[str]:
        return set().union(*self.general.values())

    def knows(self, text: str, least: int = 1) -> bool:
        """Return whether a note, current or not, speaks of the same, so that the text adds nothing.

        The two must share `least` words, unless neither has so many.
        """
        own = set(terms(text)) - WEAK - _THIRD_PERSON
        shares = ((len(own & other), len(other)) for other in self._statements)
        return any(
            shared and (2 * shared >= len(own) or shared >= max(2, size * 2 / 3))
            for shared, size in shares
            if shared >= min(least, max(len(own), size))
        )

    def _telling(self, card: Card) -> frozenset[str]:
        """Return a note's cues and the subjects that its text names, less the names of its own subject."""
        own = terms(" ".join((card.subject, *card.note.names)))
        return (card.cues | self._names.keys() & card.own).difference(WEAK, self.general_terms, own)

    @cached_property
    def _statements(self) -> list[set[str]]:
        return [set(terms(row.text)) - WEAK for row in self._rows]

    @cached_property
    def _names(self) -> dict[str, list[tuple[str, frozenset[str]]]]:
        names = dict.fromkeys(
            (c.subject, name) for c in self.cards if c.subject for name in (c.note.subject, *c.note.names)
        )
        spelt = {(subject, frozenset(terms(name)) - WEAK) for subject, name in names}
        # What many subjects are called, such as "the customer", names none of them.
        bearers = Counter(name for _, name in spelt)
        spelt = {(subject, name) for subject, name in spelt if bearers[name] <= 2}
        return _grouped((term, (subject, name)) for subject, name in spelt for term in name)

    @cached_property
    def _by_root(self) -> dict[str, list[str]]:
        return _grouped((term[:_ROOT], term) for term in self.by_term)


def _grouped(pairs: Iterable[tuple[str, _T]]) -> dict[str, list[_T]]:
    found = defaultdict(list)
    for key, value in pairs:
        found[key].append(value)
    return dict(found)


def _card(row: Indexed, passage: int) -> Card:
    own, note = terms(row.text), Note.from_data(json.loads(row.data or "{}"))
    cues = row.terms.split()[len(own if row.stop == len(row.text) else terms(row.text[: row.stop])) :]
    return Card(row.key, passage, row.time, note, note.subject.casefold(), frozenset(own), frozenset(cues))
