"""Chooses the notes that one message recalls."""

import math
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import timedelta
from itertools import islice
from typing import NamedTuple

from ..base.data import get_text, get_texts
from ..base.model import NOTE, Entry
from ..base.prompts import phrase
from ..base.text import day
from ..notes import notes, review
from ..notes.note import AMOUNT, EVENT, QUOTE, TASK
from ..store import queries
from ..store.scope import View
from . import lists, note_ranking, totals
from .message_ranking import Weights
from .note_ranking import Holders, Match
from .query import ABOUT_ME, PAST, PERSONAL, SAID
from .render import Group, Line, is_past, note_item, reason

# A note that is older than this says when it was made.
_OLD = timedelta(180)
# Two notes of one page that share this much of their cues are about one thing.
_SAME_MATTER = 0.5
# No budget holds more notes than these, except on the pages that a request names.
_MOST_RANKED = 40
# A note needs this score to stand beside a list, or if it is over, or if every briefing has it anyway.
_GOOD = 1.3
# So many notes with this score come before a list that the request also asks for.
_MOST_LEADING, _LEADING = 5, 2.0
#: So many of the best notes stand for what the notes answer, and come before any quotation.
FIRST_NOTES = 3
# Unasked, a request gets the sums of so many labels, and of a label that fits well so many amounts.
_MOST_SUMS, _FEW_AMOUNTS = 2, 6


class Noted(NamedTuple):
    """What the notes have for a query."""

    #: The totals, the agenda and the open tasks that it asks for.
    listed: Sequence[Group] = ()
    #: The best first.
    ranked: Sequence[Group] = ()
    #: So many of those match well enough to come before the lists.
    leading: int = 0
    #: The cover that the best of them have together, also if they are in the prompt already.
    cover: float = 0

    @property
    def whole(self) -> list[Line]:
        """Return the lines of the lists that must be whole, each entry once."""
        lines = (line for group in (*self.listed, *self.ranked) for line in group if line.is_listed)
        return list({line.item.entry.key: line for line in lines}.values())


class NoteChooser:
    """One turn's choice of notes."""

    def __init__(
        self,
        db: sqlite3.Connection,
        view: View,
        weights: Weights,
        in_prompt: Callable[[Entry], bool],
        companion: str,
    ) -> None:
        self._db, self._view, self._weights = db, view, weights
        self._query, self._in_prompt, self._companion = weights.query, in_prompt, companion
        self._holders = Holders(db, view, weights.query)
        self._waiting = review.waiting(db, view)

    def choose(self, closeness: Mapping[int, float]) -> Noted:
        holders, query = self._holders, self._query
        sums, counted = totals.find(holders)
        listed: dict[str, Group] = {}
        for heading, found in lists.notes(holders):
            for entry in (each for each in found if self._is_wanted(each) and not notes.is_guess(each)):
                listed.setdefault(entry.key, [self._line(entry, heading, len(listed), is_plain=True)])
        is_answered = bool(listed) or any(line.is_listed for (line,) in sums)
        if ABOUT_ME in query.asks and not query.telling:
            return Noted([*sums, *listed.values(), *self._everything()], cover=math.inf)
        matches = note_ranking.rank(holders, self._weights.cover, closeness, _GOOD * is_answered)
        held = set().union(*(holders.held_by(match.card) for match in matches[:FIRST_NOTES]))
        matches = [m for m in matches if m.card.key not in counted]
        summed, matches = self._summed(matches)
        matches = [m for at, m in enumerate(matches[: lists.MOST_LISTED]) if at < _MOST_RANKED or m.is_named]
        ranked = sorted([*self._ranked(matches, is_answered=is_answered), *summed], key=lambda pair: -pair[0])
        return Noted(
            [*sums, *listed.values()],
            [listed.get(group[0].item.entry.key, group) for _, group in ranked],
            0 if sums else sum(score >= _LEADING for score, _ in ranked[:_MOST_LEADING]),
            math.inf if is_answered else self._weights.cover(held),
        )

    def _everything(self) -> Iterator[Group]:
        """Yield all that is known of the user, what always matters first."""
        found = queries.select(
            self._db, self._view, kind=NOTE, other_than_type=[AMOUNT], order="latest", limit=lists.MOST_LISTED
        )
        for entry in sorted(
            found, key=lambda each: (not each.data.get("always"), bool(get_text(each, "subject")))
        ):
            if self._is_wanted(entry) and not (notes.is_guess(entry) or is_past(entry, self._query.today)):
                yield [self._line(entry, get_text(entry, "subject") or phrase("recall.them"), entry.time)]

    def _summed(self, matches: Sequence[Match]) -> tuple[list[tuple[float, Group]], list[Match]]:
        """Return the sums of the labels whose amounts or goal match, and the matches that these leave."""
        series: dict[str, list[float]] = {}
        for match in (each for each in matches if each.card.labels):
            series.setdefault(match.card.labels[0], []).append(match.score)
        sums = [
            (scores[0], totals.overall_sum(self._holders, label))
            for label, scores in islice(series.items(), _MOST_SUMS)
        ]

        def stands_out(match: Match) -> bool:
            scores = series[match.card.labels[0]]
            is_short = len(scores) == 1 or (len(scores) <= _FEW_AMOUNTS and scores[-1] >= _GOOD)
            return is_short or match.score > scores[len(scores) // 2]

        left = [
            each for each in matches if each.card.type != AMOUNT or not each.card.labels or stands_out(each)
        ]
        return [(score, group) for score, group in sums if group], left

    def _ranked(self, matches: Sequence[Match], *, is_answered: bool) -> Iterator[tuple[float, Group]]:
        query = self._query
        found = queries.select(self._db, self._view, key=[match.card.key for match in matches])
        read = {entry.key: entry for entry in found if self._is_wanted(entry)}
        pages: dict[str, list[Entry]] = {}
        for match in (match for match in matches if match.card.key in read):
            pages.setdefault(match.card.page, []).append(read[match.card.key])
        for at, match in enumerate(match for match in matches if match.card.key in read):
            entry, page = read[match.card.key], pages[match.card.page]
            is_over = PAST not in query.asks and is_past(entry, query.today)
            if ((is_over or entry.data.get("always")) and match.score < _GOOD) or (is_over and is_answered):
                continue
            heading = get_text(page[0], "subject").strip() or phrase("recall.them")
            why = reason(query, self._holders.held_by(match.card))
            both = (entry, *(_later(entry, page) if at < _MOST_RANKED else ()))
            yield match.score, [self._line(e, heading, e.time, why, is_listed=match.is_named) for e in both]

    def _is_wanted(self, entry: Entry) -> bool:
        is_lifted = notes.is_rule(entry) and is_past(entry, self._query.today)
        applies = notes.applies(entry, self._view.scope.project, self._companion)
        return applies and not (is_lifted or self._in_prompt(entry))

    def _line(
        self,
        entry: Entry,
        heading: str,
        order: float,
        why: str = "is asked for",
        *,
        is_listed: bool = True,
        is_plain: bool = False,
    ) -> Line:
        query = self._query
        entry = next((each.old for each in self._waiting if each.note.key == entry.key), entry)
        looks_back = SAID in query.asks or {PAST, PERSONAL} <= query.asks
        dated = QUOTE not in entry.data or (
            not is_plain and (looks_back or day(entry.time) < str(query.today - _OLD))
        )
        corrections = review.beside(self._waiting, entry)
        item = note_item(entry, query.today, corrections, dated=dated, reason=why, marks_task=not is_plain)
        opening = phrase("recall.rule") if notes.is_rule(entry) else "- "
        return Line(item, heading, opening, (order,), is_listed)


def _later(note: Entry, page: Sequence[Entry]) -> list[Entry]:
    """Return the last later note of its page on the same matter, as a write-up may have missed a change."""
    later = [each for each in page if each.time > note.time and each.data.get("type") != AMOUNT]
    cues = set(get_texts(note, "cues") if later else ())
    if not cues or note.data.get("type") in (AMOUNT, EVENT, TASK):
        return []
    kin = (
        each for each in later if len(cues.intersection(get_texts(each, "cues"))) >= _SAME_MATTER * len(cues)
    )
    return sorted((each for each in kin if day(each.time) > day(note.time)), key=lambda each: each.time)[-1:]
