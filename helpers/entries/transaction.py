"""Defines `Transaction`: one caller's reads and changes of entries, made together or not at all."""

import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Unpack

from ..base.data import get_texts, with_data
from ..base.model import LESSON, MESSAGE, USER, Entry, Route, Row
from ..base.text import one_line
from ..intake import intake
from ..intake.caller import Caller
from ..settings.source import SettingsSource
from ..store import entries, outbox, queries
from ..store.database import LOCK_WAIT
from ..store.scope import View
from ..store.store import Store, add
from . import editing


@dataclass(frozen=True)
class Transaction:
    """An open transaction on the store, on behalf of one caller."""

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

    @property
    def project(self) -> str:
        return self.caller.scope.project

    @property
    def chat(self) -> str:
        return self.caller.scope.chat

    def select(self, of_kind: str, **where: Unpack[queries.Filter]) -> list[Row]:
        """Return the entries in view that match, latest first, and by default archived too."""
        defaults: queries.Filter = {"kind": of_kind, "archived": None, "order": "latest"}
        return queries.rows(self.db, self.view, **(defaults | where))

    def clean(self, text: str) -> str:
        """Return what may be kept of the text, on one line."""
        return one_line(intake.clean(self.caller, text))

    def add(self, entry: Entry) -> bool:
        """Store and queue an entry. Return False if its key is taken, or was forgotten."""
        # What is drawn from the backlog stays with it.
        is_sent = not entry.sources or outbox.for_keys(self.db, entry.sources)
        return add(self.db, entry, self.caller.route(USER) if is_sent else None)

    def rewrite(self, old: Row, new: Row) -> Row:
        """Change an entry. A correction erases its old words. Otherwise a lesson keeps them as history."""
        is_reworded = old.entry.kind == LESSON and old.entry.text != new.entry.text
        # Forgetting the chat that gave the new words must find them.
        if is_reworded and self.chat not in (
            "",
            new.entry.scope.chat,
            *(chats := get_texts(new.entry, "chats")),
        ):
            new = replace(new, entry=with_data(new.entry, chats=[*chats, self.chat]))
        if self.is_correction:
            return editing.correct(self.store, self.db, old, new, self.route(new.entry))
        if is_reworded:
            editing.keep_history(self.db, old.entry)
        editing.change(self.db, old, new, self.route(new.entry))
        return new

    def keep_only(self, kind: str, keys: Collection[str]) -> None:
        """Delete the project's other entries of a kind that is never indexed or sent."""
        rows = self.select(kind, project=self.project)
        entries.drop(self.db, [row.entry.key for row in rows if row.entry.key not in keys])

    def route(self, entry: Entry) -> Route | None:
        """Return where an entry is delivered. Another project's goes where that project's settings say."""
        is_own = entry.scope.project == self.project and entry.kind != MESSAGE
        is_own = is_own and entry.scope.isolated <= self.caller.scope.isolated
        maker = self.caller if is_own else intake.maker_of(entry, self.source)
        return maker.route(entry.role if entry.kind == MESSAGE else USER)


@dataclass(frozen=True)
class Transactions:
    """Opens transactions on one store, and does what must follow a change."""

    store: Store
    source: SettingsSource
    clock: Callable[[], float]
    wake: Callable[[], None]

    @contextmanager
    def reading(self, caller: Caller, wait: float = LOCK_WAIT) -> Iterator[Transaction]:
        with self.store.reading(wait) as db:
            yield Transaction(self.store, db, caller, self.source, self.clock())

    @contextmanager
    def writing(
        self, caller: Caller, wait: float = LOCK_WAIT, *, is_correction: bool = False, is_urgent: bool = True
    ) -> Iterator[Transaction]:
        """Yield a transaction. Unless it is urgent, the workers find its changes when they next run."""
        self.store.fold(wait)
        with self.store.writing(wait) as db:
            yield Transaction(self.store, db, caller, self.source, self.clock(), is_correction)
        if is_urgent:
            self.wake()
        if is_correction:
            editing.clear_file(self.store)

    def as_maker(self, db: sqlite3.Connection, entry: Entry, now: float = 0) -> Transaction:
        """Return an open transaction as the caller who made the entry would have it."""
        maker = intake.maker_of(entry, self.source)
        return Transaction(self.store, db, maker, self.source, now or self.clock())
