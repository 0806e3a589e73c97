"""Reads across every scope, for upkeep: counting, delivering and forgetting. Never for a prompt."""

import sqlite3

from .queries import wordings as wordings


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
