"""Keeps small named values, as JSON, that outlive the process. Among them are the paths of transcripts."""

import json
import sqlite3
from typing import Any

#: Starts the keys of what is cached of Honcho's profiles.
PROFILES = "profile:"
#: Holds the key of the primary companion.
PRIMARY_COMPANION = "companions:primary"
_HAS_PREFIX = "substr(key, 1, length(:prefix)) = :prefix"
#: Starts the keys that hold, for each chat of a coding agent, the files in which its steps can be read.
_TRANSCRIPTS = "transcripts:"


def get(db: sqlite3.Connection, key: str) -> Any:
    row = db.execute("SELECT value FROM state WHERE key = ?", (key,)).fetchone()
    return json.loads(row[0]) if row else None


def put(db: sqlite3.Connection, key: str, value: object) -> None:
    db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", (key, json.dumps(value)))


def drop(db: sqlite3.Connection, prefix: str) -> None:
    """Delete every value whose key starts with the prefix."""
    db.execute(f"DELETE FROM state WHERE {_HAS_PREFIX}", {"prefix": prefix})


def rename(db: sqlite3.Connection, old: str, new: str) -> None:
    """Rename a key, and those that go on from it after a space. A key that exists already stands."""
    renamed = f"key = :old OR {_HAS_PREFIX}"
    values = {"old": old, "new": new, "prefix": f"{old} "}
    db.execute(
        f"UPDATE OR IGNORE state SET key = :new || substr(key, length(:old) + 1) WHERE {renamed}", values
    )
    db.execute(f"DELETE FROM state WHERE {renamed}", values)


def under(db: sqlite3.Connection, prefix: str) -> list[Any]:
    """Return the values whose keys start with the prefix, in the order of the keys."""
    rows = db.execute(f"SELECT value FROM state WHERE {_HAS_PREFIX} ORDER BY key", {"prefix": prefix})
    return [json.loads(value) for (value,) in rows]


def add_transcript(db: sqlite3.Connection, chat: str, path: str) -> None:
    if path not in (known := transcripts_of(db, chat)):
        put(db, _TRANSCRIPTS + chat, [*known, path])


def transcripts_of(db: sqlite3.Connection, chat: str) -> list[str]:
    return get(db, _TRANSCRIPTS + chat) or []


def prune_transcripts(db: sqlite3.Connection) -> None:
    """Drop the paths of chats of which nothing is left."""
    db.execute(
        f"DELETE FROM state WHERE key GLOB '{_TRANSCRIPTS}*' AND NOT EXISTS"
        f" (SELECT 1 FROM entries WHERE chat = substr(state.key, {len(_TRANSCRIPTS) + 1}))"
    )
