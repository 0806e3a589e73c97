"""Inserts many rows quickly."""

import sqlite3
from collections.abc import Sequence
from itertools import chain
from typing import Any

# SQLite keeps a journal for each statement, which takes longer than storing one row.
_IN_ONE_STATEMENT = 50


def insert_all(db: sqlite3.Connection, insert: str, rows: Sequence[Sequence[object]]) -> list[Any]:
    """Run an INSERT whose `{}` stands for the rows, and return what its RETURNING gives."""
    returned: list[Any] = []
    for start in range(0, len(rows), _IN_ONE_STATEMENT):
        some = rows[start : start + _IN_ONE_STATEMENT]
        values = ", ".join([f"({', '.join('?' * len(some[0]))})"] * len(some))
        returned += db.execute(insert.format(values), list(chain.from_iterable(some)))
    return returned
