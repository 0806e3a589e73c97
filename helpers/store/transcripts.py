"""Keeps, for each chat of a coding agent, the files in which its steps can be read."""

import sqlite3

from . import state

_PREFIX = "transcripts:"


def add(db: sqlite3.Connection, chat: str, path: str) -> None:
    if path not in (known := of(db, chat)):
        state.put(db, _PREFIX + chat, [*known, path])


def of(db: sqlite3.Connection, chat: str) -> list[str]:
    return state.get(db, _PREFIX + chat) or []


def prune(db: sqlite3.Connection) -> None:
    """Drop the paths of chats of which nothing is left."""
    db.execute(
        f"DELETE FROM state WHERE key GLOB '{_PREFIX}*' AND NOT EXISTS"
        f" (SELECT 1 FROM entries WHERE chat = substr(state.key, {len(_PREFIX) + 1}))"
    )
