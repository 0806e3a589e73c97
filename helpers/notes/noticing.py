"""Makes notes of what people say of themselves, reading the messages in the order of storing."""

import re
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from ..base.data import with_data
from ..base.model import AUTHOR, COMPANION, MESSAGE, NOTE, NOTICED, PLAYED, RULE, SOURCES, USER, Entry
from ..base.text import digest
from ..intake import intake
from ..settings.source import SettingsSource
from ..store import counts, entries, outbox, queries, state, written
from ..store.database import LOCK_WAIT
from ..store.queries import EVERYTHING
from ..store.store import Store
from . import days, notes, wordings
from .note import Note
from .wordings import Statement

# The rows up to which messages have been read, and notes have been held against the table.
_NOTICED, _JUDGED = "noticed:words", "noticed:judged"
#: Ranges of rows, each after its first number and up to its second, that make no notes.
_SKIPPED = "noticed:skipped"
# One step looks through so many rows, and reads so many of their messages closely.
_ROWS_AT_ONCE, _READ_AT_ONCE = 5_000, 200
_EARLIER_MESSAGES = 30
#: After a pause of so many seconds, messages are no longer marked as said in a role.
_PLAY_ENDS_AFTER = 3_600
_FIRST_PERSON = re.compile(r"(?i)(?:i|my|ich|meine?)\b")


class Noticing:
    """Reads new messages for plain wordings, and stores the notes that they make."""

    def __init__(self, store: Store, source: SettingsSource, tell: Callable[[list[Entry]], object]) -> None:
        self._store = store
        self._source = source
        self._lock = threading.Lock()
        self._names: tuple[object, set[str]] = (None, set())
        #: It is given the notes that were just made.
        self._tell = tell

    def left(self) -> int:
        """Return about how many entries are still to be read."""
        with self._store.reading() as db:
            return max(0, counts.last_row(db) - _reached(db))

    def catch_up(self, seconds: float) -> bool:
        """Read on for that long, and return whether more remains."""
        end, wait = time.monotonic() + seconds, min(seconds, LOCK_WAIT)
        if not self._lock.acquire(timeout=wait):
            return True
        try:
            while (more := self._step(wait)) and time.monotonic() < end:
                pass
            return more
        finally:
            self._lock.release()

    def notice(self, db: sqlite3.Connection, message: Entry, statements: Sequence[Statement]) -> list[Entry]:
        """Make the notes of a message's statements, and return those that are new."""
        # One that makes no note may still need the mark that tells recall of a role.
        is_telling = statements or _FIRST_PERSON.match(message.text)
        if (
            not is_telling
            or outbox.is_logged(db, message.key)
            or not (self._is_own(db, message) and statements)
        ):
            return []
        if written.noted(db, [message.key]):
            return []
        view = self._store.view(intake.maker_of(message, self._source).scope)
        # Outside a project, nothing tells which one "this repo" is.
        placed = (each for each in statements if message.scope.project or wordings.LOCAL not in each.data)
        made = (notes.put_noticed(db, view, _note(message, statement)) for statement in placed)
        return [note for note in made if note]

    def _step(self, wait: float) -> bool:
        """Read the next messages, and return whether more remain."""
        with self._store.reading(wait) as db:
            start, last = _reached(db), counts.last_row(db)
            if min(start, _reached(db, _JUDGED)) >= last:
                return False
            end, skipped = min(last, start + _ROWS_AT_ONCE), state.get(db, _SKIPPED) or []
            telling = [
                (row, key)
                for after, up_to in _without(start, end, skipped)
                for row, key, text in written.typed(db, after, up_to)
                if wordings.may_state(text) or _FIRST_PERSON.match(text)
            ]
            end = telling[_READ_AT_ONCE - 1][0] if len(telling) > _READ_AT_ONCE else end
            messages = queries.by_keys(db, (key for _, key in telling[:_READ_AT_ONCE]))
        found = [(message, wordings.statements(message.text, message.time)) for message in messages]
        with self._store.writing(wait) as db:
            if _reached(db) != start:
                return True
            for note in queries.select(db, queries.EVERYONE, kind=NOTE, after_row=_reached(db, _JUDGED)):
                self._judge(db, note)
            made = [note for pair in found for note in self.notice(db, *pair)]
            # The notes that were just added need no reading.
            is_only_notes = not queries.exists(
                db, EVERYTHING, after_row=end, other_than_kind=NOTE, archived=None
            )
            state.put(db, _JUDGED, last := counts.last_row(db))
            state.put(db, _NOTICED, last if is_only_notes else end)
        if made:
            self._tell(made)
        return not is_only_notes

    def _judge(self, db: sqlite3.Connection, note: Entry) -> None:
        """Mark a note that 0.2.0 guessed, if the table makes it too: of its message, or else of its words."""
        if not notes.is_guess(note) or _is_overtaken(db, note):
            return
        said = [each for each in queries.by_keys(db, note.sources) if each.role == USER]
        words = notes.wording(note.text)
        for message in said or [note]:
            for statement in wordings.statements(message.text, message.time):
                other = notes.wording(statement.text)
                is_same = words in other if note.author == NOTICED else statement.data["type"] == RULE
                # The old note has no dates in its words.
                is_dated = not statement.data.keys().isdisjoint((days.ON, days.UNTIL))
                if is_same and not is_dated and (not said or self._is_own(db, message)):
                    entries.set_data(db, note.key, {**note.data, **statement.data, notes.PLAIN: True})
                    return

    def _is_own(self, db: sqlite3.Connection, message: Entry) -> bool:
        """Return whether the message is still stored, and is in the person's own voice."""
        view, key = self._store.view(message.scope), message.key
        if not (stored := queries.select(db, view, key=key)):
            return False
        # In a transcript of several people, nothing tells which of them this memory is about.
        where: queries.Filter = {"chat": message.scope.chat, "kind": MESSAGE, "role": USER}
        if message.name and len(self._names_in(db, where)) > 1:
            return False
        where |= {"stored_before": key, "order": "last_stored", "limit": _EARLIER_MESSAGES - 1}
        before = queries.select(db, view, **where)
        pairs = takewhile(
            lambda pair: pair[0].time - pair[1].time < _PLAY_ENDS_AFTER, pairwise([message, *before])
        )
        if wordings.is_played([each.text for _, each in pairs][::-1], message.text):
            entries.set_data(db, key, with_data(stored[0], **{PLAYED: True}).data)
        # A play may be taken up again after a pause, so only a write-up makes notes of what follows one.
        earlier = [each.text for each in reversed(before)]
        return not (wordings.is_played(earlier, message.text) or wordings.is_announced(earlier))

    def _names_in(self, db: sqlite3.Connection, where: queries.Filter) -> set[str]:
        """Return the speakers' names in a chat. They are kept, as each message of a huge chat asks again."""
        chat = where["chat"]
        latest = queries.keys(db, EVERYTHING, chat=chat, kind=MESSAGE, order="last_stored", limit=1)
        if self._names[0] != (chat, latest):
            self._names = (
                (chat, latest),
                queries.distinct(db, EVERYTHING, "name", **where | {"archived": None}),
            )
        return self._names[1]


def _is_overtaken(db: sqlite3.Connection, note: Entry) -> bool:
    """Return whether 0.2.0 took the note for replaced by something that the user said in their own voice."""
    return any(
        later.text in sentence
        for later in queries.by_keys(db, [Note.of(note).replaced_by])
        for message in queries.by_keys(db, later.sources)
        for sentence in wordings.own_sentences(message.text)
    )


def _without(start: int, end: int, skipped: list[list[int]]) -> Iterator[tuple[int, int]]:
    """Yield what the skipped stretches leave of the rows after `start` and up to `end`."""
    for after, up_to in sorted(skipped):
        yield start, min(after, end)
        start = max(start, up_to)
    yield start, end


def skip(db: sqlite3.Connection, after_row: int) -> None:
    """Make no notes of the entries that were stored after that row until now."""
    ahead = [each for each in state.get(db, _SKIPPED) or [] if each[1] > _reached(db)]
    start = ahead.pop()[0] if ahead and ahead[-1][1] == after_row else after_row
    state.put(db, _SKIPPED, [*ahead, [start, counts.last_row(db)]])


def go_back(db: sqlite3.Connection, snapshot: sqlite3.Connection) -> None:
    """Have read again what the snapshot had not read yet, as a restore takes what was made of it."""
    for name in (_NOTICED, _JUDGED):
        state.put(db, name, min(_reached(db, name), _reached(snapshot, name)))


def _reached(db: sqlite3.Connection, name: str = _NOTICED) -> int:
    return int(state.get(db, name) or 0)


def _note(message: Entry, statement: Statement) -> Entry:
    """Return a statement's note. Its key follows from the message's, so every store makes the same one."""
    data: dict[str, object] = {AUTHOR: NOTICED, notes.PLAIN: True, SOURCES: [message.key], **statement.data}
    if data["type"] == RULE and message.companion:
        data[COMPANION] = message.companion
    key = digest(NOTICED, message.key, statement.text, length=20)
    return replace(message, key=key, kind=NOTE, text=statement.text, data=data)
