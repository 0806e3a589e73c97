"""One caller's reads and changes of entries, made together or not at all."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ..base.model import LESSON, MESSAGE, USER, Entry, Route, Row
from ..base.text import one_line
from ..intake import intake
from ..intake.caller import Caller
from ..settings.source import SettingsSource
from ..store import entries, shared
from ..store.scope import View
from ..store.store import Store, add
from . import editing


@dataclass(frozen=True)
class Transaction:
    store: Store
    db: sqlite3.Connection
    caller: Caller
    source: SettingsSource
    now: float
    #: A person is putting something right, so open chats may not go on with the old words.
    is_correction: bool = False

    @cached_property
    def view(self) -> View:
        return self.store.view(self.caller.scope)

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
        return add(self.db, entry, self.caller.route(USER))

    def rewrite(self, old: Row, new: Row) -> Row:
        if self.is_correction:
            return editing.correct(self.store, self.db, old, new, self._route(new.entry))
        editing.change(self.db, old, new, self._route(new.entry))
        if new.entry.kind == LESSON and old.entry.text != new.entry.text:
            # The old words can no longer be found and forgotten, so no trace of them may stay.
            entries.delete(self.db, ())
            shared.mark_corrected(self.db, new.entry.key)
        return new

    def _route(self, entry: Entry) -> Route | None:
        """Another project's entry goes where that project's settings say."""
        is_own = entry.scope.project == self.caller.scope.project and entry.kind != MESSAGE
        maker = self.caller if is_own else intake.maker_of(entry, self.source)
        return maker.route(entry.role if entry.kind == MESSAGE else USER)


def drop(db: sqlite3.Connection, rows: Iterable[Row]) -> None:
    """For the kinds that were never indexed or sent."""
    db.executemany("DELETE FROM entries WHERE key = ?", ((row.entry.key,) for row in rows))
