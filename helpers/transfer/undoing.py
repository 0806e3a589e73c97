"""Takes an import back. Unlike a forget, it leaves the same file free to be imported again."""

import sqlite3

from ..base import kinds
from ..base.data import with_data
from ..base.errors import BadInput
from ..base.model import NOTE, SOURCES, TITLE, Row
from ..entries import editing
from ..store import dump, entries, imports, inventory, outbox, shared
from ..store.store import Store
from .run import Progress, Watch

_AT_ONCE = 2_000


def undo(store: Store, number: int, watch: Watch) -> tuple[int, int]:
    """How many entries went, and how many of those had left for Honcho and so were forgotten for good."""
    with store.reading() as db:
        if not (keys := imports.keys(db, number)):
            raise BadInput(f"Nothing was changed: there is no import {number}, or nothing of it is left.")
    with store.writing() as db:
        keys = _made_from(db, set(keys)) + keys
    count = for_good = 0
    for start in range(0, len(keys), _AT_ONCE):
        watch(Progress(start, len(keys)))
        with store.writing() as db:
            batch = keys[start : start + _AT_ONCE]
            sent = {row.key for row in outbox.for_keys(db, batch) if row.may_have_arrived}
            sent |= {key for key in batch if shared.is_published(db, key)}
            # Nobody counted the chats' titles when they came.
            count += sum(entry.kind != TITLE for entry in inventory.by_keys(db, batch))
            for_good += editing.remove(store, db, sorted(sent))[0]
            editing.withdraw(db, inventory.by_keys(db, batch))
            editing.erase(store, db, batch)
    with store.writing() as db:
        for entry in inventory.by_keys(db, imports.keys(db, number, retired=True)):
            entries.update(db, Row(entry, archived=True), Row(entry))
        imports.drop(db, number)
    editing.clear_file(store, "The import is undone.")
    return count, min(count, for_good)


def _made_from(db: sqlite3.Connection, keys: set[str]) -> list[str]:
    """A note that was said elsewhere too stays, and stands on that alone."""
    made = []
    for row in (
        row
        for kind in kinds.where(lambda kind: kind.is_derived)
        for row in inventory.of_kind(db, kind, SOURCES)
    ):
        entry = entries.from_row(row)
        others = [key for key in entry.sources if key not in keys]
        if entry.key in keys or len(others) == len(entry.sources):
            continue
        if entry.kind == NOTE and others and (first := dump.entry(db, others[0])):
            entries.set_data(db, entry.key, with_data(entry, **{SOURCES: others}).data)
            db.execute("UPDATE entries SET chat = ? WHERE key = ?", (first[0].scope.chat, entry.key))
        else:
            made.append(entry.key)
    return made
