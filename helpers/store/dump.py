"""Whole tables, out and in again, for moving memory. Never for a prompt."""

import json
import re
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import astuple, replace
from pathlib import Path

from ..base.model import MESSAGE, OWNER, REVISION, SOURCES, Destination, Entry
from . import entries, forgotten, inventory, outbox
from .outbox import Row
from .scope import SET_ASIDE

_PAGE = 1_000
# These marks are read back as numbers, so a damaged one would fail every later recall or import.
_DAMAGED_MARK = re.compile(r"(?:words|chat):(?!\S+ [0-9]+(?:\.[0-9]+)?(?: |\Z))")
_TABLES = {
    "entries": "SELECT t.rowid AS place, t.* FROM entries AS t",
    "outbox": "SELECT t.rowid AS place, t.*, d.url, d.workspace, d.project, d.profile, d.key_mark"
    " FROM outbox AS t JOIN destinations AS d ON d.id = t.destination",
    "forgotten": "SELECT t.rowid AS place, t.* FROM forgotten AS t",
    "shared": "SELECT t.rowid AS place, t.place AS workspace, key, revision, base, edited, corrects,"
    " is_gone, is_due FROM shared AS t",
    "usage": "SELECT t.rowid AS place, t.* FROM usage AS t",
    "state": "SELECT t.rowid AS place, t.* FROM state AS t",
}


def page(db: sqlite3.Connection, table: str, after: int) -> list[sqlite3.Row]:
    """The rows that follow the one whose `place` is `after`."""
    return db.execute(
        f"{_TABLES[table]} WHERE t.rowid > ? ORDER BY t.rowid LIMIT {_PAGE}", (after,)
    ).fetchall()


def pages(
    reading: Callable[[], AbstractContextManager[sqlite3.Connection]], table: str
) -> Iterator[list[sqlite3.Row]]:
    """Each in a transaction of its own, as a reader shuts writers out."""
    after = 0
    while True:
        with reading() as db:
            rows = page(db, table, after)
        if not rows:
            return
        yield rows
        after = rows[-1]["place"]


def last_row(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM entries").fetchone()[0])


def count_entries(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM entries").fetchone()[0])


def messages_of(db: sqlite3.Connection, chats: Iterable[str]) -> list[Entry]:
    rows = db.execute(
        "SELECT * FROM entries WHERE chat IN (SELECT value FROM json_each(?)) AND +kind = ?"
        f" AND archived < {SET_ASIDE} ORDER BY id",
        (json.dumps(list(chats)), MESSAGE),
    )
    return [entries.from_row(row) for row in rows]


def messages_not_at(db: sqlite3.Connection, chat: str, destination: Destination) -> list[Entry]:
    rows = db.execute(
        "SELECT * FROM entries AS e WHERE chat = ? AND +kind = ? AND NOT EXISTS ("
        " SELECT 1 FROM outbox AS o INDEXED BY outbox_by_key CROSS JOIN destinations AS d"
        " WHERE o.key = e.key AND d.id = o.destination AND (d.url, d.workspace) = (?, ?)) ORDER BY id",
        (chat, MESSAGE, destination.url, destination.workspace),
    )
    return [entries.from_row(row) for row in rows]


def chats(db: sqlite3.Connection) -> set[str]:
    return {chat for (chat,) in db.execute("SELECT DISTINCT chat FROM entries")}


def chats_with_keys_shorter_than(db: sqlite3.Connection, length: int) -> set[str]:
    rows = db.execute(
        "SELECT DISTINCT chat FROM entries WHERE id IN (SELECT id FROM entries WHERE length(key) < ?)",
        (length,),
    )
    return {chat for (chat,) in rows}


def owners(db: sqlite3.Connection, kinds: Sequence[str]) -> list[tuple[Entry, bool]]:
    """The owner's entries of these kinds, and whether each is archived."""
    rows = db.execute(
        "SELECT * FROM entries WHERE person = ? AND kind IN (SELECT value FROM json_each(?))"
        f" AND archived < {SET_ASIDE}",
        (OWNER, json.dumps(kinds)),
    )
    return [(entries.from_row(row), bool(row["archived"])) for row in rows]


def entry(db: sqlite3.Connection, key: str) -> tuple[Entry, bool] | None:
    row = db.execute("SELECT * FROM entries WHERE key = ?", (key,)).fetchone()
    return (entries.from_row(row), bool(row["archived"] & ~SET_ASIDE)) if row else None


def has_marks(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM forgotten LIMIT 1").fetchone() is not None


def any_mark(db: sqlite3.Connection, marks: Sequence[str]) -> bool:
    query = "SELECT 1 FROM forgotten WHERE mark IN (SELECT value FROM json_each(?))"
    return db.execute(query, (json.dumps(marks),)).fetchone() is not None


def add_marks(db: sqlite3.Connection, marks: Collection[str]) -> None:
    """Another store's marks. They keep things out, and leave alone what this store holds."""
    held = entries.known_keys(db, marks)
    forgotten.add(db, (mark for mark in marks if mark not in held and not _DAMAGED_MARK.match(mark)))


def marks_in_file(path: Path) -> list[str] | None:
    """The marks of a copy of a store; None if it cannot be read."""
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as db:
            if not db.execute(
                "SELECT 1 FROM sqlite_master WHERE (type, name) = ('table', 'forgotten')"
            ).fetchone():
                return []
            return [mark for (mark,) in db.execute("SELECT mark FROM forgotten") if isinstance(mark, str)]
    except sqlite3.Error:
        return None


def add_delivery(db: sqlite3.Connection, row: Row) -> bool:
    """Note where an entry went, unless this store already knows what became of it there."""
    if row.key and outbox.is_at(db, [row.key], row.destination.place):
        return False
    db.execute(
        "INSERT INTO outbox (destination, session, action, key, peer, about, max_length, state, parts_done,"
        " due, detail) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (outbox.destination_id(db, row.destination), *astuple(row)[2:]),
    )
    return True


def add_usage(db: sqlite3.Connection, day: str, what: str, amount: int, cost: float) -> None:
    """The larger figure stands, so that restoring twice counts nothing twice."""
    db.execute(
        "INSERT INTO usage VALUES (?, ?, ?, ?) ON CONFLICT (day, what)"
        " DO UPDATE SET amount = max(amount, excluded.amount), cost = max(cost, excluded.cost)",
        (day, what, amount, cost),
    )


def change_key(db: sqlite3.Connection, old: str, new: str) -> None:
    """What was drawn from the entry follows. The old key is marked, so that no import adds it again."""
    db.execute("UPDATE entries SET key = ? WHERE key = ?", (new, old))
    forgotten.add(db, [old])
    # A note is drawn from one chat, a revision from several.
    in_chat = "SELECT * FROM entries WHERE chat = (SELECT chat FROM entries WHERE key = ?) AND instr(data, ?)"
    quoted = json.dumps(old)
    rows = [*db.execute(in_chat, (new, quoted)), *inventory.of_kind(db, REVISION, quoted)]
    for drawn in map(entries.from_row, rows):
        entries.set_data(db, drawn.key, with_sources(drawn, {old: new}).data)


def with_sources(entry: Entry, new_keys: Mapping[str, str]) -> Entry:
    """The entry, leading to its sources under the keys that they have now."""
    sources = [new_keys.get(key, key) for key in entry.sources]
    return replace(entry, data={**entry.data, SOURCES: sources}) if sources else entry
