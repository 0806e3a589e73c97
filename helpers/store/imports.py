"""Which entries each import added, so that it can be undone. It holds keys, and no words."""

import sqlite3
from dataclasses import dataclass

_IS_THERE = "EXISTS (SELECT 1 FROM entries WHERE entries.key = imported.key)"


@dataclass(frozen=True, slots=True)
class Import:
    number: int
    time: float
    formats: str
    #: How many entries it added.
    size: int


def begin(db: sqlite3.Connection, now: float) -> int:
    return db.execute("INSERT INTO imports (time) VALUES (?)", (now,)).lastrowid or 0


def describe(db: sqlite3.Connection, number: int, formats: str, size: int) -> None:
    db.execute("UPDATE imports SET formats = ?, size = ? WHERE id = ?", (formats, size, number))


def add(db: sqlite3.Connection, number: int, key: str, *, is_retired: bool = False) -> None:
    db.execute("INSERT OR IGNORE INTO imported VALUES (?, ?, ?)", (number, key, is_retired))


def keys(db: sqlite3.Connection, number: int, *, retired: bool = False) -> list[str]:
    """Those that are still stored. `retired` asks for the entries that it put out of date."""
    query = f"SELECT key FROM imported WHERE import = ? AND is_retired = ? AND {_IS_THERE}"
    return [key for (key,) in db.execute(query, (number, retired))]


def has_any(db: sqlite3.Connection, number: int, wanted: list[str]) -> bool:
    query = "SELECT 1 FROM imported WHERE import = ? AND key = ? AND NOT is_retired"
    return any(db.execute(query, (number, key)).fetchone() for key in wanted)


def listed(db: sqlite3.Connection) -> list[Import]:
    """The latest first."""
    rows = db.execute(
        "SELECT * FROM imports WHERE EXISTS (SELECT 1 FROM imported"
        f" WHERE import = imports.id AND NOT is_retired AND {_IS_THERE}) ORDER BY id DESC"
    )
    return [Import(*row) for row in rows]


def drop(db: sqlite3.Connection, number: int) -> None:
    db.execute("DELETE FROM imported WHERE import = ?", (number,))
