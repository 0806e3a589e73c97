"""Records which entries each import added, so that it can be undone, and holds an import's scratch work."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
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
    """Return the stored keys that an import added or, with `retired`, those that it put out of date."""
    query = f"SELECT key FROM imported WHERE import = ? AND is_retired = ? AND {_IS_THERE}"
    return [key for (key,) in db.execute(query, (number, retired))]


def has_any(db: sqlite3.Connection, number: int, wanted: list[str]) -> bool:
    query = "SELECT 1 FROM imported WHERE import = ? AND key = ? AND NOT is_retired"
    return any(db.execute(query, (number, key)).fetchone() for key in wanted)


def listed(db: sqlite3.Connection) -> list[Import]:
    """Return the imports of which something is left, the latest first."""
    rows = db.execute(
        "SELECT * FROM imports WHERE EXISTS (SELECT 1 FROM imported"
        f" WHERE import = imports.id AND NOT is_retired AND {_IS_THERE}) ORDER BY id DESC"
    )
    return [Import(*row) for row in rows]


def chats_with_keys_shorter_than(db: sqlite3.Connection, length: int) -> set[str]:
    rows = db.execute(
        "SELECT DISTINCT chat FROM entries WHERE id IN (SELECT id FROM entries WHERE length(key) < ?)",
        (length,),
    )
    return {chat for (chat,) in rows}


def drop(db: sqlite3.Connection, number: int) -> None:
    db.execute("DELETE FROM imported WHERE import = ?", (number,))


@contextmanager
def dry_run(db: sqlite3.Connection) -> Iterator[None]:
    """Take back what the block writes, inside the caller's transaction."""
    db.execute("SAVEPOINT dry_run")
    yield
    db.execute("ROLLBACK TO dry_run")


class KeyCounter:
    """Counts keys in a temporary database, so that a file of any size needs little memory."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE seen (key TEXT PRIMARY KEY, count INTEGER) WITHOUT ROWID")

    def count(self, key: str) -> int:
        """Count the key once more, and return how often it has been counted."""
        if self._db.execute("INSERT OR IGNORE INTO seen VALUES (?, 1)", (key,)).rowcount:
            return 1
        self._db.execute("UPDATE seen SET count = count + 1 WHERE key = ?", (key,))
        return int(self._db.execute("SELECT count FROM seen WHERE key = ?", (key,)).fetchone()[0])

    def close(self) -> None:
        self._db.close()
