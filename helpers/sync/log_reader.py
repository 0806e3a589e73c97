"""Reads a workspace's log to its end, and keeps only the latest change of each entry."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from ..base.errors import BadInput
from ..base.text import clip, storable
from ..remote import addresses, log, wire
from ..remote.log import Gone, News, Revision
from ..store import cursors, shared, state
from ..store.cursors import Cursor
from .workspace import Workspace


@dataclass(slots=True)
class Changes:
    """All that a workspace's log says beyond this machine's cursor."""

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
    #: These three are as in `status.Record`.
    write_ups: dict[str, str] = field(default_factory=dict)
    machines: dict[str, tuple[str, float]] = field(default_factory=dict)
    aside: dict[str, str] = field(default_factory=dict)


def read(space: Workspace) -> Changes:
    """Return what the log says beyond this machine's cursor."""
    store, own_origin = space.store, space.store.identity(space.clock()).origin
    with store.reading() as db:
        cursor = cursors.get(db, space.place, space.log)
    found = Changes(cursor or Cursor(), is_first=cursor is None)
    heads: dict[str, shared.Shared] = {}
    for page in space.pages(space.log, found.cursor):
        if page.start < found.cursor.position:
            with store.writing() as db:
                # The workspace may have been made anew.
                state.put(db, addresses.IDENTITY + space.place, 0.0)
                shared.start_over(db, space.place)
                cursors.advance(db, space.place, space.log, Cursor())
        with store.reading() as db:
            for message in page.messages:
                if origin := clip(storable(message.metadata.get(wire.ORIGIN, "")), 40):
                    name = clip(storable(message.metadata.get(log.MACHINE, "")), 60)
                    found.machines[origin] = (name, message.time)
                    found.write_ups[origin] = clip(storable(message.metadata.get(log.WRITE_UPS, "")), 40)
                try:
                    change = log.read(message)
                except BadInput as fault:
                    found.aside[message.id] = str(fault)
                    continue
                if isinstance(change, Revision) and change.key not in heads:
                    heads[change.key] = shared.get(db, change.key, space.place)
                _add(found, heads, change, message.id, is_own=origin == own_origin)
        last = page.messages[-1].id if page.messages else found.cursor.last
        found.cursor = Cursor(page.start + len(page.messages), last)
        space.run.advance(0)
    return found


def read_again(space: Workspace) -> Changes:
    """Return the latest revision of each entry that a restore has changed back, and that was edited since.

    The edit is merged with it, or it would overwrite what the restore took away on this machine alone.
    """
    found = Changes(Cursor(), is_first=False)
    with space.store.reading() as db:
        latest = {
            row.key: row.revision for row in shared.edited_after_restore(db, space.place, wire.BATCH_SIZE)
        }
    for message in space.ask(lambda api: api.messages(space.log, list(latest), log.ENTRY)) if latest else ():
        with suppress(BadInput):
            change = log.read(message)
            if isinstance(change, Revision) and change.revision == latest.get(change.key):
                found.theirs.setdefault(change.key, (change, message.id))
    return found


def _add(
    found: Changes, heads: dict[str, shared.Shared], change: log.Change, message_id: str, *, is_own: bool
) -> None:
    match change:
        case Revision() if change.revision > (head := heads[change.key]).revision:
            heads[change.key] = replace(head, revision=change.revision, is_sent=False)
            if is_own and head.is_sent and change.revision == head.revision + 1:
                found.own[change.key] = change
            elif change.key in found.theirs and found.theirs[change.key][0].corrects:
                found.theirs[change.key] = (replace(change, corrects=True), message_id)
            else:
                found.theirs[change.key] = (change, message_id)
        case Revision() if change.key in found.gone:
            found.theirs[change.key] = (change, message_id)
        case Gone():
            for key in change.gone:
                found.theirs.pop(key, None)
                found.gone[key] = None
        case News():
            for session, key in change.sessions.items():
                is_mine = is_own and found.news.get(session, key)
                found.news[session] = key if is_mine or found.is_first else ""
