"""Records how each entry stands with a workspace's log of changes, in digests and keys, never words.

A row without a place belongs to an entry that may not have gone to any workspace yet.
"""

import json
import sqlite3
import time
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass, field, replace
from typing import Any

from ..base import kinds
from ..base.model import HANDOFF, LESSON, MESSAGE, OUTDATED_BY, OUTDATED_SPANS, PLAYED, REPLACED_BY

#: The key under which a message was written up, if no note shows that it was. An edit changes the key.
READ_AS = "read_as"
#: All that travels of a message's data.
MARKS = (OUTDATED_BY, OUTDATED_SPANS, PLAYED, READ_AS, REPLACED_BY)
_KINDS = kinds.sql(lambda kind: kind.is_shared)
_OWED = ("edited", "corrects", "is_gone", "wipes")
_WAITING = "shared INDEXED BY shared_waiting WHERE (is_due OR wipes) AND place = ?"


@dataclass(frozen=True, slots=True)
class Shared:
    """How one entry stands with one workspace's log."""

    key: str
    place: str
    #: The latest revision in the log, and its outline.
    revision: int = 0
    base: Mapping[str, Any] = field(default_factory=dict)
    #: When it was last changed on this machine; 0 if not since that revision.
    edited: float = 0
    is_due: bool = False
    #: The next revision has left, and has not been read back yet.
    is_sent: bool = False
    #: Words were taken out of it that may stay nowhere.
    corrects: bool = False
    is_gone: bool = False
    #: The log still holds revisions that are to be overwritten.
    wipes: bool = False
    #: A restore has changed it back, so `base` outlines that state and not the latest revision.
    is_restored: bool = False


def get(db: sqlite3.Connection, key: str, place: str) -> Shared:
    found = _rows(db, "shared WHERE key = ? AND place = ?", key, place)
    return found[0] if found else Shared(key, place)


def marks_of(db: sqlite3.Connection, key: str, place: str) -> Mapping[str, Any]:
    """Return the marks that the log has brought for a message, perhaps before the message came."""
    return dict(get(db, key, place).base.get("data", {}))


def put(db: sqlite3.Connection, row: Shared) -> None:
    values = (row.key, row.place, row.revision, json.dumps(row.base), *astuple(row)[4:])
    db.execute(f"INSERT OR REPLACE INTO shared VALUES ({', '.join('?' * len(values))})", values)


def remove(db: sqlite3.Connection, row: Shared) -> None:
    db.execute("DELETE FROM shared WHERE key = ? AND place = ?", (row.key, row.place))


def due(db: sqlite3.Connection, place: str, limit: int, *, gone: bool = False) -> list[Shared]:
    return _rows(db, f"{_WAITING} AND is_due AND is_gone = ? LIMIT ?", place, gone, limit)


def edited_after_restore(db: sqlite3.Connection, place: str, limit: int) -> list[Shared]:
    return _rows(
        db, f"{_WAITING} AND is_due AND is_restored AND edited AND NOT is_gone LIMIT ?", place, limit
    )


def to_wipe(db: sqlite3.Connection, place: str, limit: int) -> list[Shared]:
    return _rows(db, f"{_WAITING} AND wipes AND NOT (is_gone AND is_due) LIMIT ?", place, limit)


def count_waiting(db: sqlite3.Connection, place: str, *, gone_only: bool = False) -> int:
    return int(
        db.execute(f"SELECT count(*) FROM {_WAITING} AND is_gone >= ?", (place, gone_only)).fetchone()[0]
    )


def due_only_at(db: sqlite3.Connection, place: str) -> list[Shared]:
    """Return the changes that wait for this workspace, of entries that are shared with no other."""
    others = (
        "SELECT 1 FROM shared AS o WHERE o.key = shared.key AND o.place NOT IN (shared.place, '')"
        " AND (o.revision OR o.is_due OR o.is_sent)"
    )
    return _rows(db, f"{_WAITING} AND is_due AND NOT is_gone AND NOT EXISTS ({others})", place)


def is_published(db: sqlite3.Connection, key: str) -> bool:
    return bool(published_in(db, key))


def published_in(db: sqlite3.Connection, key: str) -> set[str]:
    """Return the workspaces whose log holds the entry."""
    return {place for (place,) in db.execute("SELECT place FROM shared WHERE key = ? AND revision", (key,))}


def has_unpublished(db: sqlite3.Connection, kind: str) -> bool:
    query = (
        "SELECT 1 FROM entries AS e INDEXED BY entries_by_person WHERE kind = ?"
        " AND NOT EXISTS (SELECT 1 FROM shared WHERE key = e.key AND revision)"
    )
    return db.execute(query, (kind,)).fetchone() is not None


def enrol(db: sqlite3.Connection, key: str, place: str = "") -> None:
    """Have the next round of sync look at the entry."""
    db.execute(
        "INSERT INTO shared (key, place) VALUES (?, ?) ON CONFLICT DO UPDATE SET is_due = 1", (key, place)
    )


def enrol_all(db: sqlite3.Connection) -> None:
    """Have every entry looked at, as more may now belong to a workspace."""
    is_marked = f"played OR id IN (SELECT entry FROM links WHERE field IN ('{OUTDATED_BY}', '{REPLACED_BY}'))"
    db.execute(
        f"INSERT INTO shared (key, place) SELECT key, '' FROM entries WHERE kind IN ({_KINDS})"
        f" AND (kind != '{MESSAGE}' OR {is_marked}) ON CONFLICT DO UPDATE SET is_due = 1"
    )


def touch(db: sqlite3.Connection, key: str) -> None:
    """Record that the entry was changed on this machine just now."""
    change = "UPDATE shared SET is_due = 1, edited = ? WHERE key = ?"
    if not db.execute(change, (time.time(), key)).rowcount:
        db.execute(
            f"INSERT INTO shared (key, place, edited) SELECT key, '', ? FROM entries"
            f" WHERE key = ? AND kind IN ({_KINDS})",
            (time.time(), key),
        )


def mark_corrected(db: sqlite3.Connection, key: str) -> None:
    db.execute("UPDATE shared SET corrects = 1, is_due = 1 WHERE key = ? AND (revision OR is_sent)", (key,))


def wipe_earlier(db: sqlite3.Connection) -> None:
    """Have the earlier revisions of handoffs and lessons leave the log. Nobody here knows their words."""
    db.execute(
        "UPDATE shared SET wipes = 1, corrects = corrects OR is_due WHERE revision + is_due > 1"
        f" AND (SELECT kind FROM entries WHERE key = shared.key) IN ('{HANDOFF}', '{LESSON}')"
    )


def mark_gone(db: sqlite3.Connection, keys: Iterable[str], arrived: Iterable[tuple[str, str]]) -> None:
    """Have other machines forget these. `arrived` holds the key and the place of each upload."""
    db.executemany(
        "UPDATE shared SET is_gone = 1, is_due = 1, wipes = 1, base = '{}'"
        " WHERE key = ? AND (revision OR is_sent)",
        ((key,) for key in keys),
    )
    db.executemany(
        "INSERT INTO shared (key, place, is_gone) VALUES (?, ?, 1)"
        " ON CONFLICT DO UPDATE SET is_gone = 1, is_due = 1",
        arrived,
    )


def drop(db: sqlite3.Connection, keys: Iterable[str]) -> None:
    db.executemany("DELETE FROM shared WHERE key = ? AND NOT is_gone", ((key,) for key in keys))


def start_over(db: sqlite3.Connection, place: str) -> None:
    """Queue every entry again, as the log was deleted and holds none of the revisions."""
    db.execute("UPDATE shared SET revision = 0, is_sent = 0, is_due = 1 WHERE place = ?", (place,))


def copy(db: sqlite3.Connection, old: str, new: str) -> None:
    """Copy the rows to another name of the same workspace, where each is compared with its entry again."""
    for row in _rows(db, "shared WHERE place = ?", old):
        other = get(db, row.key, new)
        later = replace(row, place=new) if row.revision >= other.revision else other
        owed = {name: max(getattr(row, name), getattr(other, name)) for name in _OWED}
        put(db, replace(later, is_due=row.is_due or other.is_due or not owed["is_gone"], **owed))


def drop_place(db: sqlite3.Connection, place: str) -> None:
    db.execute("DELETE FROM shared WHERE place = ?", (place,))


def _rows(db: sqlite3.Connection, source: str, *values: object) -> list[Shared]:
    rows = db.execute(f"SELECT * FROM {source}", values)
    return [Shared(row[0], row[1], row[2], json.loads(row[3]), row[4], *map(bool, row[5:])) for row in rows]
