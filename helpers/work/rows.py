"""Reads and rewrites the entries of this package, and keeps Honcho's copies in step."""

import json
import math
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..caller import Caller
from ..errors import BadInput
from ..knowledge import intake
from ..knowledge.forgetting import withdraw
from ..model import HANDOFF, LESSON, USER, Entry, Route
from ..settings.source import SettingsSource
from ..store import entries, index, outbox, store
from ..store.scope import View
from ..text import one_line

DAY = 86_400


@dataclass(frozen=True, slots=True)
class Row:
    entry: Entry
    archived: bool = False


@dataclass(frozen=True, slots=True)
class Desk:
    """One caller's transaction."""

    db: sqlite3.Connection
    caller: Caller
    view: View
    source: SettingsSource
    now: float

    def select(self, kind: str, condition: str = "1", limit: int = -1, **values: object) -> list[Row]:
        """The entries in view that meet `condition`, archived ones too, latest first."""
        found = self.db.execute(
            f"SELECT * FROM entries AS e WHERE {self.view.sql} AND e.kind = :kind AND {condition}"
            f" ORDER BY e.time DESC, e.id DESC LIMIT {limit}",
            self.view.parameters | {"kind": kind, "project": self.caller.scope.project} | values,
        )
        return [Row(entries.from_row(row), bool(row["archived"])) for row in found]

    def clean(self, text: str) -> str:
        return one_line(intake.clean(self.caller, text))

    def add(self, entry: Entry) -> bool:
        """False if the key is taken, or was forgotten."""
        return store.add(self.db, entry, self.caller.route(USER))

    def rewrite(self, old: Row, new: Row) -> None:
        """Change an entry in place. Honcho holds a copy of live entries only, in their present words."""
        entry, scope = new.entry, new.entry.scope
        is_reworded = (old.entry.text, old.archived) != (entry.text, new.archived)
        is_reindexed = is_reworded or old.entry.scope != scope
        # What was stored without Honcho stays in the backlog, also when it is edited.
        is_in_backlog = not old.archived and not outbox.for_keys(self.db, [entry.key])
        if is_reworded:
            withdraw(self.db, [old.entry], replaced=True)
        if is_reindexed:
            entries.archive(self.db, entry.key)
        self.db.execute(
            "UPDATE entries SET text = ?, data = ?, time = ?, project = ?, role = ?, archived = ?"
            " WHERE key = ?",
            (
                entry.text,
                json.dumps(entry.data),
                entry.time,
                scope.project,
                entry.role,
                new.archived,
                entry.key,
            ),
        )
        if is_reindexed and not new.archived:
            (row_id,) = self.db.execute("SELECT id FROM entries WHERE key = ?", (entry.key,)).fetchone()
            index.add(self.db, row_id, entry)
        if is_reworded and not (new.archived or is_in_backlog) and (route := self._route(entry)):
            outbox.queue(self.db, entry, route)
        if entry.kind == LESSON and old.entry.text != entry.text:
            # The old words can no longer be found and forgotten, so no trace of them may stay.
            entries.delete(self.db, ())

    def _route(self, entry: Entry) -> Route | None:
        """Another project's entry goes where that project's settings say."""
        is_own = entry.scope.project == self.caller.scope.project
        return (self.caller if is_own else intake.maker_of(entry, self.source)).route(USER)


def require_saving(caller: Caller) -> None:
    if not caller.settings.enabled:
        raise BadInput("Nothing was saved: memory is switched off in the settings.")
    if caller.private:
        raise BadInput("Nothing was saved: this chat is private, or saving is off in the settings.")


def drop(db: sqlite3.Connection, rows: Iterable[Row]) -> None:
    """For the kinds that were never indexed or sent."""
    db.executemany("DELETE FROM entries WHERE key = ?", ((row.entry.key,) for row in rows))


def wordings(db: sqlite3.Connection, person: str) -> set[str]:
    """What a person's lessons and handoffs look like when Honcho hands them back as conclusions.

    Those copies lack the id, the rating and the scope, so the stored entry alone is ever shown.
    """
    found = db.execute(
        "SELECT text FROM entries WHERE person = ? AND kind IN (?, ?)", (person, LESSON, HANDOFF)
    )
    return {one_line(text) for (text,) in found}


def with_data(entry: Entry, **changes: object) -> Entry:
    return replace(entry, data={**entry.data, **changes})


# An entry's data may come from an import or a hand-edited file, so no value is taken on trust.


def number(entry: Entry, name: str, default: float = 0) -> float:
    value = entry.data.get(name)
    return float(value) if isinstance(value, int | float) and 0 <= value < math.ldexp(1, 53) else default


def word(entry: Entry, name: str, choices: tuple[str, ...] = ()) -> str:
    """With `choices`, the first stands in for any other value."""
    value = entry.data.get(name)
    if choices:
        return str(value) if value in choices else choices[0]
    return value if isinstance(value, str) else ""


def names(entry: Entry, name: str) -> list[str]:
    value = entry.data.get(name)
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []
