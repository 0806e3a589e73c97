"""Uploads the next messages or note of one lane of the outbox, exactly once."""

import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from ..base import tokens
from ..base.errors import Problem
from ..base.eventlog import EventLog
from ..base.model import SUMMARISED, edited_stem
from ..base.notices import Notices
from ..settings.resolve import Settings
from ..store import cursors, erasures, outbox, queries, usage
from ..store.outbox import Lane, Row
from ..store.store import Store
from . import errors, wire
from .errors import RemoteError
from .health import wait_until
from .links import Link

# Proxies commonly refuse a body of more than a megabyte.
_BATCH_CHARACTERS = 300_000
# How long the server may still be working on a request whose outcome is unknown.
_SETTLE_UNANSWERED = 15.0
_SETTLE_DROPPED = 5.0
_SETTLE_ANSWERED = 1.0
# Refusals of one lone message before the server is tested with another, and before it is set aside.
_STRIKES_TO_TEST = 3
_STRIKES_TO_SET_ASIDE = 5


class CapReached(Problem):
    def __init__(self, cap: float) -> None:
        super().__init__(
            f"The monthly cap of ${cap:g} is reached. Raise monthly_cap, or wait for next month."
        )


@dataclass(frozen=True, slots=True)
class _Part:
    row: Row
    number: int
    is_last: bool
    message: wire.Message


@dataclass(slots=True)
class _Bisection:
    """The search for the message that has a batch refused, by sending ever smaller batches."""

    last_row: int
    batch_size: int = wire.BATCH_SIZE
    strikes: int = 0


class Uploads:
    def __init__(self, store: Store, notices: Notices, log: EventLog, clock: Callable[[], float]) -> None:
        self._store = store
        self._notices = notices
        self._log = log
        self._clock = clock
        self._bisections: dict[Lane, _Bisection] = {}

    def send_messages(self, head: Row, link: Link, settings: Settings) -> bool:
        """Send the lane's next batch. Return False if that says nothing about the server's health."""
        parts = self._next_parts(head, settings)
        if not parts:
            return False
        is_in_doubt = head.state == outbox.FLIGHT
        # A rewrite puts an edit in its original's place, and another machine may have made the same edit.
        has_edit = any(part.row.key.startswith(edited_stem(part.row.key)) for part in parts)
        must_ask = is_in_doubt or has_edit or self._went_elsewhere(parts)
        if (must_ask and self._ask_what_arrived(parts, link, settings)) or is_in_doubt:
            return False
        cost = self._within_cap([part.message.text for part in parts], settings)
        gateway = link.writer()
        for peer in {part.row.peer for part in parts if part.row.peer != part.row.about}:
            gateway.prepare_peer(peer, observed=settings.observe_agent)
        rows = _rows(parts)
        with self._store.writing() as db:
            if outbox.mark(db, rows, outbox.FLIGHT, self._clock() + _SETTLE_UNANSWERED) < len(rows):
                # Some were forgotten meanwhile.
                outbox.mark(db, rows, outbox.QUEUED)
                return False
        try:
            gateway.add_messages(head.session, [part.message for part in parts])
        except RemoteError as error:
            return self._failed(parts, error, link, settings)
        if bisection := self._bisections.get(outbox.lane_of(head)):
            bisection.strikes = 0
        with self._store.writing() as db:
            self._arrived(db, parts, *cost)
        self._log.write("uploaded", session=head.session, messages=len(parts), tokens=cost[0])
        return True

    def send_note(self, head: Row, link: Link, settings: Settings) -> bool:
        """Write a note as a conclusion, unless Honcho has it: it keeps one as often as it is written."""
        with self._store.reading() as db:
            stored = queries.by_keys(db, [head.key])
        if not stored:
            with self._store.writing() as db:
                outbox.remove(db, [head])
            return False
        text = wire.acceptable(stored[0].text)
        cost = self._within_cap([text], settings)
        gateway = link.writer()
        gateway.prepare_peer(head.about)
        try:
            if not gateway.conclusions(observer_id=head.about, observed_id=head.about, content=text):
                with self._store.writing() as db:
                    if not outbox.mark(db, [head], outbox.FLIGHT, self._clock() + _SETTLE_UNANSWERED):
                        return False
                gateway.add_conclusion(head.about, text)
        except RemoteError as error:
            return self._note_failed(head, error)
        with self._store.writing() as db:
            outbox.advance(db, head, 1, complete=True)
            usage.add(db, self._clock(), usage.TOKENS, *cost)
        self._log.write("uploaded", notes=1, tokens=cost[0])
        return True

    def _note_failed(self, row: Row, error: RemoteError) -> bool:
        if error.status == 422:
            self._set_aside(row, error)
            return True
        with self._store.writing() as db:
            # Once in doubt, a note stays so until it is found or sent.
            self._mark_failed(db, [row], error, row.state)
            # Whether the note or Honcho's model provider is at fault, the other notes get their turn.
            if error.kind == errors.REFUSED:
                outbox.move_to_back(db, row)
        raise error

    def _next_parts(self, head: Row, settings: Settings) -> list[_Part]:
        lane = outbox.lane_of(head)
        bisection = self._bisections.get(lane)
        if bisection and head.id > bisection.last_row:
            del self._bisections[lane]
            bisection = None
        in_flight = head.state == outbox.FLIGHT
        limit = bisection.batch_size if bisection and not in_flight else wire.BATCH_SIZE
        parts: list[_Part] = []
        characters, origin = 0, self._store.identity(self._clock()).origin
        with self._store.reading() as db:
            rows = outbox.waiting_in(db, lane, limit)
            for row in takewhile(lambda row: _kind_of(row) == _kind_of(head), rows):
                remaining = self._parts_of(db, row, origin, settings)
                if not remaining or (parts and not in_flight and wait_until(row.due, self._clock())):
                    break
                for part in remaining:
                    characters += len(part.message.text)
                    if len(parts) == limit or characters > _BATCH_CHARACTERS:
                        return parts
                    parts.append(part)
        if not parts:
            with self._store.writing() as db:
                outbox.remove(db, [head])
        return parts

    def _parts_of(self, db: sqlite3.Connection, row: Row, origin: str, settings: Settings) -> list[_Part]:
        stored = queries.by_keys(db, [row.key])
        if not stored:
            return []
        entry = stored[0]
        labels = {
            wire.ABOUT: row.about,
            wire.ORIGIN: origin,
            wire.CHAT: entry.scope.chat,
            wire.PROJECT: entry.scope.project,
            wire.NAME: entry.name,
            wire.PERSON: entry.scope.person if settings.sync else "",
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
        with self._store.reading() as db:
            rows = outbox.for_keys(db, {part.row.key for part in parts})
        return any(row.destination.place != parts[0].row.destination.place for row in rows)

    def _ask_what_arrived(self, parts: Sequence[_Part], link: Link, settings: Settings) -> bool:
        """Note the parts that the server already has as sent, and return whether there were any."""
        session, keys = parts[0].row.session, [part.message.key for part in parts]
        found = {message.key for message in link.writer().messages(session, keys)}
        arrived = [part for part in parts if part.message.key in found]
        cost = _cost([part.message.text for part in arrived], settings)
        with self._store.writing() as db:
            outbox.mark(db, _rows(parts), outbox.QUEUED)
            self._arrived(db, arrived, *cost)
        self._log.write("checked", session=session, doubtful=len(parts), arrived=len(arrived))
        return bool(arrived)

    def _arrived(self, db: sqlite3.Connection, parts: Sequence[_Part], token_count: int, cost: float) -> None:
        for part in parts:
            outbox.advance(db, part.row, part.number + 1, complete=part.is_last)
        if parts:
            last = parts[-1].row
            cursors.note_upload(db, last.destination.place, last.session, last.key)
            usage.add(db, self._clock(), usage.TOKENS, token_count, cost)

    def _within_cap(self, texts: Sequence[str], settings: Settings) -> tuple[int, float]:
        token_count, cost = _cost(texts, settings)
        if settings.monthly_cap:
            with self._store.reading() as db:
                if usage.would_pass_cap(db, self._clock(), settings.monthly_cap, cost):
                    raise CapReached(settings.monthly_cap)
        return token_count, cost

    def _mark_failed(self, db: sqlite3.Connection, rows: list[Row], error: RemoteError, state: str) -> None:
        """Put the rows back in `state`, or keep them in flight if the server may have stored them."""
        if error.is_doubtful:
            outbox.mark(db, rows, outbox.FLIGHT, self._clock() + _settle_time(error))
        else:
            outbox.mark(db, rows, state)

    def _failed(self, parts: Sequence[_Part], error: RemoteError, link: Link, settings: Settings) -> bool:
        """Raise the error if the server is at fault, and otherwise narrow down the message that is."""
        with self._store.writing() as db:
            self._mark_failed(db, _rows(parts), error, outbox.QUEUED)
        if error.kind != errors.REFUSED:
            raise error
        if error.bad_index is not None and 0 <= error.bad_index < len(parts):
            self._set_aside(parts[error.bad_index].row, error)
            return True
        lane = outbox.lane_of(parts[0].row)
        bisection = self._bisections.setdefault(lane, _Bisection(parts[-1].row.id))
        bisection.batch_size = max(1, len(parts) // 2)
        bisection.strikes += len(parts) == 1
        if bisection.strikes < _STRIKES_TO_TEST and not link.writes.error:
            return False
        try:
            # An outage fails this too, and so never gets a message set aside.
            link.writer().try_writing(settings.agent_peer, self._clock())
        except RemoteError:
            del self._bisections[lane]
            raise
        if bisection.strikes >= _STRIKES_TO_SET_ASIDE:
            del self._bisections[lane]
            self._set_aside(parts[0].row, error)
        return True

    def _set_aside(self, row: Row, error: RemoteError) -> None:
        with self._store.writing() as db:
            outbox.set_detail(db, row, outbox.REJECTED, f"Honcho refused it (HTTP {error.status}).")
        self._log.write("set-aside", key=row.key, status=error.status)
        self._notices.show_once(
            "set-aside",
            "some",
            f"Honcho refused a message (HTTP {error.status}). It is set aside, and still remembered here; "
            "the rest are delivered. /honcho-status lists it, and /honcho-sync retry sends it again.",
        )


def _kind_of(row: Row) -> tuple[object, ...]:
    return row.destination, row.action, row.state


def _rows(parts: Sequence[_Part]) -> list[Row]:
    return list({part.row.id: part.row for part in parts}.values())


def _cost(texts: Sequence[str], settings: Settings) -> tuple[int, float]:
    token_count = sum(map(tokens.count, texts))
    return token_count, settings.price_of(token_count)


def _settle_time(error: RemoteError) -> float:
    if error.kind == errors.TIMEOUT:
        return _SETTLE_UNANSWERED
    return _SETTLE_ANSWERED if error.status in (500, 503) else _SETTLE_DROPPED
