"""Which messages a write-up has read. An edited message has a new key, and so is unread again."""

import json
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from ..base.model import MESSAGE, Scope

#: The model could not read it, though it answers other requests.
REFUSED = 0
#: A model that failed the trial has read it, for the chat's note only.
SUMMARISED = 1
NOTED = 2


class Unread(NamedTuple):
    key: str
    time: float
    role: str
    scope: Scope


def noted(db: sqlite3.Connection, keys: Iterable[str]) -> set[str]:
    """Return those of the messages that are written up, so that the notes hold what lasts of them."""
    rows = db.execute(
        "SELECT key FROM written_up WHERE level = ? AND key IN (SELECT value FROM json_each(?))",
        (NOTED, json.dumps(list(keys))),
    )
    return {key for (key,) in rows}


def mark(db: sqlite3.Connection, keys: Iterable[str], level: int) -> None:
    db.executemany("INSERT OR REPLACE INTO written_up VALUES (?, ?)", ((key, level) for key in keys))


def unread(db: sqlite3.Connection, level: int) -> list[Unread]:
    """Return everybody's messages that have not been read to that level, the oldest first."""
    rows = db.execute(
        "SELECT key, time, role, person, project, profile, chat, isolated FROM entries AS e"
        " WHERE kind = ? AND NOT archived AND NOT EXISTS"
        " (SELECT 1 FROM written_up AS w WHERE w.key = e.key AND (level >= ? OR level = ?))"
        " ORDER BY time, id",
        (MESSAGE, level, REFUSED),
    )
    return [
        Unread(key, time, role, Scope(person, project, profile, chat, bool(isolated)))
        for key, time, role, person, project, profile, chat, isolated in rows
    ]
