"""Records what was asked of Honcho each day, and its estimated cost at that day's prices."""

import sqlite3
from dataclasses import dataclass

from ..base import text

TOKENS = "tokens"
REASONING = "reasoning"
#: The tokens of the log of changes.
CHANGES = "changes"


@dataclass(frozen=True, slots=True)
class Day:
    """What was asked of Honcho on one day."""

    day: str
    tokens: int
    reasoning_calls: int
    cost: float
    change_tokens: int = 0


def add(db: sqlite3.Connection, now: float, what: str, amount: int, cost: float) -> None:
    db.execute(
        "INSERT INTO usage VALUES (?, ?, ?, ?) ON CONFLICT (day, what)"
        " DO UPDATE SET amount = amount + excluded.amount, cost = cost + excluded.cost",
        (text.day(now), what, amount, cost),
    )


def restore(db: sqlite3.Connection, day: str, what: str, amount: int, cost: float) -> None:
    """Add an export's row. The larger figure stands, so that restoring twice counts nothing twice."""
    db.execute(
        "INSERT INTO usage VALUES (?, ?, ?, ?) ON CONFLICT (day, what)"
        " DO UPDATE SET amount = max(amount, excluded.amount), cost = max(cost, excluded.cost)",
        (day, what, amount, cost),
    )


def this_month(db: sqlite3.Connection, now: float) -> list[Day]:
    rows = db.execute(
        "SELECT day, total(amount * (what = ?)), total(amount * (what = ?)), total(cost),"
        " total(amount * (what = ?)) FROM usage WHERE substr(day, 1, 7) = ? GROUP BY day ORDER BY day",
        (TOKENS, REASONING, CHANGES, text.day(now)[:7]),
    )
    return [
        Day(day, int(tokens), int(calls), cost, int(changes)) for day, tokens, calls, cost, changes in rows
    ]


def since(db: sqlite3.Connection, time: float) -> tuple[int, float]:
    """Return the tokens and the cost of the days after that one."""
    query = "SELECT total(amount * (what = ?)), total(cost) FROM usage WHERE day > ?"
    tokens, cost = db.execute(query, (TOKENS, text.day(time))).fetchone()
    return int(tokens), cost


def would_pass_cap(db: sqlite3.Connection, now: float, cap: float, cost: float) -> bool:
    return bool(cap and cost) and sum(day.cost for day in this_month(db, now)) + cost > cap + 1e-9
