"""Corrects what is stored. The old wording leaves the file, the briefings and Honcho."""

import sqlite3
from collections.abc import Callable
from dataclasses import replace

from ..base.errors import BadInput, Problem
from ..base.model import CHAT_NOTE, MESSAGE, NOTE, SOURCES, SUMMARISED, Entry, new_key
from ..intake import intake
from ..intake.caller import Caller
from ..settings.source import SettingsSource
from ..store import entries, forgotten, index, inventory, outbox, state
from ..store.errors import StoreError
from ..store.outbox import Place
from ..store.store import Store
from . import notes
from .editing import withdraw

LONGEST_MESSAGE = 50_000


def find(db: sqlite3.Connection, store: Store, caller: Caller, key: str) -> Entry:
    for entry in entries.select(db, store.view(caller.scope), "e.key = :key", key=key):
        return entry
    raise BadInput("That entry is no longer in memory.")


class Editor:
    def __init__(self, store: Store, source: SettingsSource, wake: Callable[[], None]) -> None:
        self._store = store
        self._source = source
        self._wake = wake

    def reword(self, caller: Caller, key: str, text: str, note_type: str = "") -> Entry:
        """A note, a chat's note or a message, which keeps its date and its place."""
        with self._store.writing() as db:
            old = find(db, self._store, caller, key)
            maker = intake.maker_of(old, self._source)
            new = _checked(maker, old, text, note_type)
            if new.text == old.text:
                entries.set_data(db, new.key, new.data)
                return new
            was_meant_for_honcho = bool(outbox.for_keys(db, [old.key]))
            # What a model drew from the old words goes with them.
            derived = inventory.by_keys(db, inventory.with_derived(db, [old.key])[1:])
            withdraw(db, [old, *derived], replaced=True)
            forgotten.add(db, (entry.key for entry in derived))
            if old.kind == NOTE:
                # In the user's own words, it no longer depends on the messages that it was drawn from.
                new = replace(new, data={name: value for name, value in new.data.items() if name != SOURCES})
            if old.kind == MESSAGE:
                # Honcho knows a message by its key, and an import by its words. Neither may bring it back.
                forgotten.add(db, [old.key, forgotten.content_mark(old)])
                data = {name: value for name, value in new.data.items() if name != SUMMARISED}
                new = replace(new, key=new_key(max(0, old.time)), data=data)
            _rewrite(db, old, new, derived)
            # What was stored without Honcho stays in the backlog until its upload is asked for.
            if was_meant_for_honcho and (route := maker.route(new.role)):
                outbox.queue(db, new, route)
        self.clear_traces()
        return new

    def pin(self, caller: Caller, key: str, pinned: bool) -> Entry:
        with self._store.writing() as db:
            note = find(db, self._store, caller, key)
            if note.kind != NOTE:
                raise BadInput("Only notes and lessons can be pinned.")
            note = replace(note, data={**note.data, "pinned": pinned})
            entries.set_data(db, key, note.data)
        self._wake()
        return note

    def forget_conclusion(self, caller: Caller, text: str) -> None:
        """One of Honcho's own, which is no entry."""
        if (destination := caller.destination) is None:
            raise BadInput("Nothing was forgotten: Honcho is not in use.")
        mark = forgotten.note_mark(text)
        with self._store.writing() as db:
            forgotten.add(db, [mark])
            outbox.queue_order(db, Place(destination, "", caller.peer), outbox.ERASE, {"notes": [mark]})
        self.clear_traces()

    def clear_traces(self) -> None:
        """After any change of wording: the index, the cached profiles and the file's free space."""
        with self._store.writing() as db:
            entries.delete(db, ())
            state.drop(db, state.PROFILES)
            self._store.new_epoch()
        self._wake()
        try:
            self._store.scrub()
        except StoreError as fault:
            raise Problem(
                f"Saved, but the file may hold the old words until it is rewritten. {fault}"
            ) from fault


def _checked(maker: Caller, old: Entry, text: str, note_type: str) -> Entry:
    if old.kind not in (NOTE, MESSAGE, CHAT_NOTE):
        raise BadInput(f"Nothing was saved: a {old.kind} is edited under its own heading.")
    cleaned = intake.clean(maker, text).strip()
    longest = max(notes.LONGEST, len(old.text)) if old.kind == NOTE else LONGEST_MESSAGE
    if not cleaned:
        raise BadInput("Nothing was saved: the text is empty. To remove the entry, use Forget.")
    if len(cleaned) > longest:
        raise BadInput(f"Nothing was saved: a {old.kind} has at most {longest:,} characters here.")
    if old.kind != NOTE or not note_type:
        return replace(old, text=cleaned)
    if note_type not in notes.TYPES:
        raise BadInput(f"Nothing was saved: a note's type is one of {', '.join(notes.TYPES)}.")
    return replace(old, text=cleaned, data={**old.data, "type": note_type})


def _rewrite(db: sqlite3.Connection, old: Entry, new: Entry, derived: list[Entry]) -> None:
    (row,) = db.execute("SELECT id FROM entries WHERE key = ?", (old.key,)).fetchone()
    index.remove(db, row, old)
    db.execute("UPDATE entries SET key = ?, text = ? WHERE id = ?", (new.key, new.text, row))
    entries.set_data(db, new.key, new.data)
    index.add(db, row, new)
    # In this transaction, so that the old words go even if the process dies right after it.
    entries.delete(db, [entry.key for entry in derived])
