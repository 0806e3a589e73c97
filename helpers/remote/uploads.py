"""Uploads the next messages or note of one lane of the outbox, exactly once.

Honcho has no idempotent write. So each message carries its key, and is marked in flight before it is sent.
After a doubtful result the job waits, asks which keys arrived, and sends only the rest.
"""

import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from ..base import tokens
from ..base.model import SUMMARISED, is_edited
from ..store import cursors, erasures, outbox, queries, usage
from ..store.outbox import Lane, Row
from . import errors, wire
from .errors import CapReached, RemoteError
from .job import SETTLE, Job
from .links import seconds_until

# Proxies commonly refuse a body of more than a megabyte.
_BATCH_CHARACTERS = 300_000
# How long the server may go on with a request after it has dropped the connection, or answered 500 or 503.
_SETTLE_DROPPED, _SETTLE_ANSWERED = 5.0, 1.0
# Refusals of one lone message before the server is tested with another, and before it is set aside.
_STRIKES_TO_TEST = 3
_STRIKES_TO_SET_ASIDE = 5


@dataclass(frozen=True, slots=True)
class _Part:
    row: Row
    number: int
    is_last: bool
    message: wire.Message


@dataclass(slots=True)
class Bisection:
    """The search for the message that has a batch refused, by sending ever smaller batches."""

    last_row: int
    batch_size: int = wire.BATCH_SIZE
    strikes: int = 0


@dataclass(frozen=True)
class Upload(Job):
    """One turn of a lane whose first row is a message or a note."""

    bisections: dict[Lane, Bisection]

    def run(self) -> bool:
        """Send what is next. Return False if that says nothing about the server's health."""
        return self._send_messages() if self.head.action == outbox.ADD_MESSAGE else self._send_note()

    def _send_messages(self) -> bool:
        if not (parts := self._next_parts()):
            return False
        is_in_doubt = self.head.state == outbox.FLIGHT
        # A rewrite puts an edit in its original's place, and another machine may have made the same edit.
        has_edit = any(is_edited(part.row.key) for part in parts)
        must_ask = is_in_doubt or has_edit or self._went_elsewhere(parts)
        if (must_ask and self._ask_what_arrived(parts)) or is_in_doubt:
            return False
        token_count = self._within_cap(part.message.text for part in parts)
        gateway = self.link.writer()
        for peer in {part.row.peer for part in parts if part.row.peer != part.row.about}:
            gateway.prepare_peer(peer, observed=self.settings.observe_agent)
        if not self._mark_in_flight(_rows(parts)):
            return False
        try:
            gateway.add_messages(self.head.session, [part.message for part in parts])
        except RemoteError as error:
            return self._failed(parts, error)
        if bisection := self.bisections.get(self.head.lane):
            bisection.strikes = 0
        self.store.write(self._arrived, parts, token_count)
        self.log.write("uploaded", session=self.head.session, messages=len(parts), tokens=token_count)
        return True

    def _send_note(self) -> bool:
        """Write a note as a conclusion, unless Honcho has it: it keeps one as often as it is written."""
        head = self.head
        if not (stored := self.store.read(queries.get, head.key)):
            self.store.write(outbox.remove, [head])
            return False
        text = wire.acceptable(stored.entry.text)
        token_count = self._within_cap([text])
        gateway = self.link.writer()
        gateway.prepare_peer(head.about)
        try:
            if not gateway.conclusions(observer_id=head.about, observed_id=head.about, content=text):
                if not self._mark_in_flight([head]):
                    return False
                gateway.add_conclusion(head.about, text)
        except RemoteError as error:
            if error.status == 422:
                return self._set_aside(head, error)
            with self.store.writing() as db:
                # Once in doubt, a note stays so until it is found or sent.
                self._mark_failed(db, [head], error, head.state)
                # Whether the note or Honcho's model provider is at fault, the other notes get their turn.
                if error.kind == errors.REFUSED:
                    outbox.move_to_back(db, head)
            raise
        with self.store.writing() as db:
            outbox.advance(db, head, 1, complete=True)
            self._charge(db, token_count)
        self.log.write("uploaded", notes=1, tokens=token_count)
        return True

    def _mark_in_flight(self, rows: list[Row]) -> bool:
        """Return False, and leave them queued, if some were forgotten meanwhile."""
        with self.store.writing() as db:
            if outbox.mark(db, rows, outbox.FLIGHT, self.clock() + SETTLE) == len(rows):
                return True
            outbox.mark(db, rows, outbox.QUEUED)
            return False

    def _next_parts(self) -> list[_Part]:
        """Return the next batch. A first row whose entry is gone is removed."""
        head, lane = self.head, self.head.lane
        bisection = self.bisections.get(lane)
        if bisection and head.id > bisection.last_row:
            del self.bisections[lane]
            bisection = None
        in_flight = head.state == outbox.FLIGHT
        limit = bisection.batch_size if bisection and not in_flight else wire.BATCH_SIZE
        parts: list[_Part] = []
        characters, origin = 0, self.store.identity(self.clock()).origin
        with self.store.reading() as db:
            rows = outbox.waiting_in(db, lane, limit)
            for row in takewhile(lambda row: _kind_of(row) == _kind_of(head), rows):
                remaining = self._parts_of(db, row, origin)
                if not remaining or (parts and not in_flight and seconds_until(row.due, self.clock())):
                    break
                for part in remaining:
                    characters += len(part.message.text)
                    if len(parts) == limit or characters > _BATCH_CHARACTERS:
                        return parts
                    parts.append(part)
        if not parts:
            self.store.write(outbox.remove, [head])
        return parts

    def _parts_of(self, db: sqlite3.Connection, row: Row, origin: str) -> list[_Part]:
        if not (stored := queries.get(db, row.key)):
            return []
        entry = stored.entry
        labels = {
            wire.ABOUT: row.about,
            wire.ORIGIN: origin,
            wire.CHAT: entry.scope.chat,
            wire.PROJECT: entry.scope.project,
            wire.NAME: entry.name,
            wire.PERSON: entry.scope.person if self.settings.sync else "",
            wire.PROFILE: entry.scope.profile,
            wire.SOURCE: entry.source_id,
            wire.WITHHELD: "yes" if erasures.is_withheld(db, row.key) else "",
        }
        texts, parts = wire.split(str(entry.data.get(SUMMARISED) or entry.text), row.max_length), []
        for number in range(row.parts_done, len(texts)):
            is_last = number == len(texts) - 1
            own = {wire.KEY: wire.part_key(row.key, number), wire.MORE: "" if is_last else "yes", **labels}
            metadata = {name: value for name, value in own.items() if value}
            message = wire.Message(row.peer, texts[number], entry.time, metadata)
            parts.append(_Part(row, number, is_last, message))
        return parts

    def _went_elsewhere(self, parts: Sequence[_Part]) -> bool:
        """Return whether another workspace has any of them, from which a machine may have brought them."""
        rows = self.store.read(outbox.for_keys, {part.row.key for part in parts})
        return any(row.destination.place != self.link.place for row in rows)

    def _ask_what_arrived(self, parts: Sequence[_Part]) -> bool:
        """Note the parts that the server already has as sent, and return whether there were any."""
        session, keys = self.head.session, [part.message.key for part in parts]
        found = {message.key for message in self.link.writer().messages(session, keys)}
        arrived = [part for part in parts if part.message.key in found]
        token_count = sum(tokens.count(part.message.text) for part in arrived)
        with self.store.writing() as db:
            outbox.mark(db, _rows(parts), outbox.QUEUED)
            self._arrived(db, arrived, token_count)
        self.log.write("checked", session=session, doubtful=len(parts), arrived=len(arrived))
        return bool(arrived)

    def _arrived(self, db: sqlite3.Connection, parts: Sequence[_Part], token_count: int) -> None:
        for part in parts:
            outbox.advance(db, part.row, part.number + 1, complete=part.is_last)
        if parts:
            cursors.note_upload(db, self.link.place, self.head.session, parts[-1].row.key)
            self._charge(db, token_count)

    def _within_cap(self, texts: Iterable[str]) -> int:
        """Return the texts' tokens, or raise `CapReached` if they would cost too much."""
        token_count = sum(map(tokens.count, texts))
        cap, price = self.settings.monthly_cap, self.settings.price_of(token_count)
        if cap and self.store.read(usage.would_pass_cap, self.clock(), cap, price):
            raise CapReached(cap)
        return token_count

    def _mark_failed(self, db: sqlite3.Connection, rows: list[Row], error: RemoteError, state: str) -> None:
        """Put the rows back in `state`, or keep them in flight if the server may have stored them."""
        if error.is_doubtful:
            outbox.mark(db, rows, outbox.FLIGHT, self.clock() + _settle_time(error))
        else:
            outbox.mark(db, rows, state)

    def _failed(self, parts: Sequence[_Part], error: RemoteError) -> bool:
        """Raise the error if the server is at fault, and otherwise narrow down the message that is."""
        self.store.write(self._mark_failed, _rows(parts), error, outbox.QUEUED)
        if error.kind != errors.REFUSED:
            raise error
        if error.bad_index is not None and 0 <= error.bad_index < len(parts):
            return self._set_aside(parts[error.bad_index].row, error)
        lane = self.head.lane
        bisection = self.bisections.setdefault(lane, Bisection(parts[-1].row.id))
        bisection.batch_size = max(1, len(parts) // 2)
        bisection.strikes += len(parts) == 1
        if bisection.strikes < _STRIKES_TO_TEST and not self.link.writes.error:
            return False
        try:
            # An outage fails this too, and so never gets a message set aside.
            self.link.writer().try_writing(self.settings.agent_peer, self.clock())
        except RemoteError:
            del self.bisections[lane]
            raise
        if bisection.strikes >= _STRIKES_TO_SET_ASIDE:
            del self.bisections[lane]
            self._set_aside(parts[0].row, error)
        return True

    def _set_aside(self, row: Row, error: RemoteError) -> bool:
        """Reject the row. Return True, as a server that names the fault is well."""
        reason = f"Honcho refused it (HTTP {error.status})."
        self.store.write(outbox.update, [row], state=outbox.REJECTED, detail=reason, due=0)
        self.log.write("set-aside", key=row.key, status=error.status)
        self.notices.show_once(
            "set-aside",
            "some",
            f"Honcho refused a message (HTTP {error.status}). It is set aside, and still remembered here; "
            "the rest are delivered. /honcho-status lists it, and /honcho-sync retry sends it again.",
        )
        return True


def _kind_of(row: Row) -> tuple[object, ...]:
    return row.destination, row.action, row.state


def _rows(parts: Sequence[_Part]) -> list[Row]:
    return list({part.row.id: part.row for part in parts}.values())


def _settle_time(error: RemoteError) -> float:
    if error.kind == errors.TIMEOUT:
        return SETTLE
    return _SETTLE_ANSWERED if error.status in (500, 503) else _SETTLE_DROPPED
