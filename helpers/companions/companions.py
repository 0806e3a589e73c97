"""The verbs about companions. `roster.get` and `note_turn` never block."""

import os
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..base.errors import BadInput, Problem
from ..base.model import ASSISTANT, NOTE, TURN, Entry
from ..base.writer import NoAnswer, Writer
from ..intake import intake
from ..intake.caller import Caller, require_saving
from ..recall.sections import Section
from ..store import entries, forgotten, state
from ..store.database import LOCK_WAIT
from ..store.scope import View
from ..store.store import Store
from . import bundle, hatching, leads, record, revisions
from .revisions import Revision
from .role import Companion, key_of
from .roster import Roster, whole
from .wish import Wish

_PRIMARY = "companions:primary"
_NOTES_ON_CARD = 20


@dataclass(frozen=True, slots=True)
class Card:
    #: With its role as revised.
    companion: Companion
    record: record.Record
    #: The latest, goals first.
    notes: Sequence[Entry]
    revisions: Sequence[Revision]
    is_primary: bool


class Companions:
    def __init__(self, store: Store, usr: Path | None, clock: Callable[[], float]) -> None:
        self._store = store
        self._clock = clock
        self.roster = Roster(usr)

    def hatch(self, caller: Caller, wish: Wish, writer: Callable[[], Writer]) -> list[Companion]:
        """`writer` is called only for a purpose."""
        taken = self.roster.taken()
        name = hatching.name_for(wish, taken)
        if wish.kind:
            made = [hatching.from_catalogue(wish.kind, name)]
        elif caller.private or caller.scope.isolated:
            raise BadInput(
                "Nothing was created: a purpose is kept in a profile that every chat can use. "
                "Type it on the welcome screen, or in a chat that is neither private nor isolated."
            )
        elif not (purpose := intake.clean(caller, wish.purpose)):
            raise BadInput("Nothing was created: nothing of that purpose may be kept.")
        else:
            try:
                made = hatching.for_purpose(purpose, wish.count, name, taken, writer())
            except NoAnswer as fault:
                raise NoAnswer(f"Nothing was created. {fault}") from None
        self.roster.create(made)
        return made

    def cards(self, caller: Caller, only: Companion | None = None) -> list[Card]:
        self._store.fold()
        with self._store.reading() as db:
            view = self._store.view(caller.scope)
            records = record.of_everyone(db, view)
            return [
                _card(db, view, each, records[each.key]) for each in ([only] if only else self.roster.all())
            ]

    def revised(self, caller: Caller, companion: Companion, wait: float = LOCK_WAIT) -> Companion:
        with self._store.reading(wait) as db:
            return revisions.current(db, self._store.view(caller.scope), companion)

    def sections(self, caller: Caller, wait: float) -> list[Section]:
        view, own = self._store.view(caller.scope), self.roster.get(caller.companion)
        with self._store.reading(wait) as db:
            primary = self.roster.get(str(state.get(db, _PRIMARY) or ""))
            found = leads.own(db, view, own) if own else []
            return found + (leads.primary(db, view, primary) if primary and primary != own else [])

    def set_primary(self, companion: Companion | None) -> None:
        with self._store.writing() as db:
            state.put(db, _PRIMARY, companion.key if companion else "")

    def retire(self, companion: Companion) -> Path:
        with self._store.writing() as db:
            if state.get(db, _PRIMARY) == companion.key:
                state.put(db, _PRIMARY, "")
            return self.roster.retire(companion)

    def note_turn(self, caller: Caller, calls: int, failed: int) -> None:
        if caller.settings.enabled and not caller.private:
            tally = {"calls": calls, "failed": failed} | (
                {"scheduled": True} if caller.scheduled_since else {}
            )
            turn = intake.entry(caller, TURN, ASSISTANT, "", self._clock(), **tally)
            self._store.append(turn, None)

    def review(self, caller: Caller, companion: Companion, writer: Writer) -> Revision | None:
        if not revisions.is_wanted(caller, companion):
            return None
        return revisions.review(self._store, caller, companion, writer, self._clock())

    def export(self, caller: Caller, companion: Companion) -> tuple[Path, int]:
        """Returns the file, and the number of notes in it."""
        self._store.fold()
        view, path = self._store.view(caller.scope), self.roster.usr / "exports" / companion.key
        path = path.with_name(path.name + bundle.SUFFIX)
        with self._store.reading() as db:
            kept = [e for kind in bundle.KINDS for e in entries.of_companion(db, view, kind, companion.key)]
        try:
            path.parent.mkdir(exist_ok=True)
            bundle.write(path, whole(companion), kept[::-1])
        except OSError as error:
            raise Problem(f"Nothing was exported: {path} cannot be written ({error.strerror}).") from None
        return path, sum(entry.kind == NOTE for entry in kept)

    def import_from(self, caller: Caller, file: str, name: str = "") -> Companion:
        """Its notes join the backlog, as every import's do."""
        read = bundle.read(self._file(file))
        companion = read.companion
        if name:
            name = hatching.name_for(Wish(name=name), ())
            companion = replace(companion, key=key_of(name), name=name)
        if read.kept:
            require_saving(caller)
        reader = replace(caller, scope=replace(caller.scope, chat=""), companion=companion.key)
        arriving = read.entries(reader)
        self._store.fold()
        # If the profile cannot be made, the transaction takes the entries back.
        with self._store.writing() as db:
            for first_key, entry in arriving:
                if not forgotten.has(db, first_key):
                    entries.add(db, entry)
            self.roster.create([companion])
        return companion

    def _file(self, given: str) -> Path:
        usr, path = self.roster.usr, Path(given.replace("\0", ""))
        folders = (usr / "exports", usr / "uploads", usr / "workdir", usr.parent)
        choices = [
            *(folder / path for folder in folders),
            usr / "exports" / f"{key_of(given)}{bundle.SUFFIX}",
        ]
        if found := next((choice for choice in choices if os.path.isfile(choice)), None):
            return found
        raise BadInput(f"Nothing was imported: there is no file {given}. Give its full path.")


def _card(db: sqlite3.Connection, view: View, companion: Companion, track: record.Record) -> Card:
    notes = entries.of_companion(db, view, NOTE, companion.key, track.notes)
    notes.sort(key=lambda note: note.data.get("type") != "goal")
    revised, is_primary = revisions.current(db, view, companion), state.get(db, _PRIMARY) == companion.key
    return Card(revised, track, notes[:_NOTES_ON_CARD], revisions.of(db, view, companion), is_primary)
