"""Reads across every scope, for upkeep: counting, delivering and forgetting. Never for a prompt."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable

from ..base import kinds
from ..base.model import AUTHOR, MESSAGE, NOTICED, Destination, Entry, Scope
from ..base.text import one_line
from .entries import from_row
from .scope import SET_ASIDE


def keys(db: sqlite3.Connection, **columns: str) -> list[str]:
    condition = " AND ".join(f"{column} = :{column}" for column in columns) or "1"
    return [key for (key,) in db.execute(f"SELECT key FROM entries WHERE {condition} ORDER BY id", columns)]


def by_keys(db: sqlite3.Connection, wanted: Iterable[str]) -> list[Entry]:
    rows = db.execute(
        "SELECT * FROM entries WHERE key IN (SELECT value FROM json_each(?)) ORDER BY id",
        (json.dumps(list(wanted)),),
    )
    return [from_row(row) for row in rows]


def with_derived(db: sqlite3.Connection, wanted: Iterable[str]) -> list[str]:
    """The keys, and after them those of whatever a model drew from them."""
    found = dict.fromkeys(wanted)
    rows = db.execute(
        "SELECT * FROM entries WHERE person IN (SELECT person FROM shelves)"
        f" AND kind IN ({kinds.sql(lambda kind: kind.is_derived)}) AND instr(data, '\"sources\"') ORDER BY id"
    )
    for entry in map(from_row, rows):
        if any(key in found for key in entry.sources):
            found[entry.key] = None
    return list(found)


def of_kind(db: sqlite3.Connection, kind: str, holding: str = "") -> list[sqlite3.Row]:
    """Everyone's entries of a kind, oldest first; with `holding`, those whose data holds that text."""
    # The first part lets SQLite use its index on (person, kind).
    return db.execute(
        "WITH RECURSIVE people (name) AS (SELECT min(person) FROM entries UNION ALL"
        " SELECT (SELECT min(person) FROM entries WHERE person > people.name)"
        " FROM people WHERE name IS NOT NULL)"
        " SELECT e.* FROM people CROSS JOIN entries AS e ON e.person = people.name AND e.kind = :kind"
        " WHERE :holding = '' OR instr(e.data, :holding) ORDER BY e.id",
        {"kind": kind, "holding": holding},
    ).fetchall()


def people(db: sqlite3.Connection) -> list[str]:
    return [person for (person,) in db.execute("SELECT DISTINCT person FROM shelves")]


def history(db: sqlite3.Connection) -> list[Entry]:
    """Replaced notes, archived lessons and closed handoffs."""
    rows = db.execute(
        "SELECT * FROM entries INDEXED BY archived_entries"
        f" WHERE archived AND kind IN ({kinds.sql(lambda kind: kind.is_shared or kind.label)})"
    )
    return [from_row(row) for row in rows]


def sessions_set_aside(db: sqlite3.Connection) -> set[str]:
    """Return the sessions from which a restore has taken messages."""
    rows = db.execute(
        "SELECT DISTINCT session FROM entries INDEXED BY archived_entries"
        f" WHERE archived AND archived >= {SET_ASIDE} AND kind = '{MESSAGE}'"
    )
    return {session for (session,) in rows}


def scopes(db: sqlite3.Connection) -> list[Scope]:
    """Every scope that has entries, without its chat."""
    rows = db.execute("SELECT DISTINCT person, project, profile, isolated FROM entries")
    return [
        Scope(person, project, profile, isolated=bool(isolated))
        for person, project, profile, isolated in rows
    ]


def chats_without(db: sqlite3.Connection, kind: str) -> list[Scope]:
    """Each person's and project's part of a chat with messages and no entry of this kind; latest first."""
    rows = db.execute(
        "SELECT person, project, chat, max(isolated) FROM entries"
        " WHERE chat != '' AND archived < :aside AND kind IN (:message, :kind)"
        " GROUP BY chat, person, project HAVING NOT max(kind = :kind) ORDER BY max(time) DESC",
        {"message": MESSAGE, "kind": kind, "aside": SET_ASIDE},
    )
    return [Scope(person, project, "", chat, bool(isolated)) for person, project, chat, isolated in rows]


def messages_before(db: sqlite3.Connection, project: str, profile: str, time: float) -> list[str]:
    rows = db.execute(
        "SELECT key FROM entries WHERE kind = ? AND project = ? AND profile = ? AND time < ?",
        (MESSAGE, project, profile, time),
    )
    return [key for (key,) in rows]


def not_meant_for(
    db: sqlite3.Connection, scope: Scope, destination: Destination, after: int, limit: int
) -> tuple[int, list[Entry]]:
    """A page of the scope's entries that have not gone to the destination, and wait for none; and its end.

    A noticed note stays here, as Honcho gets its message.
    """
    rows = db.execute(
        "SELECT * FROM entries AS e NOT INDEXED WHERE (person, project, profile, isolated) = (?, ?, ?, ?)"
        f" AND id > ? AND NOT archived AND kind NOT IN ({kinds.sql(lambda kind: not kind.upload)})"
        f""" AND NOT instr(data, '"{AUTHOR}": "{NOTICED}"') AND NOT EXISTS ("""
        "  SELECT 1 FROM outbox AS o INDEXED BY outbox_by_key CROSS JOIN destinations AS d"
        "  WHERE o.key = e.key AND d.id = o.destination "
        "  AND ((d.url, d.workspace) = (?, ?) OR o.state IN ('queued', 'flight'))"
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
    aside = f"SELECT kind FROM entries INDEXED BY archived_entries WHERE archived AND archived >= {SET_ASIDE}"
    return dict(Counter(totals) - Counter(kind for (kind,) in db.execute(aside)))


def note_texts(db: sqlite3.Connection) -> list[str]:
    rows = db.execute("SELECT text FROM entries WHERE kind != ? AND NOT archived & 1", (MESSAGE,))
    return [text for (text,) in rows]


def wordings(db: sqlite3.Connection, person: str) -> set[str]:
    """What a person's entries look like when Honcho hands them back as conclusions.

    Those copies lack the date, the author and the scope, so the stored entry alone is ever shown.
    """
    uploaded = kinds.sql(lambda kind: kind.upload == "conclusion")
    found = db.execute(f"SELECT text FROM entries WHERE person = ? AND kind IN ({uploaded})", (person,))
    return {one_line(text) for (text,) in found}
