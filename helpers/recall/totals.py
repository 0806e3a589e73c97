"""Adds up the amounts that a request asks about, so that the chat model never has to."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from functools import partial

from ..base.model import Entry
from ..base.prompts import phrase
from ..notes.note import AMOUNT, GOAL, PERIODS, Note
from ..store import note_search, queries
from ..store.note_search import Card, DayTotal
from ..store.scope import View
from ..store.terms import terms
from .dates import Period
from .lists import general_terms
from .note_ranking import Holders
from .query import AMOUNTS
from .render import Group, Line, computed_item, is_past, note_item, short_day

TOTAL = "total"
_REASON = "added up from notes"
_MOST_LABELS = 3
# A label needs this share of the best one's fit.
_RIVAL = 0.6
# Up to so many amounts are listed one by one, and up to so many weeks or months.
_FEW = 12
_MONTH_WEEK = "month_week"
_EVER = Period(date.min, date.max)


def find(holders: Holders) -> tuple[list[Group], set[str]]:
    """Return the totals that the query asks for, and the keys of the amounts that they count."""
    db, view, query = holders.db, holders.view, holders.query
    # A time that is over, beside a word of some amounts, asks for their sum in any language.
    is_over = query.periods and all(period.last < query.today for period in query.periods)
    held = (card for term in query.telling for card in holders.of[term])
    is_on_amounts = is_over and any(card.type == AMOUNT for card in held)
    if not (AMOUNTS in query.asks or is_on_amounts or general_terms(holders, AMOUNT)):
        return [], set()
    amounts: dict[str, set[Card]] = defaultdict(set)
    for card in holders.cards.of_type(AMOUNT):
        for label in filter(None, card.labels):
            amounts[label].add(card)
    if not (labels := _labels(amounts, holders)):
        return [], set()
    periods = query.past_periods or [_EVER]
    span = Period(min(each.first for each in periods), max(each.last for each in periods))
    heading = _heading(holders)
    lines: list[tuple[int, Line]] = []
    for place, label in enumerate(labels):
        items, days = [], note_search.totals_by_day(db, view, label)
        # A goal may be set under any label of these very amounts.
        goals = _goals(db, view, {each for each, cards in amounts.items() if cards == amounts[label]})
        for unit, of_unit in by_unit(days).items():
            sums = _Sums(label, of_unit, span, query.today)
            own = [goal for goal in goals if Note.of(goal).unit.casefold() in (unit, "")][:2]
            texts = [*sums.sums(), *sums.details(own)]
            items += [computed_item(TOTAL, text, view.scope, _REASON) for text in texts]
        within = [each for each in days if str(span.first) <= each.day <= str(span.last)]
        if sum(each.times for each in within) <= _FEW:
            keys = [key for each in within for key in each.keys.split()]
            found = sorted(queries.select(db, view, key=keys), key=lambda each: keys.index(each.key))
            items += [note_item(each, query.today, reason="is counted") for each in found]
        lines += (
            (at, Line(item, heading, order=(place, at), is_listed=True)) for at, item in enumerate(items)
        )
    # Each label's sum comes before any label's details.
    groups: list[Group] = [[line] for _, line in sorted(lines, key=lambda pair: pair[0])]
    return groups, {card.key for label in labels for card in amounts[label]}


def overall_sum(holders: Holders, label: str) -> Group:
    """Return a label's sum over all time, which stands in for its amounts. A single amount has none."""
    days, today = note_search.totals_by_day(holders.db, holders.view, label), holders.query.today
    texts = (text for each in by_unit(days).values() for text in _Sums(label, each, _EVER, today).sums())
    items = (computed_item(TOTAL, text, holders.view.scope, _REASON) for text in texts)
    return [Line(item, _heading(holders)) for item in items] if sum(each.times for each in days) > 1 else []


def by_unit(days: Iterable[DayTotal]) -> dict[str, list[DayTotal]]:
    found = defaultdict(list)
    for each in days:
        found[each.unit.casefold()].append(each)
    return found


def _heading(holders: Holders) -> str:
    return phrase("recall.open_totals" if holders.has_unread else "recall.totals")


def _labels(amounts: Mapping[str, set[Card]], holders: Holders) -> list[str]:
    """Return the labels that fit the query, the best first. Of any that share amounts, only the narrowest."""
    query, every = holders.query, set().union(*amounts.values())
    spelt = {label: set(terms(label)) for label in amounts}
    meant = {label for label, own in spelt.items() if own and 2 * len(own & query.terms.keys()) >= len(own)}
    fit: dict[str, float] = defaultdict(float)
    for term in sorted(query.telling):
        pages, gains = holders.named([term]), holders.of[term]
        found = {card for card in every if card in gains or card.page in pages}
        shared = {label: count for label, cards in amounts.items() if (count := len(cards & found))}
        # A term means the label whose amounts are most nearly those that have it.
        overlaps = {label: count / len(amounts[label] | found) for label, count in shared.items()}
        meant.update(label for label, each in overlaps.items() if each >= max(0.5, *overlaps.values()))
        for label, count in shared.items():
            # One amount has every word of its own, so its label fits too easily.
            fit[label] += count / (len(amounts[label]) + 1) * max(gains.values())
    least = max((fit[label] for label in meant), default=0) * _RIVAL
    chosen: list[str] = []
    # A label's place among its amounts' labels says how wide it is.
    width = {label: min(card.labels.index(label) for card in amounts[label]) for label in meant}
    good = (label for label in sorted(meant) if fit[label] >= least)
    for label in sorted(good, key=lambda each: (len(amounts[each]), each not in query.words, width[each])):
        if all(amounts[label].isdisjoint(amounts[each]) for each in chosen):
            chosen.append(label)
    best = max(chosen, key=fit.__getitem__, default="")
    chosen = [label for label in chosen if label == best or not width[label]]
    return sorted(chosen, key=lambda label: -fit[label])[:_MOST_LABELS]


def _goals(db: sqlite3.Connection, view: View, labels: set[str]) -> list[Entry]:
    """Return the goals with a value whose first label is one of these, the latest first."""
    found = queries.select(db, view, type=GOAL, link=("labels", labels), order="latest")
    return [
        e for e in found if (goal := Note.of(e)).value is not None and labels.intersection(goal.labels[:1])
    ]


class _Sums:
    """Puts the sums of one label and one unit into words."""

    def __init__(self, label: str, days: Sequence[DayTotal], span: Period, today: date) -> None:
        self._label, self._all, self._span, self._today = label, days, span, today
        first, last = str(span.first), str(span.last)
        self._days = [each for each in days if first <= each.day <= last]
        self._times = sum(each.times for each in self._days)

    def sums(self) -> Iterator[str]:
        if self._span != _EVER:
            yield self._sum(self._days, f"{self._span.first} to {self._span.last}")
        if self._span == _EVER or len(self._days) < len(self._all):
            when = phrase("recall.overall", first=self._all[0].day, last=self._all[-1].day)
            yield self._sum(self._all, when)

    def details(self, goals: Sequence[Entry]) -> Iterator[str]:
        """Yield how the amounts stand against the goals, and their sums by week, month and year."""
        # A month's weeks are counted from its first day by some people, and from Monday by others.
        is_month = self._span != _EVER and self._span == Period.of("month", self._span.first)
        ways = {_MONTH_WEEK: _week_of_month} if is_month else {}
        every = ways | {unit: partial(Period.of, unit) for unit in PERIODS}
        splits = {name: self._by(way) for name, way in every.items()}
        for goal in (goal for goal in goals if self._days and not is_past(goal, self._today)):
            note = Note.of(goal)
            if not note.per:
                rest = (note.value or 0) - sum(each.total for each in self._all)
                how = "recall.short_of" if rest >= 0 else "recall.beyond"
                yield phrase(how, goal=goal.text, rest=figure(abs(rest)))
            for name in [name for name in splits if note.per and name.endswith(note.per)][:1]:
                gaps = [total - (note.value or 0) for total in splits[name].values()]
                counts = {
                    "count": len(gaps),
                    "over": sum(g > 0 for g in gaps),
                    "under": sum(g < 0 for g in gaps),
                }
                yield phrase("recall.against", goal=goal.text, by=phrase(f"recall.by_{name}"), **counts)
        for name, sums in splits.items():
            if len(sums) > 1 and (self._times > _FEW or (name != "day" and len(sums) < self._times)):
                yield self._split(name, sums)

    def _by(self, period_of: Callable[[date], Period]) -> dict[Period, float]:
        sums: dict[Period, float] = defaultdict(float)
        for each in self._days:
            sums[period_of(date.fromisoformat(each.day))] += each.total
        return {period: round(total, 6) for period, total in sums.items()}

    def _sum(self, days: Sequence[DayTotal], when: str) -> str:
        total, times = sum(each.total for each in days), sum(each.times for each in days)
        amount = f"{figure(total)} {self._all[0].unit}".strip()
        text = phrase("recall.sum", label=self._label, when=when, total=amount)
        has_mean = times > 1 and total != times
        return text + phrase("recall.mean", times=times, mean=figure(total / times)) if has_mean else text

    def _split(self, name: str, sums: Mapping[Period, float]) -> str:
        parts = {period: f"{self._name(name, period)}: {figure(total)}" for period, total in sums.items()}
        shown = list(parts.values())[-_FEW:] if name != "day" else []
        most, least = (parts[pick(sums, key=sums.__getitem__)] for pick in (max, min))
        texts = [
            *["…"] * (0 < len(shown) < len(parts)),
            *shown,
            phrase("recall.extremes", most=most, least=least),
        ]
        return f"{self._label} {phrase(f'recall.by_{name}')}: {'; '.join(texts)}"

    def _name(self, name: str, period: Period) -> str:
        first = period.first
        names = {
            _MONTH_WEEK: f"week {first.day // 7 + 1} ({first.day}-{period.last.day} {first:%b})",
            "month": f"{first:%b %Y}",
            "year": str(first.year),
        }
        is_cut = name == "week" and (first < self._span.first or period.last > self._span.last)
        return names.get(name) or short_day(first, self._today) + phrase("recall.part") * is_cut


def _week_of_month(when: date) -> Period:
    first = when - timedelta((when.day - 1) % 7)
    return Period(first, min(first + timedelta(6), Period.of("month", when).last))


def figure(number: float) -> str:
    return f"{number:,.2f}".removesuffix(".00") if abs(number) >= 1 else f"{number:.3g}"
