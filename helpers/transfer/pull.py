"""Stores the messages of a session in Honcho, as already delivered."""

import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ..base.coerce import from_json
from ..base.data import with_data
from ..base.model import ASSISTANT, COMPANION, MESSAGE, OWNER, USER, Destination, Entry
from ..base.text import counted, storable
from ..intake import intake
from ..intake.caller import Caller, peer_of
from ..remote import wire
from ..store import outbox, queries, shared
from ..store.outbox import Row
from . import admission, chat_file
from .admission import Duplicate, Duplicates
from .run import Run

_PLAIN_PEER = re.compile(r"(telegram-group|telegram|whatsapp)-(-?\d+)")
_COMPANION = re.compile(r"companion-(.+)")


class Pull:
    """Turns one workspace's messages into entries, as `caller`. A session's pages are given in order."""

    def __init__(self, run: Run, caller: Caller, destination: Destination, people: Iterable[str]) -> None:
        self._run = run
        self._caller = caller
        self._destination = destination
        self._people = {peer_of(person): person for person in {*people, run.caller.scope.person} - {OWNER}}
        self._people[caller.settings.user_peer] = OWNER
        self._strangers: Counter[str] = Counter()
        self.begin_session()

    def begin_session(self) -> None:
        self._about = ""
        self._copies: dict[str, Duplicates] = {}
        self._copy: Duplicate | None = None

    def remarks(self) -> list[str]:
        names = ", ".join(peer for peer, _ in self._strangers.most_common(5))
        remark = (
            f"Left out {counted(self._strangers.total(), 'message')} of peers that are unknown here: "
            f"{names}. If one is you, set user_peer to it; if one is an email sender, pull with --person."
        )
        return [remark] if names else []

    def store(self, db: sqlite3.Connection, found: Sequence[tuple[Entry, Row]]) -> None:
        gate = admission.Gate(db, self._run)
        known = queries.known_keys(db, (entry.key for entry, _ in found))
        for entry, row in found:
            if (chat := entry.scope.chat) not in self._copies and entry.key not in known:
                stored = queries.select(db, queries.EVERYTHING, chat=chat, kind=MESSAGE, archived=None)
                there = outbox.keys_at(db, (each.key for each in stored), self._destination.place)
                stored = [each for each in stored if each.key not in there]
                self._copies[chat] = Duplicates(self._caller, stored, {other.key for other, _ in found})
            copy = self._copy = None if entry.key in known else self._duplicate_of(entry)
            if copy or entry.key in known:
                self._run.tally.known += 1
            else:
                marked = with_data(entry, **shared.marks_of(db, entry.key, self._destination.place))
                # The log names a forgotten message by its key, so the same words were said once more.
                is_named_by_key = row.detail == outbox.LOGGED and admission.is_live(entry.key)
                if not gate.admit([marked], by_words=not is_named_by_key):
                    continue
            outbox.add_delivery(db, replace(row, key=admission.adopt(db, copy, entry.key)) if copy else row)

    def read(self, session: str, messages: Sequence[wire.Message]) -> Iterator[tuple[Entry, Row]]:
        run, agent = self._run, self._caller.settings.agent_peer
        for key, parts in _by_entry(messages).items():
            first, labels = parts[0], {name: storable(value) for name, value in parts[0].metadata.items()}
            companion = storable(found[1]) if (found := _COMPANION.fullmatch(first.peer)) else ""
            # Other tools do not say whom an agent answers: it is whoever spoke last.
            is_agent = companion or first.peer == agent
            about = self._about = labels.get(wire.ABOUT) or (self._about if is_agent else first.peer)
            role = USER if first.peer == about and not companion else ASSISTANT
            if not (person := self.person(about, labels.get(wire.PERSON, ""))):
                self._strangers.update([about] if about else [])
                run.tally.left_out += 1
                continue
            scope = self._caller.scope
            # An isolated project's workspace holds nothing else.
            project = scope.project if scope.isolated else labels.get(wire.PROJECT, "")
            caller = run.caller_in(person, project, labels.get(wire.PROFILE, companion))
            text = wire.as_typed("".join(part.text for part in parts))
            text = intake.clean(caller, text if first.key else _unwrapped(text, role))
            if not (text and admission.may_keep(caller, MESSAGE, first.time, run.now)):
                run.tally.left_out += 1
                continue
            scope = replace(caller.scope, chat=labels.get(wire.CHAT) or session.removeprefix("chat-"))
            name = intake.clean(caller, labels[wire.NAME]) if wire.NAME in labels else ""
            detail = outbox.LOGGED if wire.PERSON in labels else ""
            taken = (outbox.ADD_MESSAGE, key, first.peer, about, 0, outbox.TAKEN, len(parts), 0, detail)
            time, source_id = max(0.0, first.time), labels.get(wire.SOURCE, "")
            data = {COMPANION: companion} if companion else {}
            entry = Entry(key, MESSAGE, text, time, scope, role, name, session, source_id, data)
            yield entry, Row(0, self._destination, session, *taken)

    def person(self, peer: str, named: str = "") -> str:
        """Return a peer's person, or "" for a stranger. A name is believed only if it is that peer's."""
        plain = _PLAIN_PEER.fullmatch(peer)
        told = named if ":" in named and peer_of(named) == peer else ""
        return self._people.get(peer) or told or (f"{plain[1]}:{plain[2]}" if plain else "")

    def _duplicate_of(self, entry: Entry) -> Duplicate | None:
        """Return the stored copy of a message. An answer is also known by the request before it."""
        copies = self._copies[entry.scope.chat]
        copy = copies.take(entry.role, entry.text, entry.time - admission.SLACK)
        return copy or (copies.take_answer(self._copy) if entry.role == ASSISTANT else None)


def _by_entry(messages: Sequence[wire.Message]) -> dict[str, list[wire.Message]]:
    """Group the parts of each entry, without the second copy that a resend may have left."""
    parts: dict[str, dict[str, wire.Message]] = defaultdict(dict)
    for message in messages:
        parts[storable(message.entry_key or message.id)].setdefault(message.key, message)
    return {key: list(found.values()) for key, found in parts.items()}


def _unwrapped(text: str, role: str) -> str:
    """Return only the spoken words of the host's raw history, which another plugin may have uploaded."""
    if not text.lstrip().startswith("{"):
        return text
    if role == ASSISTANT:
        return chat_file.final_answer(text)
    if (fields := from_json(text)) is None:
        return "" if re.match(r"""\s*\{\s*["'](tool_name|system_warning)["']""", text) else text
    if fields.keys() & {"tool_name", "system_warning"}:
        return ""
    return str(fields.get("user_message") or fields.get("user_intervention") or text)
