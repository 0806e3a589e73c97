"""Rewrites a session without its forgotten messages, as Honcho deletes only whole sessions.

The kept messages are copied to a holding session, the session is deleted, and they are put back. Each step
works out what is left to do from what Honcho holds, so any step can be repeated after a crash or an outage.

The holding session, honcho-memory-log-held-DIGEST, has blank messages with one JSON record each in hm_held:
a `claim` with its position `at`, a `copy` of each kept message, the session's `setup`, and as `since` the
time of the earliest message that goes. A claim counts if it stands at its position; the last such one wins.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from ..base import tokens
from ..base.errors import BadInput
from ..base.model import NOTE, edited_stem
from ..base.text import counted, digest, dollars
from ..settings.source import SettingsSource
from ..store import erasures, forgotten, outbox, queries
from ..store.outbox import Place
from ..store.store import Store
from . import log, wire

if TYPE_CHECKING:
    from .gateway import Gateway

_RECORD = "hm_held"
# Proxies commonly refuse a body of more than a megabyte.
_BATCH_CHARACTERS = 250_000


def order(db: sqlite3.Connection, session: str) -> None:
    """Queue a check of a session, which rewrites it if it still holds anything forgotten."""
    arrived = (row for row in outbox.of_session(db, session) if row.may_have_arrived)
    places = {row.lane: row.place for row in arrived}
    if not (session and places):
        raise BadInput("Nothing was rewritten: this machine knows no session of that name in Honcho.")
    for place in places.values():
        erasures.queue_session(db, place)


def cost(db: sqlite3.Connection, source: SettingsSource, keys: Sequence[str]) -> str:
    """Return a sentence on the rewrites that forgetting these entries causes, or "" if it causes none."""
    sources = [key for entry in queries.by_keys(db, keys) if entry.kind == NOTE for key in entry.sources]
    rows = outbox.for_keys(db, [*keys, *sources])
    places = {row.lane: row.place for row in rows if row.session and row.may_have_arrived}
    count, size, price, remark = 0, 0, 0.0, ""
    for place in places.values():
        settings = source.get(place.destination.project, place.destination.profile)
        kept = sum(map(tokens.count, erasures.kept_texts(db, place, keys)))
        count, size = count + bool(kept), size + kept
        price += settings.price_of(kept)
        remark = " This goes ahead even at your monthly cap." if settings.monthly_cap else remark
    if not count:
        return ""
    return (
        f"Honcho deletes only whole sessions, so the rest of {counted(count, 'session')} is uploaded again: "
        f"about {counted(size, 'token')}, or {dollars(price)}.{remark}"
    )


class HoldingSession:
    """A second session in Honcho, where the kept messages wait while the first is deleted and restored.

    Its messages are blank, so they cost nothing and Honcho neither reasons about them nor finds them.
    Their metadata holds claims, which make machines take turns, and copies. So a rewrite needs nothing of
    the machine that began it, and no text that this machine does not keep reaches its disk.
    """

    def __init__(self, gateway: "Gateway", session: str, peer: str) -> None:
        self.gateway = gateway
        self._name = f"{log.PREFIX}held-{digest(session, length=24)}"
        self._peer = peer
        self.read()

    def read(self) -> None:
        found = self.gateway.messages(self._name)
        self._records = [json.loads(message.metadata.get(_RECORD, "{}")) for message in found]

    @property
    def owner(self) -> str:
        """Return the last claim that stands at the position it names. Of two made at once, one does not."""
        claims = [each["claim"] for number, each in enumerate(self._records) if each.get("at") == number]
        return claims[-1] if claims else ""

    @property
    def copies(self) -> list[wire.Message]:
        return [wire.Message(**each["copy"]) for each in self._records if "copy" in each]

    def noted(self, name: str) -> list[Any]:
        """Return every value that was saved under the name, oldest first."""
        return [each[name] for each in self._records if name in each]

    def claim(self, token: str) -> None:
        if not self._records:
            self.gateway.prepare_log(self._name)
        self.save([], claim=token, at=len(self._records))

    def save(self, messages: Sequence[wire.Message], **notes: object) -> None:
        """Add copies of the messages and one record with the notes, and read the result back."""
        records = [*({"copy": asdict(replace(each, session=""))} for each in messages), notes]
        labels = ({_RECORD: json.dumps(record, ensure_ascii=False)} for record in records)
        for batch in _batches([wire.Message(self._peer, "", 0, each) for each in labels]):
            self.gateway.add_messages(self._name, batch, reason=False)
        self.read()

    def release(self) -> None:
        self.gateway.delete_session(self._name)


class Rewrite:
    """The present state of a session and its holding session, with the steps that can follow from it."""

    def __init__(self, store: Store, place: Place, holding: HoldingSession) -> None:
        self._store = store
        self.gateway = holding.gateway
        self._place = place
        self._session = place.session
        self._holding = holding
        self._read()

    def _read(self) -> None:
        self.present = self.gateway.messages(self._session)
        with self._store.reading() as db:
            self._wanted = _kept(db, _edited(db, self._place, [*self._holding.copies, *self.present]))
            #: The present messages that Honcho must forget having read.
            self.tainted = [each for each in self.present if _is_tainted(db, each)]

    @property
    def must_delete(self) -> bool:
        """Return whether the session holds what must go, or a late write got ahead of what is put back."""
        first = next(iter(self._wanted), "")
        return bool(self.tainted or (self.present and self.present[0].name != first))

    @property
    def missing(self) -> list[wire.Message]:
        there = {each.name for each in self.present}
        return [each for name, each in self._wanted.items() if name not in there]

    def delete(self, setup: dict[str, object]) -> None:
        """Delete the session once all that stays of it is in the holding session."""
        owner = self._holding.owner
        since = {"since": min(each.time for each in self.tainted)} if self.tainted else {}
        self._holding.save(self._unsaved(), setup=setup, **since)
        self._read()
        if self._holding.owner == owner and not self._unsaved():
            self.gateway.delete_session(self._session)
            # The session now refuses writes, and can be read until Honcho gets round to deleting it.
            self._read()
            self.save_latecomers()

    def save_latecomers(self) -> None:
        if late := self._unsaved():
            self._holding.save(late)

    def restore(self) -> Iterable[list[wire.Message]]:
        """Put the missing messages back, and yield each batch that has arrived."""
        if not self.present and (setup := next(iter(self._holding.noted("setup")), None)):
            self.gateway.set_up_session(self._session, setup)
        for batch in _batches(self.missing):
            self.gateway.add_messages(self._session, batch)
            yield batch

    def _unsaved(self) -> list[wire.Message]:
        saved = {each.name for each in self._holding.copies}
        return [each for name, each in self._wanted.items() if name not in saved]


def reconcile(db: sqlite3.Connection, place: Place, present: Sequence[wire.Message], *, resend: bool) -> None:
    """Bring this machine's outbox in line with a rewritten session.

    A message that arrived in the instant before another machine's deletion is lost there. `resend` queues
    it again, which is safe once that machine has said what it has forgotten.
    """
    there = {each.entry_key for each in present if wire.MORE not in each.metadata}
    for row in outbox.at_place(db, place):
        if row.key in there and row.state == outbox.QUEUED:
            outbox.advance(db, row, 1, complete=True)
        elif resend and row.key not in there and row.state == outbox.SENT:
            outbox.advance(db, row, 0, complete=False)


def _edited(db: sqlite3.Connection, place: Place, messages: Sequence[wire.Message]) -> list[wire.Message]:
    """Return the messages with each queued edit in its original's place. A long edit follows later."""
    rows = {row.key: row for row in outbox.at_place(db, place) if not row.may_have_arrived}
    edits = {edited_stem(entry.key): entry for entry in queries.by_keys(db, rows)}
    result = []
    for message in messages:
        edit = edits.get(edited_stem(message.entry_key)) if _is_forgotten(db, message) else None
        parts = wire.split(edit.text, rows[edit.key].max_length) if edit else []
        if edit and len(parts) == 1:
            labels = {name: value for name, value in message.metadata.items() if name != wire.MORE}
            result.append(replace(message, text=parts[0], metadata=labels | {wire.KEY: edit.key}))
        else:
            result.append(message)
    return result


def _kept(db: sqlite3.Connection, messages: Sequence[wire.Message]) -> dict[str, wire.Message]:
    """Return what the session should hold, in order and by name. Expired messages alone do not keep it."""
    if all(forgotten.has(db, each.entry_key) for each in messages):
        return {}
    kept: dict[str, wire.Message] = {}
    for message in messages:
        if not _is_forgotten(db, message):
            # Honcho gives it a new id, by which other machines would take another tool's message in again.
            labels = {} if message.key else {wire.FIRST_ID: message.name}
            labels |= {wire.WITHHELD: "yes"} if erasures.is_withheld(db, message.entry_key) else {}
            kept.setdefault(message.name, replace(message, metadata={**message.metadata, **labels}))
    return kept


def _is_forgotten(db: sqlite3.Connection, message: wire.Message) -> bool:
    """Return whether a person has had it forgotten. An expired message goes only with its chat or note."""
    if erasures.expired_in(db, message.entry_key) and not erasures.is_withheld(db, message.entry_key):
        return message.time <= forgotten.chat_until(db, message.metadata.get(wire.CHAT, ""))
    return forgotten.has(db, message.entry_key)


def _is_tainted(db: sqlite3.Connection, message: wire.Message) -> bool:
    is_read = wire.WITHHELD not in message.metadata
    return _is_forgotten(db, message) or (is_read and erasures.is_withheld(db, message.entry_key))


def _batches(messages: Sequence[wire.Message]) -> Iterator[list[wire.Message]]:
    """Split messages into lists that each fit one request."""
    batch: list[wire.Message] = []
    characters = 0
    for message in messages:
        size = len(message.text) + len(str(message.metadata))
        if batch and (len(batch) == wire.BATCH_SIZE or characters + size > _BATCH_CHARACTERS):
            yield batch
            batch, characters = [], 0
        batch.append(message)
        characters += size
    if batch:
        yield batch
