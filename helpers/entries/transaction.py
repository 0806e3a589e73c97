"""One caller's reads and changes of entries, made together or not at all."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass

from ..base.model import LESSON, USER, Entry, Route, Row
from ..base.text import one_line
from ..intake import intake
from ..intake.caller import Caller
from ..settings.source import SettingsSource
from ..store import entries, index, outbox, store
from ..store.scope import View
from .editing import withdraw


@dataclass(frozen=True, slots=True)
class Transaction:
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


def drop(db: sqlite3.Connection, rows: Iterable[Row]) -> None:
    """For the kinds that were never indexed or sent."""
    db.executemany("DELETE FROM entries WHERE key = ?", ((row.entry.key,) for row in rows))
