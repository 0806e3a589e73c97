"""Copies the messages of a Honcho workspace into the store, as already delivered."""

import json
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from ..base.model import ASSISTANT, COMPANION, MESSAGE, OWNER, USER, Destination, Entry
from ..base.text import counted, storable
from ..intake import intake
from ..intake.caller import Caller, peer_of
from ..intake.redaction import PatternTooSlow
from ..remote import errors, wire
from ..remote.errors import RemoteError
from ..remote.links import Links
from ..store import dump, entries, inventory, outbox
from ..store.outbox import Row
from ..store.store import Store
from . import admission, chat_file
from .admission import Twin, Twins
from .run import Run

T = TypeVar("T")

_PLAIN_PEER = re.compile(r"(telegram-group|telegram|whatsapp)-(-?\d+)")
_COMPANION = re.compile(r"companion-(.+)")
_PASSING = (errors.RATE_LIMITED, errors.OVERLOADED, errors.GARBLED)
_ATTEMPTS = 4
_LONGEST_PAUSE = 30.0


class Pull:
    """One workspace, read as `caller`."""

    def __init__(
        self,
        store: Store,
        links: Links,
        run: Run,
        caller: Caller,
        pause: Callable[[float], None] = time.sleep,
    ) -> None:
        assert caller.destination
        self._store = store
        self._run = run
        self._caller = caller
        self._destination: Destination = caller.destination
        self._link = links.get(self._destination.url, self._destination.workspace, caller.settings.api_key)
        self._pause = pause
        with store.reading() as db:
            people = {scope.person for scope in inventory.scopes(db)} | {run.caller.scope.person}
        self._people = {peer_of(person): person for person in people - {OWNER}}
        self._people[caller.settings.user_peer] = OWNER
        self._strangers: Counter[str] = Counter()

    def carry_out(self) -> None:
        run, place = self._run, f"Workspace {self._destination.workspace}"
        try:
            gateway = self._link.writer()
            sessions = self._patiently(gateway.sessions)
            run.total += len(sessions)
            run.advance(0)
            for session in sessions:
                try:
                    self._store_session(session, self._patiently(partial(gateway.messages, session)))
                except PatternTooSlow as problem:
                    run.fault(f"{place}, session {session}: {problem}")
                run.advance(1)
        except RemoteError as error:
            run.fault(f"{place}: {error} What came before is stored; pull again for the rest.")
        if self._strangers:
            names = ", ".join(peer for peer, _ in self._strangers.most_common(5))
            run.tally.remarks.append(
                f"Left out {counted(self._strangers.total(), 'message')} of peers that are unknown here: "
                f"{names}. If one is you, set user_peer to it; if one is an email sender, pull with --person."
            )

    def _patiently(self, request: Callable[[], T]) -> T:
        for attempt in range(1, _ATTEMPTS):
            try:
                return request()
            except RemoteError as error:
                if error.kind not in _PASSING:
                    raise
                self._pause(min(_LONGEST_PAUSE, error.retry_after or attempt))
        return request()

    def _store_session(self, session: str, messages: Sequence[wire.Message]) -> None:
        twins: dict[str, Twins] = {}
        found = list(self._entries(session, messages))
        keys = {entry.key for entry, _ in found}
        twin: Twin | None = None
        for batch in admission.batches((pair, len(pair[0].text)) for pair in found):
            with self._store.writing() as db:
                gate = admission.Gate(db, self._run.tally)
                known = entries.known_keys(db, (entry.key for entry, _ in batch))
                for entry, row in batch:
                    if (chat := entry.scope.chat) not in twins and entry.key not in known:
                        twins[chat] = Twins(self._caller, dump.messages_of(db, [chat]), keys)
                    twin = None if entry.key in known else _twin_of(entry, twins[chat], twin)
                    if twin or entry.key in known:
                        self._run.tally.known += 1
                    elif not gate.admit(entry):
                        continue
                    key = admission.adopt(db, twin, entry.key) if twin else entry.key
                    dump.add_delivery(db, replace(row, key=key))

    def _entries(self, session: str, messages: Sequence[wire.Message]) -> Iterator[tuple[Entry, Row]]:
        run, agent, about = self._run, self._caller.settings.agent_peer, ""
        for key, parts in _by_entry(messages).items():
            first, labels = parts[0], parts[0].metadata
            companion = storable(found[1]) if (found := _COMPANION.fullmatch(first.peer)) else ""
            # Other tools do not say whom an agent answers: it is whoever spoke last.
            about = labels.get(wire.ABOUT) or (about if companion or first.peer == agent else first.peer)
            role = USER if first.peer == about and not companion else ASSISTANT
            if not (person := self._person(about)):
                self._strangers.update([about] if about else [])
                run.tally.left_out += 1
                continue
            scope = self._caller.scope
            # An isolated project's workspace holds nothing else.
            project = scope.project if scope.isolated else storable(labels.get(wire.PROJECT, ""))
            caller = run.caller_in(person, project, companion)
            text = "".join(part.text for part in parts).replace("<\u200b|", "<|")
            text = intake.clean(caller, text if first.key else _unwrapped(text, role))
            if not (text and admission.may_keep(caller, MESSAGE, first.time, run.now)):
                run.tally.left_out += 1
                continue
            scope = replace(
                caller.scope, chat=storable(labels.get(wire.CHAT) or session.removeprefix("chat-"))
            )
            name = intake.clean(caller, labels.get(wire.NAME, ""))
            sent = (outbox.ADD_MESSAGE, key, first.peer, about, 0, outbox.SENT, len(parts), 0, "")
            data = {COMPANION: companion} if companion else {}
            entry = Entry(key, MESSAGE, text, max(0.0, first.time), scope, role, name, session, data=data)
            yield entry, Row(0, self._destination, session, *sent)

    def _person(self, peer: str) -> str:
        plain = _PLAIN_PEER.fullmatch(peer)
        return self._people.get(peer) or (f"{plain[1]}:{plain[2]}" if plain else "")


def _twin_of(entry: Entry, twins: Twins, before: Twin | None) -> Twin | None:
    """`before` is the twin of the message before this one."""
    twin = twins.take(entry.role, entry.text, entry.time - admission.SLACK)
    return twin or (twins.take_answer(before) if entry.role == ASSISTANT else None)


def _by_entry(messages: Sequence[wire.Message]) -> dict[str, list[wire.Message]]:
    """A long entry was sent in parts, and a resend that raced a slow server left two copies."""
    parts: dict[str, dict[str, wire.Message]] = defaultdict(dict)
    for message in messages:
        parts[storable(message.entry_key or message.id)].setdefault(message.key, message)
    return {key: list(found.values()) for key, found in parts.items()}


def _unwrapped(text: str, role: str) -> str:
    """Another plugin may have uploaded the host's raw history, with thoughts and tools' output."""
    if not text.lstrip().startswith("{"):
        return text
    if role == ASSISTANT:
        return chat_file.final_answer(text)
    try:
        fields = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return "" if re.match(r"""\s*\{\s*["'](tool_name|system_warning)["']""", text) else text
    if fields.keys() & {"tool_name", "system_warning"}:
        return ""
    return str(fields.get("user_message") or fields.get("user_intervention") or text)
