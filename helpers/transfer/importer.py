"""Imports files: it finds them, tells their formats, and stores what they hold in batches.

A bad file or record is reported, and the rest go in.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ..base.step import Step
from ..intake.redaction import PatternTooSlow
from ..store import transcripts
from . import admission, sources
from .chat_import import store_chats
from .formats import table
from .formats.reader import FoundNote, Message, Skipped
from .formats.table import Format
from .message_import import MessageImport, Pending
from .note_import import NoteImport, PendingNote
from .restore import restore
from .run import Run
from .sources import Source
from .unpacking import OTHER_FILES, Unpacker


def store_paths(run: Run, paths: Sequence[Path], names: Mapping[Path, str]) -> None:
    with Unpacker(run) as unpacker:
        files = _formats_of(unpacker.find(paths, names), run)
        run.store.fold()
        # Exports first, as they say what was forgotten and what was private.
        for source in (source for source, found in files.items() if found is table.EXPORT):
            with run.reporting(source.name):
                restore(run, source)
            run.advance(source.size)
        store_chats(run, [source for source, found in files.items() if found is table.SAVED_CHAT])
        _Import(run).store({source: found for source, found in files.items() if found.read})


def store_builtin(run: Run, indexes: Mapping[Path, str]) -> None:
    files = {}
    for path, project in indexes.items():
        with run.reporting(str(path)):
            files[sources.of_file(path)] = table.builtin_memory(project)
    _count(files, run)
    _Import(run).store(files)


def _formats_of(files: Sequence[Source], run: Run) -> dict[Source, Format]:
    known: dict[Source, Format] = {}
    unknown: dict[Source, table.Unknown] = {}
    for source in files:
        run.advance(0)
        with run.reporting(source.name):
            try:
                known[source] = table.of(source, run.reached)
            except table.Unknown as problem:
                unknown[source] = problem
    # Another program's export also holds its account, its ratings and the like.
    is_export = any(source.place and found.read and not found.is_own for source, found in known.items())
    for source, reason in unknown.items():
        if is_export and source.place:
            run.tally.skip(OTHER_FILES)
        else:
            run.fault(f"{source.name}: {reason}")
    _count(known, run)
    return known


def _count(files: Mapping[Source, Format], run: Run) -> None:
    run.total = sum(source.size for source in files)
    run.tally.formats.update(found.label for found in files.values())
    run.advance(0)


class _Import:
    """Stores what the formats' readers find. A batch may span many small files."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._messages, self._notes = MessageImport(run), NoteImport(run)
        #: The chats that have steps, each with the file in which a write-up can read them.
        self._with_steps: set[tuple[str, Path]] = set()

    def store(self, files: Mapping[Source, Format]) -> None:
        # What is read in a later turn may repeat, or refer to, what an earlier one has stored.
        for turn in sorted({form.turn for form in files.values()}):
            found = self._read({source: form for source, form in files.items() if form.turn == turn})
            for batch in admission.batches(found, lambda each: each.entry.text):
                with self._run.writing() as db:
                    self._messages.store(db, [each for each in batch if isinstance(each, Pending)])
                    self._notes.store(db, [each for each in batch if isinstance(each, PendingNote)])
        self._notes.retire_replaced()
        if self._with_steps:
            with self._run.writing() as db:
                for chat, path in sorted(self._with_steps):
                    transcripts.add(db, chat, str(path.absolute()))

    def _read(self, files: Mapping[Source, Format]) -> Iterator[Pending | PendingNote]:
        run = self._run
        for source, form in files.items():
            self._messages.repeats.clear()
            with run.reporting(source.name):
                for found in form.read(source, run) if form.read else ():
                    try:
                        pending = self._prepare(found, source, form.label)
                    except PatternTooSlow as problem:
                        run.fault(f"{source.name}: {problem}")
                    else:
                        yield from [pending] if pending else []
            run.advance(source.size)

    def _prepare(self, found: object, source: Source, label: str) -> Pending | PendingNote | None:
        if isinstance(found, Message):
            return self._messages.prepare(found)
        if isinstance(found, FoundNote):
            return self._notes.prepare(found, source, label)
        if isinstance(found, Skipped):
            self._run.tally.skip(found.reason, found.count)
        elif isinstance(found, Step) and source.path:
            self._with_steps.add((found.chat, source.path))
        return None
