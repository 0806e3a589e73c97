"""Ranks the notes for a request: by their subjects' names, their cues, their words and their meaning.

A note's score is what the request shares with it, plus a part of what it shares with the note's whole page.
A cue that leads to one page only adds 1. The numbers were tuned on half a year of six users' chats.
"""

import heapq
import math
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from ..notes.note import AMOUNT
from ..store import note_search
from ..store.note_search import Card
from ..store.scope import View
from .query import GENERAL, OWN, PERSONAL, SEEKING, WEAK, Query

# A word of the note's own text, and another form of a word, count for this share.
_OWN_WORD, _OTHER_FORM = 0.5, 0.8
# Words that share this many first letters, and differ only in so many last ones, are forms of one word.
_ROOT, _ENDING = 5, 2
# A term counts half if it leads to about so many pages.
_HALF_WORTH = 9
# Each note gets this share of its page's score. A request that names the subject adds so much to that.
_OF_PAGE, _NAMED = 0.5, 1.2
# So many of the best notes lend to those that share their cues: so many times their score up to a limit.
_LENDERS, _LENT, _MOST_LENT = 3, 3.0, 2.0
# Meaning counts for so many notes, from this closeness on. That much more of it is worth a cue.
_CLOSEST, _CLOSE, _CLOSER = 10, 0.15, 0.22
# The best note needs this score: for a request, for one on the user's affairs, and for a general question.
_FLOOR, _FLOOR_IF_OWN, _FLOOR_IF_GENERAL = 0.8, 0.5, 1.2
# Any other note needs this score, and this share of the best.
_LEAST, _TAIL = 0.35, 0.17
# A general question that shares just one of its words with any note gets at most so many.
_MOST_BY_CHANCE = 2
# A request with more terms shares one with some note by chance.
_USUAL_TERMS = 8
# A note without cues needs this cover, unless the request is personal or seeks a suggestion.
_COVER = 0.72
# A cue that so many notes have says nothing of how alike two of them are.
_COMMON = 12
_MOST_PAGES, _MOST_DATED, _MOST_KEPT = 10, 50, 2_000


class Match(NamedTuple):
    """A note that matches a request, with its score."""

    card: Card
    score: float
    #: The request names its subject.
    is_named: bool


class _Term(NamedTuple):
    """What the notes have for one term."""

    #: The notes that have it or a form of it, and what that is worth to each.
    gains: dict[Card, float]
    #: The notes that have that very term as a cue.
    cued: list[Card]
    #: The pages of which it spells a part of a name, each with that share.
    naming: dict[str, float]

    @classmethod
    def of(cls, term: str, forms: Mapping[str, Sequence[tuple[Card, bool, float]]]) -> "_Term":
        gains, cued, naming = found = cls({}, [], {})
        for form in (each for each in forms if each == term or _is_form(each, term)):
            pages = len({card.page or card.labels or card for card, _, _ in forms[form]})
            rarity = 1 - math.log(pages) / math.log(_HALF_WORTH**2 + pages)
            worth = rarity * (1 if form == term else _OTHER_FORM)
            for card, is_cue, share in forms[form]:
                if (gain := worth if is_cue or not card.has_cues else worth * _OWN_WORD) > gains.get(card, 0):
                    gains[card] = gain
                if share:
                    naming[card.page] = max(share, naming.get(card.page, 0))
                if is_cue and form == term:
                    cued.append(card)
        return found


class Holders:
    """The notes that have the terms of one query. Only a term that is new is looked up in the store."""

    def __init__(self, db: sqlite3.Connection, view: View, query: Query) -> None:
        self.db, self.view, self.query, self.cards = db, view, query, note_search.cards(db, view)
        if len(self.cards.derived) > _MOST_KEPT:
            self.cards.derived = {}
        asked = {**query.hints, **query.terms}
        kept = self._kept = self.cards.derived
        if new := [term for term in asked if term not in kept]:
            forms = note_search.holding(db, self.cards, {span for term in new for span in _spans(term)})
            kept.update({term: _Term.of(term, forms) for term in new})
        #: For each term of the query, the fields of `_Term`. A term of less weight gains less.
        self.of: dict[str, dict[Card, float]] = {
            term: _scaled(kept[term].gains, math.sqrt(min(1, weight))) for term, weight in asked.items()
        }
        self.cued: dict[str, list[Card]] = {term: kept[term].cued for term in asked}
        self.naming: dict[str, dict[str, float]] = {t: kept[t].naming for t in asked if kept[t].naming}

    @cached_property
    def has_unread(self) -> bool:
        return note_search.has_unread(self.db, self.view)

    def named(self, terms: Iterable[str]) -> set[str]:
        """Return the pages of which these terms spell a whole name."""
        shares: dict[str, float] = defaultdict(float)
        # What many subjects are called, such as "the customer", names none of them.
        for names in (self.naming.get(term, {}) for term in terms):
            is_shared = sum(share == 1 for share in names.values()) > 2
            for page, share in names.items():
                shares[page] += share * (share < 1 or not is_shared)
        return {page for page, share in shares.items() if share > 0.99}

    def alike(self, card: Card) -> list[tuple[Card, float]]:
        """Return a note for each cue that it shares with this one, and that cue's share of all its cues."""
        if card not in self._kept:
            cues = note_search.sharing_cues(self.db, card, _COMMON)
            # A cue counts less, the more notes have it.
            total = sum(1 / (len(others) + 3) for others in cues)
            self._kept[card] = [
                (other, 1 / (len(others) + 3) / total)
                for others in cues
                for other in map(self.cards.by_passage.get, others if len(others) < _COMMON else ())
                if other and other is not card and other.type != AMOUNT
            ]
        return list(self._kept[card])

    def held_by(self, card: Card) -> set[str]:
        return {term for term, gains in self.of.items() if card in gains}


def rank(
    holders: Holders,
    cover: Callable[[Iterable[str]], float],
    closeness: Mapping[int, float],
    least: float = 0,
) -> list[Match]:
    """Return the notes that bear on the query, the best first. `closeness` is by the notes' passages.

    With `least`, each needs that score before any other lends to it.
    """
    query = holders.query
    is_general = GENERAL in query.asks and SEEKING not in query.asks
    floor = _FLOOR_IF_OWN if OWN in query.asks else _FLOOR_IF_GENERAL if is_general else _FLOOR
    named = holders.named([*query.terms, *query.context])
    others = [_by_meaning(holders, closeness), *_by_days(holders)]
    most = None if named or any(others) else _most_by_words(holders)
    scores = _with_pages(holders, [*_by_words(holders, cover, floor), *others], named)
    if (best := max(scores.values(), default=0)) < floor and not named:
        return []
    if not (least or is_general):
        scored = ((score, card.passage, card) for card, score in scores.items() if score)
        lenders = heapq.nlargest(_LENDERS, scored)
        total = sum(score**2 for score, _, _ in lenders)
        for score, _, lender in lenders:
            for card, likeness in holders.alike(lender):
                scores[card] += _LENT * min(best, _MOST_LENT) * score**2 / total * likeness
    tail = max(_LEAST, _TAIL * best)
    whole = {card for page in named for card in holders.cards.by_page[page] if card.type != AMOUNT}
    found = [
        (s, card.passage, card) for card, s in scores.items() if s >= least and (s >= tail or card in whole)
    ]
    return [Match(card, score, card in whole) for score, _, card in sorted(found, reverse=True)[:most]]


def _most_by_words(holders: Holders) -> int | None:
    """Return a limit for a request that may share its words with the notes by chance, and else None."""
    query = holders.query
    if not query.telling or query.periods or query.context or PERSONAL in query.asks:
        return None
    # "Tell me a joke" is not about the people who are to be told things in a certain way.
    if SEEKING not in query.asks and not any(holders.of[term] for term in query.telling):
        return 0
    if GENERAL not in query.asks or len(query.telling) == 1:
        return None
    shared = Counter(card for term in query.telling for card in holders.of[term])
    return None if max(shared.values(), default=0) > 1 else _MOST_BY_CHANCE


def _with_pages(
    holders: Holders, signals: Sequence[Mapping[Card, float]], named: set[str]
) -> defaultdict[Card, float]:
    """Return each note's gains from the signals, added up, with a share of its page's."""
    scores, pages = defaultdict[Card, float](float), defaultdict[str, float](float)
    for gains in signals:
        best: dict[str, float] = {}
        for card, gain in gains.items():
            scores[card] += gain
            if gain > (before := best.get(card.page, 0)):
                best[card.page] = gain
                pages[card.page] += gain - before
    pages.pop("", None)
    likeliest = sorted(zip(pages.values(), pages, strict=True))[-_MOST_PAGES:]
    for page in named.union(page for _, page in likeliest):
        cards, score = holders.cards.by_page[page], _NAMED * (page in named)
        for gains in signals:
            # A signal says more of a page, the more of its notes it reaches.
            if own := gains.keys() & cards:
                score += max(map(gains.__getitem__, own)) * math.sqrt(len(own) / len(cards))
        for card in cards:
            scores[card] += _OF_PAGE * score
    return scores


def _by_words(
    holders: Holders, cover: Callable[[Iterable[str]], float], floor: float
) -> Iterator[dict[Card, float]]:
    """Yield the gains from each term, and last those of the notes without cues."""
    query = holders.query
    length = math.sqrt(max(1, len(query.terms) / _USUAL_TERMS))
    for gains in holders.of.values():
        yield {card: gain / length for card, gain in gains.items() if card.has_cues}
    # Nobody chose their words for a later request, so they must share a good part of it.
    needed = _COVER / 3 if query.asks & {PERSONAL, SEEKING} else _COVER
    held = {c: holders.held_by(c) for gains in holders.of.values() for c in gains if not c.has_cues}
    yield {
        card: max(floor, sum(holders.of[term][card] for term in sorted(terms)) / length)
        for card, terms in held.items()
        if cover(terms - WEAK) >= needed or cover(terms) >= _COVER
    }


def _by_meaning(holders: Holders, closeness: Mapping[int, float]) -> dict[Card, float]:
    # A model finds all texts alike in a language that it does not know, so only the closest few stand out.
    closest = heapq.nlargest(_CLOSEST, closeness, key=closeness.__getitem__)
    usual = max(_CLOSE, closeness[closest[-1]] if len(closest) == _CLOSEST else 0)
    found = filter(None, (holders.cards.by_passage.get(each) for each in closest if closeness[each] > usual))
    return {card: min(1, (closeness[card.passage] - usual) / _CLOSER) for card in found}


def _by_days(holders: Holders) -> Iterator[dict[Card, float]]:
    """Yield the notes on each period that the query names. One day is worth a cue, and more are less."""
    db, view = holders.db, holders.view
    for period in holders.query.meant_periods:
        dated = note_search.on_days(db, view, str(period.first), str(period.last), _MOST_DATED)
        found = filter(None, (holders.cards.by_key.get(each.key) for each in dated))
        yield dict.fromkeys(found, 1 / math.sqrt(1 + (period.last - period.first).days / 7))


def _scaled(gains: dict[Card, float], factor: float) -> dict[Card, float]:
    return gains if factor == 1 else {card: gain * factor for card, gain in gains.items()}


def _spans(term: str) -> list[tuple[str, str]]:
    """Return the ranges of terms that hold this one, its other forms, and the words that it is made of."""
    if term in WEAK or len(term) < _ROOT or not term.isalpha():
        return [(term, term)]
    root = term[: max(_ROOT, len(term) - _ENDING)]
    parts = (part for at in range(_ROOT + 1, len(term) - _ENDING) for part in (term[:at], term[-at:]))
    return [(root, root + "\U0010ffff"), *((part, part) for part in parts)]


def _is_form(other: str, term: str) -> bool:
    if term in WEAK or not term.isalpha():
        return False
    common = max(_ROOT, max(len(term), len(other)) - _ENDING)
    is_part = _ROOT < len(other) < len(term) - _ENDING and (term.startswith(other) or term.endswith(other))
    return is_part or term[:common] == other[:common]
