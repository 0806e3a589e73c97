"""Records which entries each import added, so that it can be undone, and holds an import's scratch work."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ..base.text import counted

_IS_THERE = "EXISTS (SELECT 1 FROM entries WHERE entries.key = imported.key)"
_HAS_ENTRIES = f"EXISTS (SELECT 1 FROM imported WHERE import = imports.id AND NOT is_retired AND {_IS_THERE})"


@dataclass(frozen=True, slots=True)
class Import:
    number: int
    time: float
    formats: str
    #: How many entries it added.
    size: int
    #: The names of what it was given. Release 0.2.0 kept none.
    files: str

    def __str__(self) -> str:
        what = f"{self.files} ({self.formats})" if self.files else self.formats
        return f"{what}: {counted(self.size, 'entry', 'entries')}"


def begin(db: sqlite3.Connection, now: float, files: str) -> int:
    return db.execute("INSERT INTO imports (time, files) VALUES (?, ?)", (now, files)).lastrowid or 0


def describe(db: sqlite3.Connection, number: int, formats: str, size: int) -> None:
    db.execute("UPDATE imports SET formats = ?, size = ? WHERE id = ?", (formats, size, number))


def add(db: sqlite3.Connection, number: int, added: Iterable[str], *, is_retired: bool = False) -> None:
    query = "INSERT OR IGNORE INTO imported SELECT ?, value, ? FROM json_each(?)"
    db.execute(query, (number, is_retired, json.dumps(list(added))))


def keys(db: sqlite3.Connection, number: int, *, retired: bool = False) -> list[str]:
    """Return the stored keys that an import added or, with `retired`, those that it put out of date."""
    query = f"SELECT key FROM imported WHERE import = ? AND is_retired = ? AND {_IS_THERE}"
    return [key for (key,) in db.execute(query, (number, retired))]


def has_any(db: sqlite3.Connection, number: int, wanted: list[str]) -> bool:
    query = "SELECT 1 FROM imported WHERE import = ? AND key = ? AND NOT is_retired"
    return any(db.execute(query, (number, key)).fetchone() for key in wanted)


def listed(db: sqlite3.Connection) -> list[Import]:
    """Return the imports of which something is left, the latest first."""
    return [
        Import(*row) for row in db.execute(f"SELECT * FROM imports WHERE {_HAS_ENTRIES} ORDER BY id DESC")
    ]


def prune(db: sqlite3.Connection) -> None:
    """Drop the files' names of the imports of which nothing is left."""
    db.execute(f"UPDATE imports SET files = '' WHERE files != '' AND NOT {_HAS_ENTRIES}")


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
