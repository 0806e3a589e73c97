"""Moves the store's records when the settings name another address or workspace.

The same workspace under a new address takes over all of them. For a different workspace, only what still
waits is moved, and only when the user asks, when the earlier one was never in use, or when its project has
been isolated.
"""

import sqlite3
import time
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from ..base.files import exclusively
from ..base.model import Destination, Scope
from ..intake import intake
from ..intake.caller import Caller
from ..settings.source import SettingsSource
from ..store import cursors, outbox, queries, shared, state
from ..store.store import Store
from . import wire
from .errors import RemoteError
from .links import Links

if TYPE_CHECKING:
    from .gateway import Gateway

SYNC_LOCK = "sync.lock"
#: Starts the state keys that hold each workspace's identity.
IDENTITY = "workspace:"
# Honcho gives a workspace no id of its own. It cannot delete a peer, and dates one to the microsecond.
_MARKER_PEER = "honcho-memory-marker"
_SESSIONS_COMPARED = 3
_AT_ONCE = 2_000


def is_current(destination: Destination, source: SettingsSource) -> bool:
    """Return whether today's settings name this address and workspace."""
    today = _under_todays_address(destination, source)
    return today is not None and today.url == destination.url


def identity(db: sqlite3.Connection, destination: Destination) -> float:
    """Return the server's time at which a release after 0.2.0 first used the workspace; 0 if unknown."""
    return float(state.get(db, IDENTITY + destination.place) or 0)


def identify(store: Store, destination: Destination, gateway: "Gateway") -> None:
    """Learn a workspace's identity, once. This precedes every write to it."""
    with store.reading() as db:
        if identity(db, destination):
            return
        unknown = {
            other.place: other
            for other in outbox.destinations(db)
            if other.workspace == destination.workspace and other.url != destination.url
            if not identity(db, other)
        }
    found = gateway.peer_created_at(_MARKER_PEER)
    same = [place for place, other in unknown.items() if _holds_messages_of(store, other, gateway)]
    with store.writing() as db:
        for place in (destination.place, *same):
            state.put(db, IDENTITY + place, found)


def recognise_new_address(store: Store, source: SettingsSource, links: Links) -> None:
    """Find out whether a new address leads to a known workspace, and if so hand the records over."""
    with store.reading() as db:
        unknown = {new for _, new in _changes(db, source) if not identity(db, new)}
    for new in unknown:
        link = links.get(new.url, new.workspace, source.get(new.project, new.profile).api_key)
        if link.may_read and source.is_switched_on(new.project, new.profile):
            with suppress(RemoteError), link.reading() as gateway:
                identify(store, new, gateway)
    if unmerged(store, source):
        with exclusively(store.folder / SYNC_LOCK) as held:
            if held:
                merge(store, source)


def unmerged(store: Store, source: SettingsSource) -> list[tuple[Destination, Destination]]:
    """Return the old and the new address of each workspace that still has records under the old one."""
    with store.reading() as db:
        return [
            (old, new)
            for old, new in _changes(db, source)
            if identity(db, old) == identity(db, new) != 0
            if outbox.has_rows(db, old) or (cursors.has_any(db, old.place) and _is_left(db, old, source))
        ]


def merge(store: Store, source: SettingsSource) -> None:
    """Hand the records of the same workspace over to its new address. The caller holds the sync lock."""
    for old, new in unmerged(store, source):
        with store.writing() as db:
            outbox.readdress(db, old, new)
            shared.copy(db, old.place, new.place)
            cursors.copy(db, old.place, new.place)
            if _is_left(db, old, source):
                shared.drop_place(db, old.place)
                cursors.drop(db, old.place)
                for name in ("sync:", "remains:"):
                    state.rename(db, name + old.place, name + new.place)


def count_held_changes(db: sqlite3.Connection, source: SettingsSource) -> dict[str, int]:
    """Return how many changes wait for the log of each workspace that the settings no longer name."""
    last = {old.place: old for old in held(db, source)}
    return {place: len(_held_changes(db, old, source)) for place, old in last.items()}


def held(db: sqlite3.Connection, source: SettingsSource) -> list[Destination]:
    """Return the earlier destinations for which something waits that has somewhere else to go."""
    return [
        old
        for old in outbox.destinations(db)
        if source.get(old.project, old.profile).address and not is_current(old, source)
        if outbox.entries_waiting(db, old, 1) or _held_changes(db, old, source)
    ]


def move(store: Store, source: SettingsSource, *, unused_only: bool = False) -> int:
    """Send what is held to today's destinations, and return how many uploads that is."""
    with store.reading() as db:
        earlier = [old for old in held(db, source) if not (unused_only and _was_used(db, old))]
        earlier += _isolated_since(db, source)
    count = 0
    for old in earlier:
        while True:
            with store.writing() as db:
                if not (rows := outbox.entries_waiting(db, old, _AT_ONCE)):
                    break
                count += _requeue(db, source, rows, was_used=_was_used(db, old))
        with store.writing() as db:
            changes = {row.key: row for row in _held_changes(db, old, source)}
            for entry in queries.by_keys(db, changes):
                if new := intake.maker_of(entry, source).destination:
                    shared.put(db, replace(changes[entry.key], is_due=False))
                    shared.enrol(db, entry.key, new.place)
                    # So that the change is found there, should the settings move on again.
                    outbox.destination_id(db, new)
            shared.enrol_all(db)
    return count


def _isolated_since(db: sqlite3.Connection, source: SettingsSource) -> list[Destination]:
    """Return the shared destinations for which something waits of a project that is isolated now."""
    return [
        old
        for old in outbox.destinations(db)
        if old.project and outbox.entries_waiting(db, old, 1) and old.project in source.isolated_projects()
        if old.workspace == source.get(old.project, old.profile).workspace and is_current(old, source)
    ]


def _requeue(
    db: sqlite3.Connection, source: SettingsSource, rows: list[outbox.Row], *, was_used: bool
) -> int:
    found = {entry.key: entry for entry in queries.by_keys(db, [row.key for row in rows])}
    count = 0
    for row in rows:
        if row.may_have_arrived and was_used:
            # So that forgetting still looks there.
            outbox.insert(db, replace(row, state=outbox.SENT))
        entry = found.get(row.key)
        route = intake.maker_of(entry, source).route(entry.role) if entry else None
        if route and not outbox.keys_at(db, [row.key], route.destination.place):
            outbox.reroute(db, row, route)
            count += 1
        else:
            outbox.remove(db, [row])
    return count


def _under_todays_address(old: Destination, source: SettingsSource) -> Destination | None:
    """Return today's destination with the same workspace name, if the settings have one."""
    settings = source.get(old.project, old.profile)
    scopes = (Scope(project=old.project, profile=old.profile, isolated=each) for each in (False, True))
    named = (Caller(scope, settings).destination for scope in scopes)
    return next((new for new in named if new and new.workspace == old.workspace), None)


def _changes(db: sqlite3.Connection, source: SettingsSource) -> list[tuple[Destination, Destination]]:
    pairs = ((old, _under_todays_address(old, source)) for old in outbox.destinations(db))
    return [(old, new) for old, new in pairs if new and new.url != old.url]


def _is_left(db: sqlite3.Connection, old: Destination, source: SettingsSource) -> bool:
    """Return whether no project names this address and workspace any more."""
    return not any(each.place == old.place and is_current(each, source) for each in outbox.destinations(db))


def _was_used(db: sqlite3.Connection, old: Destination) -> bool:
    return outbox.has_sent(db, old) or bool(cursors.samples(db, old.place, 1))


def _held_changes(db: sqlite3.Connection, old: Destination, source: SettingsSource) -> list[shared.Shared]:
    if not (source.get(old.project, old.profile).sync and _is_left(db, old, source)):
        return []
    return shared.due_only_at(db, old.place)


def _holds_messages_of(store: Store, old: Destination, gateway: "Gateway") -> bool:
    """Return whether the server holds a message that 0.1.0 or 0.2.0 read at, or sent only to, `old`."""
    with store.reading() as db:
        read, orders = cursors.samples(db, old.place, _SESSIONS_COMPARED), outbox.orders(db)
        sessions = [row.session for row in orders if row.session and row.destination.place == old.place]
        sessions += outbox.last_sent(db, old.place)
    for session, cursor in read.items():
        if [message.id for message in gateway.page(session, cursor.position, 1)[0]] == [cursor.last]:
            return True
    origin = store.identity(time.time()).origin
    for session in sessions[-_SESSIONS_COMPARED:]:
        for message in gateway.page(session, 1, wire.BATCH_SIZE)[0]:
            rows = [r for r in store.read(outbox.for_keys, [message.entry_key]) if r.state != outbox.TAKEN]
            rows = rows or [row for row in orders if row.session == session]
            # Another machine's upload of its backlog has the same keys. Since 0.2.0 it names the person.
            is_first_copy = wire.PERSON not in message.metadata or message.metadata.get(wire.ORIGIN) == origin
            if message.key and is_first_copy and {row.destination.place for row in rows} == {old.place}:
                return True
    return False
