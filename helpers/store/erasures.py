"""Queues what Honcho must delete when entries go or change. Orders and marks hold keys and digests only."""

import json
import math
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..base.model import MESSAGE, NOTE, Entry
from . import forgotten, outbox, queries, state
from .outbox import Place, Row

#: A person has removed or corrected it, so whatever Honcho drew from it goes too.
FORGOTTEN = "forgotten"
#: A later wording has taken its place, so only Honcho's copy goes.
REPLACED = "replaced"
#: It has outlived the retention period, which is never a reason to pay for a rewrite.
EXPIRED = "expired"

_WITHHELD = "withheld"
_REMAINS = "remains:"


def withdraw(db: sqlite3.Connection, doomed: Sequence[Entry], why: str) -> set[Place]:
    """Take entries out of the outbox and queue their erasure. Return where they may have arrived."""
    by_key = {entry.key: entry for entry in doomed}
    rows = outbox.for_keys(db, by_key)
    outbox.remove(db, rows)
    if why == EXPIRED:
        forgotten.add(db, (f"{EXPIRED}:{row.key} {row.session}" for row in rows if row.may_have_arrived))
    by_place = _by_place(rows)
    for place, arrived in by_place.items():
        if place.session:
            queue_session(db, place, _settled(arrived))
            continue
        notes = [by_key[row.key] for row in arrived]
        marks = [forgotten.note_mark(note.text) for note in notes]
        forgotten.add(db, marks)
        more = {"since": min(note.time for note in notes)} if why == FORGOTTEN else {"replaced": True}
        outbox.queue_order(db, place, outbox.ERASE, {"notes": marks, **more}, _settled(arrived))
    if why == FORGOTTEN:
        withhold(db, [key for entry in doomed if entry.kind == NOTE for key in entry.sources])
    return set(by_place)


def withhold(db: sqlite3.Connection, keys: Iterable[str]) -> None:
    """Keep messages that stay in memory out of Honcho's reasoning, and erase what it drew from them."""
    keys = [key for key in keys if not is_withheld(db, key)]
    forgotten.add(db, (f"{_WITHHELD}:{key}" for key in keys))
    rows = [row for row in outbox.for_keys(db, keys) if row.action == outbox.ADD_MESSAGE]
    for session in {expired_in(db, key) for key in keys} - {""}:
        rows += outbox.of_session(db, session)
    for place in _by_place(rows):
        queue_session(db, place)


def is_withheld(db: sqlite3.Connection, key: str) -> bool:
    return forgotten.has(db, f"{_WITHHELD}:{key}")


def expired_in(db: sqlite3.Connection, key: str) -> str:
    """Return the session of a message that has expired here, or "" if it has not."""
    return next((values[0] for values in forgotten.values_of(db, f"{EXPIRED}:{key}")), "")


def remove_conclusions(db: sqlite3.Connection, place: Place, texts: Iterable[str]) -> None:
    """Queue the deletion of conclusions and card lines that a person has picked."""
    if marks := [forgotten.note_mark(text) for text in texts]:
        forgotten.add(db, marks)
        outbox.queue_order(db, replace(place, session=""), outbox.ERASE, {"notes": marks})


def queue_session(db: sqlite3.Connection, place: Place, due: float = 0) -> None:
    outbox.queue_order(db, place, outbox.ERASE, {"session": place.session}, due)


def queue_checks(db: sqlite3.Connection, rows: Iterable[Row]) -> None:
    """Queue a check of the sessions of messages that another machine has forgotten.

    It waits for that machine's rewrite, or stands in for it, and then sends again what the rewrite missed.
    """
    for place in _by_place(row for row in rows if row.session):
        outbox.queue_order(db, place, outbox.ERASE, {"session": place.session, "resend": True})


def is_under_way(db: sqlite3.Connection, place: str, peer: str, before: float = math.inf) -> bool:
    """Return whether an order before that row is still to clear the peer's conclusions, and is not stuck."""
    orders = (row for row in outbox.orders(db) if (row.destination.place, row.about) == (place, peer))
    return any(row.id < before and not json.loads(row.detail).get("stuck") for row in orders)


def kept_texts(db: sqlite3.Connection, place: Place, without: Iterable[str]) -> list[str]:
    """Return the texts of the stored messages that lie in a session, leaving out some keys."""
    keys = {row.key for row in outbox.at_place(db, place) if row.may_have_arrived}
    return [entry.text for entry in queries.by_keys(db, keys - set(without)) if entry.kind == MESSAGE]


def report(db: sqlite3.Connection, place: Place, text: str) -> None:
    """Record for the status what Honcho could not delete at a place. An empty text clears the record."""
    if text:
        state.put(db, _report_key(place), {"text": text, "session": ""})
    else:
        state.drop(db, _report_key(place))


def reports(db: sqlite3.Connection) -> list[str]:
    return [each["text"] for each in state.under(db, _REMAINS)]


def unfinished(db: sqlite3.Connection) -> list[Place]:
    """Return the sessions in which 0.2.0 left forgotten messages. Only its records name a session."""
    query = "SELECT key FROM state WHERE key GLOB ? AND json_extract(value, '$.session') != ''"
    places = []
    for (key,) in db.execute(query, (f"{_REMAINS}*",)).fetchall():
        at, _, rest = key.removeprefix(_REMAINS).removesuffix(".").rpartition(" ")
        at, _, about = at.rpartition(" ")
        known = [to for to in outbox.destinations(db) if to.place == at]
        places += [Place(to, rest, about) for to in known[:1]]
    return places


def queue_unfinished(db: sqlite3.Connection) -> None:
    """Queue a rewrite of each session in which 0.2.0 left forgotten messages."""
    for place in unfinished(db):
        report(db, place, "")
        queue_session(db, place)


def _report_key(place: Place) -> str:
    return f"{_REMAINS}{place.destination.place} {place.about} {place.session}."


def _by_place(rows: Iterable[Row]) -> dict[Place, list[Row]]:
    by_place: dict[Place, list[Row]] = defaultdict(list)
    for row in rows:
        if row.may_have_arrived:
            by_place[row.place].append(row)
    return by_place


def _settled(rows: Iterable[Row]) -> float:
    """Return when the server will have finished with every request for these rows."""
    return max(row.due for row in rows)
