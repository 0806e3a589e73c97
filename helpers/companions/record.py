"""Works out a companion's track record from its entries."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from ..base.model import COMPANION, NOTE, TURN
from ..base.text import counted
from ..store import queries
from ..store.scope import View

# The trend compares so many of the latest turns with tool calls to as many before them.
_SPAN = 10
_FEWEST = 3
_NOTICEABLE = 0.1
_GOOD, _MIXED = 0.85, 0.5
_COUNTS = ("calls", "failed")

#: Its tool calls, and those that failed.
_Turn = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Record:
    """A companion's track record: its turns, its tool calls and how they went."""

    turns: int
    calls: int
    failed: int
    notes: int
    #: improving, steady or declining; empty while there is too little to tell.
    trend: str
    #: The share of tool calls that worked in its latest turns; None while there is too little to tell.
    lately: float | None

    @property
    def mood(self) -> str:
        if self.lately is None:
            return "curious"
        is_down = self.trend == "declining" or self.lately < _MIXED
        return "troubled" if is_down else "cheerful" if self.lately >= _GOOD else "calm"

    @property
    def confidence(self) -> str:
        """Return how far its tool calls can be relied on. An added success and failure temper a few calls."""
        if not self.calls:
            return "untried"
        share = (self.calls - self.failed + 1) / (self.calls + 2)
        return "high" if share >= _GOOD else "fair" if share >= _MIXED else "low"

    @property
    def success(self) -> str:
        return f"{1 - self.failed / self.calls:.0%}" if self.calls else ""

    def __str__(self) -> str:
        worked = f"{self.success} of {counted(self.calls, 'tool call')} worked"
        tools = worked if self.calls else "no tool calls"
        trend = self.trend or "no trend yet"
        return f"{counted(self.turns, 'turn')}, {tools}, {counted(self.notes, 'note')}, {trend}"


def of_everyone(db: sqlite3.Connection, view: View) -> defaultdict[str, Record]:
    """Return the records by the companions' keys."""
    notes = Counter(queries.column(db, view, "companion", kind=NOTE, order=""))
    turns: defaultdict[str, list[_Turn]] = defaultdict(list)
    stored = queries.column(db, view, "data", kind=TURN, archived=None, order="latest")
    for companion, turn in map(_read, stored):
        turns[companion].append(turn)
    found = {key: _record(turns[key], notes[key]) for key in {*turns, *notes}}
    return defaultdict(lambda: _record([], 0), found)


# Most turns have the same few counts.
@lru_cache(maxsize=1024)
def _read(data: str) -> tuple[str, _Turn]:
    values = json.loads(data or "{}")
    calls, failed = (max(0, count) if isinstance(count := values.get(name), int) else 0 for name in _COUNTS)
    return str(values.get(COMPANION) or ""), (calls, min(calls, failed))


def _record(latest_first: Sequence[_Turn], notes: int) -> Record:
    busy = [turn for turn in latest_first if turn[0]]
    trend, half = "", min(len(busy) // 2, _SPAN)
    if half >= _FEWEST:
        (calls, failed), (calls_before, failed_before) = _totals(busy[:half]), _totals(busy[half : 2 * _SPAN])
        change = failed_before / calls_before - failed / calls
        trend = "steady" if abs(change) < _NOTICEABLE else "improving" if change > 0 else "declining"
    calls, failed = _totals(busy[:_SPAN])
    lately = 1 - failed / calls if calls >= _FEWEST else None
    return Record(len(latest_first), *_totals(busy), notes, trend, lately)


def _totals(turns: Sequence[_Turn]) -> _Turn:
    return sum(calls for calls, _ in turns), sum(failed for _, failed in turns)
