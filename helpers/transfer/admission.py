"""Decides for every kind of import whether an entry may be kept, and whether it is stored already."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple, TypeVar

from ..base import kinds
from ..base.model import ASSISTANT, DAY, MESSAGE, TITLE, USER, Entry, edited_stem
from ..base.text import digest, one_line
from ..intake import intake, sessions
from ..intake.caller import Caller
from ..intake.told_secrets import ToldSecrets
from ..store import entries, forgotten, imports, outbox, queries
from .run import FORGOTTEN, Run

T = TypeVar("T")

#: The length of an imported key. Those of live messages, and Honcho's ids, are shorter.
KEY_LENGTH = 24
#: Seconds by which capture may precede the time that the host logs for a message.
SLACK = 60.0
# The host's log keeps only the start and the end of a long message.
_COMPARED = 2_000
_AT_ONCE = 2_000
_MOST_CHARACTERS = 2_000_000


def is_live(key: str) -> bool:
    """Return whether a message was captured as it was said, on any machine, and not read from a file."""
    return len(edited_stem(key).removesuffix("--")) < KEY_LENGTH


def messages_in(db: sqlite3.Connection, *chats: str) -> list[Entry]:
    return queries.select(db, queries.EVERYONE, chat=chats, kind=MESSAGE, archived=None)


class Duplicate(NamedTuple):
    """A stored message that an arriving one may be a copy of, though their keys differ."""

    key: str
    time: float
    words: str


class Duplicates:
    """Pairs arriving messages with stored ones of the same words, one to one, as a word may be said twice."""

    def __init__(self, caller: Caller, stored: Iterable[Entry], arriving: Container[str] = ()) -> None:
        """Index the stored messages. One whose key is among the `arriving` is paired with no other."""
        self._arriving = arriving
        self._by_words: dict[str, list[Duplicate]] = defaultdict(list)
        self._answers: dict[str, Duplicate] = {}
        request = ""
        for entry in stored:
            # The settings may redact more today than when it was stored.
            copy = Duplicate(entry.key, entry.time, _words(entry.role, intake.clean(caller, entry.text)))
            self._by_words[copy.words].append(copy)
            if request and entry.role == ASSISTANT:
                self._answers[request] = copy
            request = entry.key if entry.role == USER else ""

    def take(self, role: str, cleaned: str, not_before: float = 0) -> Duplicate | None:
        """Return and use up a duplicate, but none that was captured live earlier than `not_before`."""
        copies = self._by_words.get(_words(role, cleaned), []) if self._by_words else []
        for index, copy in enumerate(copies):
            if (copy.time >= not_before or not is_live(copy.key)) and copy.key not in self._arriving:
                return copies.pop(index)
        return None

    def take_answer(self, request: Duplicate | None) -> Duplicate | None:
        """Return and use up the answer to a request, whatever its words, as Honcho may hold it cut short."""
        answer = self._answers.pop(request.key, None) if request else None
        if answer is None or answer.key in self._arriving or answer not in self._by_words[answer.words]:
            return None
        self._by_words[answer.words].remove(answer)
        return answer


def adopt(db: sqlite3.Connection, copy: Duplicate, key: str) -> str:
    """Give an imported copy the key that Honcho knows the message by, so that forgetting reaches both.

    Returns the key that the stored message then has.
    """
    if is_live(copy.key) or not is_live(key) or outbox.for_keys(db, [copy.key]) or forgotten.has(db, key):
        return copy.key
    entries.change_key(db, copy.key, key)
    return key


def in_chat(caller: Caller, chat: str, told: ToldSecrets) -> Caller:
    """Return the caller of an imported chat, which has a session of its own."""
    scope = replace(caller.scope, chat=chat)
    return replace(caller, scope=scope, session=sessions.name_for("chat", scope), told=told)


def may_keep(caller: Caller, kind: str, time: float, now: float) -> bool:
    """Return whether the settings of an entry's own project and profile admit it."""
    settings = caller.settings
    is_expired = kind == MESSAGE and 0 < settings.retention_days * DAY < now - time
    return settings.enabled and (
        not kinds.of(kind).is_gathered or (settings.save_messages and not is_expired)
    )


class Gate:
    """Lets entries into the store, within one transaction. Nothing is queued for Honcho."""

    def __init__(
        self, db: sqlite3.Connection, run: Run, other_chats: Collection[str] = (), copied: float = 0
    ) -> None:
        """Prepare the checks. `other_chats` are those that the chat was copied from, at the time `copied`."""
        self._db = db
        self._run = run
        self._other_chats = other_chats
        self.has_marks = forgotten.has_marks(db)
        self._until = cache(partial(forgotten.chat_until, db))
        self._words = cache(lambda person: forgotten.words_filter(db, forgotten.speaker(person)))
        self._inherited = min(copied, max(map(self._until, other_chats), default=-1))

    def went_with_its_chat(self, entry: Entry) -> bool:
        """Return whether its chat was forgotten after it was said, though it may never have been stored."""
        return self.has_marks and entry.time <= max(self._inherited, self._until(entry.scope.chat))

    def holds_forgotten_words(self, entry: Entry) -> bool:
        return self._words(entry.scope.person)(entry.text, entry.time)

    def is_forgotten(self, entry: Entry, *, by_words: bool = True) -> bool:
        """Return whether it was forgotten, or drawn from what was, or its chat was private."""
        copies = (replace(entry, scope=replace(entry.scope, chat=chat)) for chat in self._other_chats)
        marks = [entry.key, *entry.sources]
        marks += map(forgotten.content_mark, (entry, *copies) if by_words else ())
        if kinds.of(entry.kind).is_gathered:
            marks.append(forgotten.private_mark(entry.scope.chat))
        return self.went_with_its_chat(entry) or forgotten.has_any(self._db, marks)

    def admit(
        self, arriving: Sequence[Entry], archived: Container[str] = (), *, by_words: bool = True
    ) -> list[Entry]:
        """Store and return the new entries. Without `by_words`, a forgotten duplicate keeps none out."""
        db, run, tally = self._db, self._run, self._run.tally
        wanted = [e for e in arriving if not (self.has_marks and self.is_forgotten(e, by_words=by_words))]
        added = run.would_add(db, wanted) if tally.is_dry else entries.add_all(db, wanted)
        entries.archive(db, *(entry.key for entry in added if entry.key in archived))
        if added and run.is_undoable:
            imports.add(db, run.number(db), (entry.key for entry in added))
        # A chat's title is not worth the user's counting.
        given, kept, new = ([e for e in each if e.kind != TITLE] for each in (arriving, wanted, added))
        tally.skip(FORGOTTEN, len(given) - len(kept))
        tally.known += len(kept) - len(new)
        tally.count(new, run.now)
        return added


def batches(stream: Iterable[T], text_of: Callable[[T], str]) -> Iterator[list[T]]:
    """Group items in lists small enough to hold up no other writer."""
    batch: list[T] = []
    characters = 0
    for item in stream:
        batch.append(item)
        characters += len(text_of(item))
        if len(batch) == _AT_ONCE or characters > _MOST_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _words(role: str, text: str) -> str:
    return digest(role, one_line(text.lstrip()[:_COMPARED]), length=16)
