"""Compares the store with a snapshot, and goes back to it.

Going back deletes nothing. What the snapshot lacks is set aside: it stays in the store, out of every view.
So a forget still finds it, sync does not fetch it again, and what waits for Honcho is not touched.
"""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..base.model import MESSAGE, Row
from . import database, entries, forgotten
from .scope import SET_ASIDE


@dataclass(slots=True)
class Difference:
    #: The keys of the snapshot's entries that memory does not show now.
    back: list[str] = field(default_factory=list)
    #: The keys of those that it shows, and the snapshot lacks.
    going: list[str] = field(default_factory=list)
    #: The entries that have changed, each as it is and as it was.
    changed: list[tuple[Row, Row]] = field(default_factory=list)


def compare(db: sqlite3.Connection, snapshot: sqlite3.Connection) -> Difference:
    difference = Difference()
    shown = {key for (key,) in db.execute(f"SELECT key FROM entries WHERE archived < {SET_ASIDE}")}
    for row in _rows(db, snapshot):
        if row["archived"] & SET_ASIDE:
            continue
        if row["key"] in shown:
            shown.remove(row["key"])
        else:
            difference.back.append(row["key"])
        found = db.execute("SELECT * FROM entries WHERE key = ?", (row["key"],)).fetchone()
        # A message changes only by a correction, which holds.
        if found and row["kind"] != MESSAGE and (now := entries.row_of(found)) != entries.row_of(row):
            difference.changed.append((now, entries.row_of(row)))
    difference.going = sorted(shown)
    return difference


def adopt(db: sqlite3.Connection, snapshot: sqlite3.Connection) -> None:
    """Store, as set aside, the entries that only the snapshot holds."""
    for row in _rows(db, snapshot):
        if not entries.known_keys(db, [row["key"]]) and entries.add(db, entries.from_row(row)):
            if entries.row_of(row).archived:
                entries.archive(db, row["key"])
            entries.set_aside(db, row["key"])


def apply(db: sqlite3.Connection, difference: Difference) -> None:
    for key in difference.going:
        entries.set_aside(db, key)
    for now, then in difference.changed:
        entries.update(db, now, then)
    for key in difference.back:
        entries.bring_back(db, key)


def waiting_changes(snapshot: sqlite3.Connection) -> set[tuple[str, int]]:
    """Return the key and the revision of each entry with a change that other machines were still owed."""
    if not database.columns(snapshot, "shared"):
        return set()
    return set(map(tuple, snapshot.execute("SELECT key, revision FROM shared WHERE is_due")))


def places(db: sqlite3.Connection, key: str) -> list[str]:
    """Return the workspaces whose logs hold a revision of the entry."""
    return [place for (place,) in db.execute("SELECT place FROM shared WHERE key = ? AND revision", (key,))]


def _rows(db: sqlite3.Connection, snapshot: sqlite3.Connection) -> Iterator[sqlite3.Row]:
    """Yield the snapshot's entries with the store's columns, less those that were forgotten."""
    own = database.columns(snapshot, "entries")
    names = (
        name if name in own else f"{default or 'NULL'} AS {name}"
        for name, default in database.columns(db, "entries").items()
    )
    rows = snapshot.execute(f"SELECT {', '.join(names)} FROM entries ORDER BY id")
    return (row for row in rows if not forgotten.has(db, row["key"]))
