"""Takes an import back. Unlike a forget, it leaves the same file free to be imported again."""

import sqlite3
from dataclasses import dataclass

from ..base.data import get_text
from ..base.errors import BadInput
from ..base.model import NOTE, REPLACED_BY, TITLE, Entry, edited_stem
from ..base.progress import Progress, Watch
from ..base.text import clip, counted, day
from ..entries import editing
from ..entries.transaction import Transactions
from ..notes import history
from ..store import erasures, imports, outbox, queries, shared
from ..store.store import Store

_AT_ONCE = 2_000
_MOST_LISTED = 20
_FOR_GOOD = " Of those, {:,} {} gone to Honcho: they are forgotten, and cannot be imported again."


@dataclass(frozen=True, slots=True)
class Preview:
    """What undoing an import would remove: the question to ask, and the first entries."""

    question: str
    lines: tuple[str, ...]
    more: int


def preview(store: Store, number: int) -> Preview:
    with store.reading() as db:
        made, _, keys = _affected(db, number)
        going = [entry for entry in queries.by_keys(db, [*made, *keys]) if entry.kind != TITLE]
        sent, left = len(_sent(db, [entry.key for entry in going])), _edited(db, number)
    for_good = _FOR_GOOD.format(sent, "have") if sent else ""
    lines = tuple(f"{day(e.time)}, {e.kind}: {clip(e.text, 160)}" for e in going[:_MOST_LISTED])
    question = f"Remove the {counted(len(going), 'entry', 'entries')} of import {number}?{for_good}{left}"
    return Preview(question, lines, len(going) - len(lines))


def undo(transactions: Transactions, number: int, watch: Watch) -> str:
    """Remove an import's entries, and return a report. What has left for Honcho is forgotten for good."""
    with (store := transactions.store).writing() as db:
        (made, staying, keys), left = _affected(db, number), _edited(db, number)
        returning = _returning(db, number, {*made, *keys})
        for note, sources in staying:
            editing.set_sources(db, note, sources)
    keys = made + keys
    count = for_good = 0
    for start in range(0, len(keys), _AT_ONCE):
        watch(Progress(start, len(keys)))
        with store.writing() as db:
            batch = keys[start : start + _AT_ONCE]
            # Nobody counted the chats' titles when they came.
            count += sum(entry.kind != TITLE for entry in queries.by_keys(db, batch))
            for_good += editing.remove(store, db, _sent(db, batch))[0]
            erasures.withdraw(db, queries.by_keys(db, batch), erasures.REPLACED)
            editing.erase(store, db, batch)
    with store.writing() as db:
        for entry in (back := queries.select(db, queries.EVERYONE, key=returning, archived=True)):
            history.revive(
                transactions.as_maker(db, entry), entry, is_sent=shared.is_published(db, entry.key)
            )
        imports.drop(db, number)
    editing.clear_file(store, "The import is undone.")
    sent = _FOR_GOOD.format(min(count, for_good), "had") if count and for_good else ""
    revived = f" Brought back {counted(len(back), 'entry', 'entries')} that it had put out of date." * bool(
        back
    )
    return f"Removed {counted(count, 'entry', 'entries')}.{sent}{revived}{left}"


def _returning(db: sqlite3.Connection, number: int, going: set[str]) -> list[str]:
    """Return the keys of what the import put out of date, unless something that stays now holds its place."""
    found = []
    for entry in queries.by_keys(db, imports.keys(db, number, retired=True)):
        last, seen = entry, {entry.key}
        while (later := queries.get(db, get_text(last, REPLACED_BY))) and later.entry.key not in seen:
            seen.add((last := later.entry).key)
        if last is entry or last.key in going:
            found.append(entry.key)
    return found


def _affected(
    db: sqlite3.Connection, number: int
) -> tuple[list[str], list[tuple[Entry, list[str]]], list[str]]:
    """Return what was made from the import, the notes that stay on other sources, and its own keys."""
    if not ((keys := imports.keys(db, number)) or imports.keys(db, number, retired=True)):
        raise BadInput(f"Nothing was changed: there is no import {number}, or nothing of it is left.")
    own = set(keys)
    made, staying = [], []
    for entry in queries.derived_from(db, keys):
        others = [key for key in entry.sources if key not in own]
        # What it has taken over from a note that it replaced is no ground for it.
        olds = queries.select(db, queries.EVERYTHING, link=(REPLACED_BY, entry.key), archived=True)
        inherited = {key for old in olds for key in old.sources} - {entry.sources[0]}
        if entry.kind == NOTE and (
            entry.sources[0] not in own or queries.known_keys(db, set(others) - inherited)
        ):
            staying.append((entry, others))
        else:
            made.append(entry.key)
    return made, staying, keys


def _edited(db: sqlite3.Connection, number: int) -> str:
    """Return a sentence on the import's messages that the user has edited since, and that stay."""
    edited = (key for key in queries.edited_keys(db) if not imports.has_any(db, number, [key]))
    keys = [key for key in edited if imports.has_any(db, number, [edited_stem(key)[:-2]])]
    named = [f"“{clip(entry.text, 60)}” ({entry.key})" for entry in queries.by_keys(db, keys[:_MOST_LISTED])]
    more = f", and {len(keys) - len(named):,} more" * (len(keys) > len(named))
    return f" What you have edited since stays: {', '.join(named)}{more}." * bool(keys)


def _sent(db: sqlite3.Connection, keys: list[str]) -> list[str]:
    sent = {row.key for row in outbox.for_keys(db, keys) if row.may_have_arrived}
    return [key for key in keys if key in sent or shared.is_published(db, key)]
