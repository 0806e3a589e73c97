"""Runs one round of syncing with one workspace: reads its log, takes in messages, and writes to its log."""

from enum import IntEnum

from ..base.model import DAY
from ..entries import cutting
from ..remote import addresses, log
from ..store import cursors, listing, outbox, shared, state, written
from ..store.cursors import EARLIER, WANTED, Cursor
from ..transfer.pull import Pull
from . import first_release, log_reader, outgoing, sessions, status
from .incoming import Incoming
from .workspace import Workspace

#: In the background, so that this machine's own changes do not wait for a long history.
_SESSIONS_IN_A_ROUND = 100
_MOST_WRITES = 1_000
# A machine that has been silent for longer is not relied on to write up the chats of others.
_RELIED_ON_FOR = 3 * DAY


class Depth(IntEnum):
    """How much a round of syncing reads."""

    #: Only what this machine has changed, and what is known to wait.
    SEND = 0
    #: Also what other machines have changed.
    LOOK = 1
    #: Also the sessions from before this machine came.
    ALL = 2
    #: All from its start, with what other tools wrote.
    AGAIN = 3


def is_due(space: Workspace) -> bool:
    """Return whether anything is known to wait for a round."""
    with space.store.reading() as db:
        if not space.is_active:
            has_joined = cursors.get(db, space.place, space.log)
            return bool(has_joined and shared.count_waiting(db, space.place, gone_only=True))
        waits = shared.count_waiting(db, space.place) or cursors.unannounced(db, space.place, 1)
        return bool(waits or cursors.first(db, space.place, WANTED))


def carry_out(space: Workspace, depth: Depth) -> None:
    """Do one round. The caller holds the sync lock."""
    has_read = must_announce = False
    if space.is_active or depth == Depth.AGAIN:
        space.ask(lambda gateway: addresses.identify(space.store, space.destination, gateway))
        addresses.merge(space.store, space.source)
        if depth == Depth.AGAIN:
            with space.store.writing() as db:
                cursors.rewind(db, space.place)
        with space.store.reading() as db:
            has_read = bool(depth or not cursors.get(db, space.place, space.log))
        try:
            must_announce = has_read and _read(space, depth)
            _take_messages(space, depth)
            space.run.tally.forgotten += cutting.cut_crossed_edits(space.store, space.source)
        finally:
            space.store.scrub()
    _write(space, has_read=has_read, must_announce=must_announce and space.is_active)


def _read(space: Workspace, depth: Depth) -> bool:
    """Apply the log's new changes. Return whether this machine has just joined others."""
    found, states = log_reader.read(space), {}
    if depth or found.is_first:
        states = sessions.discover(space, found.news, is_first=found.is_first, own_too=depth == Depth.AGAIN)
    Incoming(space).apply(found)
    if found.is_first:
        first_release.migrate(space, _pull(space))
    else:
        states |= dict.fromkeys(sessions.with_news(space, found.news), WANTED)
    if found.machines or found.aside or found.is_first or states:
        own, since = space.store.identity(space.clock()).origin, space.clock() - _RELIED_ON_FOR
        with space.store.writing() as db, status.changing(db, space.place) as record:
            record.machines |= found.machines
            record.write_ups |= found.write_ups
            # Of the machines with a model, the first by origin writes up the chats of those without.
            before = (each for each, said in record.write_ups.items() if said == log.CAN and each < own)
            state.put(db, written.LEFT_TO_ANOTHER, any(record.machines[each][1] > since for each in before))
            record.aside |= found.aside
            cursors.mark(db, space.place, states)
            cursors.advance(db, space.place, space.log, found.cursor)
            if found.is_first:
                outbox.destination_id(db, space.destination)
                shared.enrol_all(db)
            if found.is_first and depth != Depth.AGAIN:
                # 0.1.0 announced none of its uploads.
                for session, key in outbox.last_sent(db, space.place).items():
                    if session not in found.news:
                        cursors.note_upload(db, space.place, session, key)
    return found.is_first and bool(found.machines)


def _take_messages(space: Workspace, depth: Depth) -> None:
    with space.store.reading() as db:
        earlier = cursors.first(db, space.place, EARLIER) if depth >= Depth.ALL else []
    if earlier:
        with space.store.writing() as db:
            cursors.change_state(db, space.place, EARLIER, WANTED)
    with space.store.reading() as db:
        wanted = cursors.count(db, space.place, WANTED)
        names = cursors.first(db, space.place, WANTED, wanted if depth >= Depth.ALL else _SESSIONS_IN_A_ROUND)
    if names:
        space.run.total += wanted
        sessions.take(space, pull := _pull(space), names, other_tools=depth == Depth.AGAIN)
        space.run.tally.remarks += pull.remarks()


def _write(space: Workspace, *, has_read: bool, must_announce: bool) -> None:
    for _ in range(_MOST_WRITES):
        outgoing.place_new(space.store, space.source)
        with space.store.reading() as db:
            cursor = cursors.get(db, space.place, space.log)
            has_changes = space.is_active and shared.due(db, space.place, 1)
            has_news = space.is_active and (must_announce or cursors.unannounced(db, space.place, 1))
            has_gone = cursor and shared.due(db, space.place, 1, gone=True)
            must_wipe = shared.to_wipe(db, space.place, 1)
        if has_changes and not has_read:
            _read(space, Depth.SEND)
            has_read = True
        elif has_changes or has_news or has_gone:
            if has_changes:
                Incoming(space).apply(log_reader.read_again(space))
            is_new_log = space.is_active and cursor == Cursor()
            if outgoing.write(space, has_read=has_read, must_announce=must_announce) or is_new_log:
                _read(space, Depth.SEND)
            must_announce = False
        elif must_wipe:
            outgoing.wipe(space)
        else:
            return


def _pull(space: Workspace) -> Pull:
    with space.store.reading() as db:
        return Pull(space.run, space.caller, space.destination, listing.people(db))
