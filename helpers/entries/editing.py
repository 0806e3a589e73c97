"""Changes and removes entries. It also updates the index, tells Honcho and outdates the briefings."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace

from ..base import handoff, kinds
from ..base.data import with_data, without_data
from ..base.errors import BadInput, Problem
from ..base.model import (
    AUTHOR,
    CHAT_NOTE,
    DRAWN,
    LESSON,
    MESSAGE,
    NOTE,
    NOTICED,
    OUTDATED_SPANS,
    REPLACED_BY,
    SOURCES,
    SUMMARISED,
    Entry,
    Route,
    Row,
    edited_key,
    lost_key,
)
from ..base.step import FOUND_IN
from ..intake import intake
from ..intake.caller import Caller
from ..store import entries, erasures, forgotten, outbox, queries, shared, state
from ..store.errors import StoreError
from ..store.outbox import Place
from ..store.scope import View
from ..store.store import Store
from ..store.terms import every_word
from . import rewording

_AT_ONCE = 2_000
# In the person's own words, a note no longer depends on the messages that it was drawn from.
_OF_OLD_WORDS = {
    NOTE: (SOURCES, AUTHOR, "by_agent", "quote"),
    CHAT_NOTE: ("about", "outcome", "open"),
    LESSON: ("cues",),
}
_OF_HISTORY = {NOTE: ("type",), LESSON: ("category", DRAWN, "error", FOUND_IN, SOURCES, "chats")}


def checked(maker: Caller, old: Entry, text: str) -> str:
    """Return what may be kept of an entry's new words."""
    kind = kinds.of(old.kind)
    if not (cleaned := intake.clean(maker, text).strip()):
        raise BadInput("Nothing was saved: what may be kept is empty. To remove the entry, forget it.")
    if len(cleaned) > (longest := max(kind.longest, len(old.text))):
        raise BadInput(f"Nothing was saved: a {kind.label or old.kind} has at most {longest:,} characters.")
    return cleaned


def change(
    db: sqlite3.Connection, old: Row, new: Row, route: Route | None, why: str = erasures.REPLACED
) -> None:
    """Change an entry in place. Honcho holds a copy of live entries only, in their present words."""
    is_reworded = (old.entry.text, old.archived) != (new.entry.text, new.archived)
    # What was stored without Honcho stays in the backlog, also when it is edited.
    # A noticed note has no upload of its own: it went where its messages did.
    uploads = old.entry.sources if old.entry.author == NOTICED else [old.entry.key]
    is_in_backlog = not old.archived and not outbox.for_keys(db, uploads)
    if is_reworded:
        erasures.withdraw(db, [old.entry], why)
    entries.update(db, old, replace(new, entry=handoff.fitted(new.entry)))
    if is_reworded and route and not (new.archived or is_in_backlog):
        outbox.queue(db, new.entry, route)


def update(db: sqlite3.Connection, old: Entry, new: Entry) -> None:
    """Change a live entry's data or its time. Its words stay, so nothing is queued."""
    change(db, Row(old), Row(new), None)


def archive(db: sqlite3.Connection, entry: Entry, **data: object) -> None:
    """Move a live entry into the history, with these fields added to its data."""
    change(db, Row(entry), Row(with_data(entry, **data), archived=True), None)


def keep_history(db: sqlite3.Connection, old: Entry, place: str = "") -> None:
    """Archive a copy of the words that a note or a lesson is losing, as replaced by it."""
    data = {name: value for name, value in old.data.items() if name in _OF_HISTORY[old.kind]}
    key = lost_key(old.key, old.text)
    if entries.add(db, replace(old, key=key, data=data | {REPLACED_BY: old.key})):
        entries.archive(db, key)
        shared.enrol(db, key, place)


def correct(store: Store, db: sqlite3.Connection, old: Row, new: Row, route: Route | None) -> Row:
    """Make a person's change. The old words leave the file and the briefings, with what came of them."""
    # A handoff that gains a line loses nothing.
    keeps_lines = set(old.entry.text.splitlines()) <= set(new.entry.text.splitlines())
    if old.entry.text == new.entry.text or (keeps_lines and kinds.of(old.entry.kind).has_form):
        change(db, old, new, route)
        return new
    if forgotten_pieces(db, old.entry.key, new.entry.text):
        raise BadInput(
            "Nothing was saved: those words were forgotten from this entry. Save them as a new note."
        )
    derived, lost = [], set(every_word(old.entry.text)) - set(every_word(new.entry.text))
    for each in queries.derived_from(db, [old.entry.key]):
        # A note that a later message has changed stays, as that message is not read again.
        is_later = each.kind == NOTE and old.entry.key in each.sources[1:]
        if is_later and lost.isdisjoint(every_word(f"{each.text} {each.cues} {each.data.get('quote')}")):
            set_sources(db, each, [key for key in each.sources if key != old.entry.key])
        else:
            derived.append(each)
    _tell_other_machines(db, [each.key for each in derived])
    erasures.withdraw(db, derived, erasures.REPLACED)
    forgotten.add(db, (each.key for each in derived))
    new = reword(db, old, new, route)
    _outdate(db, store.view(new.entry.scope), old.entry, new.entry)
    erase(store, db, [each.key for each in derived])
    return new


def supersede(db: sqlite3.Connection, view: View, old: Entry, new: Entry) -> None:
    """Correct a note by another. The old one stays as its history, and its repeats are no longer recalled."""
    archive(db, old, replaced_by=new.key)
    _outdate(db, view, old, new)


def _outdate(db: sqlite3.Connection, view: View, old: Entry, new: Entry) -> None:
    # Imported late, like `mentions` below: a process that only reads would compile their patterns in vain.
    from . import echoes

    echoes.outdate(db, view, old, new)


def reword(db: sqlite3.Connection, old: Row, new: Row, route: Route | None) -> Row:
    """Give an entry new words, so that the old ones cannot come back from an import or another machine."""
    entry = new.entry
    _tell_other_machines(db, [entry.key] if entry.kind == MESSAGE else [])
    mark_corrected(db, entry.key)
    dropped = _OF_OLD_WORDS.get(entry.kind, (SUMMARISED, OUTDATED_SPANS))
    if entry.kind == NOTE:
        forgotten.add(db, [forgotten.statement_mark(old.entry)])
        entry = rewording.with_new_fields(old.entry, entry)
    entry = without_data(entry, *dropped)
    if entry.kind == MESSAGE:
        # Honcho knows a message by its key, and an import by its words. Neither may bring it back.
        forgotten.add(db, [entry.key, forgotten.content_mark(old.entry)])
        key = edited_key(entry.key, entry.text)
        while forgotten.has(db, key) or queries.known_keys(db, [key]):
            key = edited_key(key, key)
        entry = replace(entry, key=key)
    change(db, old, new := replace(new, entry=entry), route, erasures.FORGOTTEN)
    return new


def forgotten_pieces(db: sqlite3.Connection, key: str, text: str) -> tuple[str, ...]:
    """Return the sentences and clauses of a text that some machine has cut from the entry with this key."""
    from . import mentions

    every = dict.fromkeys([*mentions.pieces(text, by_clause=False), *mentions.pieces(text)])
    return tuple(piece for piece in every if forgotten.has(db, forgotten.cut_mark(key, piece)))


def set_sources(db: sqlite3.Connection, entry: Entry, sources: Sequence[str]) -> None:
    """Let an entry stand on other messages, and belong to the chat of the first."""
    entries.set_data(db, entry.key, {**entry.data, SOURCES: list(sources)})
    for first in queries.by_keys(db, sources)[:1]:
        entries.set_chat(db, entry.key, first.scope.chat)


def remove(
    store: Store,
    db: sqlite3.Connection,
    keys: Sequence[str],
    why: str = erasures.FORGOTTEN,
    *,
    everywhere: bool = True,
) -> tuple[int, set[Place]]:
    """Forget entries for good. Returns how many there were, and where in Honcho they may have arrived."""
    count = 0
    places: set[Place] = set()
    for start in range(0, len(keys), _AT_ONCE):
        doomed = queries.by_keys(db, keys[start : start + _AT_ONCE])
        forgotten.add(db, (mark for entry in doomed for mark in (entry.key, forgotten.content_mark(entry))))
        _tell_other_machines(db, [entry.key for entry in doomed if everywhere])
        places |= erasures.withdraw(db, doomed, why)
        count += len(doomed)
    if count:
        erase(store, db, keys)
    return count, places


def erase(store: Store, db: sqlite3.Connection, keys: Sequence[str] = ()) -> None:
    """Delete these entries, and all lost words from the index, the cached profiles and the briefings."""
    entries.delete(db, keys)
    state.drop(db, state.PROFILES)
    store.new_epoch()


def clear_file(store: Store, done: object = "Saved.") -> None:
    """Clear the files after a transaction that erased. `done` is what has happened even if this fails."""
    try:
        store.scrub()
    except StoreError as fault:
        raise Problem(
            f"{done} But the files could not be cleared, and may hold traces until they can be. {fault}"
        ) from fault


def mark_corrected(db: sqlite3.Connection, key: str) -> None:
    """Have the entry's earlier words leave the log, the other machines, the files and the snapshots."""
    shared.mark_corrected(db, key)
    entries.mark_erased(db, key)


def _tell_other_machines(db: sqlite3.Connection, keys: Sequence[str]) -> None:
    """Queue these keys for the log as gone. Call it while the outbox still says where they went."""
    arrived = [(row.key, row.destination.place) for row in outbox.for_keys(db, keys) if row.may_be_known]
    shared.mark_gone(db, keys, arrived)
