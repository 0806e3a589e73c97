"""One round with one workspace: read its log, write to it, and take in its messages."""

from enum import IntEnum

from ..store import cursors, inventory, outbox, shared
from ..store.cursors import EARLIER, WANTED, Cursor
from ..transfer.pull import Pull
from . import departures, reading, records, sessions, stand_ins
from .arrivals import Arrivals
from .channel import Channel

_SWEEP_EVERY = 3_600
#: In the background, so that this machine's own changes do not wait for a long history.
_SESSIONS_IN_A_ROUND = 100
_MOST_WRITES = 1_000


class Depth(IntEnum):
    #: Only what this machine has changed, and what is known to wait.
    TELL = 0
    #: Also what other machines have changed.
    LOOK = 1
    #: Also the sessions from before this machine came.
    ALL = 2
    #: All from its start, with what other tools wrote.
    AGAIN = 3


class Round:
    def __init__(self, channel: Channel, depth: Depth) -> None:
        self._channel = channel
        self._depth = depth
        self._store = channel.store
        self._place = channel.place
        self._has_conclusions = self._greets = False

    def is_due(self) -> bool:
        channel = self._channel
        with self._store.reading() as db:
            if not channel.is_open:
                has_joined = cursors.get(db, self._place, channel.log)
                return bool(has_joined and shared.count_waiting(db, self._place, gone_only=True))
            waits = shared.count_waiting(db, self._place) or cursors.untold(db, self._place, 1)
            return bool(waits or cursors.first(db, self._place, WANTED))

    def carry_out(self) -> None:
        channel = self._channel
        takes_in = channel.is_open or self._depth == Depth.AGAIN
        if self._depth == Depth.AGAIN:
            with self._store.writing() as db:
                cursors.rewind(db, self._place)
        with self._store.reading() as db:
            must_read = shared.due(db, self._place, 1) or not cursors.get(db, self._place, channel.log)
        has_read = takes_in and bool(self._depth or must_read)
        if has_read:
            self._read(looks=bool(self._depth))
        try:
            if takes_in:
                self._take_messages()
        finally:
            self._store.scrub()
        self._write(has_read=has_read)

    def _read(self, *, looks: bool) -> None:
        channel = self._channel
        found = reading.read(channel)
        marks = (
            sessions.discover(
                channel, found.news, is_first=found.is_first, own_too=self._depth == Depth.AGAIN
            )
            if looks or found.is_first
            else []
        )
        Arrivals(channel).take(found)
        marks += [] if found.is_first else [(sessions.behind(channel, found.news), WANTED)]
        if found.is_first:
            self._take_conclusions()
            self._greets = channel.is_open and bool(found.machines)
        if not (found.machines or found.aside or found.is_first or any(names for names, _ in marks)):
            return
        with self._store.writing() as db:
            for names, state in marks:
                cursors.mark(db, self._place, names, state)
            record = records.get(db, self._place)
            record.machines |= found.machines
            record.aside |= found.aside
            if found.is_first:
                outbox.destination_id(db, channel.destination)
                shared.enrol_all(db)
                record.swept = channel.clock()
            records.put(db, self._place, record)
            cursors.advance(db, self._place, channel.log, found.cursor)

    def _write(self, *, has_read: bool) -> None:
        channel = self._channel
        for _ in range(_MOST_WRITES):
            departures.place_new(self._store, channel.source)
            with self._store.reading() as db:
                has_changes = channel.is_open and shared.due(db, self._place, 1)
                has_news = channel.is_open and (self._greets or cursors.untold(db, self._place, 1))
                has_gone = shared.due(db, self._place, 1, gone=True) and cursors.get(
                    db, self._place, channel.log
                )
                is_new = cursors.get(db, self._place, channel.log) == Cursor() and channel.is_open
                wipes = shared.to_wipe(db, self._place, 1)
            if has_changes and not has_read:
                self._read(looks=False)
                has_read = True
            elif has_changes or has_news or has_gone:
                if departures.write(channel, has_read=has_read, greets=self._greets) or is_new:
                    self._read(looks=False)
                self._greets = False
            elif wipes:
                departures.wipe(channel)
            else:
                return

    def _take_messages(self) -> None:
        channel = self._channel
        is_sweep = self._begin_sweep()
        watched = sessions.watched(channel) if is_sweep else []
        with self._store.reading() as db:
            is_asked = self._depth >= Depth.ALL and cursors.first(db, self._place, EARLIER)
            has_stand_ins = (is_sweep or self._depth >= Depth.ALL) and stand_ins.held(channel, db)
        if is_asked or watched:
            with self._store.writing() as db:
                cursors.turn(db, self._place, EARLIER, WANTED if is_asked else EARLIER)
                cursors.mark(db, self._place, watched, WANTED)
        with self._store.reading() as db:
            wanted = cursors.count(db, self._place, WANTED)
        is_unlogged = wanted and self._take_sessions(wanted)
        if (is_unlogged or watched or has_stand_ins) and not self._has_conclusions:
            self._take_conclusions()

    def _take_sessions(self, wanted: int) -> bool:
        """True if a machine that keeps no log had written to any of them."""
        channel, run = self._channel, self._channel.run
        run.total += wanted
        with self._store.reading() as db:
            names = cursors.first(
                db, self._place, WANTED, wanted if self._depth >= Depth.ALL else _SESSIONS_IN_A_ROUND
            )
        pull = self._pull()
        is_unlogged = sessions.take(channel, pull, names, others_too=self._depth == Depth.AGAIN)
        run.tally.remarks += pull.remarks()
        return is_unlogged

    def _begin_sweep(self) -> bool:
        """Nothing announces what is added or removed without the log, so that is looked for now and then."""
        now = self._channel.clock()
        with self._store.reading() as db:
            record = records.get(db, self._place)
        if self._depth != Depth.LOOK or abs(now - record.swept) < _SWEEP_EVERY:
            return False
        record.swept = now
        with self._store.writing() as db:
            records.put(db, self._place, record)
        return True

    def _take_conclusions(self) -> None:
        self._has_conclusions = True
        stand_ins.take(self._channel, self._pull())

    def _pull(self) -> Pull:
        channel = self._channel
        with self._store.reading() as db:
            return Pull(channel.run, channel.caller, channel.destination, inventory.people(db))
