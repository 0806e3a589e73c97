"""Writes this machine's changes to a workspace's log, and wipes there what may not stay."""

import socket
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ..base import tokens
from ..base.data import word
from ..base.errors import BadInput
from ..base.model import FROM_HONCHO, MESSAGE, REPLACED_BY, Entry, Row
from ..intake import intake
from ..remote import log, wire
from ..remote.errors import RemoteError
from ..remote.log import Gone, News, Revision
from ..settings.source import SettingsSource
from ..store import cursors, dump, forgotten, outbox, shared, usage
from ..store.shared import Shared
from ..store.store import Store
from . import merging, records
from .channel import Channel

_KEYS_AT_ONCE = 2_000
_CHARACTERS_AT_ONCE = 200_000
_WIPED_AT_ONCE = 20
_LONGEST_HISTORY = 50
# What a server answers to a message that it will never take.
_REFUSALS = (413, 422)


def place_new(store: Store, source: SettingsSource) -> None:
    """An entry is shared where it was uploaded, or its messages were. The backlog stays here."""
    while True:
        with store.reading() as db:
            if not shared.due(db, "", 1):
                return
        with store.writing() as db:
            for row in shared.due(db, "", wire.BATCH_SIZE * 5):
                found = dump.entry(db, row.key)
                place = _place_of(found[0], source) if found else ""
                is_copy = found and found[0].data.get(FROM_HONCHO) and not row.edited
                if found and place and not is_copy and _belongs(db, Row(*found), place):
                    placed = shared.get(db, row.key, place)
                    shared.put(db, replace(placed, is_due=True, edited=max(placed.edited, row.edited)))
                    shared.remove(db, row)
                elif found and row.edited:
                    shared.put(db, replace(row, is_due=False))
                else:
                    shared.remove(db, row)


def write(channel: Channel, *, has_read: bool, greets: bool = False) -> bool:
    """One request at most. True if revisions left, which must be read back."""
    place = channel.place
    with channel.store.writing() as db:
        waiting = shared.due(db, place, wire.BATCH_SIZE - 2) if channel.is_open else []
        revisions = _revisions(db, channel, waiting) if has_read else []
        # A note may have been freed from a message that is gone, which the others must hear first.
        is_turn = not (channel.is_open and shared.due(db, place, len(revisions) + 1)[len(revisions) :])
        gone = shared.due(db, place, _KEYS_AT_ONCE, gone=True) if is_turn else []
        news = cursors.untold(db, place, _KEYS_AT_ONCE) if channel.is_open else {}
    changes: list[log.Change] = [*revisions]
    changes += [Gone([row.key for row in gone])] if gone else []
    changes += [News(news)] if news else []
    if changes or greets:
        try:
            _send(channel, changes or [None])
        except RemoteError as error:
            if error.status not in _REFUSALS or not revisions:
                raise
            _send_singly(channel, revisions)
            return True
        with channel.store.writing() as db:
            cursors.told(db, place, news)
            for row in gone:
                _settle(db, replace(shared.get(db, row.key, place), is_due=False))
    return bool(revisions)


def wipe(channel: Channel) -> None:
    with channel.store.reading() as db:
        rows = {row.key: row for row in shared.to_wipe(db, channel.place, _WIPED_AT_ONCE)}
    if not rows:
        return
    found = channel.ask(lambda gateway: gateway.messages(channel.log, list(rows), log.ENTRY))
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
            channel.gateway().relabel(message, log.wiped(message))
    with channel.store.writing() as db:
        for row in rows.values():
            if (now := shared.get(db, row.key, row.place)).is_gone == row.is_gone and now.wipes:
                _settle(db, replace(now, wipes=False))


def _settle(db: sqlite3.Connection, row: Shared) -> None:
    (shared.remove if row.is_gone and not (row.is_due or row.wipes) else shared.put)(db, row)


def _revisions(db: sqlite3.Connection, channel: Channel, rows: Sequence[Shared]) -> list[Revision]:
    revisions: list[Revision] = []
    room = _CHARACTERS_AT_ONCE
    for row in rows:
        found = dump.entry(db, row.key)
        entry = merging.form(Row(*found)) if found else {}
        is_news = merging.outline(entry) != row.base or row.corrects or not row.revision
        is_blank = entry.get("kind") == MESSAGE and not (entry["data"] or row.revision)
        if not found or is_blank or not is_news or _place_of(found[0], channel.source) != row.place:
            shared.put(db, replace(row, is_due=False))
        elif room > 0:
            room -= len(entry.get("text", "")) + len(str(entry["data"]))
            shared.put(db, replace(row, is_sent=True))
            revisions.append(Revision(entry, row.revision + 1, row.edited, row.corrects))
    return revisions


def _send(channel: Channel, changes: Sequence[log.Change]) -> None:
    settings, origin = channel.caller.settings, channel.store.identity(channel.clock()).origin
    labels = [log.labels(change, origin, settings.machine_name or socket.gethostname()) for change in changes]
    with channel.store.reading() as db:
        cursor = cursors.get(db, channel.place, channel.log)
    if not (cursor and cursor.position):
        channel.gateway().prepare_log(channel.log)
    messages = [wire.Message(settings.agent_peer, "", 0, each) for each in labels]
    channel.gateway().add_messages(channel.log, messages, reason=False)
    # Honcho counts no tokens in metadata, so these have no price.
    count = sum(tokens.count(each[log.CHANGE]) for each in labels)
    with channel.store.writing() as db:
        usage.add(db, channel.clock(), usage.CHANGES, count, 0)


def _send_singly(channel: Channel, revisions: Sequence[Revision]) -> None:
    for revision in revisions:
        try:
            _send(channel, [revision])
        except RemoteError as error:
            if error.status not in _REFUSALS:
                raise
            with channel.store.writing() as db:
                shared.put(db, replace(shared.get(db, revision.key, channel.place), is_due=False))
                records.set_aside(db, channel.place, revision.key, f"Honcho refused it (HTTP {error.status})")


def _place_of(entry: Entry, source: SettingsSource) -> str:
    """Where the settings of its own project share it today, if anywhere."""
    maker = intake.maker_of(entry, source)
    return maker.destination.place if maker.destination and maker.settings.sync else ""


def _belongs(db: sqlite3.Connection, row: Row, place: str) -> bool:
    for _ in range(_LONGEST_HISTORY):
        entry = row.entry
        if outbox.is_at(db, [entry.key, *entry.sources], place) or shared.get(db, entry.key, place).revision:
            return True
        # A replaced note that Honcho once held goes with the one that replaced it.
        later = dump.entry(db, word(entry, REPLACED_BY))
        if not (later and row.archived and forgotten.has(db, forgotten.note_mark(entry.text))):
            break
        row = Row(*later)
    return False
