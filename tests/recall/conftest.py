from datetime import UTC, datetime
from itertools import count

import pytest

from honcho_memory.helpers.base.model import MESSAGE, Entry, Scope
from honcho_memory.helpers.base.notices import Notices
from honcho_memory.helpers.recall.recaller import Ask, Recaller
from honcho_memory.helpers.store import queries
from honcho_memory.helpers.store.store import Store, add
from honcho_memory.helpers.store.terms import holding


class Memory:
    """A store to say things to, and to ask."""

    now = datetime(2026, 6, 17, 15, tzinfo=UTC).timestamp()

    def __init__(self, store):
        self.store = store
        self.recaller = Recaller(store)
        self._numbers = count(1)

    def entry(self, text, when="2026-05-04T09:00", kind=MESSAGE, scope=None, chat="", **fields):
        number = next(self._numbers)
        time = datetime.fromisoformat(when).replace(tzinfo=UTC).timestamp()
        return Entry(f"k{number}", kind, text, time, scope or Scope(chat=chat or f"c{number}"), **fields)

    def say(self, text, when="2026-05-04T09:00", **fields):
        return self.keep([self.entry(text, when, **fields)])[0]

    def keep(self, entries):
        with self.store.writing() as db:
            for entry in entries:
                add(db, entry, None)
        return entries

    def block(self, text, budget=600, remote=(), scope=None, **options):
        ask = Ask(text, self.now, remote=lambda: remote, **options)
        return self.recaller.recall(scope or Scope(chat="now"), ask, budget)

    def recalled(self, text, **options):
        return [item.entry for item in self.block(text, **options).items]

    def search(self, text, limit=8, scope=None, remote=(), **options):
        ask = Ask(text, self.now, remote=lambda: remote, **options)
        items = self.recaller.search(scope or Scope(chat="now"), ask, limit)
        return [item.entry for item in items]

    def matching(self, scope, text):
        with self.store.reading() as db:
            every = queries.select(db, self.store.view(scope), archived=None)
        return [entry for entry in every if holding(text)(entry.text)]


@pytest.fixture
def memory(store):
    return Memory(store)


@pytest.fixture
def new_memory(tmp_path, notices):
    """Makes an empty memory for each example of a property test."""
    numbers = count()

    def make(isolated=frozenset()):
        return Memory(Store(tmp_path / f"store{next(numbers)}", Notices(notices.append), lambda: isolated))

    return make
