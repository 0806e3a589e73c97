"""Keeps marks of what was forgotten, to keep it out. A mark is a key or a digest, never text."""

import json
import re
import sqlite3
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import closing
from pathlib import Path

from ..base.model import Entry, edited_stem
from ..base.text import digest, one_line
from . import queries
from .terms import every_word, words

# These marks are read back as numbers, so a damaged one would fail every later recall or import.
_DAMAGED_MARK = re.compile(r"(?:words|chat):(?!\S+ [0-9]+(?:\.[0-9]+)?(?: |\Z))")


def content_mark(entry: Entry) -> str:
    """Return the mark that finds a message again in an import, where it has another key."""
    return "entry:" + digest(entry.scope.chat, entry.role, one_line(entry.text))


def note_mark(text: str) -> str:
    """Return the mark that finds a note's copy among Honcho's conclusions."""
    return "note:" + digest(one_line(text.replace("\u200b", "")))


def statement_mark(note: Entry) -> str:
    """Return the mark that keeps a removed or corrected note from being noticed or drawn again."""
    return "statement:" + digest(note.scope.person, *every_word(note.text))


def cut_mark(key: str, piece: str) -> str:
    """Return the mark of a piece that was cut from an entry. It travels, so its digest is short."""
    return f"cut-{edited_stem(key)}{digest(edited_stem(key), *every_word(piece), length=4)}"


def cut_stems(db: sqlite3.Connection) -> set[str]:
    """Return the stems of the keys of all entries from which a piece was cut."""
    rows = db.execute("SELECT mark FROM forgotten WHERE mark GLOB 'cut-*'")
    return {edited_stem(mark.removeprefix("cut-")) for (mark,) in rows}


def word_marks(text: str) -> list[str]:
    """Return a digest of each word, by which the words can be found again without being stored."""
    return sorted({digest("word", word, length=12) for word in words(text)})


def private_mark(chat: str) -> str:
    """Return the mark that keeps a chat that was ever private out of imports."""
    return f"private:{chat}"


def add(db: sqlite3.Connection, marks: Iterable[str]) -> None:
    db.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", ((mark,) for mark in marks))


def has(db: sqlite3.Connection, mark: str) -> bool:
    return db.execute("SELECT 1 FROM forgotten WHERE mark = ?", (mark,)).fetchone() is not None


def has_marks(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM forgotten LIMIT 1").fetchone() is not None


def has_any(db: sqlite3.Connection, marks: Sequence[str]) -> bool:
    return bool(among(db, marks))


def among(db: sqlite3.Connection, marks: Sequence[str]) -> set[str]:
    """Return those of the marks that the store holds."""
    query = "SELECT mark FROM forgotten WHERE mark IN (SELECT value FROM json_each(?))"
    return {mark for (mark,) in db.execute(query, (json.dumps(marks),))}


def adopt(db: sqlite3.Connection, marks: Collection[str]) -> None:
    """Add another store's marks. They keep things out, and leave alone what this store holds."""
    held = queries.known_keys(db, marks)
    add(db, (mark for mark in marks if mark not in held and not _DAMAGED_MARK.match(mark)))


def marks_in_file(path: Path) -> list[str] | None:
    """Return the marks in a copy of a store, or None if it cannot be read."""
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as db:
            if not db.execute(
                "SELECT 1 FROM sqlite_master WHERE (type, name) = ('table', 'forgotten')"
            ).fetchone():
                return []
            return [mark for (mark,) in db.execute("SELECT mark FROM forgotten") if isinstance(mark, str)]
    except sqlite3.Error:
        return None


def values_of(db: sqlite3.Connection, name: str) -> list[list[str]]:
    """Return the values of each mark of the form `NAME VALUE VALUE ...`."""
    rows = db.execute("SELECT mark FROM forgotten WHERE mark > ? AND mark < ?", (f"{name} ", f"{name}!"))
    return [mark.split()[1:] for (mark,) in rows]


def speaker(person: str) -> str:
    """Return what takes a peer's place in the marks for all that a person has said; "" means everyone."""
    return f"@{digest(person, length=12)}"


def add_chat(db: sqlite3.Connection, chat: str, now: float) -> None:
    """Keep all that a chat has said so far out of imports, also what was never stored."""
    add(db, [f"chat:{digest(chat)} {now:.6f}"])


def chat_until(db: sqlite3.Connection, chat: str) -> float:
    """Return when a chat was last forgotten, or -1 if it never was."""
    return max((float(values[0]) for values in values_of(db, f"chat:{digest(chat)}")), default=-1.0)


def add_words(db: sqlite3.Connection, peers: Iterable[str], marks: list[str], now: float) -> None:
    add(db, (f"words:{peer} {now:.0f} {' '.join(marks)}" for peer in peers if marks))


def words_filter(db: sqlite3.Connection, peer: str) -> Callable[[str, float], bool]:
    """Return a test of whether a text from some time holds words that the peer has had forgotten since."""
    forgets = [(float(until) + 1, set(marks)) for until, *marks in values_of(db, f"words:{peer}")]

    def is_forgotten(text: str, time: float) -> bool:
        later = [marks for until, marks in forgets if time <= until]
        held = set(word_marks(text)) if later else set()
        return any(marks <= held for marks in later)

    return is_forgotten
