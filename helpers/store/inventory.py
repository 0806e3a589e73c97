"""Reads across every scope, for upkeep: counting, delivering and forgetting. Never for a prompt."""

import json
import sqlite3
from collections.abc import Iterable

from ..model import MESSAGE, Destination, Entry, Scope
from .entries import from_row


def keys(db: sqlite3.Connection, **columns: str) -> list[str]:
    condition = " AND ".join(f"{column} = :{column}" for column in columns) or "1"
    return [key for (key,) in db.execute(f"SELECT key FROM entries WHERE {condition} ORDER BY id", columns)]


def by_keys(db: sqlite3.Connection, wanted: Iterable[str]) -> list[Entry]:
    rows = db.execute(
        "SELECT * FROM entries WHERE key IN (SELECT value FROM json_each(?)) ORDER BY id",
        (json.dumps(list(wanted)),),
    )
    return [from_row(row) for row in rows]


def scopes(db: sqlite3.Connection) -> list[Scope]:
    """Every scope that has entries, without its chat."""
    rows = db.execute("SELECT DISTINCT person, project, profile, isolated FROM entries")
    return [
        Scope(person, project, profile, isolated=bool(isolated))
        for person, project, profile, isolated in rows
    ]


def messages_before(db: sqlite3.Connection, project: str, profile: str, time: float) -> list[str]:
    rows = db.execute(
        "SELECT key FROM entries WHERE kind = ? AND project = ? AND profile = ? AND time < ?",
        (MESSAGE, project, profile, time),
    )
    return [key for (key,) in rows]


def not_meant_for(
    db: sqlite3.Connection, scope: Scope, destination: Destination, after: int, limit: int
) -> tuple[int, list[Entry]]:
    """A page of the scope's entries that neither went to the destination nor wait for it; and its end."""
    rows = db.execute(
        "SELECT * FROM entries AS e NOT INDEXED WHERE (person, project, profile, isolated) = (?, ?, ?, ?)"
        " AND id > ? AND NOT archived AND NOT EXISTS ("
        "  SELECT 1 FROM outbox AS o INDEXED BY outbox_by_key CROSS JOIN destinations AS d"
        "  WHERE o.key = e.key AND d.id = o.destination AND d.url = ? AND d.workspace = ?"
        ") ORDER BY id LIMIT ?",
        (
            *(scope.person, scope.project, scope.profile, scope.isolated),
            *(after, destination.url, destination.workspace, limit),
        ),
    ).fetchall()
    return rows[-1]["id"] if rows else after, [from_row(row) for row in rows]


def count_by_kind(db: sqlite3.Connection) -> dict[str, int]:
    totals: dict[str, int] = {}
    for kind, count in db.execute("SELECT kind, count(*) FROM entries GROUP BY person, kind"):
        totals[kind] = totals.get(kind, 0) + count
    return totals


def note_texts(db: sqlite3.Connection) -> list[str]:
    rows = db.execute("SELECT text FROM entries WHERE kind != ? AND NOT archived", (MESSAGE,))
    return [text for (text,) in rows]
