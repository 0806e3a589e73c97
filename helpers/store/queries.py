"""Reads entries. A query names a view, and keywords that the entries must match.

    queries.select(db, view, kind=NOTE, type=("goal", "task"), order="latest", limit=5)

Archived entries are left out unless the query says otherwise.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import Enum
from functools import lru_cache
from operator import itemgetter
from typing import Any, Literal, TypedDict, Unpack

from ..base import kinds
from ..base.model import MESSAGE, NOTE, SOURCES, Entry, Row, Scope
from ..base.text import one_line
from .scope import SET_ASIDE, View

#: What `from_row` reads of `entries AS e`. A `*` would also work out every derived column.
COLUMNS = (
    "e.id, e.key, e.kind, e.time, e.person, e.project, e.profile, e.chat, e.isolated, e.archived, e.role,"
    " e.name, e.session, e.source_id, e.data, e.text"
)


class Unscoped(Enum):
    """Stands for a view where upkeep reads across people and projects. It is never used for a prompt."""

    EVERYONE = f"e.archived < {SET_ASIDE}"
    #: This includes the entries that a restore has set aside.
    EVERYTHING = "1"


EVERYONE, EVERYTHING = Unscoped.EVERYONE, Unscoped.EVERYTHING

#: A value, or several of which any will do.
Texts = str | Collection[str]


class Filter(TypedDict, total=False):
    """The keywords by which entries can be selected."""

    key: Texts
    kind: Texts
    person: Texts
    project: Texts
    profile: Texts
    chat: Texts
    session: Texts
    role: Texts
    text: Texts
    type: Texts
    #: Only notes have one.
    subject: Texts
    author: Texts
    companion: Texts
    status: Texts
    short_id: Texts
    former_id: Texts
    #: Only the notes of the type rule. This is many times faster than asking for the type.
    rules: Literal[True]
    always: bool
    pinned: bool
    has_quote: bool
    scheduled: bool
    partly_outdated: bool
    #: None asks for both live and archived entries.
    archived: bool | None
    other_than_kind: str
    other_than_type: Collection[str]
    #: The name of a field in `links`, and what it must point to; None for anything.
    link: tuple[str, Texts | None]
    since: float
    before: float
    not_after: float
    #: These two go by the order of storing, and name an entry by its key.
    stored_before: str
    stored_after: str
    #: These two go by the same order, and name the number of a row.
    after_row: int
    up_to_row: int
    order: Literal["", "stored", "last_stored", "latest", "pinned_first"]
    limit: int


@dataclass(frozen=True, slots=True)
class SessionSummary:
    """A session's name, its number of messages and the time of its last."""

    name: str
    messages: int
    last_time: float


_ORDERS = {
    "": "",
    "stored": "e.id",
    "last_stored": "e.id DESC",
    "latest": "e.time DESC, e.id DESC",
    "pinned_first": "e.pinned DESC, e.by_agent, e.time DESC, e.id DESC",
}
#: The keywords that do not simply compare the column of their name.
_CONDITIONS = {
    "archived": "e.archived & 1 = :archived",
    # SQLite uses the partial index only if one of its own conditions is repeated.
    "rules": "e.kind = 'note' AND e.type IN ('rule', 'task') AND e.type = 'rule'",
    "other_than_kind": "e.kind != :other_than_kind",
    "other_than_type": "e.type NOT IN (SELECT value FROM json_each(:other_than_type))",
    "after_row": "e.id > :after_row",
    "up_to_row": "e.id <= :up_to_row",
    "since": "e.time >= :since",
    "before": "e.time < :before",
    "not_after": "e.time <= :not_after",
    "stored_before": "e.id < (SELECT id FROM entries WHERE key = :stored_before)",
    "stored_after": "e.id > (SELECT id FROM entries WHERE key = :stored_after)",
}
# The store keeps no statistics, so SQLite would often walk all of a person's messages to find a chat's.
# The first of these keywords that a query has picks its index.
_INDEXES = {
    "key": "INDEXED BY sqlite_autoindex_entries_1",
    "chat": "INDEXED BY entries_by_chat",
    "session": "INDEXED BY entries_by_session",
    "link": "NOT INDEXED",
    "after_row": "NOT INDEXED",
    "subject": "INDEXED BY notes_by_subject",
    "rules": "INDEXED BY notes_to_brief",
    "kind": "INDEXED BY entries_by_person",
}
# The last three start with the person. This lists everybody in a few steps, so that they can be used.
_ANY_PERSON = (
    "e.person IN (WITH RECURSIVE people (name) AS (SELECT min(person) FROM entries UNION ALL"
    " SELECT (SELECT min(person) FROM entries WHERE person > people.name) FROM people WHERE name IS NOT NULL)"
    " SELECT name FROM people)"
)


_FIELDS = itemgetter("key", "kind", "text", "time", "role", "name", "session", "source_id", "data")
_SCOPE = itemgetter("person", "project", "profile", "chat", "isolated")


def from_row(row: sqlite3.Row) -> Entry:
    key, kind, text, time, role, name, session, source_id, data = _FIELDS(row)
    scope = _scope(*_SCOPE(row))
    return Entry(
        key, kind, text, time, scope, role, name, session, source_id, json.loads(data) if data else {}
    )


@lru_cache(1024)
def _scope(person: str, project: str, profile: str, chat: str, isolated: int) -> Scope:
    return Scope(person, project, profile, chat, bool(isolated))


def row_of(row: sqlite3.Row) -> Row:
    return Row(from_row(row), bool(row["archived"] & ~SET_ASIDE))


def select(db: sqlite3.Connection, view: View | Unscoped, **where: Unpack[Filter]) -> list[Entry]:
    """Return the entries that match, in the order of storing unless another is asked for."""
    return list(map(from_row, _execute(db, view, COLUMNS, where)))


def rows(db: sqlite3.Connection, view: View | Unscoped, **where: Unpack[Filter]) -> list[Row]:
    """Return the entries that match, each with whether it is archived."""
    return list(map(row_of, _execute(db, view, COLUMNS, where)))


def keys(db: sqlite3.Connection, view: View | Unscoped, **where: Unpack[Filter]) -> list[str]:
    return column(db, view, "key", **where)


def column(db: sqlite3.Connection, view: View | Unscoped, name: str, **where: Unpack[Filter]) -> list[Any]:
    """Return one column of the entries that match."""
    return [value for (value,) in _execute(db, view, f"e.{name}", where)]


def distinct(db: sqlite3.Connection, view: View | Unscoped, name: str, **where: Unpack[Filter]) -> set[str]:
    """Return the values that one column has among the entries that match."""
    return {value for (value,) in _execute(db, view, f"DISTINCT e.{name}", {**where, "order": ""})}


def exists(db: sqlite3.Connection, view: View | Unscoped, **where: Unpack[Filter]) -> bool:
    return bool(_execute(db, view, "1", {**where, "order": "", "limit": 1}).fetchall())


def fingerprint(db: sqlite3.Connection, view: View | Unscoped, **where: Unpack[Filter]) -> int:
    """Return a number that changes with any of the entries that match. Python reads none of them."""
    changeable = "key || time || project || ' ' || chat || isolated || archived || role || data || text"
    return hash(_execute(db, view, f"CAST(group_concat({changeable}) AS BLOB)", where).fetchone()[0])


def get(db: sqlite3.Connection, key: str) -> Row | None:
    """Return the entry with this key, whoever's it is and however it is hidden."""
    return next(iter(rows(db, EVERYTHING, key=key, archived=None)), None)


def by_keys(db: sqlite3.Connection, wanted: Iterable[str]) -> list[Entry]:
    """Return the entries with these keys, whoever's they are and however they are hidden."""
    return select(db, EVERYTHING, key=list(wanted), archived=None)


def known_keys(db: sqlite3.Connection, wanted: Iterable[str], *, set_aside: bool = True) -> set[str]:
    """Return those of the keys that are stored. An import leaves out the set aside, to bring them back."""
    return distinct(db, EVERYTHING if set_aside else EVERYONE, "key", key=list(wanted), archived=None)


def edited_keys(db: sqlite3.Connection) -> list[str]:
    """Return the keys of the messages that have been edited or cut."""
    found = db.execute("SELECT key FROM entries WHERE key GLOB ?", ("*--" + "[0-9a-f]" * 8,))
    return [key for (key,) in found]


def set_aside(db: sqlite3.Connection, view: View) -> list[Entry]:
    """Return what a restore has taken out of this view. The search index does not hold it."""
    found = db.execute(
        f"SELECT {COLUMNS} FROM entries AS e INDEXED BY archived_entries"
        f" WHERE archived AND archived = {SET_ASIDE} AND {view.scope_sql}",
        view.parameters,
    )
    return list(map(from_row, found))


def derived_from(db: sqlite3.Connection, sources: Collection[str]) -> list[Entry]:
    """Return the other entries that were drawn from these, directly or through one another."""
    found, derived = set(latest := sources), kinds.where(lambda kind: kind.is_derived)
    while latest := set(keys(db, EVERYTHING, kind=derived, link=(SOURCES, latest), archived=None)) - found:
        found |= latest
    return by_keys(db, found.difference(sources))


def neighbour(db: sqlite3.Connection, view: View, entry: Entry, *, after: bool) -> Entry | None:
    """Return the message just before or after an entry in its chat, also one that a restore has set aside."""
    if not entry.scope.chat:
        return None
    where: Filter = {"chat": entry.scope.chat, "kind": MESSAGE, "archived": None, "limit": 1}
    where |= {"stored_after": entry.key} if after else {"stored_before": entry.key, "order": "last_stored"}
    return next(iter(select(db, replace(view, with_set_aside=True), **where)), None)


def is_hidden(db: sqlite3.Connection, view: View, session: str, text: str = "") -> bool:
    """Return whether a Honcho session, or a note's copy there, holds something that is out of view here.

    A project that was isolated later has left both in the shared workspace.
    """
    note: Filter = {"person": view.scope.person, "kind": NOTE, "text": text}
    where = {"session": session, "kind": MESSAGE} if session else note
    found = _execute(db, EVERYTHING, f"max(NOT ({view.sql}))", {**where, "archived": None}, view.parameters)
    return bool(found.fetchone()[0])


def sessions(db: sqlite3.Connection, view: View, limit: int) -> list[SessionSummary]:
    """Return the sessions that have messages in view, the latest first."""
    found = db.execute(
        f"SELECT session, count(*), max(time) FROM entries AS e WHERE {view.sql} AND kind = :kind"
        " GROUP BY session ORDER BY 3 DESC LIMIT :limit",
        view.parameters | {"kind": MESSAGE, "limit": limit},
    )
    return [SessionSummary(*row) for row in found]


def history(db: sqlite3.Connection) -> list[Entry]:
    """Return everybody's replaced notes, archived lessons and closed handoffs."""
    found = db.execute(
        f"SELECT {COLUMNS} FROM entries AS e INDEXED BY archived_entries"
        f" WHERE archived AND kind IN ({kinds.sql(lambda kind: kind.is_shared or kind.label)})"
    )
    return list(map(from_row, found))


def wordings(db: sqlite3.Connection, person: str) -> set[str]:
    """Return what a person's entries look like when Honcho hands them back as conclusions.

    Those copies lack the date, the author and the scope, so the stored entry alone is ever shown.
    """
    uploaded = kinds.where(lambda kind: kind.upload == "conclusion")
    return set(map(one_line, column(db, EVERYTHING, "text", person=person, kind=uploaded, archived=None)))


def sessions_set_aside(db: sqlite3.Connection) -> set[str]:
    """Return the sessions from which a restore has taken messages."""
    found = db.execute(
        "SELECT DISTINCT session FROM entries INDEXED BY archived_entries"
        f" WHERE archived AND archived >= {SET_ASIDE} AND kind = '{MESSAGE}'"
    )
    return {session for (session,) in found}


def scopes(db: sqlite3.Connection) -> list[Scope]:
    """Return every scope that has entries, without its chat."""
    found = db.execute("SELECT DISTINCT person, project, profile, isolated FROM entries")
    return [
        Scope(person, project, profile, "", bool(isolated)) for person, project, profile, isolated in found
    ]


def _execute(
    db: sqlite3.Connection,
    view: View | Unscoped,
    columns: str,
    where: Mapping[str, Any],
    parameters: Mapping[str, object] = {},
) -> sqlite3.Cursor:
    where = {"archived": False, **where}
    index = next((name for name in _INDEXES if name in where), "")
    order, limit = _ORDERS[where.pop("order", "stored")], int(where.pop("limit", -1))
    if isinstance(view, Unscoped):
        needs_person = index in ("subject", "rules", "kind") and "person" not in where
        conditions = [view.value, _ANY_PERSON] if needs_person else [view.value]
    else:
        conditions, parameters = [view.sql], view.parameters
    if index == "subject":
        conditions.append(f"e.kind = '{NOTE}'")
    if "link" in where:
        field, target = where.pop("link")
        points = "1" if target is None else _equals("target", target)
        conditions.append(f"e.id IN (SELECT entry FROM links WHERE field = :field AND {points})")
        parameters = {**parameters, "field": field, "target": _bound(target)}
    if where["archived"] is None:
        del where["archived"]
    conditions += (_CONDITIONS.get(name) or f"e.{_equals(name, value)}" for name, value in where.items())
    return db.execute(
        f"SELECT {columns} FROM entries AS e {_INDEXES.get(index, '')} WHERE {' AND '.join(conditions)}"
        f" {order and 'ORDER BY'} {order} LIMIT {limit}",
        {**parameters, **{name: _bound(value) for name, value in where.items()}},
    )


def _equals(name: str, value: object) -> str:
    return f"{name} IN (SELECT value FROM json_each(:{name}))" if _is_many(value) else f"{name} = :{name}"


def _bound(value: Any) -> object:
    return json.dumps(list(value)) if _is_many(value) else value


def _is_many(value: object) -> bool:
    return isinstance(value, Collection) and not isinstance(value, str)
