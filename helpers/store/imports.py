"""Records which entries each import added, so that it can be undone, and holds an import's scratch work."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

from ..base.model import OWNER
from ..base.text import counted
from . import forgotten
from .terms import words

_IS_THERE = "EXISTS (SELECT 1 FROM entries WHERE entries.key = imported.key)"
_UNNAME = "UPDATE imports SET files = '' WHERE id = ?"
_ENTRIES = f"SELECT 1 FROM imported WHERE import = imports.id AND {_IS_THERE}"


@dataclass(frozen=True, slots=True)
class Import:
    """One import that can be undone."""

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


def follow(db: sqlite3.Connection, old: str, new: str, *, is_retired: bool = False) -> None:
    """Let an entry belong to the import that added another, or count as put out of date by it."""
    db.execute(
        "INSERT OR IGNORE INTO imported SELECT import, ?, is_retired OR ? FROM imported"
        " WHERE import IN (SELECT id FROM imports) AND key = ?",
        (new, is_retired, old),
    )


def keys(db: sqlite3.Connection, number: int, *, retired: bool = False) -> list[str]:
    """Return the stored keys that an import added or, with `retired`, those that it put out of date."""
    query = f"SELECT key FROM imported WHERE import = ? AND is_retired = ? AND {_IS_THERE}"
    return [key for (key,) in db.execute(query, (number, retired))]


def retired(db: sqlite3.Connection) -> set[str]:
    """Return the keys that any import has put out of date."""
    return {key for (key,) in db.execute("SELECT key FROM imported WHERE is_retired")}


def has_any(db: sqlite3.Connection, number: int, wanted: list[str]) -> bool:
    query = "SELECT 1 FROM imported WHERE import = ? AND key = ? AND NOT is_retired"
    return any(db.execute(query, (number, key)).fetchone() for key in wanted)


def listed(db: sqlite3.Connection) -> list[Import]:
    """Return the imports that leave something to undo, the latest first."""
    rows = db.execute(f"SELECT * FROM imports WHERE EXISTS ({_ENTRIES}) ORDER BY id DESC")
    return [Import(*row) for row in rows]


def drop_names_in(db: sqlite3.Connection, erased: Sequence[str]) -> None:
    """Drop the names of an import's files if they share a word with an entry of it that is erased."""
    rows = db.execute(
        "SELECT i.id, i.files, e.text FROM imports AS i CROSS JOIN imported AS m CROSS JOIN entries AS e"
        " WHERE i.files != '' AND m.import = i.id AND m.key IN (SELECT value FROM json_each(?))"
        " AND e.key = m.key",
        (json.dumps(erased),),
    )
    named = cache(lambda files: set(words(re.sub(r"\.\w+(,|$)", " ", files))))
    db.executemany(_UNNAME, {(number,) for number, files, text in rows if named(files) & set(words(text))})


def prune(db: sqlite3.Connection) -> None:
    """Drop the files' names that hold forgotten words, and those of imports of which nothing is left."""
    tests = [forgotten.words_filter(db, forgotten.speaker(person)) for person in (OWNER, "")]
    query = f"SELECT id, files, EXISTS ({_ENTRIES} AND NOT is_retired) FROM imports WHERE files != ''"
    rows = db.execute(query).fetchall()
    gone = (number for number, files, is_left in rows if not is_left or any(test(files, 0) for test in tests))
    db.executemany(_UNNAME, ((number,) for number in gone))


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
