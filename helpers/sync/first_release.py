"""Migrates the notes, lessons and handoffs that 0.1.0 kept in Honcho as conclusions, and not in the log."""

import sqlite3
from dataclasses import replace

from ..base import handoff
from ..base.data import with_data
from ..base.model import FROM_HONCHO, HANDOFF, LESSON, NOTE, RULE, USER, Entry
from ..base.text import digest, one_line
from ..entries import editing
from ..entries.lesson_ids import next_id
from ..entries.transaction import Transaction
from ..intake import intake
from ..notes import wordings
from ..remote import addresses, wire
from ..store import entries, forgotten, outbox, queries, shared
from ..transfer.pull import Pull
from ..work import lesson_rating
from .workspace import Workspace


def migrate(space: Workspace, pull: Pull) -> None:
    """Make an entry of each conclusion that was written before a newer release first used the workspace."""
    found = space.ask(lambda gateway: gateway.conclusions(session_id=None, level="explicit"))
    scope = space.caller.scope
    with space.store.writing() as db:
        before = addresses.identity(db, space.destination)
        old = sorted((c for c in found if not c.session and c.time < before), key=lambda c: (c.time, c.id))
        known = {peer: queries.wordings(db, pull.person(peer)) for peer in {item.peer for item in old}}
        for item in (item for item in old if pull.person(item.peer)):
            caller = space.run.caller_in(pull.person(item.peer), scope.project * scope.isolated, "")
            words = wire.as_typed(item.text)
            entry = _copy(Entry("", NOTE, intake.clean(caller, words), max(0, item.time), caller.scope))
            is_known = {one_line(words), one_line(entry.text)} & known[item.peer]
            is_forgotten = forgotten.has(db, forgotten.note_mark(words))
            if is_known or is_forgotten or not (entry.text and caller.settings.enabled):
                continue
            if entry.kind == LESSON:
                tx = Transaction(space.store, db, caller, space.source, entry.time)
                entry = with_data(entry, id=next_id(tx, entry.scope.project))
            if entries.add(db, entry):
                outbox.note_taken(db, space.destination, entry.key, caller.peer)
                space.run.tally.count([entry], space.run.now)
        # If this is the updated machine, another may have forgotten the copies of its entries meanwhile.
        doomed = [
            entry.key
            for entry in queries.select(
                db, queries.EVERYTHING, kind=(NOTE, LESSON, HANDOFF), before=before, archived=None
            )
            if forgotten.has(db, _copy(entry).key)
            if outbox.keys_at(db, [entry.key], space.place) and not shared.is_published(db, entry.key)
        ]
        space.run.tally.forgotten += editing.remove(space.store, db, doomed)[0]


def drop_copy(space: Workspace, db: sqlite3.Connection, original: Entry) -> None:
    """Remove the migrated copy of an entry whose own machine has been updated, and has sent it."""
    key = _copy(original).key
    if key != original.key and (found := queries.get(db, key)) and found.entry.text == original.text:
        outbox.remove(db, outbox.for_keys(db, [key]))
        row = shared.get(db, key, space.place)
        # Marking a copy as forgotten that the log lacks would take another machine's edit of it along.
        (editing.remove if row.revision or row.is_sent else editing.erase)(space.store, db, [key])


def _copy(words: Entry) -> Entry:
    """Return the entry that every machine makes of these words: their form tells its kind."""
    text, scope = words.text, words.scope
    key = digest(FROM_HONCHO, scope.person, scope.project * scope.isolated, one_line(text), length=20)
    entry = replace(words, key=key, kind=NOTE, role=USER, data={FROM_HONCHO: True})
    if "\n" in text and handoff.fields(handoff.from_text(text))[0] == text:
        return handoff.fitted(replace(entry, key=f"hf-{key[:7]}", kind=HANDOFF))
    if lesson_rating.split(text)[0] and "\n" not in text:
        return replace(entry, kind=LESSON)
    # Nothing says who wrote it, so it commands nothing.
    note_type = wordings.type_of(text)
    return with_data(entry, type="preference" if note_type == RULE else note_type or "fact")
