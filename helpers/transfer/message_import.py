"""Stores the messages that a format's reader finds, in batches, and hands the rest to `NoteImport`."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from ..base.errors import Problem
from ..base.model import ASSISTANT, DAY, MESSAGE, SOURCES, TITLE, USER, Entry, Scope
from ..base.step import Step
from ..base.text import clip, digest
from ..entries.echoes import PrivatePart
from ..intake import intake, sessions
from ..intake.caller import Caller
from ..intake.redaction import split_private
from ..intake.told_secrets import ToldSecrets
from ..store import imports, queries, transcripts
from . import admission
from .admission import KEY_LENGTH, Duplicates, Gate
from .formats.reader import WORDLESS, FoundNote, Message, Skipped
from .formats.table import Format
from .note_import import NoteImport
from .run import FORGOTTEN, NOT_WANTED, PRIVATE, Run
from .sources import Source

_MOST_WITHHELD = 50
_LONGEST_TITLE = 200
# Time zones differ by quarters of an hour.
_QUARTER = 900


@dataclass(frozen=True, slots=True)
class _Pending:
    entry: Entry
    title: str
    is_local: bool


class MessageImport:
    """Imports the files of one run."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._notes = NoteImport(run)
        with run.store.reading() as db:
            self._live_chats = imports.chats_with_keys_shorter_than(db, KEY_LENGTH)
            self._known_chats = queries.distinct(db, queries.EVERYTHING, "chat", archived=None)
        self._copies: dict[str, Duplicates] = {}
        self._by_words: dict[str, dict[tuple[str, str], dict[str, float]]] = {}
        #: By chat: the private passages that an answer may repeat, and the request that it answers.
        self._withheld: dict[str, tuple[tuple[str, ...], str]] = {}
        self._told = ToldSecrets()
        self._titled = ("", "")
        # A few names stand on every line.
        self._clean_name = lru_cache(maxsize=64)(partial(intake.clean, run.caller))

    def store_file(self, source: Source, found: Format) -> None:
        self._run.tally.formats[found.label] += 1
        self._by_words.clear()
        self._with_steps: set[str] = set()
        # Someone may really say the same thing twice, so each file's repeats are counted.
        with closing(imports.KeyCounter()) as self._repeats:
            for batch in admission.batches(self._read(source, found)):
                if messages := [each for each in batch if isinstance(each, _Pending)]:
                    self._store_messages(messages, found)
                self._notes.add([each for each in batch if isinstance(each, FoundNote)], source, found.label)
        self._notes.retire_replaced()
        for chat in self._with_steps if source.path else ():
            with self._run.writing() as db:
                transcripts.add(db, chat, os.path.abspath(str(source.path)))

    def _read(self, source: Source, found: Format) -> Iterator[tuple[_Pending | FoundNote, int]]:
        for number, each in found.read(source, self._run):
            if isinstance(each, Skipped):
                self._run.tally.skip(each.reason, each.count)
            elif isinstance(each, FoundNote):
                yield each, len(each.text)
            elif isinstance(each, Step):
                self._with_steps.add(each.chat)
            else:
                try:
                    message = self._message(each, found.is_own)
                except Problem as problem:
                    self._run.fault(f"{source.name}:{number}: {problem}")
                    continue
                yield from [(message, len(each.text))] if message else []

    def _message(self, line: Message, is_own: bool) -> _Pending | None:
        run, (withheld, request) = self._run, self._withheld.get(line.chat, ((), ""))
        if line.role == USER and "<" in line.text:
            withheld = (*withheld, *split_private(line.text)[1])[-_MOST_WITHHELD:]
        caller = run.caller_at(line.folder)
        caller = replace(caller, withheld=withheld) if withheld else caller
        text = self._told.hide(line.chat, line.text, intake.clean(caller, line.text))
        time = run.now if line.time is None else line.time
        if withheld and line.role == USER:
            self._withheld[line.chat] = withheld, text
        key = self._key(line, caller, is_own)
        if not text:
            run.tally.skip(PRIVATE if line.text.strip() else WORDLESS)
        elif not admission.may_keep(caller, MESSAGE, time, run.now):
            run.tally.skip(NOT_WANTED)
        elif (
            withheld and line.role == ASSISTANT and PrivatePart(withheld, (), [request], True).objection(text)
        ):
            run.tally.skip(PRIVATE)
        else:
            scope, session = _scope_and_session(caller.scope, line.chat)
            name, title = self._clean_name(line.name), ""
            # A title sums up the whole chat, and so what was private in it.
            if line.title and not withheld and self._titled != (line.chat, line.title):
                self._titled = line.chat, line.title
                title = self._told.hide(line.chat, "", intake.clean(caller, line.title))
                title = clip(title, _LONGEST_TITLE)
            entry = Entry(key, MESSAGE, text, time, scope, line.role, name, session, line.source_id[:1_000])
            return _Pending(entry, title, line.is_local and not line.source_id)
        return None

    def _key(self, line: Message, caller: Caller, is_own: bool) -> str:
        # Other programs copy a message, with its id, into each chat that branches off or is resumed.
        chat = line.chat if is_own or not line.source_id else ""
        is_stamped = not line.source_id if is_own else bool(line.source_id)
        stamp = f"{int(line.time):08x}" if is_stamped and line.time is not None else ""
        # Keys that start alike lie together in the store's index, which keeps a large import linear.
        start = stamp[-8:] or digest(chat, length=8)
        key = start + digest(
            caller.scope.person, chat, line.source_id, line.role, line.text, length=KEY_LENGTH - 8
        )
        if not line.source_id and (count := self._repeats.count(key)) > 1:
            key = start + digest(key, str(count), length=KEY_LENGTH - 8)
        return key

    def _store_messages(self, messages: list[_Pending], found: Format) -> None:
        run = self._run
        with run.writing() as db:
            gate = Gate(db, run)
            known = queries.known_keys(db, (each.entry.key for each in messages), set_aside=False)
            for entry in (each.entry for each in messages if each.is_local and each.entry.key in known):
                self._times_of(db, entry).pop(entry.key, None)
            for message in messages:
                entry = message.entry
                if entry.key in known or self._has_duplicate(db, message):
                    run.tally.known += 1
                elif not found.is_own and gate.holds_forgotten_words(entry):
                    run.tally.skip(FORGOTTEN)
                elif gate.admit(entry) and message.title:
                    title = _title_of(entry, message.title)
                    if not gate.holds_forgotten_words(title):
                        gate.admit(title)

    def _has_duplicate(self, db: sqlite3.Connection, message: _Pending) -> bool:
        """Return whether the message was captured live, or imported before in another time zone."""
        entry, chat = message.entry, message.entry.scope.chat
        if chat in self._live_chats:
            if chat not in self._copies:
                live = (each for each in admission.messages_in(db, chat) if admission.is_live(each.key))
                self._copies[chat] = Duplicates(self._run.caller, live)
            # The file's times may be in another zone than they are read in.
            since = 0 if entry.time == self._run.now else entry.time - DAY
            if self._copies[chat].take(entry.role, entry.text, since):
                return True
        times = self._times_of(db, entry) if message.is_local else {}
        for key, time in times.items():
            if 0 < abs(time - entry.time) < DAY and not (time - entry.time) % _QUARTER:
                del times[key]
                return True
        return False

    def _times_of(self, db: sqlite3.Connection, entry: Entry) -> dict[str, float]:
        """Return by key the times of the chat's messages with these words, from before this import."""
        if (chat := entry.scope.chat) not in self._known_chats:
            return {}
        if chat not in self._by_words:
            self._by_words[chat] = defaultdict(dict)
            for each in admission.messages_in(db, chat):
                self._by_words[chat][each.role, digest(each.text)][each.key] = each.time
        return self._by_words[chat][entry.role, digest(entry.text)]


def _title_of(message: Entry, title: str) -> Entry:
    key = digest(TITLE, message.scope.person, message.scope.chat, title)
    return replace(message, key=key, kind=TITLE, text=title, data={SOURCES: [message.key]})


@lru_cache(maxsize=64)
def _scope_and_session(scope: Scope, chat: str) -> tuple[Scope, str]:
    scope = replace(scope, chat=chat)
    return scope, sessions.name_for("chat", scope)
