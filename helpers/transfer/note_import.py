"""Stores the notes, pages, lessons and handoffs that an import finds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PureWindowsPath

from ..base.data import with_data, word
from ..base.errors import Problem
from ..base.model import FROM, HANDOFF, LESSON, NOTE, PAGE, Entry
from ..base.text import clip, digest, one_line
from ..intake import intake
from ..store import entries, forgotten, imports, queries
from . import admission
from .admission import KEY_LENGTH, Gate
from .formats.reader import WORDLESS, FoundNote
from .run import FORGOTTEN, NOT_WANTED, Run
from .sources import Source


class NoteImport:
    """Adds what is new, and archives what a later version of a file no longer holds."""

    def __init__(self, run: Run) -> None:
        self._run = run
        #: What the current file holds, by place.
        self._in_file: dict[str, list[Entry]] = defaultdict(list)
        #: What the person has: digests of the wordings, the lessons' ids, and the imported entries by place.
        self._wordings: set[str] = set()
        self._lessons: set[tuple[str, str]] = set()
        self._places: dict[str, list[Entry]] = defaultdict(list)
        person, kinds = run.caller.scope.person, (NOTE, PAGE, LESSON)
        with run.store.reading() as db:
            for row in queries.rows(db, queries.EVERYTHING, person=person, kind=kinds, archived=None):
                self._wordings.add(_wording(entry := row.entry))
                if entry.kind == LESSON:
                    self._lessons.add((entry.scope.project, word(entry, "id")))
                elif FROM in entry.data and not row.archived:
                    self._places[entry.source_id].append(replace(entry, text=""))

    def add(self, found: Sequence[FoundNote], source: Source, label: str) -> None:
        origin = source.place or PureWindowsPath(source.name).name if label == "Markdown" else label
        made = [(entry, note) for note in found if (entry := self._entry(note, source, origin))]
        if not made:
            return
        with self._run.writing() as db:
            gate = Gate(db, self._run)
            for entry, note in made:
                self._in_file[entry.source_id].append(entry)
                is_marked = forgotten.has(db, forgotten.statement_mark(entry))
                # Two handoffs may read the same. Each is known by its key.
                if (wording := _wording(entry)) in self._wordings and entry.kind != HANDOFF:
                    self._run.tally.known += 1
                elif is_marked or gate.holds_forgotten_words(replace(entry, time=note.time or 0)):
                    self._run.tally.skip(FORGOTTEN)
                elif gate.admit(self._renumbered(entry), archived=note.archived):
                    self._wordings.add(wording)

    def retire_replaced(self) -> None:
        """Archive the earlier version of the page, or the custom instructions, that was just imported."""
        in_file, self._in_file = self._in_file, defaultdict(list)
        gone = [
            old.key
            for place, found in in_file.items()
            for old in (self._places.pop(place, ()) if place else ())
            if old.key not in {each.key for each in found} and old.time <= found[0].time
        ]
        if gone:
            with self._run.writing() as db:
                for key in gone:
                    entries.archive(db, key)
                    imports.add(db, self._run.number(db), key, is_retired=True)

    def _entry(self, note: FoundNote, source: Source, origin: str) -> Entry | None:
        run = self._run
        caller = run.caller_at(note.folder, note.project)
        try:
            text, origin = (intake.clean(caller, each).strip() for each in (note.text, clip(origin, 200)))
        except Problem as problem:
            run.fault(f"{source.name}: {problem}")
            return None
        time = note.time or min(source.modified or run.now, run.now)
        if not (text and admission.may_keep(caller, note.kind, time, run.now)):
            run.tally.skip(NOT_WANTED if text else WORDLESS)
            return None
        name = note.name or one_line(note.text)
        key = digest(caller.scope.person, caller.scope.project, note.kind, name, length=KEY_LENGTH)
        key = f"hf-{key[:7]}" if note.kind == HANDOFF else key
        place = digest(caller.scope.project, note.place) if note.place else ""
        scope = replace(caller.scope, chat="")
        data = {**note.data, FROM: origin}
        return Entry(key, note.kind, text, time, scope, note.role, source_id=place, data=data)

    def _renumbered(self, entry: Entry) -> Entry:
        # Chats may cite the lesson that has this number here. The newcomer gets the next.
        is_taken = entry.kind == LESSON and (entry.scope.project, word(entry, "id")) in self._lessons
        return with_data(entry, id="") if is_taken else entry


def _wording(entry: Entry) -> str:
    return digest(entry.kind, entry.scope.project, one_line(entry.text).casefold().rstrip("."))
