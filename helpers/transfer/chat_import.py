"""Stores the host's saved chats, by the rules that live capture follows."""

import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import groupby
from pathlib import Path

from ..base.coerce import to_dict, to_list, to_text
from ..base.errors import BadInput
from ..base.model import ASSISTANT, COMPANION, MESSAGE, OWNER, USER, Entry
from ..base.sanitising import without_blocks
from ..base.text import digest, sentences
from ..entries import echoes
from ..entries.echoes import PrivatePart
from ..intake import intake, speakers
from ..intake.caller import Caller
from ..intake.own_commands import OWN_COMMAND
from ..intake.redaction import redact, split_private
from ..intake.speakers import MessageSource
from ..intake.told_secrets import ToldSecrets
from ..store import forgotten, queries
from ..store.terms import terms
from . import admission, chat_file, sources
from .admission import KEY_LENGTH, Duplicates
from .chat_file import ChatFile, ChatMessage
from .run import FORGOTTEN, NOT_WANTED, PRIVATE, Run
from .sources import Source

# The file does not say which source a message came through, but the host words its own prompts so.
_SOURCES = (
    (re.compile(r"## Task:\n|## Context:\n.*\n\n## Task:\n", re.DOTALL), MessageSource.SCHEDULER),
    (re.compile(r"# Plugin (Security Scan|Validation Review)\n"), MessageSource.AGENT),
    (re.compile(r'[\s`json{]{0,20}"system_message": "Nudged - continue"'), MessageSource.NUDGE),
)
_IDENTITY = re.compile(r'"(id|created_at)"\s*:\s*"([^"]*)"')


@dataclass(frozen=True, slots=True)
class _Pending:
    entry: Entry
    #: The keys that it may have had in an earlier state of the file, and its own.
    keys: tuple[str, ...]
    #: Its text if live capture, which saw the source, took a header line for the owner's own words.
    whole: str
    #: Its text without today's secrets and patterns, which are often added after forgetting a message.
    bare: Callable[[], str]
    is_timed: bool


class _ForgottenTurns:
    """Finds forgotten messages and the answers that repeat them. It must be given them oldest first."""

    def __init__(self) -> None:
        self._values: dict[str, list[echoes.Value]] = defaultdict(list)
        self._is_reply = False

    def keep_out(self, db: sqlite3.Connection, gate: admission.Gate, message: _Pending) -> bool:
        if gate.went_with_its_chat(message.entry):
            # A branch holds it under the same keys, and may not know where it came from.
            forgotten.add(db, message.keys)
        wordings = (replace(message.entry, text=text) for text in {message.whole, message.bare()})
        return (
            self._is_forgotten(db, message.entry)
            or forgotten.has_any(db, message.keys)
            or any(map(gate.is_forgotten, wordings))
        )

    def _is_forgotten(self, db: sqlite3.Connection, entry: Entry) -> bool:
        person = entry.scope.person
        if any(entry.time <= forgotten.chat_until(db, forgotten.speaker(who)) for who in (person, "")):
            return True
        holds = forgotten.words_filter(db, forgotten.speaker(person))
        is_reply, is_forgotten = self._is_reply, holds(entry.text, entry.time)
        self._is_reply = is_forgotten and entry.role == USER
        if entry.role != USER:
            held = set(terms(entry.text)) if self._values[person] else set()
            return is_forgotten or is_reply or any(value.terms <= held for value in self._values[person])
        if is_forgotten:
            said = "\n".join(each for each in sentences(entry.text) if holds(each, entry.time))
            values = echoes.values_in(echoes.stated(said))
            self._values[person] += [value for value in values if value.is_distinctive]
        return is_forgotten


@dataclass(eq=False)
class _Chat:
    """A chat's messages on their way into the store."""

    run: Run
    name: str
    files: Sequence[ChatFile]
    messages: Sequence[_Pending]
    #: The keys of those that were not stored when the first of them came.
    _fresh: set[str] | None = None

    def store(self, db: sqlite3.Connection, some: Sequence[_Pending], turns: _ForgottenTurns) -> None:
        run, first = self.run, self.files[0]
        # Live capture has seen the same history under these ids.
        ids = (to_text(name) for file in self.files for name in to_list(file.state.get("ids")))
        parents = set(ids) - {first.id, ""}
        if self._fresh is None:
            keys = (key for message in self.messages for key in message.keys)
            known = queries.known_keys(db, keys, set_aside=False)
            stored = [each for each in admission.messages_in(db, first.id, *parents) if each.key not in known]
            copies = Duplicates(_caller(self.files[-1], run, OWNER), stored)
            self._fresh = set(_not_yet_stored(self.messages, known, copies))
        gate = admission.Gate(db, run, parents, first.created or 0)
        new = [each for each in some if each.entry.key in self._fresh]
        kept = [each.entry for each in new if not (gate.has_marks and turns.keep_out(db, gate, each))]
        run.tally.known += len(some) - len(new)
        run.tally.skip(FORGOTTEN, len(new) - len(kept))
        gate.admit(kept)


def store_chats(run: Run, files: Sequence[Source]) -> set[tuple[str, Path]]:
    """Store the chats, and return each with the files on disk that hold it."""
    by_chat: dict[str, list[Source]] = defaultdict(list)
    # A branch is younger than its parent, so what they share is filed under the parent.
    for (_, chat), source in sorted(zip(map(_identity, files), files, strict=True), key=lambda pair: pair[0]):
        by_chat[chat or source.name].append(source)
    turns = _ForgottenTurns()
    chats = (chat for group in by_chat.values() for chat in _read(run, group))
    pending = ((chat, message) for chat in chats for message in chat.messages)
    # A batch may span many chats, as each commit waits for the disk.
    for batch in admission.batches(pending, lambda pair: pair[1].entry.text):
        # Only now, as live capture goes on beside the import.
        run.store.fold()
        with run.writing() as db:
            for chat, pairs in groupby(batch, lambda pair: pair[0]):
                with run.reporting(chat.name):
                    chat.store(db, [message for _, message in pairs], turns)
    return {(chat, source.path) for chat, group in by_chat.items() for source in group if source.path}


def _identity(source: Source) -> tuple[str, str]:
    """Return when the chat was made, and its id, from the start of its file."""
    fields: dict[str, str] = {}
    # A fault is reported when the whole file is read.
    with suppress(BadInput), sources.readable():
        fields = dict(_IDENTITY.findall(source.head().partition('"agents"')[0]))
    return fields.get("created_at", ""), fields.get("id", "")


def _read(run: Run, group: Sequence[Source]) -> Iterator[_Chat]:
    """Yield the chat of which these files are states, such as before and after a compaction."""
    files = []
    for source in group:
        with run.reporting(source.name), source.text() as file:
            if source.size > chat_file.LARGEST:
                raise BadInput(f"is larger than {chat_file.LARGEST // 10**6} MB")
            files.append(chat_file.parse(file.read().removeprefix("\ufeff")))
    files.sort(key=lambda file: file.beginning)
    # A file that cannot be read may be the one that says the chat is private.
    if len(files) == len(group):
        if any(file.state.get("private") or file.state.get("was_private") for file in files):
            with run.writing() as db:
                # An older copy of the chat does not say so.
                forgotten.add(db, [forgotten.private_mark(files[0].id)])
            run.tally.skip(PRIVATE, sum(len(_spoken(file)) for file in files))
        else:
            with run.reporting(group[0].name):
                withheld: list[str] = []
                found = {each.entry.key: each for file in files for each in _messages(file, run, withheld)}
                yield _Chat(run, group[0].name, files, list(found.values()))
    run.advance(sum(source.size for source in group))


def _not_yet_stored(messages: Sequence[_Pending], known: set[str], copies: Duplicates) -> Iterator[str]:
    follows_live = False
    for message in messages:
        entry, copy = message.entry, None
        if known.isdisjoint(message.keys):
            since = entry.time - admission.SLACK if message.is_timed else 0
            copy = copies.take(entry.role, entry.text, since) or copies.take(entry.role, message.whole, since)
            # Capture has dealt with the answer to a request that it saw, and may have worded it otherwise.
            if not (copy or (follows_live and entry.role == ASSISTANT)):
                yield entry.key
        if entry.role == USER:
            follows_live = copy is not None and admission.is_live(copy.key)


def _spoken(chat: ChatFile) -> list[tuple[ChatMessage, str, str]]:
    """Return the messages that are somebody's words, each with its sender and without a channel's header."""
    spoken: list[tuple[ChatMessage, str, str]] = []
    sender, is_answering = "", False
    for said in () if chat.is_automated else chat.said:
        if said.role == ASSISTANT:
            spoken += [(said, sender, said.text)] if is_answering else []
            continue
        via = next((via for pattern, via in _SOURCES if pattern.match(said.text)), MessageSource.QUEUE)
        is_blank = not (said.text.strip() or said.has_attachments)
        if via is MessageSource.NUDGE or is_blank or OWN_COMMAND.fullmatch(said.text):
            continue
        speaker = speakers.classify(said.text, via, chat.id, chat.data, OWNER)
        words = speaker.words if said.text.strip() else ""
        if speaker.sender == OWNER and not said.time and speakers.channel_sender(chat.id, chat.data):
            # Unlogged and without a header, it may be the owner's or the channel's command: neither gets it.
            words = None
        sender, is_answering = speaker.sender, words is not None
        spoken += [(said, sender, words)] if words else []
    return spoken


def _caller(chat: ChatFile, run: Run, sender: str) -> Caller:
    """Return the chat's caller. A chat that has spoken in an isolated project stays isolated."""
    spoke_in = map(to_text, to_list(chat.state.get("projects")))
    isolated_in = chat.state.get("isolated_in") or next(
        (name for name in spoke_in if run.caller_in(sender, name, chat.profile).scope.isolated), ""
    )
    project = isolated_in or chat.data.get("project")
    caller = run.caller_in(sender, to_text(project), chat.profile)
    if isolated_in and caller.scope.project:
        return replace(caller, scope=replace(caller.scope, isolated=True))
    return caller


def _messages(chat: ChatFile, run: Run, withheld: list[str]) -> Iterator[_Pending]:
    shown = [to_text(to_dict(chat.state.get("briefing")).get("text"))]
    # What the log no longer holds is dated by what precedes it. A branch is younger than its history.
    time = min(filter(None, [chat.created, chat.beginning, run.now]))
    repeats: Counter[str] = Counter()
    public: list[str] = []
    told = ToldSecrets()
    part = chat.state.get("private_part")
    is_whole = not isinstance(part, dict) or part.get("log") == chat.family
    caller_of = cache(lambda sender: admission.in_chat(_caller(chat, run, sender), chat.id, told))
    for said, sender, words in _spoken(chat):
        time = run.dated(said.time or time)
        withheld += split_private(said.text)[1] if said.role == USER else []
        caller = replace(caller_of(sender), withheld=tuple(withheld)) if withheld else caller_of(sender)
        cleaned = intake.clean(caller, words, shown)
        if said.role == USER:
            public.append(cleaned)
        elif (withheld or not is_whole) and PrivatePart(withheld, (), public, is_whole).objection(cleaned):
            cleaned = ""
        if not (cleaned and admission.may_keep(caller, MESSAGE, time, run.now)):
            run.tally.skip(NOT_WANTED if cleaned else PRIVATE)
            continue
        # No key depends on the chat's id, so a branch's copy of a message has the original's key.
        repeats[gist := digest(said.role, said.text.strip()[:200])] += 1
        names = [str(name) for name in (said.id, said.time) if name]
        names = names or [f"{chat.family or chat.id} {repeats[gist]}"]
        keys = [digest(gist, name, length=KEY_LENGTH) for name in names]
        data = {COMPANION: caller.companion} if caller.companion else {}
        entry = Entry(
            keys[0], MESSAGE, cleaned, time, caller.scope, said.role, "", caller.session, said.id, data
        )
        whole = cleaned if words == said.text else intake.clean(caller, said.text, shown)
        bare = partial(redact, without_blocks(words, shown), {}, (), caller.withheld)
        yield _Pending(entry, tuple(keys), whole, bare, said.time is not None)
