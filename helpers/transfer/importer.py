"""Imports files: it finds them, tells their formats, and stores what they hold in batches.

A bad file or record is reported, and the rest go in.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ..intake.redaction import PatternTooSlow
from ..store import state
from . import admission, sources
from .chat_import import store_chats
from .formats import table
from .formats.reader import FoundNote, Message, Skipped
from .formats.table import Format
from .formats.transcript import Transcript
from .message_import import MessageImport, PendingMessage
from .note_import import NoteImport, PendingNote
from .restore import restore
from .run import Run
from .sources import Source
from .unpacking import OTHER_FILES, Unpacker


def store_paths(run: Run, paths: Sequence[Path], names: Mapping[Path, str]) -> None:
    with Unpacker(run) as unpacker:
        _store(run, _formats_of(unpacker.find(paths, names), run))


def store_builtin(run: Run, indexes: Mapping[Path, str]) -> None:
    files = {}
    for path, project in indexes.items():
        with run.reporting(str(path)):
            files[sources.of_file(path)] = table.builtin_memory(project)
    _store(run, files)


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
    is_export = any(s.place and form.read and form.label != Transcript.label for s, form in known.items())
    for source, reason in unknown.items():
        if is_export and source.place:
            run.tally.skip(OTHER_FILES)
        else:
            run.fault(f"{source.name}: {reason}")
    return known


def _store(run: Run, files: Mapping[Source, Format]) -> None:
    run.total = sum(source.size for source in files)
    run.tally.formats.update(form.label for form in files.values())
    run.advance(0)
    run.store.fold()
    # Exports first, as they say what was forgotten and what was private.
    for source in (source for source, form in files.items() if form is table.EXPORT):
        with run.reporting(source.name):
            restore(run, source)
        run.advance(source.size)
    # The chats that have steps, each with the file in which a write-up can read them.
    with_steps = store_chats(run, [source for source, form in files.items() if form is table.SAVED_CHAT])
    messages, notes = MessageImport(run), NoteImport(run)

    def prepared(stage: int) -> Iterator[PendingMessage | PendingNote | None]:
        for source, form in files.items():
            if not form.read or form.stage != stage:
                continue
            messages.repeats.clear()
            with run.reporting(source.name):
                for found in form.read(source, run):
                    try:
                        if isinstance(found, Message):
                            yield messages.prepare(found)
                        elif isinstance(found, FoundNote):
                            yield notes.prepare(found, source, form.label)
                        elif isinstance(found, Skipped):
                            run.tally.skip(found.reason, found.count)
                        elif source.path:
                            with_steps.add((found.chat, source.path))
                    except PatternTooSlow as problem:
                        run.fault(f"{source.name}: {problem}")
            run.advance(source.size)

    # A later stage may repeat, or refer to, what an earlier one has stored. A batch may span many files.
    for stage in sorted({form.stage for form in files.values()}):
        for batch in admission.batches(filter(None, prepared(stage)), lambda each: each.entry.text):
            with run.writing() as db:
                messages.store(db, [each for each in batch if isinstance(each, PendingMessage)])
                notes.store(db, [each for each in batch if isinstance(each, PendingNote)])
    notes.retire_replaced()
    if with_steps:
        with run.writing() as db:
            for chat, path in sorted(with_steps):
                state.add_transcript(db, chat, str(path.absolute()))
            if table.SAVED_CHAT in files.values():
                state.prune_transcripts(db)
