"""Compares the store with a snapshot, and goes back to it.

Going back deletes nothing. What the snapshot lacks is set aside: it stays in the store, out of every view.
So a forget still finds it, sync does not fetch it again, and what waits for Honcho is not touched.
"""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from ..base.data import with_data
from ..base.model import LESSON, MESSAGE, Row
from . import database, entries, forgotten, queries
from .scope import SET_ASIDE

_AT_ONCE = 2_000


@dataclass(slots=True)
class Difference:
    """How a snapshot's entries differ from the store's."""

    #: The keys of the snapshot's entries that memory does not show now.
    back: list[str] = field(default_factory=list)
    #: The keys of those that it shows, and the snapshot lacks.
    going: list[str] = field(default_factory=list)
    #: The entries that have changed, each as it is and as it was.
    changed: list[tuple[Row, Row]] = field(default_factory=list)


def compare(db: sqlite3.Connection, snapshot: sqlite3.Connection) -> Difference:
    difference = Difference()
    shown = set(queries.keys(db, queries.EVERYONE, archived=None))
    for row in _rows(db, snapshot):
        if row["archived"] & SET_ASIDE:
            continue
        if row["key"] in shown:
            shown.remove(row["key"])
        else:
            difference.back.append(row["key"])
        # A message changes only by a correction, which holds.
        if row["kind"] != MESSAGE and (now := queries.get(db, row["key"])):
            then = queries.row_of(row)
            # Chats may cite a lesson by the number that it has been given since.
            if row["kind"] == LESSON and now.entry.scope == then.entry.scope:
                numbers = {
                    name: value for name, value in now.entry.data.items() if name in ("id", "formerly")
                }
                then = replace(then, entry=with_data(then.entry, **numbers))
            # A note that a forget has spared would go with the forgotten message if it stood on it again.
            if now != then and not forgotten.has_any(db, list({*then.entry.sources} - {*now.entry.sources})):
                difference.changed.append((now, then))
    difference.going = sorted(shown)
    return difference


def adopt(db: sqlite3.Connection, snapshot: sqlite3.Connection) -> None:
    """Store, as set aside, the entries that only the snapshot holds."""
    known = set(queries.keys(db, queries.EVERYTHING, archived=None))
    lacking = (queries.row_of(row) for row in _rows(db, snapshot) if row["key"] not in known)
    while rows := list(islice(lacking, _AT_ONCE)):
        entries.add_all(db, [row.entry for row in rows])
        entries.archive(db, *(row.entry.key for row in rows if row.archived))
        entries.set_aside(db, *(row.entry.key for row in rows))


def apply(db: sqlite3.Connection, difference: Difference) -> None:
    entries.set_aside(db, *difference.going)
    for now, then in difference.changed:
        entries.update(db, now, then)
    entries.bring_back(db, *difference.back)


def waiting_changes(snapshot: sqlite3.Connection) -> set[tuple[str, int]]:
    """Return the key and the revision of each entry with a change that other machines were still owed."""
    if not database.columns(snapshot, "shared"):
        return set()
    return set(map(tuple, snapshot.execute("SELECT key, revision FROM shared WHERE is_due")))


def _rows(db: sqlite3.Connection, snapshot: sqlite3.Connection) -> Iterator[sqlite3.Row]:
    """Yield the snapshot's entries with the store's columns, less those that were forgotten."""
    own = database.columns(snapshot, "entries")
    names = (
        name if name in own else f"{default or 'NULL'} AS {name}"
        for name, default in database.columns(db, "entries").items()
    )
    rows = snapshot.execute(f"SELECT {', '.join(names)} FROM entries ORDER BY id")
    return (row for row in rows if not forgotten.has(db, row["key"]))
