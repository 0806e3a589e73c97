"""Collects the agenda, the open tasks and the totals for the user to read, with recall's own queries."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from ..base.model import Entry
from ..base.text import counted
from ..notes.note import AMOUNT, TASK
from ..store import note_search, queries
from ..store.note_search import DayTotal
from ..store.scope import View
from .dates import Period
from .lists import MOST_LISTED
from .render import note_item
from .totals import by_unit, figure

_BARS = 12
_BLOCKS = "·▁▂▃▄▅▆▇█"


class Total(NamedTuple):
    """The amounts of one label and unit."""

    label: str
    unit: str
    times: int
    total: float
    #: "week" or "month", and the sums of the latest twelve, each under its name.
    per: str
    bars: dict[str, float]

    @property
    def captions(self) -> list[str]:
        return [f"{figure(value)} {self.unit}".strip() for value in self.bars.values()]

    @property
    def overall(self) -> str:
        is_count = not self.unit and self.total == self.times
        return counted(self.times, "time") if is_count else f"{figure(self.total)} {self.unit}".strip()

    def __str__(self) -> str:
        top, names = max(self.bars.values()), list(self.bars)
        chart = "".join(
            _BLOCKS[max(1, round(8 * each / top)) if each > 0 else 0] for each in self.bars.values()
        )
        return f"{self.label}: {self.overall}. By {self.per}, {names[0]} {chart} {names[-1]}"


class Agenda(NamedTuple):
    """What is coming up, what is open and what is added up, on one day."""

    today: date
    coming: list[Entry]
    #: The open tasks that are overdue or have no day.
    tasks: list[Entry]
    #: The labels with the most amounts come first.
    totals: list[Total]

    def line(self, note: Entry) -> str:
        return note_item(note, self.today, marks_task=False).text

    def sections(self) -> dict[str, list[str]]:
        found = {
            "Coming up": list(map(self.line, self.coming)),
            "Still open": list(map(self.line, self.tasks)),
            "Totals": list(map(str, self.totals)),
        }
        return {heading: lines for heading, lines in found.items() if lines}


def of(db: sqlite3.Connection, view: View, today: date, keys: set[str]) -> Agenda:
    """Return the agenda of the notes with these keys. A total counts all in view that have its label."""
    coming = note_search.on_days(db, view, str(today), str(date.max), MOST_LISTED)
    cards = [each for each in note_search.cards(db, view).of_type(TASK, AMOUNT)[::-1] if each.key in keys]
    tasks = {each.key for each in cards if each.type == TASK} - {each.key for each in coming}
    amounts = defaultdict(list)
    for each in cards:
        for label in each.labels if each.type == AMOUNT else ():
            amounts[label].append(each.key)
    # Of labels with the very same amounts, the most specific stands for all.
    labels = {tuple(same): label for label, same in reversed(amounts.items())}.values()
    totals = (
        total for label in labels for total in _totals(label, note_search.totals_by_day(db, view, label))
    )
    return Agenda(
        today,
        [each for each in coming if each.key in keys],
        queries.select(db, view, key=tasks, order="latest"),
        sorted(totals, key=lambda each: (-each.times, each.label)),
    )


def _totals(label: str, days: Sequence[DayTotal]) -> Iterator[Total]:
    for own in by_unit(days).values():
        first, last = date.fromisoformat(own[0].day), date.fromisoformat(own[-1].day)
        if (times := sum(each.times for each in own)) < 2 or not date.min.year < last.year < date.max.year:
            continue
        per = "week" if (last - first).days < 7 * (_BARS - 1) else "month"
        periods = [Period.of(per, last)]
        while len(periods) < _BARS and periods[0].first > first:
            periods.insert(0, Period.of(per, periods[0].first - timedelta(1)))
        bars = {
            f"{period.first:%b %Y}" if per == "month" else f"{period.first.day} {period.first:%b}": sum(
                each.total for each in own if start <= each.day <= end
            )
            for period in periods
            for start, end in [(str(period.first), str(period.last))]
        }
        yield Total(label, own[0].unit, times, sum(each.total for each in own), per, bars)
