"""Keeps the search index in step with the entries.

The index holds passages. A *shelf* is all the passages of one person, project, kind and speaker, and
the low bits of a passage's id name its shelf. So a search can keep to its view while it reads the
index, without looking up one entry.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator

from ..base.model import Entry
from . import state
from .passages import spans
from .terms import rough_terms, terms

SHELF_BITS = 24
SHELF_MASK = (1 << SHELF_BITS) - 1

# One pasted log must not make its words look common, nor bury the other entries that hold them.
_MOST_POSTINGS = 12
# Characters at each end of an entry. Writers wait while it is indexed, so the rest is read roughly.
_FULLY_READ = 100_000
_STALE = "stale-terms"
_REFRESHED = 500
_POST = "INSERT INTO search (rowid, terms) VALUES (?, ?)"
_UNPOST = "INSERT INTO search (search, rowid, terms) VALUES ('delete', ?, ?)"


def add(db: sqlite3.Connection, row_id: int, entry: Entry) -> None:
    passages = list(_passages(entry.text))
    shelf = _shelve(db, entry, len(passages))
    # Ids are never used twice: a vector may arrive after its passage was forgotten.
    last = db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'passages'").fetchone()
    first = (last[0] >> SHELF_BITS) + 1 if last else 1
    rows = [
        ((first + part) << SHELF_BITS | shelf, row_id, part, *passage)
        for part, passage in enumerate(passages)
    ]
    db.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?)", rows)
    postings = _postings([(row[0], row[-1]) for row in rows])
    db.executemany(_POST, postings)


def remove(db: sqlite3.Connection, row_id: int) -> None:
    # The stored terms, not fresh ones: another Python's Unicode tables may read the text differently.
    rows = db.execute("SELECT id, terms FROM passages WHERE entry = ? ORDER BY part", (row_id,))
    passages = [(passage, held) for passage, held in rows]
    if not passages:
        return
    db.executemany(_UNPOST, _postings(passages))
    for (model,) in db.execute("SELECT id FROM models").fetchall():
        db.executemany(
            "DELETE FROM vectors WHERE model = ? AND passage = ?", ((model, p) for p, _ in passages)
        )
    db.executemany("DELETE FROM passages WHERE id = ?", ((passage,) for passage, _ in passages))
    db.execute(
        "UPDATE shelves SET size = size - ? WHERE id = ?", (len(passages), passages[0][0] & SHELF_MASK)
    )


def stale(db: sqlite3.Connection) -> int:
    """The entries up to this row still have the terms of an earlier version."""
    return int(state.get(db, _STALE) or 0)


def refresh(db: sqlite3.Connection) -> None:
    """Give the latest few of those their present terms. The passages, and so the vectors, stay."""
    top = stale(db)
    rows = db.execute("SELECT id, text FROM entries WHERE id > ? AND id <= ?", (top - _REFRESHED, top))
    for row_id, text in rows.fetchall():
        stored = db.execute("SELECT id, terms FROM passages WHERE entry = ? ORDER BY part", (row_id,))
        old = [(passage, held) for passage, held in stored]
        new = [(passage, held) for (passage, _), (_, _, held) in zip(old, _passages(text), strict=False)]
        if new != old:
            db.executemany(_UNPOST, _postings(old))
            db.executemany(_POST, _postings(new))
            db.executemany("UPDATE passages SET terms = ? WHERE id = ?", (pair[::-1] for pair in new))
    state.put(db, _STALE, max(0, top - _REFRESHED))


def scrub(db: sqlite3.Connection) -> None:
    """Rewrite the index without the words of removed entries. `compact` then clears stray copies."""
    db.execute("DELETE FROM shelves WHERE size = 0")
    db.execute("INSERT INTO search (search) VALUES ('optimize')")


def _passages(text: str) -> Iterator[tuple[int, int, str]]:
    for start, end in spans(text):
        read = rough_terms if _FULLY_READ < start < len(text) - _FULLY_READ else terms
        yield start, end, " ".join(read(text[start:end]))


def _shelve(db: sqlite3.Connection, entry: Entry, count: int) -> int:
    columns = "person, project, isolated, kind, name"
    values = (entry.scope.person, entry.scope.project, entry.scope.isolated, entry.kind, entry.name)
    if row := db.execute(f"SELECT id FROM shelves WHERE ({columns}) = (?, ?, ?, ?, ?)", values).fetchone():
        db.execute("UPDATE shelves SET size = size + ? WHERE id = ?", (count, row[0]))
        return int(row[0])
    added = db.execute(f"INSERT INTO shelves ({columns}, size) VALUES (?, ?, ?, ?, ?, ?)", (*values, count))
    return added.lastrowid or 0


def _postings(passages: list[tuple[int, str]]) -> Iterable[tuple[int, str]]:
    return passages if len(passages) <= _MOST_POSTINGS else _thinned(passages)


def _thinned(passages: list[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    seen: Counter[str] = Counter()
    for passage, held in passages:
        if fresh := [term for term in dict.fromkeys(held.split()) if seen[term] < _MOST_POSTINGS]:
            seen.update(fresh)
            yield passage, " ".join(fresh)
