"""Reads the search index, always within one view."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ..base.model import MESSAGE, OUTDATED_BY, OUTDATED_SPANS, USER, Entry
from .index import PARTITION_MASK, WISH, matcher
from .queries import COLUMNS, from_row
from .scope import View
from .written import NOTED

# Bounds the memory of one search in a store of huge pastes. Ordinary entries are always read.
_MOST_CHARACTERS = 32_000_000
_ORDINARY = 20_000
#: A condition on `entries AS e`.
IS_WRITTEN_UP = f"EXISTS (SELECT 1 FROM written_up AS w WHERE w.key = e.key AND w.level = {NOTED})"


class Partition(NamedTuple):
    """The passages of one project, kind and speaker, as the table `shelves` counts them."""

    project: str
    kind: str
    name: str
    size: int


class Passage(NamedTuple):
    """An indexed stretch of an entry's text."""

    id: int
    #: The entry's row, which orders entries that have the same time.
    row: int
    entry: Entry
    start: int
    stop: int
    terms: str

    @property
    def text(self) -> str:
        return self.entry.text[self.start : self.stop]


class Search:
    """One search's access to the index. Every method keeps to the view, the session and the kinds."""

    def __init__(
        self,
        db: sqlite3.Connection,
        view: View,
        session: str = "",
        kinds: Sequence[str] = (),
        besides: str = "",
    ) -> None:
        self.db = db
        self.view = view
        self.session = session
        self._entries: dict[int, Entry] = {}
        self._passages: dict[int, Passage] = {}
        self._characters = 0
        self._match = matcher(db)
        self.values = view.parameters | {"session": session}
        source = f"shelves AS e WHERE {view.scope_sql}"
        self.partitions = {
            number: Partition(project, kind, name, size)
            for number, project, kind, name, size in packed(
                db, "id, project, kind, name, size", source, self.values
            )
            if kind != besides and (not kinds or kind in kinds)
        }
        self._partition_ids = ",".join(map(str, self.partitions))
        of_messages = ",".join(str(n) for n, each in self.partitions.items() if each.kind == MESSAGE)
        self._is_message = f"(p.id & {PARTITION_MASK}) IN ({of_messages})"
        self.names = {partition.name for partition in self.partitions.values() if partition.name}
        self.size = sum(partition.size for partition in self.partitions.values())

    def within(self, passage: str) -> str:
        """Return SQL that holds when the column `passage` names a passage to search. It needs `values`."""
        condition = f"({passage} & {PARTITION_MASK}) IN ({self._partition_ids})"
        if self.session:
            condition += (
                f" AND +{passage} IN (SELECT sp.id FROM entries AS se JOIN passages AS sp ON sp.entry = se.id"
                " WHERE se.session = :session)"
            )
        return condition

    def holding(self, terms: Iterable[str], limit: int, first: int = 0, last: int = 2**63 - 1) -> list[int]:
        """Return the latest passages that hold all the terms, with ids from `first` to `last`."""
        return self._matching(" AND ".join(map(self._match, terms)), limit, first, last)

    def postings(self, terms: Collection[str], limit: int) -> dict[str, list[int]]:
        """Return the latest passages that hold each of the terms."""
        each = (
            "SELECT json_group_array(id) FROM (SELECT rowid AS id FROM search WHERE search MATCH term.value"
            f" AND {self.within('rowid')} ORDER BY rowid DESC LIMIT {limit})"
        )
        (found,) = self.db.execute(
            f"SELECT group_concat(({each})) FROM json_each(:terms) AS term",
            self.values | {"terms": json.dumps(list(map(self._match, terms)))},
        ).fetchone()
        return dict(zip(terms, json.loads(f"[{found or ''}]"), strict=True))

    def wishes(self, terms: Collection[str], limit: int) -> list[int]:
        """Return the latest passages that tell of a liking or a wish, and hold any of the terms."""
        either = " OR ".join(map(self._match, sorted(terms)))
        return self._matching(f"{self._match(WISH)} AND ({either})", limit) if terms else []

    def typed(
        self, ids: Sequence[int], limit: int, *, unread: bool = False, elsewhere: bool = False
    ) -> list[int]:
        """Return the first of these passages that the person wrote.

        With `unread` they are not written up, and with `elsewhere` not from the view's own chat.
        """
        only, found = f"AND NOT {IS_WRITTEN_UP}" if unread else "", list[int]()
        # The first few are nearly always enough, which saves sending them all.
        for part in (ids[: 4 * limit], ids[4 * limit :]):
            if part and len(found) < limit:
                found += self._ids(
                    "SELECT p.id FROM json_each(:ids) AS f CROSS JOIN passages AS p ON p.id = f.value"
                    f" CROSS JOIN entries AS e ON e.id = p.entry WHERE e.role = '{USER}' {only}"
                    " AND e.chat IS NOT :chat LIMIT :limit",
                    limit=limit - len(found),
                    ids=json.dumps(part),
                    chat=(elsewhere and self.view.scope.chat) or None,
                )
        return found

    def in_chats(self, ids: Sequence[int], chats: Iterable[str], others: Sequence[int]) -> list[int]:
        """Return those of the passages that lie in one of the chats, or in that of one of the others."""
        joined = "AS f CROSS JOIN passages AS p ON p.id = f.value CROSS JOIN entries AS e ON e.id = p.entry"
        return self._ids(
            f"SELECT p.id FROM json_each(:ids) {joined} WHERE e.chat IN"
            f" (SELECT e.chat FROM json_each(:others) {joined} UNION SELECT value FROM json_each(:chats))",
            ids=json.dumps(ids),
            others=json.dumps(others),
            chats=json.dumps(list(chats)),
        )

    def during(self, start: float, end: float, limit: int) -> list[int]:
        """Return the latest passages of a period."""
        found: list[int] = []
        for kind in {partition.kind for partition in self.partitions.values()}:
            found += self._ids(
                "SELECT p.id FROM entries AS e CROSS JOIN passages AS p ON p.entry = e.id"
                " WHERE e.person = :view_person AND e.kind = :kind AND e.time >= :start AND e.time < :end"
                f" AND {self.within('p.id')} ORDER BY e.time DESC LIMIT {limit}",
                kind=kind,
                start=start,
                end=end,
            )
        return found

    def of_rows(self, rows: Iterable[int]) -> list[int]:
        """Return the first passages of the messages in these rows."""
        return self._ids(
            "SELECT p.id FROM json_each(:rows) AS f CROSS JOIN passages AS p ON p.entry = f.value"
            f" WHERE p.part = 0 AND {self._is_message}",
            rows=json.dumps(sorted(rows)),
        )

    def beside(self, passage: Passage, steps: int) -> list[Passage]:
        """Return the first passages of so many messages after it in its chat, or before it if negative."""
        comparison, order = (">", "ASC") if steps > 0 else ("<", "DESC")
        source = (
            "(SELECT p.* FROM entries AS e CROSS JOIN passages AS p ON p.entry = e.id AND p.part = 0"
            f" WHERE e.chat = :chat AND e.id {comparison} :row AND {self._is_message}"
            f" ORDER BY e.id {order} LIMIT {abs(steps)}) AS p"
        )
        return self._load(source, {"chat": passage.entry.scope.chat or None, "row": passage.row})

    def passages(self, ids: Sequence[int]) -> list[Passage]:
        """Return those passages with their entries, in the same order."""
        if missing := [passage for passage in ids if passage not in self._passages]:
            source = "json_each(:ids) AS f CROSS JOIN passages AS p ON p.id = f.value"
            self._passages |= {each.id: each for each in self._load(source, {"ids": json.dumps(missing)})}
        return [self._passages[passage] for passage in ids if passage in self._passages]

    def _load(self, source: str, values: Mapping[str, object]) -> list[Passage]:
        rows = packed(self.db, "p.id, entry, start, stop, terms", source, values)
        if missing := [row[1] for row in rows if row[1] not in self._entries]:
            self._read(missing)
        return [
            Passage(passage, row, self._entries[row], start, stop, terms.removesuffix(WISH))
            for passage, row, start, stop, terms in rows
            if row in self._entries
        ]

    def _read(self, rows: Iterable[int]) -> None:
        session = "AND +e.session = :session" if self.session else ""
        for row in self.db.execute(
            f"SELECT {COLUMNS} FROM json_each(:rows) AS f CROSS JOIN entries AS e ON e.id = f.value"
            f" WHERE {self.view.sql} AND NOT e.archived {session}",
            self.values | {"rows": json.dumps(list(dict.fromkeys(rows)))},
        ):
            entry = from_row(row)
            if len(entry.text) < _ORDINARY or self._characters < _MOST_CHARACTERS:
                self._entries[row[0]] = _still_true(entry) if entry.data else entry
                self._characters += len(entry.text)

    def _matching(self, match: str, limit: int, first: int = 0, last: int = 2**63 - 1) -> list[int]:
        return self._ids(
            "SELECT rowid AS id FROM search WHERE search MATCH :match AND rowid BETWEEN :first AND :last"
            f" AND {self.within('rowid')} ORDER BY rowid DESC LIMIT :limit",
            match=match,
            first=first,
            last=last,
            limit=limit,
        )

    def _ids(self, select: str, **values: object) -> list[int]:
        # One JSON array crosses into Python many times faster than its rows would.
        row = self.db.execute(f"SELECT json_group_array(id) FROM ({select})", self.values | values).fetchone()
        ids: list[int] = json.loads(row[0])
        return ids


def packed(db: sqlite3.Connection, columns: str, source: str, values: Mapping[str, object]) -> Any:
    """Return many small rows, which cross into Python several times faster as one JSON array."""
    select = f"SELECT json_group_array(json_array({columns})) FROM {source}"
    return json.loads(db.execute(select, values).fetchone()[0])


def _still_true(entry: Entry) -> Entry:
    """Return a message with blanks for the sentences that a correction has outdated."""
    if not isinstance(spans := entry.data.get(OUTDATED_SPANS), list):
        return entry
    text = entry.text
    for span in spans:
        match span:
            case [int(start), int(stop)] if 0 <= start <= stop:
                text = text[:start] + " " * len(text[start:stop]) + text[stop:]
    return replace(
        entry, text=text, data={name: each for name, each in entry.data.items() if name != OUTDATED_BY}
    )


def latest_chats(
    db: sqlite3.Connection, view: View, limit: int, start: float = 0, end: float = float("inf")
) -> dict[str, str]:
    """Return the other chats that were spoken in during a period, the latest first, each with its project."""
    rows = db.execute(
        f"SELECT DISTINCT chat, project FROM entries AS e INDEXED BY entries_by_person WHERE {view.sql}"
        f" AND kind = '{MESSAGE}' AND time >= :start AND time < :end AND chat != :chat"
        " ORDER BY time DESC, id DESC LIMIT :limit",
        view.parameters | {"start": start, "end": end, "chat": view.scope.chat, "limit": limit},
    )
    found: dict[str, str] = {}
    for chat, project in rows:
        found.setdefault(chat, project)
    return found
