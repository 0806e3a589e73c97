"""Stores transcripts locally. Importing again adds nothing, and nothing forgotten comes back."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

from ..caller import Caller
from ..errors import BadInput, Problem
from ..knowledge import intake, sessions
from ..model import MESSAGE, Entry
from ..store import entries, forgotten
from ..store.store import Store
from ..text import digest, storable
from . import records, transcript

_SUFFIXES = (".jsonl", ".ndjson", ".json")
_AT_ONCE = 2_000
_MOST_CHARACTERS = 8_000_000
# A file with no message among its first records is not a transcript.
_RECORDS_TO_RECOGNISE = 50


@dataclass(slots=True)
class Tally:
    added: int = 0
    known: int = 0
    #: Blank, nobody's words, forgotten, or from a private chat.
    left_out: int = 0
    faults: int = 0


@dataclass(slots=True)
class _Run:
    caller: Caller
    report: Callable[[str], None]
    tally: Tally = field(default_factory=Tally)

    def fault(self, text: str) -> None:
        self.tally.faults += 1
        self.report(text)


class Importer:
    def __init__(self, store: Store, clock: Callable[[], float]) -> None:
        self._store = store
        self._clock = clock

    def run(self, caller: Caller, paths: Sequence[Path], report: Callable[[str], None]) -> Tally:
        """Each bad file or record is given to `report`, and the rest go in."""
        if not caller.settings.save_messages:
            raise BadInput("Nothing was imported: save_messages is off in the settings.")
        run = _Run(caller, report)
        for path in paths:
            files = (
                sorted(f for f in path.rglob("*") if f.suffix.lower() in _SUFFIXES)
                if path.is_dir()
                else [path]
            )
            if not files:
                run.fault(f"{path}: holds no {', '.join(_SUFFIXES)} file")
            for file in files:
                try:
                    for batch in _batches(self._entries(file, run)):
                        self._store_batch(batch, run.tally)
                except OSError as error:
                    run.fault(f"{file}: cannot be read ({error.strerror})")
                except UnicodeError:
                    run.fault(f"{file}: is not text in a known encoding")
        return run.tally

    def _entries(self, path: Path, run: _Run) -> Iterator[Entry]:
        stream = records.read(path)
        first = list(islice(stream, _RECORDS_TO_RECOGNISE))
        if first and not any(_looks_like_a_message(record.value) for record in first):
            reason = first[0].fault or 'no "role" or "chat"'
            run.fault(f"{path}:{first[0].line}: not a transcript: {reason}. Nothing was imported from it.")
            return
        repeats: Counter[int] = Counter()
        now = self._clock()
        for record in chain(first, stream):
            try:
                if record.fault:
                    raise BadInput(record.fault)
                line = transcript.parse(record.value)
                entry = line and _entry(line, run.caller, now, repeats)
            except Problem as problem:
                run.fault(f"{path}:{record.line}: {problem}")
                continue
            if entry and entry.text:
                yield entry
            else:
                run.tally.left_out += 1

    def _store_batch(self, batch: Sequence[Entry], tally: Tally) -> None:
        with self._store.writing() as db:
            for entry in batch:
                marks = (forgotten.private_mark(entry.scope.chat), forgotten.content_mark(entry))
                if entries.known_keys(db, [entry.key]):
                    tally.known += 1
                elif not any(forgotten.has(db, mark) for mark in marks) and entries.add(db, entry):
                    tally.added += 1
                else:
                    tally.left_out += 1


def _looks_like_a_message(value: object) -> bool:
    return isinstance(value, dict) and any(str(name).strip().lower() in ("role", "chat") for name in value)


def _entry(line: transcript.Line, caller: Caller, now: float, repeats: Counter[int]) -> Entry:
    scope = replace(caller.scope, chat=storable(line.chat))
    stamp = "" if line.source_id or line.time is None else f"{line.time:.0f}"
    key = digest(scope.person, scope.chat, line.source_id, stamp, line.role, line.text)
    if not line.source_id:
        # Someone may really have said the same thing twice.
        repeats[mark := int(key[:15], 16)] += 1
        key = digest(key, str(repeats[mark]))
    return Entry(
        key=key,
        kind=MESSAGE,
        text=intake.clean(caller, line.text),
        time=now if line.time is None else line.time,
        scope=scope,
        role=line.role,
        name=line.name and intake.clean(caller, line.name),
        session=sessions.name_for("chat", scope),
        source_id=storable(line.source_id),
    )


def _batches(stream: Iterator[Entry]) -> Iterator[list[Entry]]:
    batch: list[Entry] = []
    characters = 0
    for entry in stream:
        batch.append(entry)
        characters += len(entry.text)
        if len(batch) == _AT_ONCE or characters > _MOST_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
