"""The queries by which recall finds notes: their terms, their days, their sums and their messages."""

import json
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from ..base.model import MESSAGE, NOTE, Entry
from .queries import COLUMNS, from_row
from .scope import View
from .search import IS_WRITTEN_UP

# A write-up reads the oldest messages first, so any that it has yet to read are among the last stored.
_LAST_STORED = 200


class Indexed(NamedTuple):
    key: str
    text: str
    time: float
    data: str
    #: Its first passage, whose terms end with those of its cues. An archived note has none.
    passage: int | None
    stop: int
    terms: str


class DayTotal(NamedTuple):
    day: str
    unit: str
    times: int
    total: float


def signature(db: sqlite3.Connection, view: View) -> tuple[object, ...]:
    """Return a value that changes whenever a note of the person's is indexed or leaves the index."""
    found = db.execute(
        "SELECT count(*), max(p.id) FROM entries AS e INDEXED BY entries_by_person CROSS JOIN passages AS p"
        f" ON p.entry = e.id WHERE e.person = :view_person AND e.kind = '{NOTE}'",
        view.parameters,
    )
    return (*found.fetchone(), *view.parameters.values(), view.scope.isolated)


def indexed(db: sqlite3.Connection, view: View, limit: int) -> list[Indexed]:
    """Return the latest notes in view, archived ones included."""
    rows = db.execute(
        "SELECT e.key, e.text, e.time, e.data, p.id, p.stop, p.terms"
        " FROM entries AS e INDEXED BY entries_by_person"
        f" LEFT JOIN passages AS p ON p.entry = e.id AND p.part = 0 WHERE {view.sql} AND e.kind = '{NOTE}'"
        " ORDER BY e.time DESC LIMIT :limit",
        view.parameters | {"limit": limit},
    )
    return [Indexed(*row) for row in rows]


def on_days(db: sqlite3.Connection, view: View, first: str, last: str, limit: int) -> list[Entry]:
    """Return the live notes, other than amounts, that are about a day from `first` to `last`, by day."""
    rows = db.execute(
        f"SELECT {COLUMNS} FROM entries AS e INDEXED BY notes_by_day WHERE {view.sql} AND e.kind = '{NOTE}'"
        " AND NOT e.archived AND on_day <= :last AND coalesce(until_day, on_day) >= :first"
        " AND type != 'amount' ORDER BY on_day, e.id LIMIT :limit",
        view.parameters | {"first": first, "last": last, "limit": limit},
    )
    return list(map(from_row, rows))


def totals_by_day(db: sqlite3.Connection, view: View, label: str) -> list[DayTotal]:
    """Return the sums of the amounts that have a label, by day. One without a value counts as 1."""
    rows = db.execute(
        "SELECT coalesce(on_day, date(time, 'unixepoch', 'localtime')) AS day, unit, count(*),"
        " total(coalesce(e.value, 1)) FROM links CROSS JOIN entries AS e ON e.id = links.entry"
        f" WHERE field = 'labels' AND target = :label AND {view.sql} AND e.kind = '{NOTE}' AND NOT e.archived"
        " AND type = 'amount' GROUP BY day, lower(unit) ORDER BY day",
        view.parameters | {"label": label},
    )
    return [DayTotal(*row) for row in rows]


def made_from(db: sqlite3.Connection, view: View, messages: Iterable[str]) -> list[tuple[str, Entry, bool]]:
    """Return each note that stands on one of the messages: that message's key, it, and if it is archived."""
    rows = db.execute(
        f"SELECT target, {COLUMNS} FROM links CROSS JOIN entries AS e ON e.id = links.entry WHERE {view.sql}"
        f" AND field = 'sources' AND target IN (SELECT value FROM json_each(:keys)) AND e.kind = '{NOTE}'",
        view.parameters | {"keys": json.dumps(list(messages))},
    )
    return [(row["target"], from_row(row), bool(row["archived"])) for row in rows]


def has_unread(db: sqlite3.Connection, view: View) -> bool:
    """Return whether the user has said something in another chat that is not written up."""
    found = db.execute(
        f"SELECT 1 FROM (SELECT key, chat FROM entries AS e NOT INDEXED WHERE {view.sql} AND role = 'user'"
        f" AND kind = '{MESSAGE}' AND NOT archived ORDER BY id DESC LIMIT {_LAST_STORED}) AS e"
        f" WHERE chat != :chat AND NOT {IS_WRITTEN_UP} LIMIT 1",
        view.parameters | {"chat": view.scope.chat},
    )
    return found.fetchone() is not None
