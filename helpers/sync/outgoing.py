"""Writes this machine's changes to a workspace's log, and wipes there what may not stay."""

import socket
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ..base import completions, tokens
from ..base.data import get_text
from ..base.errors import BadInput
from ..base.model import FROM_HONCHO, MESSAGE, REPLACED_BY, REPOSITORY, Entry, Row
from ..intake import intake
from ..notes.write_ups import WEAKNESS
from ..remote import log, wire
from ..remote.errors import RemoteError
from ..remote.log import Gone, News, Revision
from ..settings.source import SettingsSource
from ..store import cursors, forgotten, outbox, queries, shared, state, usage
from ..store.shared import Shared
from ..store.store import Store
from . import merging, status
from .workspace import Workspace

_KEYS_AT_ONCE = 2_000
_CHARACTERS_AT_ONCE = 200_000
_WIPED_AT_ONCE = 20
_LONGEST_HISTORY = 50
# What a server answers to a message that it will never take.
_REFUSALS = (413, 422)


def place_new(store: Store, source: SettingsSource) -> None:
    """Queue each new entry for the log of the workspace that it, or its messages, were meant for.

    Today's settings have no say in it, and the backlog stays here.
    """
    while store.read(shared.due, "", 1):
        with store.writing() as db:
            for row in shared.due(db, "", wire.BATCH_SIZE * 5):
                found = queries.get(db, row.key)
                # Every machine makes the same copy of what 0.1.0 left, so only an edit of it is news.
                is_news = found and (row.edited or not found.entry.data.get(FROM_HONCHO))
                places = _places(db, source, found) if found and is_news else set()
                for placed in (shared.get(db, row.key, place) for place in places):
                    shared.put(db, replace(placed, is_due=True, edited=max(placed.edited, row.edited)))
                keeps_edit = found and row.edited and not places
                (shared.put if keeps_edit else shared.remove)(db, replace(row, is_due=False))


def write(space: Workspace, *, has_read: bool, must_announce: bool = False) -> bool:
    """Send one batch of changes. Return whether it held revisions, which must be read back."""
    place = space.place
    with space.store.writing() as db:
        waiting = shared.due(db, place, wire.BATCH_SIZE - 2) if space.is_active else []
        revisions = _revisions(db, space, waiting) if has_read else []
        # A note may have been freed from a message that is gone, which the others must hear first.
        is_turn = not (space.is_active and shared.due(db, place, len(revisions) + 1)[len(revisions) :])
        gone = shared.due(db, place, _KEYS_AT_ONCE, gone=True) if is_turn else []
        news = cursors.unannounced(db, place, _KEYS_AT_ONCE) if space.is_active else {}
    changes: list[log.Change] = [*revisions]
    changes += [Gone([row.key for row in gone])] if gone else []
    changes += [News(news)] if news else []
    if changes or must_announce:
        try:
            _send(space, changes or [None])
        except RemoteError as error:
            if error.status not in _REFUSALS or not revisions:
                raise
            _send_singly(space, revisions)
            return True
        with space.store.writing() as db:
            cursors.mark_announced(db, place, news)
            for row in gone:
                _save_or_drop(db, replace(shared.get(db, row.key, place), is_due=False))
    return bool(revisions)


def wipe(space: Workspace) -> None:
    """Overwrite the revisions in the log that hold forgotten or corrected words."""
    rows = {row.key: row for row in space.store.read(shared.to_wipe, space.place, _WIPED_AT_ONCE)}
    if not rows:
        return
    found = space.ask(lambda gateway: gateway.messages(space.log, list(rows), log.ENTRY))
    counted: set[str] = set()
    for message in found:
        row, is_kept = rows[message.metadata[log.ENTRY]], False
        with suppress(BadInput):
            if isinstance(change := log.read(message), Revision) and not row.is_gone:
                is_kept = change.revision > row.revision or (
                    change.revision == row.revision and row.key not in counted
                )
        if is_kept:
            counted.add(row.key)
        else:
            space.gateway().relabel(message, log.wiped(message))
    with space.store.writing() as db:
        for row in rows.values():
            if (now := shared.get(db, row.key, row.place)).is_gone == row.is_gone and now.wipes:
                _save_or_drop(db, replace(now, wipes=False))


def _save_or_drop(db: sqlite3.Connection, row: Shared) -> None:
    (shared.remove if row.is_gone and not (row.is_due or row.wipes) else shared.put)(db, row)


def _revisions(db: sqlite3.Connection, space: Workspace, rows: Sequence[Shared]) -> list[Revision]:
    revisions: list[Revision] = []
    room = _CHARACTERS_AT_ONCE
    for row in rows:
        found = queries.get(db, row.key)
        entry = merging.form(found) if found else {}
        is_news = merging.outline(entry) != row.base or row.corrects or not row.revision
        is_blank = entry.get("kind") == MESSAGE and not (entry["data"] or row.revision)
        if not found or is_blank or not is_news or not _is_meant_for(space, found.entry):
            shared.put(db, replace(row, is_due=False))
        elif room > 0:
            room -= len(entry.get("text", "")) + len(str(entry["data"]))
            shared.put(db, replace(row, is_sent=True))
            revisions.append(Revision(entry, row.revision + 1, row.edited, row.corrects))
    return revisions


def _send(space: Workspace, changes: Sequence[log.Change]) -> None:
    settings, origin = space.caller.settings, space.store.identity(space.clock()).origin
    name = settings.machine_name or socket.gethostname()
    write_ups = log.CAN if space.source.usr or completions.is_named() else log.CANNOT
    with space.store.reading() as db:
        cursor = cursors.get(db, space.place, space.log)
        # With a model that failed its trial, a machine neither offers write-ups nor asks for them.
        takes_part = settings.chat_notes and not state.get(db, WEAKNESS)
    labels = [log.labels(change, origin, name, write_ups * takes_part) for change in changes]
    if not (cursor and cursor.position):
        space.gateway().prepare_log(space.log)
    messages = [wire.Message(settings.agent_peer, "", 0, each) for each in labels]
    space.gateway().add_messages(space.log, messages, reason=False)
    # Honcho counts no tokens in metadata, so these have no price.
    count = sum(tokens.count(each[log.CHANGE]) for each in labels)
    space.store.write(usage.add, space.clock(), usage.CHANGES, count, 0)


def _send_singly(space: Workspace, revisions: Sequence[Revision]) -> None:
    for revision in revisions:
        try:
            _send(space, [revision])
        except RemoteError as error:
            if error.status not in _REFUSALS:
                raise
            with space.store.writing() as db, status.changing(db, space.place) as record:
                shared.put(db, replace(shared.get(db, revision.key, space.place), is_due=False))
                record.aside[revision.key] = f"Honcho refused it (HTTP {error.status})"


def _is_meant_for(space: Workspace, entry: Entry) -> bool:
    """Return whether the settings of the entry's own project share it with this workspace today."""
    maker = intake.maker_of(entry, space.source)
    return bool(maker.settings.sync and maker.destination and maker.destination.place == space.place)


def _places(db: sqlite3.Connection, source: SettingsSource, row: Row) -> set[str]:
    """Return the workspaces that the entry or its messages went to, or are on their way to."""
    if row.entry.kind == REPOSITORY:
        # It has neither an upload nor messages.
        return {to.place} if (to := intake.maker_of(row.entry, source).destination) else set()
    places: set[str] = set()
    for _ in range(_LONGEST_HISTORY):
        entry = row.entry
        places |= {each.destination.place for each in outbox.for_keys(db, [entry.key, *entry.sources])}
        places |= shared.published_in(db, entry.key)
        # A replaced note that Honcho once held goes with the one that replaced it.
        later = queries.get(db, get_text(entry, REPLACED_BY))
        if not (later and row.archived and forgotten.has(db, forgotten.note_mark(entry.text))):
            break
        row = later
    return places
