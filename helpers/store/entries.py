"""Adds, changes and deletes entries, and keeps the search index in step."""

import json
import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from ..base import kinds
from ..base.data import with_sources
from ..base.model import CHAT_NOTE, HANDOFF, SOURCES, Entry, Row
from . import forgotten, imports, index, queries, shared, state
from .rows import insert_all
from .scope import SET_ASIDE

#: Set while the file may still hold bytes of deleted entries; see `Store.scrub`.
SCRUB_DUE = "scrub-due"
#: Starts the key, in `state`, of each entry whose earlier words the snapshots have yet to lose.
ERASED = f"{SCRUB_DUE}:"

_INSERT = (
    "INSERT OR IGNORE INTO entries (key, kind, time, person, project, profile, chat, isolated, archived,"
    " role, name, session, source_id, data, text) VALUES {} RETURNING key, id"
)
_AMONG = "WHERE key IN (SELECT value FROM json_each(?))"
_AT_ONCE = 2_000
_UNSEARCHED = kinds.where(lambda kind: not kind.is_searched)


def add(db: sqlite3.Connection, entry: Entry) -> bool:
    """Store and index an entry. Return False if its key is known already, or was forgotten."""
    return bool(add_all(db, [entry]))


def add_all(db: sqlite3.Connection, arriving: Sequence[Entry]) -> list[Entry]:
    """Store and index the entries whose keys are neither known nor forgotten, and return those.

    Each takes the place of one with its key that was set aside.
    """
    gone = forgotten.among(db, [entry.key for entry in arriving])
    arriving = [entry for entry in arriving if entry.key not in gone]
    keys = json.dumps([entry.key for entry in arriving])
    db.execute(f"DELETE FROM entries {_AMONG} AND +archived >= {SET_ASIDE}", (keys,))
    row_ids = insert_all(db, _INSERT, map(_values, arriving))
    added = {row_ids.pop(entry.key): entry for entry in arriving if entry.key in row_ids}
    if searched := {row_id: entry for row_id, entry in added.items() if entry.kind not in _UNSEARCHED}:
        index.add_all(db, searched)
    for entry in (each for each in searched.values() if each.data and each.sources):
        shared.enrol(db, entry.key)
    return list(added.values())


def _values(entry: Entry) -> tuple[object, ...]:
    scope, data = entry.scope, json.dumps(dict(entry.data)) if entry.data else ""
    return (
        *(entry.key, entry.kind, entry.time, scope.person, scope.project, scope.profile, scope.chat),
        *(int(scope.isolated), int(entry.kind in _UNSEARCHED)),
        *(entry.role, entry.name, entry.session, entry.source_id, data, entry.text),
    )


def update(db: sqlite3.Connection, old: Row, new: Row) -> None:
    """Change an entry in place, and keep the index in step."""
    entry, scope = new.entry, new.entry.scope
    if old.entry.text != entry.text:
        imports.drop_names_in(db, [old.entry.key])
    found = db.execute(f"SELECT id, archived & {SET_ASIDE} FROM entries WHERE key = ?", (old.entry.key,))
    row_id, aside = found.fetchone()
    db.execute(
        "UPDATE entries SET key = ?, text = ?, data = ?, time = ?, project = ?, chat = ?, role = ?,"
        " archived = ? WHERE id = ?",
        (
            *(entry.key, entry.text, json.dumps(dict(entry.data)), entry.time),
            *(scope.project, scope.chat, entry.role, new.archived | aside, row_id),
        ),
    )
    shared.touch(db, entry.key)
    before = (old.entry.text, old.entry.cues, old.entry.data.get("type"), old.entry.scope, old.archived)
    if before != (entry.text, entry.cues, entry.data.get("type"), scope, new.archived):
        index.remove(db, [row_id])
        if not (new.archived or aside):
            index.add(db, row_id, entry)
    # These two are rewritten as work goes on. Any other entry gets new words only as a correction.
    if old.entry.text != entry.text and entry.kind not in (HANDOFF, CHAT_NOTE):
        mark_erased(db, old.entry.key)


def set_data(db: sqlite3.Connection, key: str, data: Mapping[str, object]) -> None:
    if old := queries.get(db, key):
        update(db, old, replace(old, entry=replace(old.entry, data=data)))


def set_chat(db: sqlite3.Connection, key: str, chat: str) -> None:
    db.execute("UPDATE entries SET chat = ? WHERE key = ?", (chat, key))


def change_key(db: sqlite3.Connection, old: str, new: str) -> None:
    """Give an entry another key, also where it is a source. The old one is marked, so no import adds it."""
    db.execute("UPDATE entries SET key = ? WHERE key = ?", (new, old))
    forgotten.add(db, [old])
    for drawn in queries.select(db, queries.EVERYTHING, link=(SOURCES, old), archived=None):
        set_data(db, drawn.key, with_sources(drawn, {old: new}).data)


def archive(db: sqlite3.Connection, *keys: str) -> None:
    """Keep entries, but out of every search and block."""
    _unindex(db, keys, "UPDATE entries SET archived = archived | 1")


def set_aside(db: sqlite3.Connection, *keys: str) -> None:
    _unindex(db, keys, f"UPDATE entries SET archived = archived | {SET_ASIDE}")


def _unindex(db: sqlite3.Connection, keys: Sequence[str], statement: str) -> None:
    """Take entries out of the index, and run a statement on their rows."""
    for some in _in_batches(keys):
        index.remove(db, [row_id for (row_id,) in db.execute(f"SELECT id FROM entries {_AMONG}", some)])
        db.execute(f"{statement} {_AMONG}", some)


def bring_back(db: sqlite3.Connection, *keys: str) -> None:
    """Undo `set_aside`."""
    for some in _in_batches(keys):
        db.execute(f"UPDATE entries SET archived = archived & ~{SET_ASIDE} {_AMONG}", some)
        query = f"SELECT {queries.COLUMNS} FROM entries AS e {_AMONG} AND NOT archived ORDER BY id"
        index.add_all(db, {row["id"]: queries.from_row(row) for row in db.execute(query, some)})


def _in_batches(keys: Sequence[str]) -> Iterator[tuple[str]]:
    """Yield the keys in parts, each as the parameters of `_AMONG`."""
    return ((json.dumps(keys[start : start + _AT_ONCE]),) for start in range(0, len(keys), _AT_ONCE))


def mark_erased(db: sqlite3.Connection, key: str) -> None:
    """Have the entry's earlier words leave the files and the snapshots."""
    state.put(db, ERASED + key, True)
    state.put(db, SCRUB_DUE, secrets.token_hex(4))


def delete(db: sqlite3.Connection, keys: Iterable[str]) -> None:
    """Remove entries and every trace of them in the index."""
    imports.drop_names_in(db, keys := list(keys))
    _unindex(db, keys, "DELETE FROM entries")
    shared.drop(db, keys)
    for key in keys:
        state.put(db, ERASED + key, True)
    index.scrub(db)
    state.prune_transcripts(db)
    state.put(db, SCRUB_DUE, secrets.token_hex(4))


def drop(db: sqlite3.Connection, keys: Iterable[str]) -> None:
    """Delete entries of the kinds that are never indexed or sent, which leave no traces to clear."""
    db.executemany("DELETE FROM entries WHERE key = ?", ((key,) for key in keys))
