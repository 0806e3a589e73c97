"""Runs one round of syncing with one workspace: reads its log, takes in messages, and writes to its log."""

from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from functools import partial
from itertools import count, groupby
from operator import methodcaller
from typing import TypeVar

from ..base.model import DAY
from ..base.worker import spawn
from ..entries import cutting
from ..intake.redaction import PatternTooSlow
from ..remote import addresses, log, wire
from ..store import cursors, forgotten, listing, outbox, queries, shared, state, written
from ..store.cursors import EARLIER, READ, WANTED, Cursor
from ..transfer.pull import Pull
from . import first_release, incoming, outgoing, status
from .incoming import Incoming
from .workspace import Page, Workspace

#: In the background, so that this machine's own changes do not wait for a long history.
_SESSIONS_IN_A_ROUND = 100
_MOST_WRITES = 1_000
# A machine that has been silent for longer is not relied on to write up the chats of others.
_RELIED_ON_FOR = 3 * DAY
T = TypeVar("T")

#: A new machine takes so many of the latest sessions unasked.
UNASKED = 20
# 0.1.0 did not say whether a message has more parts, so one of this length may have.
_LONG_PART = 20_000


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
            space.store.write(cursors.rewind, space.place)
        has_read = bool(depth or not space.store.read(cursors.get, space.place, space.log))
        try:
            must_announce = has_read and _read(space, depth)
            _take_messages(space, depth)
            space.run.tally.forgotten += cutting.cut_crossed_edits(space.store, space.source)
        finally:
            space.store.scrub()
    _write(space, has_read=has_read, must_announce=must_announce and space.is_active)


def _read(space: Workspace, depth: Depth) -> bool:
    """Apply the log's new changes. Return whether this machine has just joined others."""
    found, states = incoming.read_log(space), {}
    if depth or found.is_first:
        states = _discover(space, found.news, is_first=found.is_first, own_too=depth == Depth.AGAIN)
    Incoming(space).apply(found)
    if found.is_first:
        first_release.migrate(space, _pull(space))
    else:
        states |= dict.fromkeys(_with_news(space, found.news), WANTED)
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
    if depth >= Depth.ALL and space.store.read(cursors.first, space.place, EARLIER):
        space.store.write(cursors.change_state, space.place, EARLIER, WANTED)
    with space.store.reading() as db:
        wanted = cursors.count(db, space.place, WANTED)
        names = cursors.first(db, space.place, WANTED, wanted if depth >= Depth.ALL else _SESSIONS_IN_A_ROUND)
    if names:
        space.run.total += wanted
        _take_sessions(space, pull := _pull(space), names, other_tools=depth == Depth.AGAIN)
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
                Incoming(space).apply(incoming.read_again(space))
            is_new_log = space.is_active and cursor == Cursor()
            if outgoing.write(space, has_read=has_read, must_announce=must_announce) or is_new_log:
                _read(space, Depth.SEND)
            must_announce = False
        elif must_wipe:
            outgoing.wipe(space)
        else:
            return


def _pull(space: Workspace) -> Pull:
    return Pull(space.run, space.caller, space.destination, space.store.read(listing.people))


def _discover(space: Workspace, news: Mapping[str, str], *, is_first: bool, own_too: bool) -> dict[str, str]:
    """Return the state to give each session that this machine does not know yet, oldest first."""
    found: dict[str, str] = {}
    for number in count(1):
        names, total = space.ask(methodcaller("latest_sessions", number))
        with space.store.reading() as db:
            new = [name for name in names if is_first or not cursors.get(db, space.place, name)]
        found |= {name: READ if name.startswith(log.PREFIX) else WANTED for name in new if name != space.log}
        if number * wire.BATCH_SIZE >= total or names[-1:] != new[-1:] or not names:
            break
    if is_first and not own_too:
        # Only this machine writes to the sessions of its own chats.
        own = {name for name in space.store.read(outbox.sessions_at, space.place) if name.startswith("chat-")}
        found |= dict.fromkeys(own - set(_with_news(space, news)), READ)
    if is_first:
        found |= dict.fromkeys([name for name in found if found[name] == WANTED][UNASKED:], EARLIER)
    return dict(reversed(found.items()))


def _with_news(space: Workspace, news: Mapping[str, str]) -> list[str]:
    """Return the sessions whose last message is not known here."""
    with space.store.reading() as db:
        held = queries.known_keys(db, news.values())
        return [session for session, key in news.items() if not (key in held or forgotten.has(db, key))]


def _take_sessions(space: Workspace, pull: Pull, names: Sequence[str], *, other_tools: bool) -> None:
    """Store the new messages of these sessions; with `other_tools`, also those that have no key."""
    pages = _prefetched(_pages(space, names)) if len(names) > UNASKED else _pages(space, names)
    write_ups = space.store.read(status.record, space.place).write_ups
    helped = {origin for origin, said in write_ups.items() if said == log.CANNOT}
    for (session, cursor), own in groupby(pages, lambda item: item[:2]):
        pull.begin_session()
        waiting: list[wire.Message] = []
        for *_, page in own:
            end, messages = page.start + len(page.messages), [*waiting, *page.messages]
            complete = _count_complete(messages, is_last=page.is_last)
            whole, waiting = messages[:complete], messages[complete:]
            try:
                found = list(pull.read(session, [each for each in whole if each.key or other_tools]))
            except PatternTooSlow as problem:
                space.run.fault(f"Workspace {space.destination.workspace}, session {session}: {problem}")
                found = []
            with space.store.writing() as db:
                pull.store(db, found)
                written.adopt(db, (m.entry_key for m in whole if m.metadata.get(wire.ORIGIN) in helped))
                if whole or end < cursor.position:
                    cursor = Cursor(end - len(waiting), whole[-1].id) if whole else Cursor()
                    cursors.advance(db, space.place, session, cursor)
                cursors.mark(db, space.place, {session: READ} if page.is_last else {})
            space.run.advance(page.is_last)


def _pages(space: Workspace, names: Sequence[str]) -> Iterator[tuple[str, Cursor, Page]]:
    for session in names:
        cursor = space.store.read(cursors.get, space.place, session) or Cursor()
        yield from ((session, cursor, page) for page in space.pages(session, cursor))


def _prefetched(items: Iterator[T]) -> Iterator[T]:
    """Yield the items, fetching the next one on another thread meanwhile."""
    following = partial(next, items, None)
    coming = spawn("sync", following)
    while (item := coming.result()) is not None:
        coming = spawn("sync", following)
        yield item


def _count_complete(messages: Sequence[wire.Message], *, is_last: bool) -> int:
    """Return how many of the messages precede the parts of one that may go on."""
    end = len(messages)
    last = messages[-1] if messages else None
    if last and (wire.MORE in last.metadata or (not is_last and len(last.text) >= _LONG_PART)):
        while end and messages[end - 1].entry_key == last.entry_key:
            end -= 1
    return end
