"""Lists the entries in view for the dashboard, a page at a time and the newest first."""

import json
import math
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

from ..base.model import MESSAGE, TITLE, USER, Entry, Scope
from . import index
from .index import PARTITION_MASK
from .queries import COLUMNS, from_row
from .scope import View
from .terms import terms

# More matches than this cannot be sorted by date in the time that a page has.
_MOST_SORTED = 4_000
_MOST_WORDS = 24
_LAST_ID = 2**63 - 1
_WANTED = (
    "NOT e.archived AND e.time >= :start AND e.time < :end"
    " AND (e.time, e.id) < (:time, :row) AND e.time <= :time"
)

Values = dict[str, object]


@dataclass(frozen=True, slots=True)
class Filters:
    """What the user has narrowed a list to."""

    words: str = ""
    kind: str = ""
    #: None for every project in view; "" for what belongs to none.
    project: str | None = None
    start: float = -math.inf
    end: float = math.inf


@dataclass(frozen=True, slots=True)
class Cursor:
    """Where a page ended: at a date and a row or, in the order of storing, at a passage."""

    time: float = math.inf
    row: int = _LAST_ID
    passage: int = 0


@dataclass(frozen=True, slots=True)
class Listed:
    """One entry in a list."""

    entry: Entry
    #: Where in the text the matching passage starts.
    offset: int = 0


@dataclass(frozen=True, slots=True)
class Page:
    """One page of a list, with the cursor of the next."""

    found: Sequence[Listed] = ()
    following: Cursor | None = None
    #: False when so much matches that it comes in the order of storing.
    is_by_date: bool = True


@dataclass(frozen=True, slots=True)
class Partition:
    """The indexed entries of one person, project and kind, as the table `shelves` counts them."""

    id: int
    scope: Scope
    kind: str
    size: int


def partitions(db: sqlite3.Connection) -> list[Partition]:
    """Return the partitions that have a live entry, without reading one."""
    rows = db.execute("SELECT id, person, project, isolated, kind, size FROM shelves WHERE size > 0")
    return [Partition(row[0], Scope(row[1], row[2], isolated=bool(row[3])), *row[4:]) for row in rows]


def people(db: sqlite3.Connection) -> list[str]:
    return [person for (person,) in db.execute("SELECT DISTINCT person FROM shelves")]


def page(db: sqlite3.Connection, views: Sequence[View], filters: Filters, after: Cursor, size: int) -> Page:
    """Return the next page of the entries that the views allow and the filters match."""
    by_person = {view.scope.person: view for view in views}
    wanted = [
        partition
        for partition in partitions(db)
        if (view := by_person.get(partition.scope.person)) and view.allows(partition.scope)
        if filters.kind in ("", partition.kind) and filters.project in (None, partition.scope.project)
    ]
    values: Values = {"start": filters.start, "end": filters.end, "time": after.time, "row": after.row}
    if filters.words.strip():
        return _matching(db, wanted, filters, values, after, size)
    if filters.project is not None and sum(partition.size for partition in wanted) <= _MOST_SORTED:
        # Walking back through time would read every other project's entries on the way.
        on_partitions = f"INDEXED BY passages_by_entry WHERE (id & {PARTITION_MASK}) IN ({_ids(wanted)})"
        (passages,) = db.execute(f"SELECT json_group_array(id) FROM passages {on_partitions}").fetchone()
        return _sorted(db, passages, values, size)
    rows: list[sqlite3.Row] = []
    for person, kind in _people_and_kinds(wanted):
        view = by_person[person]
        rows += db.execute(
            f"SELECT e.time, e.id, 0 FROM entries AS e INDEXED BY entries_by_person WHERE {view.sql}"
            f" AND e.kind = :kind AND (:project IS NULL OR e.project = :project) AND {_WANTED}"
            f" ORDER BY e.time DESC, e.id DESC LIMIT {size + 1}",
            view.parameters | values | {"kind": kind, "project": filters.project},
        )
    return _by_date(db, rows, size)


def of_chat(db: sqlite3.Connection, view: View, chat: str, after: int, size: int) -> Page:
    """Return a page of a chat's messages, first to last. The cursor's row is the last one shown."""
    rows = db.execute(
        f"SELECT {COLUMNS} FROM entries AS e INDEXED BY entries_by_chat WHERE e.chat = :chat"
        f" AND e.id > :after AND {view.sql} AND e.kind = :kind AND NOT e.archived"
        f" ORDER BY e.id LIMIT {size + 1}",
        view.parameters | {"chat": chat, "after": after, "kind": MESSAGE},
    ).fetchall()
    following = Cursor(row=rows[size - 1]["id"]) if len(rows) > size else None
    return Page([Listed(from_row(row)) for row in rows[:size]], following)


def title(db: sqlite3.Connection, view: View, chat: str) -> str:
    """Return what a chat was called where it was imported from, or else the start of its first request."""
    texts = "SELECT substr(text, 1, 200) FROM entries AS e INDEXED BY entries_by_chat WHERE chat = :chat"
    found = db.execute(
        f"SELECT coalesce(({texts} AND {view.sql} AND kind = '{TITLE}' ORDER BY id DESC),"
        f" ({texts} AND {view.sql} AND kind = '{MESSAGE}' AND role = '{USER}' ORDER BY id), '')",
        view.parameters | {"chat": chat},
    )
    return str(found.fetchone()[0])


def subjects(db: sqlite3.Connection, view: View) -> dict[str, list[str]]:
    """Return the keys of the live notes by subject: those of the view's project or, without one, all."""
    rows = db.execute(
        "SELECT trim(subject), keys FROM (SELECT page, key, max(passage), json_group_array(key) AS keys"
        f" FROM note_cards AS e WHERE {view.scope_sql} AND :view_project IN ('', project) GROUP BY page)"
        " CROSS JOIN entries USING (key) ORDER BY page",
        view.parameters,
    )
    return {name: json.loads(keys) for name, keys in rows}


def is_searchable(words: str) -> bool:
    """Return whether the index can find the words. It leaves out the commonest, and punctuation."""
    return bool(_matches(words))


def _matches(words: str) -> list[tuple[str, str]]:
    """Return index queries to try in turn: for every word, then with the last one as a word's start."""

    def all_of(found: Sequence[str]) -> str:
        return "(" + " AND ".join(map(index.match, found)) + ")"

    # GitHub is read as git and hub too, which a text that says github lacks.
    spellings = [
        [found for found in (terms(word), terms(word.lower())) if found]
        for word in words.split()[:_MOST_WORDS]
    ]
    spellings = [each for each in spellings if each]
    parts = ["(" + " OR ".join(map(all_of, each)) + ")" for each in spellings]
    if not parts:
        return []
    last = spellings[-1][-1]
    if len(last) > 1 or len(last[0]) < index.START:
        return [(" AND ".join(parts), "")]
    return [
        (" AND ".join(parts), ""),
        (" AND ".join([*parts[:-1], index.match_start(last[0])]), f" {last[0]}"),
    ]


def _by_date(db: sqlite3.Connection, rows: Sequence[sqlite3.Row], size: int) -> Page:
    latest = sorted(map(tuple, rows), reverse=True)
    following = Cursor(*latest[size - 1][:2]) if len(latest) > size else None
    return Page(_read(db, {row: offset for _, row, offset in latest[:size]}), following)


def _matching(
    db: sqlite3.Connection,
    wanted: Sequence[Partition],
    filters: Filters,
    values: Values,
    after: Cursor,
    size: int,
) -> Page:
    first, last = _passages_during(db, wanted, filters)
    hits = (
        "SELECT rowid AS id FROM search WHERE search MATCH :match AND rowid BETWEEN :first AND :last"
        f" AND (rowid & {PARTITION_MASK}) IN ({_ids(wanted)})"
        " AND (:begun = ''"
        " OR (SELECT instr(' ' || p.terms, :begun) FROM passages AS p WHERE p.id = search.rowid))"
    )
    for match, begun in _matches(filters.words):
        asked = {**values, "match": match, "begun": begun, "first": first, "last": last}
        count, passages = db.execute(
            f"SELECT count(*), json_group_array(id) FROM ({hits} LIMIT {_MOST_SORTED + 1})", asked
        ).fetchone()
        if count > _MOST_SORTED or (count and after.passage):
            return _as_stored(db, hits, asked | {"last": after.passage - 1 if after.passage else last}, size)
        if count:
            return _sorted(db, passages, values, size)
    return Page()


def _passages_during(
    db: sqlite3.Connection, wanted: Sequence[Partition], filters: Filters
) -> tuple[int, int]:
    """Return the ids between which every passage of the period lies, from two indexes alone."""
    if (filters.start, filters.end) == (-math.inf, math.inf):
        return 0, _LAST_ID
    query = "SELECT min(id), max(id) FROM entries WHERE person = ? AND kind = ? AND time >= ? AND time < ?"
    spans = (
        db.execute(query, (*run, filters.start, filters.end)).fetchone() for run in _people_and_kinds(wanted)
    )
    ends = [row for span in spans for row in span if row] or [0]
    first, last = db.execute(
        "SELECT min(id), max(id) FROM passages INDEXED BY passages_by_entry WHERE entry BETWEEN ? AND ?",
        (min(ends), max(ends)),
    ).fetchone()
    return first or 0, last or 0


def _sorted(db: sqlite3.Connection, passages: str, values: Values, size: int) -> Page:
    """Return a page, by date, of the entries of the passages in a JSON array."""
    rows = db.execute(
        "SELECT e.time, e.id, min(p.start) FROM json_each(:found) AS f CROSS JOIN passages AS p"
        f" ON p.id = f.value CROSS JOIN entries AS e ON e.id = p.entry WHERE {_WANTED}"
        f" GROUP BY e.id ORDER BY e.time DESC, e.id DESC LIMIT {size + 1}",
        values | {"found": passages},
    )
    return _by_date(db, rows.fetchall(), size)


def _as_stored(db: sqlite3.Connection, hits: str, values: Values, size: int) -> Page:
    rows = db.execute(
        f"SELECT p.id, p.entry, p.start FROM ({hits}) AS h"
        " CROSS JOIN passages AS p ON p.id = h.id CROSS JOIN entries AS e ON e.id = p.entry"
        " WHERE e.time >= :start AND e.time < :end ORDER BY h.id DESC",
        values,
    )
    offsets: dict[int, int] = {}
    last = 0
    # An entry's passages lie together, so no page ends between them.
    for passage, row, offset in rows:
        if row not in offsets and len(offsets) == size:
            return Page(_read(db, offsets), Cursor(passage=last), is_by_date=False)
        offsets[row], last = offset, passage
    return Page(_read(db, offsets), is_by_date=False)


def _read(db: sqlite3.Connection, offsets: dict[int, int]) -> list[Listed]:
    rows = db.execute(
        f"SELECT {COLUMNS} FROM entries AS e WHERE id IN (SELECT value FROM json_each(?))",
        (json.dumps(list(offsets)),),
    )
    by_id = {row["id"]: from_row(row) for row in rows}
    return [Listed(by_id[row], offset) for row, offset in offsets.items()]


def _people_and_kinds(wanted: Sequence[Partition]) -> set[tuple[str, str]]:
    """Return each person and kind, which the index of entries keeps in order of time."""
    return {(partition.scope.person, partition.kind) for partition in wanted}


def _ids(wanted: Sequence[Partition]) -> str:
    return ",".join(str(partition.id) for partition in wanted)
