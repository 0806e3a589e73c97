"""Queues what is to be sent to Honcho, in order per session, and records what has been sent.

A row is `queued`, then in `flight` from just before a request until its outcome is known, then `sent`
or `rejected`. Sent rows stay: they say where an entry went, which forgetting needs. So do the rows of what
was `taken` from Honcho.
"""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import asdict, astuple, dataclass, replace

from ..base import kinds
from ..base.model import SUMMARISED, Destination, Entry, Route, is_edited
from . import shared

QUEUED = "queued"
FLIGHT = "flight"
SENT = "sent"
REJECTED = "rejected"
TAKEN = "taken"
#: The detail of a taken message whose machine also shares the notes that it makes of it.
LOGGED = "logged"

ADD_MESSAGE = "message"
ADD_CONCLUSION = "conclusion"
ERASE = "erase"
#: 0.2.0's name for some erasures, which may still be queued.
RECHECK = "recheck"

#: How long an answer waits for its summary.
SUMMARY_WAIT = 90.0

WAITING = "state IN ('queued', 'flight')"
#: The rows for one workspace, whichever key is used for it.
AT_PLACE = "destination IN (SELECT id FROM destinations WHERE url || ' ' || workspace = ?)"
_DESTINATION = "url, workspace, project, profile, key_mark"
_ID = f"SELECT id FROM destinations WHERE ({_DESTINATION}) = (?, ?, ?, ?, ?)"
_FIELDS = ("session", "action", "key", "peer", "about", "max_length", "state", "parts_done", "due", "detail")


#: A workspace and a session, whose rows leave in order. Notes have the session "".
Lane = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Place:
    """Where in Honcho something about one peer lies."""

    destination: Destination
    session: str
    about: str


@dataclass(frozen=True, slots=True)
class Row:
    """One upload or erasure in the outbox."""

    id: int
    destination: Destination
    session: str
    action: str
    key: str
    peer: str
    about: str
    max_length: int = 0
    state: str = QUEUED
    parts_done: int = 0
    #: Nothing is done with it before then. In flight: when the server can be trusted to have finished.
    due: float = 0
    #: Why it was rejected, or what is to be erased.
    detail: str = ""

    @property
    def place(self) -> Place:
        return Place(self.destination, self.session, self.about)

    @property
    def lane(self) -> Lane:
        return self.destination.place, self.session

    @property
    def may_have_arrived(self) -> bool:
        return self.state != QUEUED or self.parts_done > 0

    @property
    def may_be_known(self) -> bool:
        """Return whether another machine may have the entry. A rewrite delivers an edit that still waits."""
        return self.may_have_arrived or is_edited(self.key)


@dataclass(frozen=True, slots=True)
class Counts:
    """How many rows of the outbox are in each state."""

    queued: int = 0
    uploaded: int = 0
    rejected: int = 0
    erasures: int = 0
    taken: int = 0

    @property
    def waiting(self) -> int:
        return self.queued + self.erasures


def queue(db: sqlite3.Connection, entry: Entry, route: Route) -> None:
    """Queue an entry's upload, if its kind has one."""
    if not (action := kinds.of(entry.kind).upload):
        return
    session = entry.session if action == ADD_MESSAGE else ""
    if action != ADD_MESSAGE:
        shared.enrol(db, entry.key, route.destination.place)
    due = entry.time + SUMMARY_WAIT if entry.data.get(SUMMARISED) == "" else 0
    to, peer, about = route.destination, route.peer, route.about
    insert(db, Row(0, to, session, action, entry.key, peer, about, route.max_length, due=due))


def queue_order(
    db: sqlite3.Connection, place: Place, action: str, order: Mapping[str, object], due: float = 0
) -> None:
    """Queue work that belongs to no entry, such as an erasure."""
    row = Row(0, place.destination, place.session, action, "", place.about, place.about)
    insert(db, replace(row, due=due, detail=json.dumps(order)))


def orders(db: sqlite3.Connection) -> list[Row]:
    return _rows(db, "o.key = ''")


def heads(db: sqlite3.Connection) -> list[Row]:
    """Return the first waiting row of every lane, oldest first."""
    firsts = (
        f"SELECT min(id) FROM outbox INDEXED BY outbox_waiting WHERE {WAITING} GROUP BY destination, session"
    )
    by_lane: dict[Lane, Row] = {}
    for row in _rows(db, f"o.id IN ({firsts})"):
        by_lane.setdefault(row.lane, row)
    return list(by_lane.values())


def waiting_in(db: sqlite3.Connection, lane: Lane, limit: int) -> list[Row]:
    """Return the next rows of a lane, in order."""
    waiting = f"SELECT id FROM outbox INDEXED BY outbox_waiting WHERE {WAITING}"
    return _rows(db, f"o.id IN ({waiting} AND {AT_PLACE} AND session = ? ORDER BY id LIMIT ?)", *lane, limit)


def entries_waiting(db: sqlite3.Connection, destination: Destination, limit: int) -> list[Row]:
    """Return the uploads that wait. Deletions are not among them: they belong where the thing lies."""
    waiting = f"SELECT id FROM outbox WHERE {WAITING} AND destination = ({_ID}) AND key != ''"
    return _rows(db, f"o.id IN ({waiting} ORDER BY id LIMIT ?)", *astuple(destination), limit)


def count(db: sqlite3.Connection, destination: Destination, *states: str, most: int = -1) -> int:
    """Count the destination's rows in these states, but no more than `most`."""
    rows = f"SELECT 1 FROM outbox WHERE state IN ({', '.join('?' * len(states))}) AND destination = ({_ID})"
    found = db.execute(f"SELECT count(*) FROM ({rows} LIMIT ?)", (*states, *astuple(destination), most))
    return int(found.fetchone()[0])


def has_sent(db: sqlite3.Connection, destination: Destination) -> bool:
    """Return whether anything was sent to the workspace, with whichever key."""
    return any(count(db, to, SENT, most=1) for to in destinations(db) if to.place == destination.place)


def has_rows(db: sqlite3.Connection, destination: Destination) -> bool:
    return bool(count(db, destination, QUEUED, FLIGHT, SENT, REJECTED, TAKEN, most=1))


def has_accepted(db: sqlite3.Connection, url: str, key_mark: str) -> bool:
    """Return whether anything was sent to or taken from the server with that key."""
    used = (to for to in destinations(db) if (to.url, to.key_mark) == (url, key_mark))
    return any(count(db, to, SENT, TAKEN, most=1) for to in used)


def waiting_by_destination(db: sqlite3.Connection) -> dict[Destination, int]:
    return {to: size for to in destinations(db)[::-1] if (size := count(db, to, QUEUED, FLIGHT))}


def last_sent(db: sqlite3.Connection, place: str) -> dict[str, str]:
    """Return the key of the last message that was sent to each session of a workspace, oldest first."""
    sent = f"SELECT session, key, max(id) FROM outbox WHERE {AT_PLACE} AND state = ? AND session != ''"
    return {session: key for session, key, _ in db.execute(f"{sent} GROUP BY 1 ORDER BY 3", (place, SENT))}


def readdress(db: sqlite3.Connection, old: Destination, new: Destination) -> None:
    """Give the rows to another address of the same workspace, unless it has one for the same entry."""
    ids = {"old": destination_id(db, old), "new": destination_id(db, new)}
    db.execute(
        "DELETE FROM outbox WHERE destination = :old AND key != '' AND EXISTS (SELECT 1 FROM outbox AS o"
        " INDEXED BY outbox_by_key WHERE o.key = outbox.key AND o.destination = :new AND o.state != :queued)",
        ids | {"queued": QUEUED},
    )
    # What 0.2.0 queued for the new address as backlog is there already.
    db.execute(
        "DELETE FROM outbox WHERE destination = :new AND key != '' AND EXISTS (SELECT 1 FROM outbox AS o"
        " INDEXED BY outbox_by_key WHERE o.key = outbox.key AND o.destination = :old)",
        ids,
    )
    db.execute("UPDATE outbox SET destination = :new WHERE destination = :old", ids)


def add_delivery(db: sqlite3.Connection, row: Row) -> bool:
    """Note where an entry went, unless this store already knows what became of it there."""
    if row.key and keys_at(db, [row.key], row.destination.place):
        return False
    insert(db, row)
    return True


def note_taken(db: sqlite3.Connection, destination: Destination, key: str, peer: str) -> None:
    """Note that the workspace already holds an entry's conclusion."""
    add_delivery(db, Row(0, destination, "", ADD_CONCLUSION, key, peer, peer, state=TAKEN, parts_done=1))


def for_keys(db: sqlite3.Connection, keys: Iterable[str]) -> list[Row]:
    return _rows(db, "o.key IN (SELECT value FROM json_each(?))", json.dumps(list(keys)))


def of_session(db: sqlite3.Connection, session: str) -> list[Row]:
    return _rows(db, "o.session = ? AND o.key != ''", session)


def at_place(db: sqlite3.Connection, place: Place) -> list[Row]:
    """Return the rows of the place's session, less those of its namesakes in other workspaces."""
    return [row for row in of_session(db, place.session) if row.destination.place == place.destination.place]


def keys_at(db: sqlite3.Connection, keys: Iterable[str], place: str) -> set[str]:
    """Return those of the keys that have gone to the workspace, or are on their way."""
    return {row.key for row in for_keys(db, keys) if row.destination.place == place}


def sessions_at(db: sqlite3.Connection, place: str) -> set[str]:
    """Return the workspace's sessions that hold entries of this store."""
    query = f"SELECT DISTINCT session FROM outbox WHERE {AT_PLACE} AND key IN (SELECT key FROM entries)"
    return {session for (session,) in db.execute(query, (place,))}


def sessions_after(db: sqlite3.Connection, row: Row) -> set[str]:
    """Return the sessions that this store has written to since the row was queued."""
    found = db.execute(
        "SELECT DISTINCT session FROM outbox WHERE id > ? AND action = ?", (row.id, ADD_MESSAGE)
    )
    return {session for (session,) in found}


def is_logged(db: sqlite3.Connection, key: str) -> bool:
    return any((row.state, row.detail) == (TAKEN, LOGGED) for row in for_keys(db, [key]))


def destinations(db: sqlite3.Connection) -> list[Destination]:
    """Return every destination that was ever used, the latest first."""
    return [
        Destination(*row) for row in db.execute(f"SELECT {_DESTINATION} FROM destinations ORDER BY id DESC")
    ]


def rejected(db: sqlite3.Connection, limit: int) -> list[Row]:
    return _rows(db, "o.id IN (SELECT id FROM outbox WHERE state = ? ORDER BY id LIMIT ?)", REJECTED, limit)


def update(db: sqlite3.Connection, rows: Iterable[Row], /, **fields: object) -> int:
    """Give the rows these values, and return how many of them still exist."""
    change = f"UPDATE outbox SET {', '.join(f'{name} = ?' for name in fields)} WHERE id = ?"
    return db.executemany(change, [(*fields.values(), row.id) for row in rows]).rowcount


def mark(db: sqlite3.Connection, rows: Iterable[Row], state: str, due: float = 0) -> int:
    return update(db, rows, state=state, due=due)


def advance(db: sqlite3.Connection, row: Row, parts_done: int, *, complete: bool) -> None:
    update(db, [row], state=SENT if complete else QUEUED, due=0, parts_done=parts_done)


def move_to_back(db: sqlite3.Connection, row: Row) -> None:
    for stored in _rows(db, "o.id = ?", row.id):
        insert(db, stored)
    remove(db, [row])


def reroute(db: sqlite3.Connection, row: Row, route: Route) -> None:
    """Start the row afresh elsewhere, at its place in the order. One in doubt is looked for there first."""
    fields = asdict(route) | {"destination": destination_id(db, route.destination)}
    update(db, [row], **fields, state=FLIGHT if row.may_have_arrived else QUEUED, parts_done=0, due=0)


def retry_rejected(db: sqlite3.Connection) -> int:
    # As rows in flight, so that the server is first asked whether it has them after all.
    return db.execute(
        "UPDATE outbox SET state = ?, due = 0, detail = '' WHERE state = ?", (FLIGHT, REJECTED)
    ).rowcount


def remove(db: sqlite3.Connection, rows: Iterable[Row]) -> None:
    db.executemany("DELETE FROM outbox WHERE id = ?", ((row.id,) for row in rows))


def counts(db: sqlite3.Connection) -> Counts:
    by_state = dict(db.execute("SELECT state, count(*) FROM outbox GROUP BY state").fetchall())
    (orders,) = db.execute("SELECT count(*) FROM outbox WHERE key = ''").fetchone()
    return Counts(
        queued=by_state.get(QUEUED, 0) + by_state.get(FLIGHT, 0) - orders,
        uploaded=by_state.get(SENT, 0),
        rejected=by_state.get(REJECTED, 0),
        erasures=orders,
        taken=by_state.get(TAKEN, 0),
    )


def destination_id(db: sqlite3.Connection, destination: Destination) -> int:
    values = astuple(destination)
    db.execute(f"INSERT OR IGNORE INTO destinations ({_DESTINATION}) VALUES (?, ?, ?, ?, ?)", values)
    return int(db.execute(_ID, values).fetchone()[0])


def insert(db: sqlite3.Connection, row: Row) -> None:
    """Add the row at the end of the queue, under a new id."""
    db.execute(
        f"INSERT INTO outbox (destination, {', '.join(_FIELDS)}) VALUES (?{', ?' * len(_FIELDS)})",
        (destination_id(db, row.destination), *(getattr(row, name) for name in _FIELDS)),
    )


def _rows(db: sqlite3.Connection, condition: str, *values: object) -> list[Row]:
    rows = db.execute(
        f"SELECT o.id, {_DESTINATION}, {', '.join(_FIELDS)}"
        f" FROM outbox AS o JOIN destinations AS d ON d.id = o.destination WHERE {condition} ORDER BY o.id",
        values,
    )
    return [Row(row[0], Destination(*row[1:6]), *row[6:]) for row in rows]
