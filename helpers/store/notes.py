"""Reads notes by what their data says."""

import sqlite3
from collections.abc import Iterator

from ..base.model import NOTE, Entry
from .queries import COLUMNS, from_row
from .scope import View


def replaced(db: sqlite3.Connection, view: View) -> Iterator[tuple[Entry, float | None]]:
    """Yield each archived note, with the time of the note that took its place if that is still stored."""
    rows = db.execute(
        f"SELECT {COLUMNS}, n.time AS since FROM entries AS e INDEXED BY archived_entries"
        " LEFT JOIN links ON (entry, field) = (e.id, 'replaced_by') LEFT JOIN entries AS n ON n.key = target"
        f" WHERE {view.sql} AND e.kind = :kind AND e.archived",
        view.parameters | {"kind": NOTE},
    )
    return ((from_row(row), row["since"]) for row in rows)
