"""A companion's track record, worked out from its entries."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

from ..model import NOTE, TURN, Entry
from ..store import entries
from ..store.scope import View
from ..text import counted
from ..work.rows import number

# The trend compares so many of the latest turns with tool calls to as many before them.
_SPAN = 10
_FEWEST = 3
_NOTICEABLE = 0.1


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


def of(db: sqlite3.Connection, view: View, companion: str) -> Record:
    def totals(kind: str) -> sqlite3.Row:
        row: sqlite3.Row = db.execute(
            "SELECT count(*), total(json_extract(data, '$.calls')), total(json_extract(data, '$.failed'))"
            " FROM entries AS e"
            f" WHERE {view.sql} AND {entries.OF_COMPANION} AND (e.kind = :turn OR NOT e.archived)",
            view.parameters | {"kind": kind, "companion": companion, "turn": TURN},
        ).fetchone()
        return row

    turns, calls, failed = map(int, totals(TURN))
    latest = entries.of_companion(db, view, TURN, companion, 2 * _SPAN, "json_extract(e.data, '$.calls') > 0")
    return Record(turns, calls, min(failed, calls), totals(NOTE)[0], _trend(latest))


def _trend(latest_first: Sequence[Entry]) -> str:
    half = len(latest_first) // 2
    if half < _FEWEST:
        return ""
    change = _failing(latest_first[half:]) - _failing(latest_first[:half])
    return "steady" if abs(change) < _NOTICEABLE else "improving" if change > 0 else "declining"


def _failing(turns: Sequence[Entry]) -> float:
    return sum(number(turn, "failed") for turn in turns) / (sum(number(turn, "calls") for turn in turns) or 1)
