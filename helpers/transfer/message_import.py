"""Turns the messages that a format's reader finds into entries, and stores those that are new."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

from ..base.model import ASSISTANT, DAY, MESSAGE, SOURCES, TITLE, USER, Entry
from ..base.text import clip, digest
from ..entries.echoes import PrivatePart
from ..intake import intake
from ..intake.redaction import MOST_WITHHELD, split_private
from ..intake.told_secrets import ToldSecrets
from ..store import imports, queries
from . import admission
from .admission import KEY_LENGTH, Duplicates, Gate
from .formats.reader import WORDLESS, Message
from .run import FORGOTTEN, NOT_WANTED, PRIVATE, Run
from .times import is_local

_LONGEST_TITLE = 200
# Time zones differ by quarters of an hour.
_QUARTER = 900
_start_for = lru_cache(maxsize=256)(partial(digest, length=8))


class PendingMessage(NamedTuple):
    """A redacted message that is ready to be stored, with what the reader found."""

    entry: Entry
    found: Message
    title: str


class MessageImport:
    """Imports the messages of one run."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._live_chats = run.store.read(imports.chats_with_keys_shorter_than, KEY_LENGTH)
        self._known_chats = run.store.read(queries.distinct, queries.EVERYTHING, "chat", archived=None)
        self._copies: dict[str, Duplicates] = {}
        self._by_words: dict[str, dict[tuple[str, str], dict[str, float]]] = {}
        #: By chat: the private passages that an answer may repeat, and the request that it answers.
        self._withheld: dict[str, tuple[tuple[str, ...], str]] = {}
        #: In a dry run, the coding agents' prompts that would have been stored, which a history repeats.
        self._unstored: dict[str, list[Entry]] = defaultdict(list)
        self._titled = ("", "")
        # A few names stand on every line.
        self._clean_name = lru_cache(maxsize=64)(partial(intake.clean, run.caller))
        told = ToldSecrets()
        self._place = lru_cache(256)(lambda chat, at: admission.in_chat(run.caller_at(at), chat, told))
        #: Someone may really say the same thing twice, so each file's repeats are counted.
        self.repeats: dict[int, int] = {}

    def prepare(self, found: Message) -> PendingMessage | None:
        """Return the message as a redacted entry, or count why it is left out."""
        run, (withheld, request) = self._run, self._withheld.get(found.chat, ((), ""))
        if found.role == USER and "<" in found.text:
            withheld = (*withheld, *split_private(found.text)[1])[-MOST_WITHHELD:]
        caller = self._place(found.chat, found.folder)
        caller = replace(caller, withheld=withheld) if withheld else caller
        text = intake.clean(caller, found.text)
        time = run.dated(found.time)
        if withheld and found.role == USER:
            self._withheld[found.chat] = withheld, text
        key = self._key(found, caller.scope.person)
        private = PrivatePart(withheld, (), [request], True) if withheld and found.role == ASSISTANT else None
        if not text:
            run.tally.skip(PRIVATE if found.text.strip() else WORDLESS)
        elif not admission.may_keep(caller, MESSAGE, time, run.now):
            run.tally.skip(NOT_WANTED)
        elif private and private.objection(text):
            run.tally.skip(PRIVATE)
        else:
            name, title, source_id = self._clean_name(found.name), "", found.source_id[:1_000]
            # A title sums up the whole chat, and so what was private in it.
            if found.title and not withheld and self._titled != (found.chat, found.title):
                self._titled = found.chat, found.title
                title = intake.clean(caller, found.title)
            entry = Entry(key, MESSAGE, text, time, caller.scope, found.role, name, caller.session, source_id)
            return PendingMessage(entry, found, title)
        return None

    def store(self, db: sqlite3.Connection, messages: Sequence[PendingMessage]) -> None:
        gate, tally = Gate(db, self._run), self._run.tally
        known = queries.known_keys(db, (each.entry.key for each in messages), set_aside=False)
        for each in (each for each in messages if each.entry.key in known):
            self._times_of(db, each).pop(each.entry.key, None)
        unknown = (each for each in messages if each.entry.key not in known)
        new = [each for each in unknown if not self._has_duplicate(db, each, known)]
        kept = [each for each in new if each.found.is_own or not gate.holds_forgotten_words(each.entry)]
        tally.known += len(messages) - len(new)
        tally.skip(FORGOTTEN, len(new) - len(kept))
        added = {entry.key for entry in gate.admit([each.entry for each in kept])}
        for each in kept if tally.is_dry else ():
            if each.found.folder[0] and each.entry.role == USER and not each.found.is_from_history:
                self._unstored[each.found.chat].append(each.entry)
        titles = (_title_of(each) for each in kept if each.title and each.entry.key in added)
        gate.admit([title for title in titles if not gate.holds_forgotten_words(title)])

    def _key(self, found: Message, person: str) -> str:
        # Other programs copy a message, with its id, into each chat that branches off or is resumed.
        chat = found.chat if found.is_own or not found.source_id else ""
        is_stamped = not found.source_id if found.is_own else bool(found.source_id)
        stamp = f"{int(found.time):08x}" if is_stamped and found.time is not None else ""
        # Keys that start alike lie together in the store's index, which keeps a large import linear.
        start = stamp[-8:] or _start_for(chat)
        key = start + digest(person, chat, found.source_id, found.role, found.text, length=KEY_LENGTH - 8)
        if not found.source_id:
            number = int(key, 16)
            self.repeats[number] = count = self.repeats.get(number, 0) + 1
            if count > 1:
                key = start + digest(key, str(count), length=KEY_LENGTH - 8)
        # With a key as short as a live message's, it is known by its words when its session is imported.
        return key[: KEY_LENGTH - 4] if found.is_from_history else key

    def _has_duplicate(self, db: sqlite3.Connection, message: PendingMessage, known: set[str]) -> bool:
        """Return whether the message is stored under another key, or was imported in another time zone."""
        entry, chat, is_from_history = message.entry, message.found.chat, message.found.is_from_history
        if chat in self._live_chats or is_from_history:
            if (name := f"{chat} {is_from_history}") not in self._copies:
                stored = admission.messages_in(db, chat) + self._unstored[chat]
                others = (each for each in stored if is_from_history or admission.is_live(each.key))
                self._copies[name] = Duplicates(self._run.caller, others, known)
            # The file's times may be in another zone than they are read in.
            since = 0 if entry.time == self._run.now else entry.time - DAY
            if self._copies[name].take(entry.role, entry.text, since):
                return True
        times = self._times_of(db, message)
        for key, time in times.items():
            if 0 < abs(time - entry.time) < DAY and not (time - entry.time) % _QUARTER:
                del times[key]
                return True
        return False

    def _times_of(self, db: sqlite3.Connection, message: PendingMessage) -> dict[str, float]:
        """Return by key when the chat had these words before this import, if their time has no zone."""
        entry, chat = message.entry, message.found.chat
        if chat not in self._known_chats or not is_local(message.found.stamp):
            return {}
        if chat not in self._by_words:
            self._by_words[chat] = defaultdict(dict)
            for each in admission.messages_in(db, chat):
                self._by_words[chat][each.role, digest(each.text)][each.key] = each.time
        return self._by_words[chat][entry.role, digest(entry.text)]


def _title_of(pending: PendingMessage) -> Entry:
    message, title = pending.entry, clip(pending.title, _LONGEST_TITLE)
    key = digest(TITLE, message.scope.person, message.scope.chat, title)
    return replace(message, key=key, kind=TITLE, text=title, data={SOURCES: [message.key]})
