"""Finds the sessions that hold something new, and takes their messages in, a page at a time."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import count, groupby
from operator import methodcaller
from typing import TypeVar

from ..base.worker import spawn
from ..intake.redaction import PatternTooSlow
from ..remote import log, wire
from ..store import cursors, forgotten, outbox, queries, written
from ..store.cursors import EARLIER, READ, WANTED, Cursor
from ..transfer.pull import Pull
from . import status
from .workspace import Workspace

T = TypeVar("T")

#: A new machine takes so many of the latest sessions unasked.
UNASKED = 20
# 0.1.0 did not say whether a message has more parts, so one of this length may have.
_LONG_PART = 20_000


def discover(space: Workspace, news: Mapping[str, str], *, is_first: bool, own_too: bool) -> dict[str, str]:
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
        with space.store.reading() as db:
            # Only this machine writes to the sessions of its own chats.
            own = {name for name in outbox.sessions_at(db, space.place) if name.startswith("chat-")}
        found |= dict.fromkeys(own - set(with_news(space, news)), READ)
    if is_first:
        found |= dict.fromkeys([name for name in found if found[name] == WANTED][UNASKED:], EARLIER)
    return dict(reversed(found.items()))


def with_news(space: Workspace, news: Mapping[str, str]) -> list[str]:
    """Return the sessions whose last message is not known here."""
    with space.store.reading() as db:
        held = queries.known_keys(db, news.values())
        return [session for session, key in news.items() if not (key in held or forgotten.has(db, key))]


def take(space: Workspace, pull: Pull, names: Sequence[str], *, other_tools: bool) -> None:
    """Store the new messages of these sessions; with `other_tools`, also those that have no key."""
    pages = _prefetched(_pages(space, names)) if len(names) > UNASKED else _pages(space, names)
    with space.store.reading() as db:
        write_ups = status.record(db, space.place).write_ups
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


def _pages(space: Workspace, names: Sequence[str]) -> Iterator[tuple[str, Cursor, log.Page]]:
    for session in names:
        with space.store.reading() as db:
            cursor = cursors.get(db, space.place, session) or Cursor()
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
