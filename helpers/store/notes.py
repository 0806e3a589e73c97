"""Reads notes by what their data says."""

import sqlite3
from collections.abc import Iterator

from ..base.model import NOTE, Entry
from . import entries
from .scope import View

_DATA = "json_extract(nullif(e.data, ''), '$.{}')".format


def on_days(db: sqlite3.Connection, view: View, first: str, last: str, limit: int) -> Iterator[Entry]:
    """Yield the live notes that are about a day from `first` to `last`, the earliest first."""
    on, until = _DATA("on"), _DATA("until")
    condition = f"e.kind = :kind AND {on} <= :last AND coalesce({until}, {on}) >= :first"
    return entries.select(db, view, condition, on, limit, kind=NOTE, first=first, last=last)


def having(db: sqlite3.Connection, view: View, name: str) -> Iterator[Entry]:
    """Yield the live notes whose data has that name, the oldest first."""
    return entries.select(db, view, "e.kind = :kind AND instr(e.data, :name)", kind=NOTE, name=f'"{name}":')


def after(db: sqlite3.Connection, row: int) -> list[Entry]:
    """Return everybody's live notes that were stored after that row."""
    rows = db.execute("SELECT * FROM entries WHERE id > ? AND kind = ? AND NOT archived", (row, NOTE))
    return list(map(entries.from_row, rows))


def replaced(db: sqlite3.Connection, view: View) -> Iterator[tuple[Entry, float | None]]:
    """Yield each archived note, with the time of the note that took its place if that is still stored."""
    rows = db.execute(
        "SELECT e.*, n.time AS since FROM entries AS e INDEXED BY archived_entries"
        f" LEFT JOIN entries AS n ON n.key = {_DATA('replaced_by')}"
        f" WHERE {view.sql} AND e.kind = :kind AND e.archived",
        view.parameters | {"kind": NOTE},
    )
    return ((entries.from_row(row), row["since"]) for row in rows)
