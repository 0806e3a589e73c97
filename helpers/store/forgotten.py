"""Marks of what was forgotten, so that it cannot come back. A mark is a key or a digest, never text."""

import sqlite3
from collections.abc import Iterable


def add(db: sqlite3.Connection, marks: Iterable[str]) -> None:
    db.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", ((mark,) for mark in marks))


def has(db: sqlite3.Connection, mark: str) -> bool:
    return db.execute("SELECT 1 FROM forgotten WHERE mark = ?", (mark,)).fetchone() is not None
