"""Makes notes of what people say of themselves, reading the messages in the order of storing."""

import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from ..base.data import with_data
from ..base.model import AUTHOR, COMPANION, MESSAGE, NOTE, NOTICED, PLAYED, RULE, SOURCES, USER, Entry
from ..base.text import digest
from ..entries.statements import lifting, own_words
from ..entries.statements.lifting import Statement
from ..entries.statements.relations import Gist, follows
from ..intake import intake
from ..settings.source import SettingsSource
from ..store import dump, entries, outbox, state
from ..store.database import LOCK_WAIT
from ..store.scope import View
from ..store.store import Store
from . import notes

#: Gives each message's statements; None if it cannot just now.
Lift = Callable[[Sequence[Entry]], list[list[Statement]] | None]

BY_WORDS = "words"
#: Until that time a restore is under way, which brings its messages' notes along.
_PAUSED = "noticing-paused"
_PAUSE = 60.0
_AT_ONCE = 400
_EARLIER_MESSAGES = 30


class Noticing:
    def __init__(self, store: Store, source: SettingsSource) -> None:
        self._store = store
        self._source = source
        self._lock = threading.Lock()
        #: Each is given the notes that were just made.
        self.listeners: list[Callable[[list[Entry]], object]] = []

    def left(self, way: str = BY_WORDS) -> int:
        """About how many entries are still to be read."""
        with self._store.reading() as db:
            return max(0, dump.last_row(db) - _reached(db, way))

    def catch_up(self, seconds: float, way: str = BY_WORDS, lift: Lift | None = None) -> bool:
        """True when more remains. `way` names how `lift` reads, and each way keeps its own place."""
        end, wait = time.monotonic() + seconds, min(seconds, LOCK_WAIT)
        if way == BY_WORDS and not self._lock.acquire(timeout=wait):
            return True
        try:
            while (more := self._step(way, lift or _by_words, wait)) and time.monotonic() < end:
                pass
            return more is not False
        finally:
            if way == BY_WORDS:
                self._lock.release()

    def notice(self, db: sqlite3.Connection, message: Entry, statements: Sequence[Statement]) -> list[Entry]:
        if not statements or outbox.is_logged(db, message.key):
            return []
        maker = intake.maker_of(message, self._source)
        view = self._store.view(maker.scope)
        typed = (each if each.type else _as_change(db, view, message, each) for each in statements)
        if not (statements := [each for each in typed if each.type]) or not self._is_own(db, message):
            return []
        made = (notes.put_derived(db, view, maker, _note(message, statement)) for statement in statements)
        return [note for note in made if note]

    def _step(self, way: str, lift: Lift, wait: float) -> bool | None:
        """Whether more remains; None if nothing can be done for now."""
        with self._store.reading(wait) as db:
            start, last = _reached(db, way), dump.last_row(db)
            if time.time() < (state.get(db, _PAUSED) or 0):
                return None
            end = min(last, start + (_AT_ONCE if way == BY_WORDS else _AT_ONCE // 10))
            rows = db.execute(
                "SELECT * FROM entries NOT INDEXED WHERE id > ? AND id <= ? AND kind = ? AND role = ?",
                (start, end, MESSAGE, USER),
            )
            messages = [entries.from_row(row) for row in rows]
        if start >= last:
            return False
        if (lifted := lift(messages)) is None:
            return None
        with self._store.writing(wait) as db:
            if _reached(db, way) != start or time.time() < (state.get(db, _PAUSED) or 0):
                return True
            made = [note for pair in zip(messages, lifted, strict=True) for note in self.notice(db, *pair)]
            # The notes that were just added need no reading.
            is_only_notes = not db.execute(
                "SELECT 1 FROM entries WHERE id > ? AND kind != ?", (end, NOTE)
            ).fetchone()
            state.put(db, f"noticed:{way}", dump.last_row(db) if is_only_notes else end)
        for listener in self.listeners if made else ():
            listener(made)
        return not is_only_notes

    def _is_own(self, db: sqlite3.Connection, message: Entry) -> bool:
        """Whether it is still stored, and in the person's own voice."""
        view, key = self._store.view(message.scope), message.key
        condition = (
            "e.chat = :chat AND +e.kind = :kind AND e.role = :role"
            " AND e.id <= (SELECT id FROM entries WHERE key = :key)"
        )
        values = {"chat": message.scope.chat, "kind": MESSAGE, "role": USER, "key": key}
        said = list(entries.select(db, view, condition, "e.id DESC", _EARLIER_MESSAGES, **values))[::-1]
        # In a transcript of several people, nothing tells which of them this memory is about.
        names = db.execute(
            "SELECT count(DISTINCT name) FROM entries WHERE chat = :chat AND +kind = :kind AND role = :role",
            values,
        )
        if not said or said[-1].key != key or (message.name and names.fetchone()[0] > 1):
            return False
        if is_played := own_words.is_played([each.text for each in said[:-1]], message.text):
            entries.set_data(db, key, with_data(said[-1], **{PLAYED: True}).data)
        return not is_played


def pause(db: sqlite3.Connection, *, is_over: bool = False) -> None:
    """For a minute, in every process."""
    if is_over:
        state.drop(db, _PAUSED)
    else:
        state.put(db, _PAUSED, time.time() + _PAUSE)


def _reached(db: sqlite3.Connection, way: str) -> int:
    return int(state.get(db, f"noticed:{way}") or 0)


def _by_words(messages: Sequence[Entry]) -> list[list[Statement]]:
    return [lifting.lift(message.text) or lifting.changes(message.text) for message in messages]


def _as_change(db: sqlite3.Connection, view: View, message: Entry, statement: Statement) -> Statement:
    """With the type of the note that it follows, if any. Nothing becomes a rule this way."""
    gist = Gist.of(statement.text)
    for old in notes.related(db, view, statement.text):
        if (
            old.time < message.time
            and len(gist.terms & (was := Gist.of(old.text)).terms) > 1
            and follows(gist, was)
        ):
            return replace(statement, type="decision" if notes.is_rule(old) else notes.type_of(old))
    return statement


def _note(message: Entry, statement: Statement) -> Entry:
    """Its key follows from its message's, so that every store makes the same note of one message."""
    data: dict[str, object] = {AUTHOR: NOTICED, "type": statement.type, SOURCES: [message.key]}
    if statement.type == RULE and message.companion:
        data[COMPANION] = message.companion
    key = digest(NOTICED, message.key, statement.text, length=20)
    return replace(message, key=key, kind=NOTE, text=statement.text, data=data)
