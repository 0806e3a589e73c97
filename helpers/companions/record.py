"""A companion's track record, worked out from its entries."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ..model import NOTE, TURN
from ..store.scope import View
from ..text import counted

# The trend compares so many of the latest turns with tool calls to as many before them.
_SPAN = 10
_FEWEST = 3
_NOTICEABLE = 0.1
_COUNTS = ("calls", "failed")

#: Its tool calls, and those that failed.
_Turn = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Record:
    turns: int
    calls: int
    failed: int
    notes: int
    #: improving, steady or declining; empty while there is too little to tell.
    trend: str

    @property
    def success(self) -> str:
        return f"{1 - self.failed / self.calls:.0%}" if self.calls else ""

    def __str__(self) -> str:
        tools = (
            f"{self.success} of {counted(self.calls, 'tool call')} worked" if self.calls else "no tool calls"
        )
        trend = self.trend or "no trend yet"
        return f"{counted(self.turns, 'turn')}, {tools}, {counted(self.notes, 'note')}, {trend}"


def of_everyone(db: sqlite3.Connection, view: View) -> defaultdict[str, Record]:
    """By the companions' keys, in one pass over the turns."""

    def rows(kind: str, columns: str, rest: str) -> sqlite3.Cursor:
        return db.execute(
            f"SELECT json_extract(data, '$.companion') AS companion, {columns} FROM entries AS e"
            f" WHERE {view.sql} AND e.kind = :kind AND data != '' {rest}",
            view.parameters | {"kind": kind},
        )

    notes = Counter(dict(map(tuple, rows(NOTE, "count(*)", "AND NOT archived GROUP BY companion"))))
    turns: defaultdict[str, list[_Turn]] = defaultdict(list)
    counts = ", ".join(f"max(0, ifnull(CAST(json_extract(data, '$.{name}') AS INT), 0))" for name in _COUNTS)
    for companion, calls, failed in rows(TURN, counts, "ORDER BY e.time DESC"):
        turns[companion].append((calls, min(calls, failed)))
    found = {key: _record(turns[key], notes[key]) for key in {*turns, *notes}}
    return defaultdict(lambda: _record([], 0), found)


def _record(latest_first: Sequence[_Turn], notes: int) -> Record:
    busy = [turn for turn in latest_first if turn[0]]
    return Record(len(latest_first), *_totals(busy), notes, _trend(busy[: 2 * _SPAN]))


def _trend(latest_first: Sequence[_Turn]) -> str:
    half = len(latest_first) // 2
    if half < _FEWEST:
        return ""
    (calls, failed), (calls_before, failed_before) = (
        _totals(latest_first[:half]),
        _totals(latest_first[half:]),
    )
    change = failed_before / calls_before - failed / calls
    return "steady" if abs(change) < _NOTICEABLE else "improving" if change > 0 else "declining"


def _totals(turns: Sequence[_Turn]) -> _Turn:
    return sum(calls for calls, _ in turns), sum(failed for _, failed in turns)
