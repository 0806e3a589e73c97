"""Counts entries across every scope, for the status and the dashboard. It reads indexes, and no text."""

import sqlite3
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from ..base.model import MESSAGE
from .scope import SET_ASIDE


@dataclass(frozen=True, slots=True)
class Day:
    """One day's number of messages, and its cost in Honcho."""

    day: date
    messages: int
    cost: float


def total(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM entries").fetchone()[0])


def last_row(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM entries").fetchone()[0])


def by_kind(db: sqlite3.Connection) -> dict[str, int]:
    """Return how many entries there are of each kind, less those that a restore has set aside."""
    totals: Counter[str] = Counter()
    for kind, count in db.execute("SELECT kind, count(*) FROM entries GROUP BY person, kind"):
        totals[kind] += count
    aside = f"SELECT kind FROM entries INDEXED BY archived_entries WHERE archived AND archived >= {SET_ASIDE}"
    return dict(totals - Counter(kind for (kind,) in db.execute(aside)))


def live(db: sqlite3.Connection, people: Collection[str], kind: str) -> int:
    """Return how many entries of a kind the people have, less the archived."""
    every = "SELECT count(*) FROM entries WHERE person = :person AND kind = :kind"
    query = f"SELECT ({every}) - ({every} AND archived)"
    return sum(db.execute(query, {"person": person, "kind": kind}).fetchone()[0] for person in people)


def days(db: sqlite3.Connection, people: Collection[str], now: float, length: int) -> list[Day]:
    """Return the days up to today or, if nothing happened on those, up to the latest message."""
    found = _days_up_to(db, people, now, length)
    if any(day.messages or day.cost for day in found):
        return found
    query = "SELECT max(time) FROM entries WHERE person = ? AND kind = ? AND time BETWEEN 1e7 AND ?"
    latest = max((db.execute(query, (one, MESSAGE, now)).fetchone()[0] or 0 for one in people), default=0)
    return _days_up_to(db, people, latest, length) if latest else found


def last_change(db: sqlite3.Connection) -> tuple[int, ...]:
    """Return a value that grows whenever an entry is stored or queued."""
    rows = db.execute("SELECT seq FROM sqlite_sequence WHERE name IN ('entries', 'outbox') ORDER BY name")
    return tuple(number for (number,) in rows)


def start_of(day: date) -> float:
    return datetime.combine(day, time()).astimezone().timestamp()


def _days_up_to(db: sqlite3.Connection, people: Collection[str], end: float, length: int) -> list[Day]:
    last = datetime.fromtimestamp(end).astimezone().date()
    span = [last - timedelta(back) for back in reversed(range(length))]
    rows = db.execute("SELECT day, total(cost) FROM usage WHERE day >= ? GROUP BY day", (str(span[0]),))
    costs = dict(map(tuple, rows))
    query = "SELECT count(*) FROM entries WHERE person = ? AND kind = ? AND time >= ? AND time < ?"

    def messages(day: date) -> int:
        limits = start_of(day), start_of(day + timedelta(1))
        return sum(db.execute(query, (person, MESSAGE, *limits)).fetchone()[0] for person in people)

    return [Day(day, messages(day), costs.get(str(day), 0.0)) for day in span]
