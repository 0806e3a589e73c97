"""Chooses the notes that one message recalls, and those of Honcho's answers that add to them."""

import math
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

from ..base.model import CONCLUSION, Entry
from ..base.prompts import phrase
from ..base.text import day
from ..notes import notes, review
from ..notes.note import AMOUNT, EVENT, QUOTE, TASK
from ..store import queries
from ..store.passages import spans
from ..store.scope import View
from ..store.search import Passage
from ..store.terms import terms
from . import lists, note_ranking, quotes, totals
from .lines import is_past, note_item, reason
from .message_ranking import Hit, Weights
from .note_index import Card, NoteIndex
from .note_ranking import Match
from .query import ABOUT_ME, PAST, PERSONAL, SAID
from .render import Group, Line

# A note that is older than this says when it was made.
_OLD = timedelta(180)
# Two notes of one page that are this alike are about one thing, and the later may have changed it.
_SAME_MATTER = 0.3
# No budget holds more notes than these, except on the pages that a request names.
_MOST_RANKED = 40
# So many notes with this score come before a list that the request also asks for.
_MOST_LEADING, _LEADING = 5, 1.4
# A match with this score is good.
_GOOD = 1.0
#: So many of the best notes stand for what the notes answer, and come before any quotation.
FIRST_NOTES = 3
_REMOTE_LENGTH = 25_000


@dataclass(frozen=True, slots=True)
class Noted:
    """What the notes have for a query."""

    #: The totals, the agenda and the open tasks that it asks for.
    listed: Sequence[Group] = ()
    #: The best first.
    ranked: Sequence[Group] = ()
    #: So many of those match well enough to come before the lists.
    leading: int = 0
    #: The cover that the best of them have together, also if they are in the prompt already.
    cover: float = 0


class NoteChooser:
    """One turn's choice of notes."""

    def __init__(
        self,
        db: sqlite3.Connection,
        view: View,
        index: NoteIndex,
        weights: Weights,
        in_prompt: Callable[[Entry], bool],
        companion: str,
    ) -> None:
        self._db, self._view, self._index, self._weights = db, view, index, weights
        self._query, self._in_prompt, self._companion = weights.query, in_prompt, companion
        self._waiting = review.waiting(db, view) if index.cards else []

    def choose(self, closeness: Mapping[int, float]) -> Noted:
        db, view, index, query = self._db, self._view, self._index, self._query
        sums, counted = totals.find(db, view, index, query)
        listed: dict[str, Group] = {}
        for heading, found in lists.notes(db, view, index, query):
            for entry in (each for each in found if self._is_wanted(each) and not notes.is_guess(each)):
                listed.setdefault(
                    entry.key, [self._line(entry, heading, len(listed), is_listed=True, is_plain=True)]
                )
        # Beside a list that answers the request, only a good match adds something.
        is_answered = bool(listed) or any(line.is_listed for (line,) in sums)
        matches = note_ranking.rank(index, self._weights, closeness, _GOOD * is_answered)
        held = set().union(*(match.card.own | match.card.cues for match in matches[:FIRST_NOTES]))
        if ABOUT_ME in query.asks and not query.telling:
            cards = sorted(index.cards, key=lambda card: (not card.note.always, bool(card.subject)))
            matches = [Match(card, math.inf, True) for card in cards if card.note.type != AMOUNT]
        matches = [
            m
            for at, m in enumerate(matches)
            if m.card.key not in counted and (at < _MOST_RANKED or m.is_named)
        ]
        ranked = [
            (score, listed.get(group[0].item.entry.key, group))
            for score, group in self._ranked(matches[: lists.MOST_LISTED], is_answered=is_answered)
        ]
        return Noted(
            [*sums, *listed.values()],
            [group for _, group in ranked],
            0 if sums else sum(score >= _LEADING for score, _ in ranked[:_MOST_LEADING]),
            math.inf if is_answered else self._weights.cover(held),
        )

    def _ranked(self, matches: Sequence[Match], *, is_answered: bool) -> Iterator[tuple[float, Group]]:
        query = self._query
        later = {match.card: self._later(match.card) for match in matches[:_MOST_RANKED]}
        keys = [card.key for match in matches for card in (match.card, *later.get(match.card, ()))]
        read = {e.key: e for e in queries.select(self._db, self._view, key=keys) if self._is_wanted(e)}
        for match in (match for match in matches if match.card.key in read):
            entry = read[match.card.key]
            is_over = PAST not in query.asks and is_past(entry, query.today)
            # What is over, and what every briefing has anyway, must match well.
            if (is_over or match.card.note.always) and match.score < _GOOD:
                continue
            if (is_over and is_answered) or (ABOUT_ME in query.asks and (is_over or notes.is_guess(entry))):
                continue
            cards = [card for card in (match.card, *later.get(match.card, ())) if card.key in read]
            heading = self._index.by_subject[match.card.subject][0].note.subject or phrase("recall.them")
            yield (
                match.score,
                [self._line(read[c.key], heading, c.time, is_listed=match.is_named) for c in cards],
            )

    def _later(self, card: Card) -> list[Card]:
        """Return the later note of its page that is most like it, as a write-up may have missed a change."""
        alike = self._index.alike(card) if card.cues and card.note.type not in (AMOUNT, EVENT, TASK) else {}
        later = (each for each in alike if each.subject == card.subject and day(each.time) > day(card.time))
        kin = [each for each in later if alike[each] >= _SAME_MATTER and each.note.type != AMOUNT]
        return sorted(kin, key=alike.__getitem__)[-1:]

    def _is_wanted(self, entry: Entry) -> bool:
        is_lifted = notes.is_rule(entry) and is_past(entry, self._query.today)
        applies = notes.applies(entry, self._view.scope.project, self._companion)
        return applies and not (is_lifted or self._in_prompt(entry))

    def _line(
        self,
        entry: Entry,
        heading: str,
        order: float,
        *,
        is_listed: bool,
        is_plain: bool = False,
    ) -> Line:
        query = self._query
        entry = next((each.old for each in self._waiting if each.note.key == entry.key), entry)
        looks_back = SAID in query.asks or {PAST, PERSONAL} <= query.asks
        dated = QUOTE not in entry.data or (
            not is_plain and (looks_back or day(entry.time) < str(query.today - _OLD))
        )
        why = reason(query, terms(f"{entry.text} {entry.cues}"))
        item = note_item(
            entry,
            query.today,
            review.beside(self._waiting, entry),
            dated=dated,
            reason=why,
            marks_task=not is_plain,
        )
        return Line(
            item, heading, phrase("recall.rule") if notes.is_rule(entry) else "- ", (order,), is_listed
        )


def from_honcho(
    index: NoteIndex, weights: Weights, remote: Iterable[Entry], floor: quotes.Floor
) -> Iterator[Hit]:
    """Yield the hits among Honcho's answers. A conclusion counts only if no note speaks of the same."""
    for entry in remote:
        text = entry.text[:_REMOTE_LENGTH]
        passages = (
            Passage(0, 0, entry, start, stop, " ".join(terms(text[start:stop])))
            for start, stop in spans(text)
        )
        cover, passage = max(
            ((weights.cover(each.terms.split()), each) for each in passages), key=lambda pair: pair[0]
        )
        if floor.admits(hit := Hit(passage, cover, cover)) and not (
            entry.kind == CONCLUSION and index.knows(text)
        ):
            yield hit
