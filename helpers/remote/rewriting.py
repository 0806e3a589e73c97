"""Honcho deletes only whole sessions. To be rid of one message, the others are uploaded again."""

import sqlite3
from collections.abc import Sequence

from ..base.errors import BadInput
from ..base.model import Route
from ..store import entries, forgotten, inventory, outbox
from ..store.outbox import Row
from . import wire


def order(db: sqlite3.Connection, session: str) -> None:
    arrived = {row.destination.place: row for row in outbox.of_session(db, session) if row.may_have_arrived}
    marked = [
        row for row in arrived.values() if forgotten.has(db, forgotten.session_mark(row.destination, session))
    ]
    if not marked:
        raise BadInput("Nothing was rewritten: Honcho keeps nothing forgotten in a session of that name.")
    if not any(row.session == session and "rewrite" in row.detail for row in outbox.orders(db)):
        for row in marked:
            outbox.queue_order(db, row.place, outbox.ERASE, {"rewrite": "wanted"})


def holds_all(db: sqlite3.Connection, messages: Sequence[wire.Message]) -> bool:
    """Whether nothing would be lost with the session."""
    kept = [message for message in messages if not forgotten.has(db, message.entry_key)]
    keys = {message.entry_key for message in kept}
    return all(message.key for message in kept) and entries.known_keys(db, keys) == keys


def queue_again(db: sqlite3.Connection, behind: Row) -> None:
    rows = _rows(db, behind)
    outbox.remove(db, rows)
    stored = {entry.key: entry for entry in inventory.by_keys(db, (row.key for row in rows))}
    for row in sorted(
        (row for row in rows if row.key in stored), key=lambda row: (stored[row.key].time, row.id)
    ):
        outbox.queue(db, stored[row.key], Route(behind.destination, row.peer, row.about, row.max_length))


def call_off(db: sqlite3.Connection, behind: Row, messages: Sequence[wire.Message]) -> None:
    there = {message.entry_key for message in messages}
    outbox.mark(
        db, (row for row in _rows(db, behind) if row.key in there and row.state == outbox.QUEUED), outbox.SENT
    )


def _rows(db: sqlite3.Connection, order: Row) -> list[Row]:
    return [
        row
        for row in outbox.of_session(db, order.session)
        if row.destination.place == order.destination.place
    ]
