"""Reads whole tables, a page at a time and across every scope, for an export or a scan."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager

from .queries import COLUMNS

_PAGE = 1_000
#: For each table, its columns and its source, in which the table itself is `e`.
_TABLES = {
    "entries": f"{COLUMNS} FROM entries AS e",
    "texts": "e.key, e.project, e.profile, e.text FROM entries AS e",
    "wordings": "e.key, e.text, e.data FROM entries AS e",
    "outbox": "e.*, d.url, d.workspace, d.project, d.profile, d.key_mark"
    " FROM outbox AS e JOIN destinations AS d ON d.id = e.destination",
    "forgotten": "e.* FROM forgotten AS e",
    "shared": "e.*, e.place AS workspace FROM shared AS e",
    "usage": "e.* FROM usage AS e",
    "state": "e.* FROM state AS e",
}


def pages(
    reading: Callable[[], AbstractContextManager[sqlite3.Connection]], table: str
) -> Iterator[list[sqlite3.Row]]:
    """Yield the table's rows. Each page has a transaction of its own, as a reader shuts writers out."""
    query = f"SELECT e.rowid AS position, {_TABLES[table]} WHERE e.rowid > ? ORDER BY e.rowid LIMIT {_PAGE}"
    after = 0
    while True:
        with reading() as db:
            rows = db.execute(query, (after,)).fetchall()
        if not rows:
            return
        yield rows
        after = rows[-1]["position"]
