"""Finds notes for recall by their terms, their days, their sums and their messages."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from ..base.model import MESSAGE, NOTE, Entry
from .queries import COLUMNS, from_row
from .scope import View
from .search import IS_WRITTEN_UP

# A write-up reads the oldest messages first, so any that it has yet to read are among the last stored.
_LAST_STORED = 200
# A cue that so many notes have says nothing of how alike two of them are.
_COMMON = 12
_CARD = "e.passage, e.key, e.page, e.type, e.labels, e.has_cues"


class Card(NamedTuple):
    """What ranking needs of a live note."""

    passage: int
    key: str
    #: Its subject, case-folded.
    page: str
    type: str
    #: One a line, from specific to general.
    labels: str
    has_cues: bool


class DayTotal(NamedTuple):
    """The sum of one day's amounts in one unit."""

    day: str
    unit: str
    times: int
    total: float
    #: The keys of the amounts, with spaces between them.
    keys: str


def holding(
    db: sqlite3.Connection, view: View, spans: Iterable[tuple[str, str]]
) -> Iterator[tuple[str, Card, bool, float]]:
    """Yield each term from the first to the last of a span, with each note that has it.

    With them come whether the term is a cue of that note, and its share of a name of the note's subject.
    """
    rows = db.execute(
        f"SELECT term, is_cue, naming, {_CARD} FROM json_each(:spans) AS span CROSS JOIN note_terms"
        " ON term BETWEEN json_extract(span.value, '$[0]') AND json_extract(span.value, '$[1]')"
        f" CROSS JOIN note_cards AS e USING (passage) WHERE {view.scope_sql}",
        view.parameters | {"spans": json.dumps(list(spans))},
    )
    return ((row[0], Card._make(row[3:]), row[1], row[2]) for row in rows)


def cards(
    db: sqlite3.Connection,
    view: View,
    column: Literal["passage", "key", "page", "type"],
    values: Iterable[object],
) -> list[Card]:
    """Return the cards that have one of these values in a column."""
    rows = db.execute(
        f"SELECT {_CARD} FROM note_cards AS e WHERE {view.scope_sql}"
        f" AND {column} IN (SELECT value FROM json_each(:values)) ORDER BY passage",
        view.parameters | {"values": json.dumps(list(values))},
    )
    return list(map(Card._make, rows))


def alike(db: sqlite3.Connection, view: View, shares: Mapping[int, float]) -> list[tuple[Card, float]]:
    """Return the notes that have cues of the given ones, each with a likeness of at most the shares' sum.

    `shares` has each given note's weight, by its passage. A cue counts less, the more notes have it.
    """
    rows = db.execute(
        f"""
        WITH cues AS MATERIALIZED (
            SELECT passage AS lender, lent.value AS share, term, (
                SELECT count(*) FROM (SELECT 1 FROM note_terms WHERE term = t.term LIMIT {_COMMON})
            ) AS holders
            FROM json_each(:shares) AS lent CROSS JOIN note_terms AS t ON passage = CAST(lent.key AS INTEGER)
            WHERE is_cue AND NOT naming
        ), weighted AS MATERIALIZED (
            SELECT lender, term, holders,
                share / (holders + 3) / sum(1.0 / (holders + 3)) OVER (PARTITION BY lender) AS weight
            FROM cues
        ), gains AS (
            SELECT passage, sum(weight) AS likeness FROM weighted CROSS JOIN note_terms USING (term)
            WHERE holders < {_COMMON} AND passage != lender GROUP BY passage
        )
        SELECT {_CARD}, likeness FROM gains CROSS JOIN note_cards AS e USING (passage) WHERE {view.scope_sql}
        """,
        view.parameters | {"shares": json.dumps(shares)},
    )
    return [(Card._make(row[:-1]), row[-1]) for row in rows]


def to_brief(db: sqlite3.Connection, view: View, limit: int) -> list[Entry]:
    """Return the live notes less the write-ups' details: pinned ones first, the agent's last, and by age."""
    rows = db.execute(
        f"SELECT {COLUMNS} FROM entries AS e WHERE {view.sql} AND NOT archived AND kind = '{NOTE}'"
        " AND (always OR pinned OR type IN ('rule', 'task') OR NOT has_quote OR author != 'drawn')"
        " ORDER BY pinned DESC, by_agent, time DESC, id DESC LIMIT :limit",
        view.parameters | {"limit": limit},
    )
    return list(map(from_row, rows))


def page_sizes(db: sqlite3.Connection, view: View, besides: Iterable[str]) -> list[tuple[str, int]]:
    """Return each subject's name and its number of notes without these keys, the largest first."""
    rows = db.execute(
        "SELECT subject, size FROM (SELECT key, count(*) AS size, max(passage) AS last FROM note_cards AS e"
        f" WHERE {view.scope_sql} AND page != '' AND key NOT IN (SELECT value FROM json_each(:keys))"
        " GROUP BY page) CROSS JOIN entries USING (key) ORDER BY size DESC, last DESC",
        view.parameters | {"keys": json.dumps(list(besides))},
    )
    return [(subject, size) for subject, size in rows]


def texts(db: sqlite3.Connection, view: View) -> list[str]:
    """Return the text of every note in view, archived ones included."""
    rows = db.execute(
        f"SELECT text FROM entries AS e INDEXED BY entries_by_person WHERE {view.sql} AND kind = '{NOTE}'",
        view.parameters,
    )
    return [text for (text,) in rows]


def on_days(db: sqlite3.Connection, view: View, first: str, last: str, limit: int) -> list[Entry]:
    """Return the live notes, other than amounts, that are about a day from `first` to `last`, by day."""
    rows = db.execute(
        f"SELECT {COLUMNS} FROM entries AS e INDEXED BY notes_by_day WHERE {view.sql} AND e.kind = '{NOTE}'"
        " AND NOT e.archived AND on_day <= :last AND coalesce(until_day, on_day) >= :first"
        " AND type != 'amount' ORDER BY on_day, e.id LIMIT :limit",
        view.parameters | {"first": first, "last": last, "limit": limit},
    )
    return list(map(from_row, rows))


def totals_by_day(db: sqlite3.Connection, view: View, label: str) -> list[DayTotal]:
    """Return the sums of the amounts that have a label, by day. One without a value counts as 1."""
    rows = db.execute(
        "SELECT coalesce(on_day, date(time, 'unixepoch', 'localtime')) AS day, unit, count(*),"
        " total(coalesce(e.value, 1)), group_concat(key, ' ')"
        " FROM links CROSS JOIN entries AS e ON e.id = links.entry"
        f" WHERE field = 'labels' AND target = :label AND {view.sql} AND e.kind = '{NOTE}' AND NOT e.archived"
        " AND type = 'amount' GROUP BY day, lower(unit) ORDER BY day",
        view.parameters | {"label": label},
    )
    return [DayTotal(*row) for row in rows]


def made_from(db: sqlite3.Connection, view: View, messages: Iterable[str]) -> list[tuple[str, Entry, bool]]:
    """Return each note that stands on one of the messages: that message's key, it, and if it is archived."""
    rows = db.execute(
        f"SELECT target, {COLUMNS} FROM links CROSS JOIN entries AS e ON e.id = links.entry WHERE {view.sql}"
        f" AND field = 'sources' AND target IN (SELECT value FROM json_each(:keys)) AND e.kind = '{NOTE}'",
        view.parameters | {"keys": json.dumps(list(messages))},
    )
    return [(row["target"], from_row(row), bool(row["archived"])) for row in rows]


def has_unread(db: sqlite3.Connection, view: View) -> bool:
    """Return whether the user has said something in another chat that is not written up."""
    found = db.execute(
        f"SELECT 1 FROM (SELECT key, chat FROM entries AS e NOT INDEXED WHERE {view.sql} AND role = 'user'"
        f" AND kind = '{MESSAGE}' AND NOT archived ORDER BY id DESC LIMIT {_LAST_STORED}) AS e"
        f" WHERE chat != :chat AND NOT {IS_WRITTEN_UP} LIMIT 1",
        view.parameters | {"chat": view.scope.chat},
    )
    return found.fetchone() is not None
