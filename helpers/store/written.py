"""Records which messages a write-up has read. An edited message has a new key, and so is unread again."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from ..base.model import CHAT_NOTE, DOCUMENT, DRAWN, MESSAGE, NOTE, NOTICED, PAGE, SOURCES, USER, Scope
from . import database, entries, queries
from .outbox import LOGGED, TAKEN
from .scope import SET_ASIDE
from .shared import READ_AS

#: A lower mark counts the characters that were read of a long message, which is still unread.
UNREAD = -1
#: The model could not read it, though it answers other requests.
REFUSED = 0
#: A model that failed the trial has read it, for the chat's note only.
SUMMARISED = 1
NOTED = 2
#: In a chat note's data: the time of the first message that its write-up has read for notes too.
SINCE = "since"
#: In the state: another machine reads the chats of those that have no model.
LEFT_TO_ANOTHER = "write-ups:left-to-another"

_DRAWN_FROM = (
    f"SELECT 1 FROM links AS l CROSS JOIN entries AS n ON n.id = l.entry"
    f" WHERE l.field = '{SOURCES}' AND l.target = e.key AND n.archived < {SET_ASIDE}"
)
# The marks stay in their store. What was written of a message shows as well that it was read elsewhere.
# There its time was rounded to a microsecond, on the way through Honcho.
_SHOWS_AS_READ = f"""(EXISTS ({_DRAWN_FROM} AND e.time + 1e-6 >= iif(n.has_quote, n.time, n.read_since))
    OR EXISTS (SELECT 1 FROM links WHERE entry = e.id AND field = '{READ_AS}' AND target = e.key))"""
_LEVEL = f"""coalesce(
    (SELECT max(level, {UNREAD}) FROM written_up WHERE key = e.key AND level != {UNREAD}),
    (SELECT {NOTED} WHERE {_SHOWS_AS_READ}),
    {UNREAD})"""
_IS_MARKED = "EXISTS (SELECT 1 FROM written_up WHERE key = e.key)"
_IS_FROM_ELSEWHERE = f"""EXISTS (SELECT 1 FROM outbox AS o INDEXED BY outbox_by_key
    WHERE o.key = e.key AND o.state = '{TAKEN}' AND o.detail = '{LOGGED}')"""
_IS_OWN = f"""(
    NOT {_IS_FROM_ELSEWHERE}
    OR {_IS_MARKED}
    AND NOT EXISTS (SELECT 1 FROM state WHERE key = '{LEFT_TO_ANOTHER}' AND value = 'true'))"""
# Another machine writes up its own messages, if it has a model.
_IS_READ_HERE = f"""person IN (SELECT person FROM shelves) AND kind IN ('{MESSAGE}', '{PAGE}')
    AND (kind = '{MESSAGE}' OR e.type = '{DOCUMENT}') AND NOT archived AND {_IS_OWN}"""
# Where an earlier version has written a chat's note, the user has paid once already.
_IS_LIVE = f"""e.time >= :since
    AND NOT EXISTS (SELECT 1 FROM imported WHERE import IN (SELECT id FROM imports) AND key = e.key)
    AND ({_IS_MARKED} OR NOT EXISTS ({_DRAWN_FROM} AND n.kind = '{CHAT_NOTE}' AND n.read_since IS NULL))"""


class Message(NamedTuple):
    """A message without its words, with how far a write-up has read it."""

    key: str
    time: float
    role: str
    level: int
    scope: Scope
    #: It is a section of an agent's file, which is read like a message.
    is_document: bool = False


class Waiting(NamedTuple):
    """A chat or an agent's file, with the numbers of its messages that wait for a write-up."""

    project: str
    profile: str
    name: str
    is_file: bool
    unread: int
    #: Those of the unread ones that are read only if the user asks.
    old: int
    refused: int


def noted(db: sqlite3.Connection, keys: Iterable[str]) -> set[str]:
    """Return those of the messages that are written up, so that the notes hold what lasts of them."""
    rows = db.execute(
        f"SELECT key FROM entries AS e WHERE key IN (SELECT value FROM json_each(?)) AND {_LEVEL} = {NOTED}",
        (json.dumps(list(keys)),),
    )
    return {key for (key,) in rows}


def mark(db: sqlite3.Connection, keys: Iterable[str], level: int) -> None:
    """Mark messages, after what was written of them is stored."""
    keys = list(keys)
    db.executemany("INSERT OR REPLACE INTO written_up VALUES (?, ?)", ((key, level) for key in keys))
    if level == NOTED:
        _tell_other_machines(db, keys)


def mark_part(db: sqlite3.Connection, key: str, characters: int) -> None:
    mark(db, [key], UNREAD - characters)


def characters_read(db: sqlite3.Connection, key: str) -> int:
    row = db.execute("SELECT level FROM written_up WHERE key = ? AND level < ?", (key, UNREAD)).fetchone()
    return UNREAD - row[0] if row else 0


def adopt(db: sqlite3.Connection, keys: Iterable[str]) -> None:
    """Mark messages of another machine as ones that it cannot write up."""
    query = "INSERT OR IGNORE INTO written_up SELECT key, ? FROM entries WHERE key = ?"
    db.executemany(query, ((UNREAD, key) for key in keys))


def go_back(db: sqlite3.Connection, snapshot: sqlite3.Connection) -> None:
    """Take over a snapshot's marks, so that the messages whose notes a restore takes are read again."""
    db.execute("DELETE FROM written_up")
    if database.columns(snapshot, "written_up"):
        marks = snapshot.execute("SELECT level, key FROM written_up")
        db.executemany("INSERT INTO written_up SELECT key, ? FROM entries WHERE key = ?", marks)


def retry_refused(db: sqlite3.Connection) -> None:
    db.execute("UPDATE written_up SET level = ? WHERE level = ?", (UNREAD, REFUSED))


def drop_failed_trials(db: sqlite3.Connection, prefix: str) -> None:
    db.execute("DELETE FROM state WHERE instr(key, ?) = 1 AND value != json_quote('')", (prefix,))


def unread(db: sqlite3.Connection, among: Sequence[str] | None = None) -> list[Message]:
    """Return everybody's messages that are not written up, or only those with one of these keys."""
    if among is None:
        return _messages(db, f"level < {NOTED}")
    named = "json_each(:keys) AS named CROSS JOIN entries AS e ON e.key = named.value"
    return _messages(db, f"level < {NOTED}", named, keys=json.dumps(among))


def waiting(db: sqlite3.Connection, since: float) -> list[Waiting]:
    """Return each chat and file with unread words of the user's. `since` is as for `live`."""
    rows = db.execute(
        f"""
        WITH said AS MATERIALIZED (
            SELECT project, profile, iif(kind = '{PAGE}', source_id, chat) AS name,
                kind = '{PAGE}' AS is_file, {_LEVEL} AS level, {_IS_LIVE} AS is_live
            FROM entries AS e WHERE role = '{USER}' AND {_IS_READ_HERE}
        )
        SELECT project, profile, name, is_file,
            sum(level = {UNREAD}), sum(level = {UNREAD} AND NOT is_live), sum(level = {REFUSED})
        FROM said WHERE level <= {REFUSED} GROUP BY project, profile, name, is_file
        """,
        {"since": since},
    )
    return list(map(Waiting._make, rows))


def live(db: sqlite3.Connection, since: float, *, only_unread: bool = True) -> list[Message]:
    """Return the messages since that time that are read without the user's asking."""
    return _messages(db, f"{_IS_LIVE} AND level < {NOTED + (not only_unread)}", since=since)


def behind_unchecked(db: sqlite3.Connection, last_row: int) -> list[Message]:
    """Return the unread messages that a note up to that row was noticed in, or drawn from by 0.2.0."""
    sources = (
        f"SELECT l.target FROM entries AS n CROSS JOIN links AS l ON l.entry = n.id AND l.field = '{SOURCES}'"
        f" WHERE n.person IN (SELECT person FROM shelves) AND n.kind = '{NOTE}' AND n.id <= :last"
        f" AND NOT n.archived AND NOT n.pinned AND n.author IN ('{NOTICED}', '{DRAWN}') AND NOT n.has_quote"
    )
    return _messages(db, f"e.key IN ({sources}) AND level = {UNREAD}", last=last_row)


def texts(db: sqlite3.Connection, keys: Iterable[str]) -> dict[str, str]:
    """Return the words of those entries that are still live, by their keys."""
    query = "SELECT key, text FROM entries WHERE key IN (SELECT value FROM json_each(?)) AND NOT archived"
    return dict(map(tuple, db.execute(query, (json.dumps(list(keys)),))))


def typed(db: sqlite3.Connection, after: int, up_to: int) -> Iterable[tuple[int, str, str]]:
    """Return the row, the key and the words of the users' messages in a range of rows, in order."""
    query = (
        "SELECT id, key, text FROM entries WHERE id > ? AND id <= ? AND +kind = ? AND role = ? ORDER BY id"
    )
    return db.execute(query, (after, up_to, MESSAGE, USER))


def _tell_other_machines(db: sqlite3.Connection, keys: list[str]) -> None:
    """Put a mark that travels on those messages from elsewhere of which nothing was written."""
    rows = db.execute(
        "SELECT key FROM entries AS e WHERE key IN (SELECT value FROM json_each(?))"
        f" AND {_IS_FROM_ELSEWHERE} AND NOT {_SHOWS_AS_READ}",
        (json.dumps(keys),),
    )
    for message in queries.by_keys(db, [key for (key,) in rows]):
        entries.set_data(db, message.key, {**message.data, READ_AS: message.key})


def _messages(
    db: sqlite3.Connection, condition: str, table: str = "entries AS e", **values: object
) -> list[Message]:
    """Return messages, the oldest first."""
    scope = cache(Scope)
    rows = db.execute(
        f"SELECT e.key, time, role, {_LEVEL} AS level, person, project, profile, chat, isolated, kind"
        f" FROM {table} WHERE {condition} AND {_IS_READ_HERE} ORDER BY time, e.id",
        values,
    )
    return [
        Message(key, time, role, level, scope(person, project, profile, chat, bool(isolated)), kind == PAGE)
        for key, time, role, level, person, project, profile, chat, isolated, kind in rows
    ]
