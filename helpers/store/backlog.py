"""Finds the backlog, which are the entries that have not gone to a workspace, and follows its upload."""

import json
import sqlite3

from ..base import kinds
from ..base.model import NOTICED, Entry, Scope
from .counts import last_row
from .outbox import AT_PLACE, QUEUED, WAITING
from .queries import COLUMNS, from_row

_UPLOADS_AMONG = "key != '' AND id >= ? AND id < ?"
# What has not gone to a place, and waits for nowhere. A noticed note stays here, as Honcho gets its message.
_BACKLOG = (
    "entries AS e NOT INDEXED WHERE (person, project, profile, isolated) = (?, ?, ?, ?)"
    f" AND NOT archived AND kind NOT IN ({kinds.sql(lambda kind: not kind.upload)})"
    f" AND (data = '' OR author != '{NOTICED}') AND NOT EXISTS ("
    f"SELECT 1 FROM outbox INDEXED BY outbox_by_key WHERE key = e.key AND ({AT_PLACE} OR {WAITING}))"
)
_SAMPLED = 2_000


def page(db: sqlite3.Connection, scope: Scope, place: str, after: int, limit: int) -> tuple[int, list[Entry]]:
    """Return where the next page of a scope's backlog ends, and its entries."""
    rows = db.execute(
        f"SELECT {COLUMNS} FROM {_BACKLOG} AND id > ? ORDER BY id LIMIT ?",
        (scope.person, scope.project, scope.profile, scope.isolated, place, after, limit),
    ).fetchall()
    return rows[-1]["id"] if rows else after, [from_row(row) for row in rows]


def measure(db: sqlite3.Connection, scope: Scope, place: str, longest: int) -> tuple[int, float, list[str]]:
    """Return the entries and the bytes of a scope's backlog, and an even sample of its texts."""
    # An odd step takes requests and answers alike. In a small store it is 1.
    step, text = last_row(db) // _SAMPLED | 1, f"substr(text, 1, {longest})" if longest else "text"
    count, size, sample = db.execute(
        f"SELECT count(*), total(length(CAST({text} AS BLOB))),"
        f" json_group_array({text}) FILTER (WHERE id % {step} = 0) FROM {_BACKLOG}",
        (scope.person, scope.project, scope.profile, scope.isolated, place),
    ).fetchone()
    return count, size, json.loads(sample)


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
