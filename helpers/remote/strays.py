"""What waits for an address or a workspace that the settings no longer name."""

import sqlite3
from dataclasses import replace

from ..base.model import Destination, Entry, Route, Scope
from ..intake.caller import Caller
from ..settings.source import SettingsSource
from ..store import inventory, outbox, shared
from ..store.store import Store

_AT_ONCE = 2_000


def is_current(destination: Destination, source: SettingsSource) -> bool:
    settings = source.get(destination.project, destination.profile)
    scopes = (Scope(project=destination.project, isolated=isolated) for isolated in (False, True))
    return any(is_same(destination, Caller(scope, settings).destination) for scope in scopes)


def is_same(one: Destination, other: Destination | None) -> bool:
    return other is not None and one.place == other.place


def places(db: sqlite3.Connection, source: SettingsSource) -> list[Destination]:
    """Where entries wait that have somewhere else to go."""
    return [
        destination
        for destination in outbox.waiting_by_destination(db)
        if source.get(destination.project, destination.profile).address
        and not is_current(destination, source)
        and outbox.entries_waiting(db, destination, 1)
    ]


def move(store: Store, source: SettingsSource, *, unproven_only: bool = False) -> int:
    """To today's destinations. One that never took anything was a slip, so that needs nobody's word."""
    with store.reading() as db:
        left = [place for place in places(db, source) if not (unproven_only and outbox.has_taken(db, place))]
    count = 0
    for place in left:
        while True:
            with store.writing() as db:
                if not (rows := outbox.entries_waiting(db, place, _AT_ONCE)):
                    break
                count += _requeue(db, source, rows, is_unproven=not outbox.has_taken(db, place))
                shared.enrol_all(db)
    return count


def _requeue(
    db: sqlite3.Connection, source: SettingsSource, rows: list[outbox.Row], *, is_unproven: bool
) -> int:
    found = {entry.key: entry for entry in inventory.by_keys(db, [row.key for row in rows])}
    count = 0
    for row in rows:
        if row.may_have_arrived and not is_unproven:
            # So that forgetting still looks there.
            outbox.note_as_sent(db, row)
        route = _route(found[row.key], source) if row.key in found else None
        others = outbox.for_keys(db, [row.key])
        if route and not any(is_same(other.destination, route.destination) for other in others):
            outbox.reroute(db, row, route)
            count += 1
        else:
            outbox.remove(db, [row])
    return count


def _route(entry: Entry, source: SettingsSource) -> Route | None:
    scope = entry.scope
    scope = replace(scope, isolated=scope.isolated or scope.project in source.isolated_projects())
    return Caller(scope, source.get(scope.project, scope.profile), companion=entry.companion).route(
        entry.role
    )
