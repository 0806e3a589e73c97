"""Inserts many rows quickly."""

import sqlite3
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any

# SQLite keeps a journal for each statement, which takes longer than storing one row.
_IN_ONE_STATEMENT = 100


def insert_all(db: sqlite3.Connection, insert: str, rows: Iterable[Sequence[object]]) -> dict[Any, Any]:
    """Run an INSERT whose `{}` stands for the rows, and return the pairs that its RETURNING gives."""
    returned: dict[Any, Any] = {}
    remaining = iter(rows)
    while some := list(islice(remaining, _IN_ONE_STATEMENT)):
        values = ", ".join([f"({', '.join('?' * len(some[0]))})"] * len(some))
        returned.update(db.execute(insert.format(values), list(chain.from_iterable(some))))
    return returned
