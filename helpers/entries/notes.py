"""Notes: what someone asked to have remembered."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, replace

from ..base import kinds
from ..base.errors import BadInput
from ..base.model import NOTE, SOURCES, USER, Entry, Row
from ..base.text import clip, one_line
from ..intake import intake
from ..intake.caller import Caller
from ..store import entries, forgotten, outbox
from ..store.errors import StoreError
from ..store.scope import View
from ..store.store import Store, add
from ..store.terms import holding
from . import editing

TYPES = ("fact", "preference", "goal", "decision", "pattern", "observation", "insight")
LONGEST = kinds.of(NOTE).longest
_MOST_IN_A_RUN = 3


@dataclass(frozen=True, slots=True)
class Saved:
    note: Entry
    is_repeat: bool = False
    replaced: Entry | None = None


class Notes:
    def __init__(self, store: Store, clock: Callable[[], float]) -> None:
        self._store = store
        self._clock = clock

    def save(self, caller: Caller, text: str, note_type: str = "", replaces: str = "") -> Saved:
        """A repeat is merged. `replaces` names an older note, by its id or by words of its own."""
        note = self._new(caller, text, note_type)
        view = self._store.view(caller.scope)
        try:
            self._store.fold()
            with self._store.writing() as db:
                return _put(db, view, caller, note, replaces)
        except StoreError as fault:
            if replaces or _is_rationed(caller) or not self._store.append(note, caller.route(USER)):
                raise
            self._store.report(fault)
            return Saved(note)

    def _new(self, caller: Caller, text: str, note_type: str) -> Entry:
        if caller.private:
            raise BadInput("Nothing was saved: this chat is private, or saving is off in the settings.")
        note_type = checked_type(note_type)
        cleaned = intake.clean(caller, text).strip()
        if not cleaned:
            raise BadInput("Nothing was saved: the note is empty.")
        if len(cleaned) > LONGEST:
            raise BadInput(f"Nothing was saved: a note has at most {LONGEST:,} characters. Split it.")
        return intake.entry(caller, NOTE, USER, cleaned, self._clock(), type=note_type)


def checked_type(name: str) -> str:
    if (name := name.strip().lower() or TYPES[0]) not in TYPES:
        raise BadInput(f"Nothing was saved: a note's type is one of {', '.join(TYPES)}.")
    return name


def put_drawn(db: sqlite3.Connection, view: View, caller: Caller, note: Entry) -> None:
    """A note that a model drew from messages. It never undoes a correction or a forget."""
    rows = db.execute(
        f"SELECT * FROM entries AS e WHERE {view.sql} AND kind = :kind", view.parameters | {"kind": NOTE}
    )
    twins = [row for row in rows if _gist(row["text"]) == _gist(note.text)]
    is_known = any(
        row["archived"] or note.companion in ("", entries.from_row(row).companion) for row in twins
    )
    if not (is_known or forgotten.has(db, forgotten.content_mark(note))):
        # What is drawn from the backlog stays in the backlog.
        may_upload = {row.key for row in outbox.for_keys(db, note.sources)} >= set(note.sources)
        add(db, note, caller.route(USER) if may_upload else None)


def _put(db: sqlite3.Connection, view: View, caller: Caller, note: Entry, replaces: str) -> Saved:
    known = entries.newest(db, view, NOTE)
    # A companion keeps a note of its own even of what another has noted, or it would not lead its briefing.
    twins = (other for other in known if _gist(other.text) == _gist(note.text))
    twin = next((other for other in twins if caller.companion in ("", other.companion)), None)
    if _is_rationed(caller) and not twin:
        own = [old for old in known if (old.companion, old.scope.chat) == (note.companion, note.scope.chat)]
        if sum(old.time >= caller.scheduled_since for old in own) >= _MOST_IN_A_RUN:
            raise BadInput(f"Nothing was saved: a scheduled run saves at most {_MOST_IN_A_RUN} notes.")
    old = _named([other for other in known if other != twin], replaces) if replaces.strip() else None
    if old:
        editing.change(db, Row(old), Row(old, archived=True), None)
    if not twin:
        add(db, note, caller.route(USER))
    elif not _is_rationed(caller):
        # Someone has now asked for it, so it no longer depends on the messages that it was drawn from.
        data = {name: value for name, value in twin.data.items() if name != SOURCES}
        editing.change(db, Row(twin), Row(replace(twin, time=note.time, data=data)), None)
    return Saved(twin or note, twin is not None, old)


def _is_rationed(caller: Caller) -> bool:
    return bool(caller.companion and caller.scheduled_since)


def _gist(text: str) -> str:
    return one_line(text).casefold().rstrip(".!")


def _named(notes: list[Entry], name: str) -> Entry:
    exact = [note for note in notes if name.strip() == note.key or _gist(name) == _gist(note.text)]
    holds = holding(name)
    found = exact or [note for note in notes if holds(note.text)]
    if len(found) == 1:
        return found[0]
    if not found:
        raise BadInput(
            "Nothing was saved: no note holds the words given in replaces. Quote it, or omit that."
        )
    choices = "; ".join(f"{note.key} ({clip(note.text, 60)})" for note in found[:5])
    raise BadInput(f"Nothing was saved: replaces fits {len(found)} notes. Give one id: {choices}.")
