"""Forgetting in a large store writes little, and leaves no word behind."""

import random

import pytest

from honcho_memory.helpers.base.model import MESSAGE, Entry, Scope
from honcho_memory.helpers.store import entries, index, salvage
from honcho_memory.helpers.store.search import Search
from honcho_memory.helpers.store.store import add


@pytest.fixture(autouse=True)
def counted_as_large(monkeypatch):
    monkeypatch.setattr(index, "_SMALL", 0)


def fill(store, count, chance):
    with store.writing() as db:
        for n in range(count):
            add(db, Entry(f"k{n}", MESSAGE, f"qz{n}zq " * chance.choice([1, 9, 60, 900]), n, Scope()), None)


@pytest.mark.parametrize("seed", range(4))
def test_no_copy_stays_of_rows_that_have_moved_between_pages(store, seed):
    chance = random.Random(seed)
    fill(store, 400, chance)
    store.snapshot("manual", 0)
    gone = chance.sample(range(400), 120)
    for start in range(0, len(gone), 30):
        with store.writing() as db:
            for n in chance.sample(range(400), 100):
                entries.set_data(db, f"k{n}", {"padding": "x" * chance.randrange(900)})
            entries.delete(db, [f"k{n}" for n in gone[start : start + 30]])
        store.scrub()

    data = b"".join(path.read_bytes() for path in store.folder.rglob("*.db"))
    assert {n for n in range(400) if f"qz{n}zq".encode() not in data} == set(gone)
    assert salvage.is_sound(store.path)


def test_few_pages_change(store):
    fill(store, 1_000, random.Random(0))
    for key in ("k1", "k500"):
        before = store.path.read_bytes()
        with store.writing() as db:
            entries.delete(db, [key])
        store.scrub()

    after = store.path.read_bytes()
    changed = sum(before[at : at + 4096] != after[at : at + 4096] for at in range(0, len(after), 4096))
    assert changed < 30 < len(after) / 4096 / 30


def test_the_digests_of_forgotten_words_leave_with_the_days_merge(store):
    fill(store, 300, random.Random(0))
    with store.writing() as db:
        entries.delete(db, ["k7"])
    end = index._token("qz7zq")[-6:].encode()
    store.scrub()
    assert end in store.path.read_bytes()

    with store.writing() as db:
        while index.merge(db):
            pass
        search = Search(db, store.view(Scope()))
        assert [len(search.holding([term], 1)) for term in ("qz7zq", "qz8zq")] == [0, 1]
        assert not db.execute("SELECT 1 FROM search_data WHERE instr(block, ?)", (end,)).fetchone()
