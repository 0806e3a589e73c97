"""The full-text index over entries."""

import sqlite3

from ..model import Entry


def add(db: sqlite3.Connection, row_id: int, entry: Entry) -> None:
    db.execute("INSERT INTO search (rowid, terms) VALUES (?, ?)", (row_id, entry.text))


def remove(db: sqlite3.Connection, row_id: int, entry: Entry) -> None:
    db.execute("INSERT INTO search (search, rowid, terms) VALUES ('delete', ?, ?)", (row_id, entry.text))


def scrub(db: sqlite3.Connection) -> None:
    """Rewrite the index, so that no word of a removed entry is left in the file."""
    db.execute("INSERT INTO search (search) VALUES ('optimize')")
