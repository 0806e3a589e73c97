"""Finds the backlog, which are the entries that have not gone to a workspace, and follows its upload."""

import sqlite3

from ..base import kinds
from ..base.model import NOTICED, Entry, Scope
from .outbox import AT_PLACE, QUEUED, WAITING
from .queries import COLUMNS, from_row

_UPLOADS_AMONG = "key != '' AND id >= ? AND id < ?"


def page(db: sqlite3.Connection, scope: Scope, place: str, after: int, limit: int) -> tuple[int, list[Entry]]:
    """Return where the next page ends, and its entries, which have not gone there and wait for nowhere.

    A noticed note stays here, as Honcho gets its message.
    """
    rows = db.execute(
        f"SELECT {COLUMNS} FROM entries AS e NOT INDEXED"
        " WHERE (person, project, profile, isolated) = (?, ?, ?, ?)"
        f" AND id > ? AND NOT archived AND kind NOT IN ({kinds.sql(lambda kind: not kind.upload)})"
        f" AND author != '{NOTICED}' AND NOT EXISTS ("
        f"  SELECT 1 FROM outbox INDEXED BY outbox_by_key WHERE key = e.key AND ({AT_PLACE} OR {WAITING})"
        ") ORDER BY id LIMIT ?",
        (scope.person, scope.project, scope.profile, scope.isolated, after, place, limit),
    ).fetchall()
    return rows[-1]["id"] if rows else after, [from_row(row) for row in rows]


def next_id(db: sqlite3.Connection) -> int:
    """Return the id that the outbox gives its next row."""
    return 1 + int(db.execute("SELECT total(seq) FROM sqlite_sequence WHERE name = 'outbox'").fetchone()[0])


def count_waiting(db: sqlite3.Connection, ids: range) -> int:
    query = f"SELECT count(*) FROM outbox WHERE {WAITING} AND {_UPLOADS_AMONG}"
    return int(db.execute(query, (ids.start, ids.stop)).fetchone()[0])


def unqueue(db: sqlite3.Connection, ids: range) -> None:
    """Put those of the uploads that cannot have arrived back into the backlog."""
    query = f"DELETE FROM outbox WHERE state = ? AND NOT parts_done AND {_UPLOADS_AMONG}"
    db.execute(query, (QUEUED, ids.start, ids.stop))
