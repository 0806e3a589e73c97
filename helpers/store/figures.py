"""Counts for the overview, across every scope. They read indexes alone, and no text."""

import sqlite3
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from ..base.model import MESSAGE


@dataclass(frozen=True, slots=True)
class Day:
    day: date
    messages: int
    cost: float


def count(db: sqlite3.Connection, people: Collection[str], kind: str) -> int:
    """Return how many entries of a kind the people have, less the archived. It reads only indexes."""
    every = "SELECT count(*) FROM entries WHERE person = :person AND kind = :kind"
    query = f"SELECT ({every}) - ({every} AND archived)"
    return sum(db.execute(query, {"person": person, "kind": kind}).fetchone()[0] for person in people)


def days(db: sqlite3.Connection, people: Collection[str], now: float, length: int) -> list[Day]:
    """The days up to today or, if nothing happened on those, up to the latest message."""
    found = _up_to(db, people, _local(now), length)
    if any(day.messages or day.cost for day in found):
        return found
    query = "SELECT max(time) FROM entries WHERE person = ? AND kind = ? AND time BETWEEN 1e7 AND ?"
    latest = max((db.execute(query, (one, MESSAGE, now)).fetchone()[0] or 0 for one in people), default=0)
    return _up_to(db, people, _local(latest), length) if latest else found


def last_change(db: sqlite3.Connection) -> tuple[int, ...]:
    """Grows whenever an entry is stored or queued."""
    rows = db.execute("SELECT seq FROM sqlite_sequence WHERE name IN ('entries', 'outbox') ORDER BY name")
    return tuple(number for (number,) in rows)


def has_chat(db: sqlite3.Connection, chat: str) -> bool:
    return db.execute("SELECT 1 FROM entries WHERE chat = ? LIMIT 1", (chat,)).fetchone() is not None


def start_of(day: date) -> float:
    return datetime.combine(day, time()).astimezone().timestamp()


def _up_to(db: sqlite3.Connection, people: Collection[str], last: date, length: int) -> list[Day]:
    span = [last - timedelta(back) for back in reversed(range(length))]
    rows = db.execute("SELECT day, total(cost) FROM usage WHERE day >= ? GROUP BY day", (str(span[0]),))
    costs = dict(map(tuple, rows))
    query = "SELECT count(*) FROM entries WHERE person = ? AND kind = ? AND time >= ? AND time < ?"

    def messages(day: date) -> int:
        limits = start_of(day), start_of(day + timedelta(1))
        return sum(db.execute(query, (person, MESSAGE, *limits)).fetchone()[0] for person in people)

    return [Day(day, messages(day), costs.get(str(day), 0.0)) for day in span]


def _local(moment: float) -> date:
    return datetime.fromtimestamp(moment).astimezone().date()
