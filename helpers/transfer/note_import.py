"""Turns the notes, pages, lessons and handoffs that an import finds into entries, and stores the new ones."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..base.data import get_text, with_data
from ..base.model import DRAWN, FROM, HANDOFF, LESSON, NOTE, PAGE, REPLACED_BY, SOURCES, Entry, Scope
from ..base.text import clip, counted, digest, one_line
from ..intake import intake
from ..notes.note import ENDED
from ..notes.notes import file_of
from ..notes.wordings import LOCAL
from ..store import entries, forgotten, imports, queries
from . import admission
from .admission import KEY_LENGTH, Gate
from .formats.reader import WORDLESS, FoundNote
from .run import FORGOTTEN, NOT_WANTED, Run
from .sources import Source

#: In a page's data: a digest of its path on disk, since two folders may have one name.
_PATH = "path"


class PendingNote(NamedTuple):
    """A redacted note that is ready to be stored, with what the reader found."""

    entry: Entry
    found: FoundNote


class NoteImport:
    """Adds what is new, and archives what a later version of a file no longer holds."""

    def __init__(self, run: Run) -> None:
        self._run = run
        #: By place: the keys that this import finds there, with their times, and what earlier ones found.
        self._now: dict[str, dict[str, float]] = defaultdict(dict)
        self._before: list[Entry] = []
        self._paths: dict[str, set[str]] = defaultdict(lambda: {""})
        #: What the person has: digests of the wordings, and the lessons' ids.
        self._wordings: set[str] = set()
        self._lessons: set[tuple[str, str]] = set()
        #: The time of each entry that a later version of its file no longer held, by key.
        self._retired: dict[str, float] = {}
        person, kinds = run.caller.scope.person, (NOTE, PAGE, LESSON)
        with run.store.reading() as db:
            retired = imports.retired(db)
            for row in queries.rows(db, queries.EVERYONE, person=person, kind=kinds, archived=None):
                entry = row.entry
                if (
                    row.archived
                    and entry.key in retired
                    and entry.data.keys().isdisjoint((REPLACED_BY, ENDED))
                ):
                    self._retired[entry.key] = entry.time
                    continue
                self._wordings.add(_wording(entry))
                if entry.kind == LESSON:
                    self._lessons.add((entry.scope.project, get_text(entry, "id")))
                elif FROM in entry.data and entry.source_id and not row.archived:
                    self._before.append(replace(entry, text=""))

    def prepare(self, note: FoundNote, source: Source, label: str) -> PendingNote | None:
        """Return the note as a redacted entry, or count why it is left out."""
        run = self._run
        caller = run.caller_at(note.folder, note.project)
        text, scope = intake.clean(caller, note.text).strip(), replace(caller.scope, chat="")
        written = min(source.modified or run.now, run.now)
        time = run.dated(note.time or written)
        if not (text and admission.may_keep(caller, note.kind, time, run.now)):
            run.tally.skip(NOT_WANTED if text else WORDLESS)
            return None
        key = self._key(scope, note.kind, note.name or one_line(note.text), written if note.page else time)
        key = f"hf-{key[:7]}" if note.kind == HANDOFF else key
        place = digest(scope.project, note.place) if note.place else ""
        data = {**note.data, FROM: intake.clean(caller, clip(note.origin or label, 200)).strip()}
        if note.page:
            data |= {SOURCES: [self._key(scope, PAGE, one_line(note.page), written)]}
            data[LOCAL] = bool(scope.project)
        if place and source.path and note.place == source.place:
            data[_PATH] = path = digest(str(source.path.resolve()), length=8)
            self._paths[place].add(path)
        self._now[place][key] = time
        return PendingNote(Entry(key, note.kind, text, time, scope, note.role, "", "", place, data), note)

    def store(self, db: sqlite3.Connection, notes: Sequence[PendingNote]) -> None:
        gate, kept = Gate(db, self._run), []
        for entry, found in notes:
            is_marked = forgotten.has(db, forgotten.statement_mark(entry))
            # Two handoffs may read the same. Each is known by its key.
            if (wording := _wording(entry)) in self._wordings and entry.kind != HANDOFF:
                self._run.tally.known += 1
            elif is_marked or gate.holds_forgotten_words(replace(entry, time=found.time or 0)):
                self._run.tally.skip(FORGOTTEN)
            else:
                self._wordings.add(wording)
                # Chats may cite the lesson that has this number here. The newcomer gets the next.
                is_taken = (entry.scope.project, get_text(entry, "id")) in self._lessons
                kept.append(with_data(entry, id="") if entry.kind == LESSON and is_taken else entry)
        gate.admit(kept, {entry.key for entry, found in notes if found.archived})

    def retire_replaced(self) -> None:
        """Archive the earlier versions of the pages, and of the custom instructions, that were imported."""
        latest = {place: max(found.values()) for place, found in self._now.items()}
        gone = [
            old.key
            for old in self._before
            if old.time <= latest.get(old.source_id, -1) and old.key not in self._now[old.source_id]
            if old.source_id not in self._paths or get_text(old, _PATH) in self._paths[old.source_id]
        ]
        if gone:
            with self._run.writing() as db:
                # What a write-up made of a section goes with it, as the next one reads the new section.
                drawn = queries.select(db, queries.EVERYONE, kind=NOTE, link=(SOURCES, gone), author=DRAWN)
                gone += [note.key for note in drawn if file_of(note) and set(note.sources) <= set(gone)]
                for key in gone:
                    entries.archive(db, key)
                imports.add(db, self._run.number(db), gone, is_retired=True)
            count = counted(len(gone), "entry", "entries")
            self._run.tally.remarks.append(f"Out of date, as these files no longer say it: {count}.")

    def _key(self, scope: Scope, kind: str, name: str, time: float) -> str:
        """Return an entry's key. Words that come back in a later version of their file get a new one."""
        key = digest(scope.person, scope.project, kind, name, length=KEY_LENGTH)
        while self._retired.get(key, time) < time:
            key = digest(key, length=KEY_LENGTH)
        return key


def _wording(entry: Entry) -> str:
    return digest(entry.kind, entry.scope.project, one_line(entry.text).casefold().rstrip("."))
