"""Stores a transcript as it streams past."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, islice

from ..base.errors import BadInput, Problem
from ..base.model import MESSAGE, USER, Entry, Scope
from ..base.text import digest
from ..intake import intake, sessions
from ..intake.caller import Caller
from ..intake.redaction import split_private
from ..store import dump, entries
from ..store.store import Store
from . import admission, transcript
from .admission import KEY_LENGTH, Twins
from .records import Record
from .run import Run

# A file with no message among its first records is not a transcript.
_RECORDS_TO_RECOGNISE = 50
# A transcript's times may be in another zone than they are read in.
_DAY = 86_400
_REPEATS_HELD = 100_000
_MOST_WITHHELD = 50


def store_transcript(store: Store, run: Run, name: str, records: Iterator[Record]) -> None:
    first = list(islice(records, _RECORDS_TO_RECOGNISE))
    if first and not any(transcript.looks_like_a_message(record.value) for record in first):
        reason = first[0].fault or 'no "role" or "chat"'
        raise BadInput(f"is not a transcript, a saved chat or an export (line {first[0].line}: {reason})")
    if not first:
        run.tally.remarks.append(f"{name} is empty.")
    with store.reading() as db:
        live_chats = dump.chats_with_keys_shorter_than(db, KEY_LENGTH)
    twins: dict[str, Twins] = {}
    with closing(_Repeats()) as repeats:
        for batch in admission.batches(_entries(run, name, chain(first, records), repeats)):
            for chat in live_chats & {entry.scope.chat for entry in batch} - twins.keys():
                with store.reading() as db:
                    stored = dump.messages_of(db, [chat])
                twins[chat] = Twins(run.caller, (entry for entry in stored if admission.is_live(entry.key)))
            with store.writing() as db:
                gate = admission.Gate(db, run.tally)
                known = entries.known_keys(db, (entry.key for entry in batch))
                for entry in batch:
                    live = twins.get(entry.scope.chat)
                    since = 0 if entry.time == run.now else entry.time - _DAY
                    if entry.key in known or (live and live.take(entry.role, entry.text, since)):
                        run.tally.known += 1
                    else:
                        gate.admit(entry)


class _Repeats:
    """Counts equal messages, as someone may really say the same thing twice. The overflow goes to disk."""

    def __init__(self) -> None:
        self._held: Counter[str] = Counter()
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE seen (key TEXT PRIMARY KEY, count INTEGER) WITHOUT ROWID")

    def count(self, key: str) -> int:
        if len(self._held) < _REPEATS_HELD or key in self._held:
            self._held[key] += 1
            return self._held[key]
        if self._db.execute("INSERT OR IGNORE INTO seen VALUES (?, 1)", (key,)).rowcount:
            return 1
        self._db.execute("UPDATE seen SET count = count + 1 WHERE key = ?", (key,))
        return int(self._db.execute("SELECT count FROM seen WHERE key = ?", (key,)).fetchone()[0])

    def close(self) -> None:
        self._db.close()


def _entries(
    run: Run, name: str, records: Iterable[Record], repeats: _Repeats
) -> Iterator[tuple[Entry, int]]:
    # A few names stand on every line.
    clean_name = lru_cache(maxsize=64)(partial(intake.clean, run.caller))
    # By chat: the caller, with the private passages that an answer may repeat.
    callers: dict[str, Caller] = {}
    for record in records:
        try:
            if record.fault:
                raise BadInput(record.fault)
            line = transcript.parse(record.value, run.day_first)
            entry = line and _entry(line, clean_name(line.name), _caller(line, callers, run), run, repeats)
        except Problem as problem:
            run.fault(f"{name}:{record.line}: {problem}")
            continue
        if entry and entry.text and admission.may_keep(run.caller, MESSAGE, entry.time, run.now):
            yield entry, len(entry.text)
        else:
            run.tally.left_out += 1


def _caller(line: transcript.Line, callers: dict[str, Caller], run: Run) -> Caller:
    caller = callers.get(line.chat, run.caller)
    if line.role == USER and "<" in line.text and (passages := split_private(line.text)[1]):
        withheld = (*caller.withheld, *passages)[-_MOST_WITHHELD:]
        caller = callers[line.chat] = replace(caller, withheld=withheld)
    return caller


@lru_cache(maxsize=64)
def _place(scope: Scope, chat: str) -> tuple[Scope, str]:
    scope = replace(scope, chat=chat)
    return scope, sessions.name_for("chat", scope)


def _entry(line: transcript.Line, name: str, caller: Caller, run: Run, repeats: _Repeats) -> Entry:
    scope, session = _place(run.caller.scope, line.chat)
    stamp = "" if line.source_id or line.time is None else f"{int(line.time):08x}"
    # Keys that start alike lie together in the store's index, which keeps a large import linear.
    start = stamp[-8:] or digest(line.chat, length=8)
    parts = (scope.person, scope.chat, line.source_id, line.role, line.text)
    key = start + digest(*parts, length=KEY_LENGTH - 8)
    if not line.source_id and (count := repeats.count(key)) > 1:
        key = start + digest(key, str(count), length=KEY_LENGTH - 8)
    return Entry(
        key=key,
        kind=MESSAGE,
        text=intake.clean(caller, line.text),
        time=run.now if line.time is None else line.time,
        scope=scope,
        role=line.role,
        name=name,
        session=session,
        source_id=line.source_id,
    )
