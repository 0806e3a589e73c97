"""Finds the sessions that hold something new, and takes their messages in, a page at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import count, groupby
from typing import TypeVar

from ..base.model import DAY
from ..base.worker import spawn
from ..intake.redaction import PatternTooSlow
from ..remote import log, wire
from ..store import cursors, entries, forgotten, outbox
from ..store.cursors import EARLIER, READ, WANTED, Cursor
from ..transfer.pull import Pull
from .channel import Channel

T = TypeVar("T")

#: A new machine takes so many of the latest sessions unasked.
UNASKED = 20
# A part of a long message from a machine that does not say whether more follow.
_LONG_PART = 20_000
_WATCHED_FOR = 7 * DAY


def discover(
    channel: Channel, news: Mapping[str, str], *, is_first: bool, own_too: bool
) -> list[tuple[list[str], str]]:
    """The sessions to mark, with their states. The list shows those of machines that keep no log."""
    unknown: list[str] = []
    for number in count(1):
        names, total = channel.ask(lambda gateway, number=number: gateway.latest_sessions(number))  # type: ignore[misc]
        with channel.store.reading() as db:
            new = [name for name in names if is_first or not cursors.get(db, channel.place, name)]
        unknown += new
        if number * wire.BATCH_SIZE >= total or names[-1:] != new[-1:] or not names:
            break
    others = [name for name in unknown if name.startswith(log.PREFIX) and name != channel.log]
    unknown = [name for name in unknown if not name.startswith(log.PREFIX)]
    if not is_first:
        return [(others, READ), (unknown[::-1], WANTED)]
    with channel.store.reading() as db:
        # Only this machine writes to the sessions of its own chats.
        own = {name for name in outbox.sessions_at(db, channel.destination) if name.startswith("chat-")}
    own = set() if own_too else own - set(behind(channel, news))
    unknown = [name for name in unknown if name not in own]
    return [([*others, *own], READ), (unknown[UNASKED:][::-1], EARLIER), (unknown[:UNASKED][::-1], WANTED)]


def behind(channel: Channel, news: Mapping[str, str]) -> list[str]:
    """The sessions whose last message is not known here."""
    with channel.store.reading() as db:
        held = entries.known_keys(db, news.values())
        return [session for session, key in news.items() if not (key in held or forgotten.has(db, key))]


def watched(channel: Channel) -> list[str]:
    """Those that a machine without a log may still be writing to."""
    with channel.store.reading() as db:
        return cursors.unlogged_since(db, channel.place, channel.clock() - _WATCHED_FOR, UNASKED)


def take(channel: Channel, pull: Pull, names: Sequence[str], *, others_too: bool) -> bool:
    """True if a machine that keeps no log had written to any of them."""
    pages = _pages(channel, names)
    by_session = groupby(_ahead(pages) if len(names) > UNASKED else pages, lambda each: each[:2])
    found = [
        _take(channel, pull, session, cursor, (page for *_, page in own), others_too)
        for (session, cursor), own in by_session
    ]
    return any(found)


def _pages(channel: Channel, names: Sequence[str]) -> Iterator[tuple[str, Cursor, log.Page]]:
    def ask(session: str, number: int, size: int) -> tuple[list[wire.Message], int]:
        return channel.ask(lambda gateway: gateway.page(session, number, size))

    for session in names:
        with channel.store.reading() as db:
            cursor = cursors.get(db, channel.place, session) or Cursor()
        yield from ((session, cursor, page) for page in log.pages(partial(ask, session), cursor))


def _ahead(items: Iterator[T]) -> Iterator[T]:
    """Honcho fetches the next page while this one is stored."""
    following = partial(next, items, None)
    coming = spawn("sync", following)
    while (item := coming.result()) is not None:
        coming = spawn("sync", following)
        yield item


def _take(
    channel: Channel, pull: Pull, session: str, cursor: Cursor, pages: Iterable[log.Page], others_too: bool
) -> bool:
    pull.begin_session()
    waiting: list[wire.Message] = []
    is_unlogged = False
    for page in pages:
        end = page.start + len(page.messages)
        whole, waiting = _whole([*waiting, *page.messages], is_last=page.is_last)
        ours = [message for message in whole if message.key and wire.PERSON not in message.metadata]
        try:
            found = list(pull.read(session, [message for message in whole if message.key or others_too]))
        except PatternTooSlow as problem:
            channel.run.fault(f"Workspace {channel.destination.workspace}, session {session}: {problem}")
            found = []
        with channel.store.writing() as db:
            added = channel.run.tally.added
            pull.store(db, found)
            if whole or end < cursor.position:
                cursor = Cursor(end - len(waiting), whole[-1].id) if whole else Cursor()
                cursors.advance(db, channel.place, session, cursor)
            if ours and channel.run.tally.added > added:
                is_unlogged = True
                cursors.note_unlogged(db, channel.place, session, ours[-1].time)
            cursors.mark(db, channel.place, [session] * page.is_last, READ)
        channel.run.advance(page.is_last)
    return is_unlogged


def _whole(
    messages: Sequence[wire.Message], *, is_last: bool
) -> tuple[list[wire.Message], list[wire.Message]]:
    """The parts of a message that may go on are kept back."""
    end = len(messages)
    last = messages[-1] if messages else None
    if last and (wire.MORE in last.metadata or (not is_last and len(last.text) >= _LONG_PART)):
        while end and messages[end - 1].entry_key == last.entry_key:
            end -= 1
    return list(messages[:end]), list(messages[end:])
