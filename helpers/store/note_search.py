"""Finds notes for recall by their terms, their days, their sums and their messages."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from ..base.model import MESSAGE, NOTE, Entry
from .queries import COLUMNS, from_row
from .scope import View
from .search import IS_WRITTEN_UP, packed

# A write-up reads the oldest messages first, so any that it has yet to read are among the last stored.
_LAST_STORED = 200
# The cards of so many views are kept.
_KEPT = 8
# A passage's id is never used twice, so the same number of cards up to the same last one are the same cards.
_VERSION = """
    SELECT (SELECT file FROM pragma_database_list), (SELECT value FROM state WHERE key = 'stemmer'),
        (SELECT count(*) FROM note_cards), (SELECT passage || key FROM note_cards ORDER BY passage DESC)
"""


class Card:
    """What ranking needs of a live note. It is equal only to itself, which makes it a fast key."""

    __slots__ = ("has_cues", "key", "labels", "page", "passage", "type")

    def __init__(self, passage: int, key: str, page: str, type: str, labels: str, has_cues: bool) -> None:
        self.passage, self.key, self.type, self.has_cues = passage, key, type, has_cues
        #: Its subject, case-folded, and its labels from specific to general.
        self.page, self.labels = page, tuple(labels.split("\n")) if labels else ()


class Cards:
    """The cards of all live notes in a view. They serve every request until a note is added or removed."""

    def __init__(self, cards: Iterable[Card]) -> None:
        self.by_passage = {card.passage: card for card in cards}
        #: What has been worked out from them and their terms, which holds for as long as they do.
        self.derived: dict[str | Card, Any] = {}

    @cached_property
    def by_page(self) -> dict[str, list[Card]]:
        found = defaultdict(list)
        for card in self.by_passage.values():
            found[card.page].append(card)
        return dict(found)

    @cached_property
    def by_key(self) -> dict[str, Card]:
        return {card.key: card for card in self.by_passage.values()}

    def of_type(self, *types: str) -> list[Card]:
        return [card for card in self.by_passage.values() if card.type in types]


class DayTotal(NamedTuple):
    """The sum of one day's amounts in one unit."""

    day: str
    unit: str
    times: int
    total: float
    #: The keys of the amounts, with spaces between them.
    keys: str


def cards(db: sqlite3.Connection, view: View) -> Cards:
    """Return the view's cards, which are read only if they have changed."""
    kept = _slot(view.scope_sql, *view.parameters.values())
    version = tuple(db.execute(_VERSION).fetchone())
    known, found = kept[0]
    if found is None or known != version:
        columns = "passage, key, page, type, labels, has_cues"
        rows = packed(db, columns, f"note_cards AS e NOT INDEXED WHERE {view.scope_sql}", view.parameters)
        kept[0] = version, (found := Cards(Card(*row) for row in rows))
    return found


@lru_cache(_KEPT)
def _slot(*view: object) -> list[tuple[object, Cards | None]]:
    return [(None, None)]


def holding(
    db: sqlite3.Connection, among: Cards, spans: Iterable[tuple[str, str]]
) -> dict[str, list[tuple[Card, bool, float]]]:
    """Return each term from the first to the last of a span, with the notes that have it.

    With each come whether the term is a cue of that note, and its share of a name of the note's subject.
    """
    source = (
        "json_each(:spans) AS span CROSS JOIN note_terms"
        " ON term BETWEEN json_extract(span.value, '$[0]') AND json_extract(span.value, '$[1]')"
    )
    rows = packed(db, "term, passage, is_cue, naming", source, {"spans": json.dumps([*spans])})
    found = defaultdict(list)
    for term, passage, is_cue, share in rows:
        if card := among.by_passage.get(passage):
            found[term].append((card, is_cue, share))
    return found


def sharing_cues(db: sqlite3.Connection, card: Card, most: int) -> list[list[int]]:
    """Return, for each cue of a note, the passages of up to `most` notes that have that term."""
    holders = f"SELECT passage FROM note_terms WHERE term = t.term LIMIT {most}"
    source = "note_terms AS t WHERE passage = :passage AND is_cue AND NOT naming"
    columns = f"json((SELECT json_group_array(passage) FROM ({holders})))"
    return [found for (found,) in packed(db, columns, source, {"passage": card.passage})]


def to_brief(db: sqlite3.Connection, view: View, limit: int) -> list[Entry]:
    """Return the live notes less the write-ups' details: pinned ones first, the agent's last, and by age."""
    rows = db.execute(
        f"SELECT {COLUMNS} FROM entries AS e WHERE {view.sql} AND NOT archived AND kind = '{NOTE}'"
        " AND (always OR pinned OR type IN ('rule', 'task') OR NOT has_quote OR author != 'drawn')"
        " AND (type != 'task' OR project = nullif(:view_project, '') OR always OR pinned OR NOT has_quote"
        " OR author != 'drawn') ORDER BY pinned DESC, by_agent, time DESC, id DESC LIMIT :limit",
        view.parameters | {"limit": limit},
    )
    return list(map(from_row, rows))


def subjects(db: sqlite3.Connection, keys: Iterable[str]) -> list[str]:
    """Return the subjects of these notes, as they are written."""
    source = "json_each(:keys) AS f CROSS JOIN entries AS e ON e.key = f.value"
    return [subject for (subject,) in packed(db, "subject", source, {"keys": json.dumps([*keys])})]


def texts(db: sqlite3.Connection, view: View) -> tuple[str, ...]:
    """Return the text of every note in view, archived ones included."""
    source = f"entries AS e INDEXED BY entries_by_person WHERE {view.sql} AND kind = '{NOTE}'"
    return tuple(text for (text,) in packed(db, "text", source, view.parameters))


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


def has_history(db: sqlite3.Connection, view: View) -> bool:
    """Return whether the person has an archived note."""
    source = f"entries INDEXED BY archived_entries WHERE archived AND person = ? AND kind = '{NOTE}'"
    return db.execute(f"SELECT 1 FROM {source} LIMIT 1", (view.scope.person,)).fetchone() is not None


def has_unread(db: sqlite3.Connection, view: View) -> bool:
    """Return whether the user has said something in another chat that is not written up."""
    found = db.execute(
        f"SELECT 1 FROM (SELECT key, chat FROM entries AS e NOT INDEXED WHERE {view.sql} AND role = 'user'"
        f" AND kind = '{MESSAGE}' AND NOT archived ORDER BY id DESC LIMIT {_LAST_STORED}) AS e"
        f" WHERE chat != :chat AND NOT {IS_WRITTEN_UP} LIMIT 1",
        view.parameters | {"chat": view.scope.chat},
    )
    return found.fetchone() is not None
