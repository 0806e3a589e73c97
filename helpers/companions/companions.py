"""Creates, describes, exports and imports companions. `roster.get` and `count_turn` never block."""

import os
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Unpack

from ..base.data import with_data
from ..base.errors import BadInput, Problem
from ..base.model import ASSISTANT, NOTE, RULE, TURN, Entry
from ..base.prompts import phrase
from ..base.text import digest
from ..base.writer import NoAnswer, Writer
from ..entries import outlines
from ..intake import intake
from ..intake.caller import Caller, require_saving
from ..recall.briefing import chat_line
from ..recall.sections import Section, dated
from ..store import entries, forgotten, queries, state
from ..store.database import LOCK_WAIT
from ..store.scope import View
from ..store.store import Store
from . import bundle, hatching, record, revisions
from .hatching import HatchRequest
from .revisions import Revision
from .role import Companion, key_of
from .roster import Roster, intact

_NOTES_ON_CARD = 20
_NOTES_IN_BRIEFING = 200
_CHATS_IN_BRIEFING = 3
_TURNS_READ = 300
_HATS = ("_===_", "/^^^\\", "~~~~~", ".-+-.", "\\|||/", '_/"\\_', "@@@@@", "_[_]_", ",,,,,", "(___)", "vVVVv")
_CHEEKS = [tuple(pair) for pair in ("()", "[]", "{}", "||", "<>")]
_EYES = "oO@*0^="
_COLLARS = (">o<", "\\V/", "-=-", "(*)", "/Y\\", "oOo")
_MOUTHS = {"curious": " o ", "cheerful": "\\_/", "calm": "---", "troubled": "/~\\"}


@dataclass(frozen=True, slots=True)
class Card:
    """All that the dashboard and /companions show of one companion."""

    #: With its role as revised.
    companion: Companion
    record: record.Record
    #: The latest, goals first.
    notes: Sequence[Entry]
    revisions: Sequence[Revision]
    is_primary: bool

    @property
    def portrait(self) -> str:
        """Return a face in text. The role picks the hat, the mood the mouth, and the name the rest."""
        companion = self.companion
        by_name = int(digest(companion.name), 16)
        by_role = int(digest(companion.kind or companion.role.purpose), 16)
        (left, right), eye, collar = _CHEEKS[by_name % 5], _EYES[by_name % 7], _COLLARS[by_name % 6]
        lines = (f"{left} {eye} {eye} {right}", f"{left} {_MOUTHS[self.record.mood]} {right}")
        return "\n".join(line.center(7) for line in (_HATS[by_role % len(_HATS)], *lines, "'---'", collar))


class Companions:
    """Creates, describes, revises, exports and imports the companions of one host."""

    def __init__(self, store: Store, usr: Path | None, clock: Callable[[], float]) -> None:
        self._store = store
        self._clock = clock
        self.roster = Roster(usr)

    def hatch(self, caller: Caller, request: HatchRequest, writer: Callable[[], Writer]) -> list[Companion]:
        """Create and return the companions. `writer` is called only if the request has a purpose."""
        taken = self.roster.taken()
        name = hatching.name_for(request, taken)
        if request.kind:
            made = [hatching.from_catalogue(request.kind, name)]
        elif caller.private or caller.scope.isolated:
            raise BadInput(
                "Nothing was created: a purpose is kept in a profile that every chat can use. "
                "Type it on the welcome screen, or in a chat that is neither private nor isolated."
            )
        elif not (purpose := intake.clean(caller, request.purpose)):
            raise BadInput("Nothing was created: nothing of that purpose may be kept.")
        else:
            try:
                made = hatching.for_purpose(purpose, request.count, name, taken, writer())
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
        """Return the briefing's goals and notes of the companion that reads it, and of the primary one."""
        view, found = self._store.view(caller.scope), []
        with self._store.reading(wait) as db:
            if own := self.roster.get(caller.companion):
                found += [*_note_sections(db, view, own, "", 0.3), _chat_section(db, view, own)]
            primary = self.roster.get(str(state.get(db, state.PRIMARY_COMPANION) or ""))
            if primary and primary != own:
                found += _note_sections(db, view, primary, "primary_", 0.2)
        return found

    def set_primary(self, companion: Companion | None) -> None:
        self._store.write(state.put, state.PRIMARY_COMPANION, companion.key if companion else "")

    def retire(self, companion: Companion) -> Path:
        with self._store.writing() as db:
            if state.get(db, state.PRIMARY_COMPANION) == companion.key:
                state.put(db, state.PRIMARY_COMPANION, "")
            return self.roster.retire(companion)

    def count_turn(self, caller: Caller, calls: int, failed: int) -> None:
        if caller.settings.enabled and not caller.private:
            tally = {"calls": calls, "failed": failed, "scheduled": bool(caller.scheduled_since)}
            self._store.append(intake.entry(caller, TURN, ASSISTANT, "", self._clock(), **tally), None)

    def review(self, caller: Caller, companion: Companion, writer: Writer) -> Revision | None:
        if not revisions.is_wanted(caller, companion):
            return None
        return revisions.review(self._store, caller, companion, writer, self._clock())

    def export(self, caller: Caller, companion: Companion) -> tuple[Path, int]:
        """Write the companion to a file. Return the file, and the number of notes in it."""
        self._store.fold()
        view = self._store.view(caller.scope)
        path = self.roster.usr / "exports" / f"{companion.key}{bundle.SUFFIX}"
        rows = self._store.read(queries.rows, view, kind=bundle.KINDS, companion=companion.key, archived=None)
        kept = [row.entry for row in rows if not (row.archived and row.entry.kind == NOTE)]
        try:
            path.parent.mkdir(exist_ok=True)
            bundle.write(path, intact(companion), kept)
        except OSError as error:
            raise Problem(f"Nothing was exported: {path} cannot be written ({error.strerror}).") from None
        return path, sum(entry.kind == NOTE for entry in kept)

    def import_from(self, caller: Caller, file: str, name: str = "") -> Companion:
        """Create the companion of an exported file. Its notes join the backlog, as every import's do."""
        companion, found = bundle.read(self._file(file))
        first_key, scope = companion.key, replace(caller.scope, chat="")
        if name:
            name = hatching.name_for(HatchRequest(name=name), ())
            companion = replace(companion, key=key_of(name), name=name)
        if found:
            require_saving(caller)
        found = [bundle.redacted(replace(each, scope=scope), partial(intake.clean, caller)) for each in found]
        self._store.fold()
        # If the profile cannot be made, the transaction takes the entries back.
        with self._store.writing() as db:
            for each in found:
                # Under another name it is a second companion, with notes of its own.
                key = each.key if companion.key == first_key else digest(each.key, companion.key)
                if (each.text or each.kind == TURN) and not forgotten.has(db, each.key):
                    entries.add(db, with_data(replace(each, key=key), companion=companion.key))
            self.roster.create([companion])
        return companion

    def _file(self, given: str) -> Path:
        usr, path = self.roster.usr, Path(given.replace("\0", ""))
        folders = (usr / "exports", usr / "uploads", usr / "workdir", usr.parent)
        exported = usr / "exports" / f"{key_of(given)}{bundle.SUFFIX}"
        if found := next(filter(os.path.isfile, [*(folder / path for folder in folders), exported]), None):
            return found
        raise BadInput(f"Nothing was imported: there is no file {given}. Give its full path.")


def _card(db: sqlite3.Connection, view: View, companion: Companion, track: record.Record) -> Card:
    notes = queries.select(db, view, kind=NOTE, companion=companion.key, order="latest", limit=track.notes)
    notes.sort(key=lambda note: note.data.get("type") != "goal")
    revised = revisions.current(db, view, companion)
    is_primary = state.get(db, state.PRIMARY_COMPANION) == companion.key
    return Card(revised, track, notes[:_NOTES_ON_CARD], revisions.of(db, view, companion), is_primary)


def _note_sections(
    db: sqlite3.Connection, view: View, companion: Companion, whose: str, share: float
) -> list[Section]:
    select = partial(queries.select, db, view, kind=NOTE, companion=companion.key, order="pinned_first")
    select = partial(select, limit=_NOTES_IN_BRIEFING)

    def section(name: str, firm: int, **types: Unpack[queries.Filter]) -> Section:
        notes = select(**types)
        heading = phrase(f"companion.{whose}{name}", name=companion.name)
        return Section(heading, share, [dated(note, note.text) for note in notes], firm)

    return [section("goals", 1, type="goal"), section("notes", 0, other_than_type=("goal", RULE))]


def _chat_section(db: sqlite3.Connection, view: View, companion: Companion) -> Section:
    turns = queries.select(
        db, view, kind=TURN, companion=companion.key, archived=None, order="latest", limit=_TURNS_READ
    )
    chats = outlines.of_chats(db, view, (turn.scope.chat for turn in turns), _CHATS_IN_BRIEFING)
    return Section(phrase("companion.chats"), 0.1, [chat_line(chat) for chat in chats])
