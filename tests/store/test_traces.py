"""Forgetting leaves no word behind, writes little in a large store, and keeps the write lock."""

import builtins
import io
import os
import random
import subprocess
import sys

import pytest

from honcho_memory.helpers.base.model import MESSAGE, Entry, Scope
from honcho_memory.helpers.store import entries, forgotten, index, salvage
from honcho_memory.helpers.store import store as store_module
from honcho_memory.helpers.store.database import connection
from honcho_memory.helpers.store.errors import StoreError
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
def test_no_copy_stays_of_rows_that_have_moved_between_pages(store, seed, monkeypatch):
    if is_large := seed % 2:
        monkeypatch.setattr(store_module, "_COMPACTED_AT_ONCE", 0)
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
    if is_large:
        store.compact()

    data = b"".join(path.read_bytes() for path in store.folder.rglob("*.db"))
    assert {n for n in range(400) if f"qz{n}zq".encode() not in data} == set(gone)
    assert salvage.is_sound(store.path)


def test_few_pages_change(store, monkeypatch):
    monkeypatch.setattr(store_module, "_COMPACTED_AT_ONCE", 0)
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


def test_no_other_process_gets_the_write_lock_while_a_thread_holds_it(rig):
    """Another thread's work fails on the lock, and must not drop it by closing the file."""
    rig.say("the kiln is lit")
    store, backups = rig.memory.store, rig.memory.backups
    name = backups.make().name
    locking = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0).execute('BEGIN IMMEDIATE')"

    with store.writing():
        backups.preview(name)
        store.mend(thorough=True)
        rig.take(store.path, rig.data)
        with pytest.raises(StoreError), connection(store.path, 0) as db:
            db.execute("VACUUM")
        other = subprocess.run([sys.executable, "-c", locking, store.path], capture_output=True, check=False)

    assert b"database is locked" in other.stderr


def test_only_sqlite_opens_the_store_and_its_snapshots(rig, mocker):
    opened = [mocker.spy(module, "open") for module in (builtins, io, os)]
    rig.say("the kiln is lit")
    rig.memory.backups.restore(rig.memory.backups.make().name)
    rig.forget("match", "kiln")
    rig.status()
    list(rig.memory.examine(rig.caller()))

    names = {str(call.args[0]) for spy in opened for call in spy.call_args_list}
    assert any(name.endswith("spill.jsonl") for name in names)
    assert not [name for name in names if name.endswith((".db", ".draft"))]


def test_a_write_whose_lock_the_hosts_backup_dropped_is_refused_and_damages_nothing(store):
    fill(store, 1, random.Random(0))
    writing = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])"
    mark = "INSERT INTO forgotten VALUES ('theirs')"

    def overlap():
        with store.writing() as db:
            add(db, Entry("mine", MESSAGE, "the kiln is lit", 1, Scope()), None)
            store.path.read_bytes()
            subprocess.run([sys.executable, "-c", writing, store.path, mark], check=True)

    with pytest.raises(StoreError):
        overlap()

    assert salvage.is_sound(store.path)
    with store.writing() as db:
        assert forgotten.has(db, "theirs")
        assert add(db, Entry("mine", MESSAGE, "the kiln is lit", 1, Scope()), None)
