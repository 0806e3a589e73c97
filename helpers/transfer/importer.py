"""Hands each file to the reader of its kind. A bad file is reported, and the rest go in."""

import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from ..base.errors import BadInput
from ..store import forgotten
from . import records, sources
from .chat_import import store_chats
from .formats import builtin, table
from .formats.reader import Found
from .message_import import MessageImport
from .restore import restore
from .run import Run
from .sources import Source

_NOTHING = f"holds nothing to import. {table.UNDERSTOOD}"


def find(paths: Sequence[Path], run: Run, name: str = "") -> list[Source]:
    """Return the files that `paths` stand for. `name` is what an uploaded file is to be called."""
    found: list[Source] = []
    for path in paths:
        with run.reporting(name or str(path)):
            files = sources.in_folder(path) if path.is_dir() else [path]
            if not files:
                raise BadInput(_NOTHING)
            for file in files:
                with run.reporting(name or str(file)):
                    found.append(sources.of_file(file, name, path if file != path else None))
    return found


def store_all(run: Run, files: Sequence[Source]) -> None:
    with ExitStack() as archives:
        by_kind: dict[str, list[Source]] = defaultdict(list)
        _sort_by_kind(files, by_kind, run)
        for archive in by_kind.pop(sources.ZIP, []):
            with run.reporting(archive.name):
                members, stores = archives.enter_context(sources.in_zip(archive))
                if not members:
                    raise BadInput(_NOTHING)
                for packed in stores:
                    _copy_forgotten_marks(packed, run)
                _sort_by_kind(members, by_kind, run)
        for inner in by_kind[sources.ZIP]:
            run.fault(f"{inner.name}: is a ZIP inside a ZIP; unpack the outer one first")
        exports, chats = by_kind[sources.EXPORT], by_kind[sources.CHAT]
        others = _formats_of(by_kind[sources.OTHER], run)
        run.total = sum(source.size for source in [*exports, *chats, *others])
        run.tally.formats.update({"export": len(exports), "Agent Zero's chats": len(chats)})
        run.advance(0)
        run.store.fold()
        # Exports first, as they say what was forgotten and what was private.
        for source in exports:
            with run.reporting(source.name):
                restore(run, source.name, records.read(source, run.reached))
            run.advance(source.size)
        store_chats(run, chats)
        messages = MessageImport(run)
        for source, found in others.items():
            with run.reporting(source.name):
                messages.store_file(source, found)
            run.advance(source.size)


def store_builtin(run: Run, indexes: Mapping[Path, str]) -> None:
    def read(project: str, source: Source, run: Run) -> Iterator[tuple[int, Found]]:
        with source.open() as file:
            yield from ((0, found) for found in builtin.read(file, project))

    run.total, messages = len(indexes), MessageImport(run)
    for path, project in indexes.items():
        with run.reporting(str(path)):
            messages.store_file(sources.of_file(path), table.Format(builtin.LABEL, partial(read, project)))
        run.advance(1)


def _formats_of(files: Sequence[Source], run: Run) -> dict[Source, table.Format]:
    known: dict[Source, table.Format] = {}
    unknown: dict[Source, table.Unknown] = {}
    for number, source in enumerate(files, 1):
        if not number % 100:
            run.advance(0)
        with run.reporting(source.name):
            try:
                known[source] = table.of(source)
            except table.Unknown as problem:
                unknown[source] = problem
    # Another program's export also holds its account, its ratings and the like.
    is_export = any(source.place and not found.is_own for source, found in known.items())
    for source, reason in unknown.items():
        if is_export and source.place:
            run.tally.skip("files that hold no chats")
        else:
            run.fault(f"{source.name}: {reason}")
    return known


def _sort_by_kind(files: Sequence[Source], by_kind: dict[str, list[Source]], run: Run) -> None:
    for source in files:
        with run.reporting(source.name):
            by_kind[sources.kind_of(source)].append(source)


def _copy_forgotten_marks(packed: Source, run: Run) -> None:
    """Copy the marks from a backup's store, since the backup's chats still hold what was forgotten."""
    with run.reporting(packed.name), tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "memory.db")
        with packed.open() as original, copy.open("wb") as file:
            shutil.copyfileobj(original, file)
        marks = forgotten.marks_in_file(copy)
        if marks is None:
            raise BadInput("is damaged, so what was forgotten before this backup may come back")
        with run.writing() as db:
            forgotten.adopt(db, marks)
