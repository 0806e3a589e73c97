"""Reads a workspace's log to its end, and keeps of each entry only what counts."""

from dataclasses import dataclass, field, replace

from ..base.errors import BadInput
from ..base.text import clip, storable
from ..remote import log, wire
from ..remote.log import Gone, News, Revision
from ..store import cursors, shared
from ..store.cursors import Cursor
from .channel import Channel


@dataclass(slots=True)
class Reading:
    cursor: Cursor
    #: This machine has not read the log before.
    is_first: bool
    #: The revisions that this machine sent, and that count.
    own: dict[str, Revision] = field(default_factory=dict)
    #: The latest revision of each entry, with the id of its message.
    theirs: dict[str, tuple[Revision, str]] = field(default_factory=dict)
    gone: dict[str, None] = field(default_factory=dict)
    #: For each session with new messages: the key of the last, or "" if another machine wrote any.
    news: dict[str, str] = field(default_factory=dict)
    machines: dict[str, tuple[str, float]] = field(default_factory=dict)
    aside: dict[str, str] = field(default_factory=dict)


def read(channel: Channel) -> Reading:
    store, origin = channel.store, channel.store.identity(channel.clock()).origin
    with store.reading() as db:
        cursor = cursors.get(db, channel.place, channel.log)
    reading = Reading(cursor or Cursor(), is_first=cursor is None)
    heads: dict[str, shared.Shared] = {}

    def ask(number: int, size: int) -> tuple[list[wire.Message], int]:
        return channel.ask(lambda gateway: gateway.page(channel.log, number, size))

    for page in log.pages(ask, reading.cursor):
        if page.start < reading.cursor.position:
            with store.writing() as db:
                shared.start_over(db, channel.place)
                cursors.advance(db, channel.place, channel.log, Cursor())
        changes = [(message, _change(reading, message)) for message in page.messages]
        with store.reading() as db:
            keys = {change.key for _, change in changes if isinstance(change, Revision)}
            heads |= {key: shared.get(db, key, channel.place) for key in keys - heads.keys()}
        for message, change in changes:
            _fold(reading, heads, message, change, is_own=message.metadata.get(wire.ORIGIN) == origin)
        last = page.messages[-1].id if page.messages else reading.cursor.last
        reading.cursor = Cursor(page.start + len(page.messages), last)
        channel.run.advance(0)
    return reading


def _change(reading: Reading, message: wire.Message) -> log.Change:
    if origin := clip(storable(message.metadata.get(wire.ORIGIN, "")), 40):
        reading.machines[origin] = (clip(storable(message.metadata.get(log.MACHINE, "")), 60), message.time)
    try:
        return log.read(message)
    except BadInput as fault:
        reading.aside[message.id] = str(fault)
        return None


def _fold(
    reading: Reading,
    heads: dict[str, shared.Shared],
    message: wire.Message,
    change: log.Change,
    *,
    is_own: bool,
) -> None:
    match change:
        case Revision() if change.revision > (head := heads[change.key]).revision:
            heads[change.key] = replace(head, revision=change.revision, is_sent=False)
            if is_own and head.is_sent and change.revision == head.revision + 1:
                reading.own[change.key] = change
                return
            corrects = change.corrects or (
                change.key in reading.theirs and reading.theirs[change.key][0].corrects
            )
            reading.theirs[change.key] = (replace(change, corrects=corrects), message.id)
        case Revision() if change.key in reading.gone:
            reading.theirs[change.key] = (change, message.id)
        case Gone():
            for key in change.gone:
                reading.theirs.pop(key, None)
                reading.gone[key] = None
        case News():
            for session, key in change.sessions.items():
                is_mine = is_own and reading.news.get(session, key)
                reading.news[session] = key if is_mine or reading.is_first else ""
