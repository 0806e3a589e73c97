"""Keeps each passage's vector, as bytes, for each embedding model."""

import json
import sqlite3
from binascii import a2b_hex
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from ..base.model import Scope, cues_in
from .index import NOTE_DATA, PARTITION_BITS
from .search import Search

# Projects may use different models side by side; one that was replaced long ago only takes up space.
_MOST_MODELS = 3
# Beyond this an entry is a paste, which words find well enough.
_MOST_PARTS = 32
_WINDOW = 4096
_OF_MODEL = "model = (SELECT id FROM models WHERE name = :name AND dimensions = :dimensions)"

#: Passages, and their vectors end to end.
Packed = tuple[list[int], bytes]


@dataclass(frozen=True, slots=True)
class Gap:
    """Passages that lack a vector, newest first."""

    texts: dict[int, str]
    #: The older passages that were not looked at.
    rest: range
    #: The oldest passage that was passed over as not wanted, if any.
    skipped: int | None


def newest(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM passages").fetchone()[0])


def count_lacking(db: sqlite3.Connection, name: str) -> int:
    """Return about how many passages lack a vector. Some never get one."""
    model, done = _model(db, name)
    (passages,) = db.execute("SELECT count(*) FROM passages WHERE id > ?", (done,)).fetchone()
    (made,) = db.execute(
        "SELECT count(*) FROM vectors WHERE model = ? AND passage > ?", (model, done)
    ).fetchone()
    return int(passages - made)


def lacking(
    db: sqlite3.Connection, name: str, among: range, limit: int, wanted: Callable[[Scope], bool]
) -> Gap:
    """Return the passages without a vector in a bounded stretch at the end of `among`."""
    bottom = max(among.start, among.stop - (_WINDOW << PARTITION_BITS))
    rows = db.execute(
        "SELECT p.id, p.entry, p.start, p.stop, e.person, e.project, e.profile, e.chat, e.isolated"
        " FROM passages AS p CROSS JOIN entries AS e ON e.id = p.entry WHERE p.id BETWEEN ? AND ?"
        f" AND p.part < {_MOST_PARTS} AND p.terms != ''"
        " AND NOT EXISTS (SELECT 1 FROM vectors WHERE model = ? AND passage = p.id) ORDER BY p.id DESC",
        (bottom, among[-1], _model(db, name)[0]),
    )
    texts: dict[int, str] = {}
    verdicts: dict[Scope, bool] = {}
    skipped = None
    for passage, entry, start, stop, person, project, profile, chat, isolated in rows:
        scope = Scope(person, project, profile, chat, bool(isolated))
        if scope not in verdicts:
            verdicts[scope] = wanted(scope)
        if not verdicts[scope]:
            skipped = passage
            continue
        if len(texts) == limit:
            return Gap(texts, range(among.start, passage + 1), skipped)
        text, data = db.execute(
            f"SELECT substr(text, ?, ?), {NOTE_DATA} FROM entries WHERE id = ?",
            (start + 1, stop - start, entry),
        ).fetchone()
        texts[passage] = f"{text} ({cues})" if (cues := cues_in(json.loads(data))) else text
    return Gap(texts, range(among.start, bottom), skipped)


def put(db: sqlite3.Connection, name: str, dimensions: int, vectors: Iterable[tuple[int, bytes]]) -> bool:
    """Keep the vectors of those passages that still exist. Return whether the old ones were void."""
    void = db.execute("DELETE FROM models WHERE name = ? AND dimensions != ?", (name, dimensions)).rowcount
    if not db.execute("SELECT 1 FROM models WHERE name = ?", (name,)).fetchone():
        db.execute("INSERT INTO models (name, dimensions) VALUES (?, ?)", (name, dimensions))
        db.execute(
            f"DELETE FROM models WHERE id NOT IN (SELECT id FROM models ORDER BY -id LIMIT {_MOST_MODELS})"
        )
        db.execute("DELETE FROM vectors WHERE model NOT IN (SELECT id FROM models)")
    db.executemany(
        "INSERT OR REPLACE INTO vectors SELECT m.id, p.id, ? FROM models AS m, passages AS p"
        " WHERE m.name = ? AND p.id = ?",
        ((vector, name, passage) for passage, vector in vectors),
    )
    return bool(void)


def done_up_to(db: sqlite3.Connection, name: str) -> int | None:
    row = db.execute("SELECT done_up_to FROM models WHERE name = ?", (name,)).fetchone()
    return row[0] if row else None


def mark_done(db: sqlite3.Connection, name: str, passage: int) -> None:
    db.execute("UPDATE models SET done_up_to = ? WHERE name = ?", (passage, name))


def latest(search: Search, name: str, dimensions: int, after: int, size: int) -> Iterator[Packed]:
    """Yield the vectors in view that come after a passage, newest first and `size` at a time."""
    source = (
        f"vectors WHERE {_OF_MODEL} AND passage > :after AND passage < :before AND {search.within('passage')}"
    )
    values = search.values | {"name": name, "dimensions": dimensions, "after": after, "before": 2**63 - 1}
    while True:
        yield (batch := _packed(search.db, f"{source} ORDER BY passage DESC LIMIT {size}", values))
        if len(batch[0]) < size:
            return
        values["before"] = min(batch[0])


def finished(db: sqlite3.Connection, name: str, after: int, limit: int) -> Packed:
    """Return the next passages and their vectors, oldest first, from where none is still to come."""
    source = (
        "models AS m CROSS JOIN vectors ON model = m.id"
        f" WHERE m.name = :name AND passage > :after AND passage <= done_up_to ORDER BY 1 LIMIT {limit}"
    )
    return _packed(db, source, {"name": name, "after": after})


def of_passages(db: sqlite3.Connection, name: str, dimensions: int, ids: list[int]) -> Packed:
    source = f"vectors WHERE {_OF_MODEL} AND passage IN (SELECT value FROM json_each(:ids))"
    return _packed(db, source, {"name": name, "dimensions": dimensions, "ids": json.dumps(ids)})


def _packed(db: sqlite3.Connection, source: str, values: dict[str, object]) -> Packed:
    """Read the vectors as one row, so that other threads can run meanwhile."""
    select = "SELECT json_group_array(passage), group_concat(hex(vector), '')"
    ids, data = db.execute(f"{select} FROM (SELECT passage, vector FROM {source})", values).fetchone()
    return json.loads(ids), a2b_hex(data or "")


def _model(db: sqlite3.Connection, name: str) -> tuple[int, int]:
    return db.execute("SELECT id, done_up_to FROM models WHERE name = ?", (name,)).fetchone() or (0, 0)
