import errno
import os
import random
import shutil
import sqlite3
import stat
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from honcho_memory.helpers.base.model import MESSAGE, Entry, Scope
from honcho_memory.helpers.base.notices import Notices
from honcho_memory.helpers.store import database, migrations, queries, spill
from honcho_memory.helpers.store.errors import StoreError
from honcho_memory.helpers.store.store import Store


def entry(text, chat="c"):
    return Entry(f"key-{text}", MESSAGE, text, 1.0, Scope(chat=chat))


def fill(store, *texts):
    for text in texts:
        store.append(entry(text), None)
    store.fold()


def texts(store):
    with store.reading() as db:
        return [found.text for found in queries.select(db, store.view(Scope()))]


def fault_of(store):
    """What the worker does: fold, and report what stops it."""
    with pytest.raises(StoreError) as raised:
        store.fold(wait=0)
    store.report(raised.value)
    return raised.value.kind


@pytest.mark.parametrize("start", range(len(migrations.MIGRATIONS)))
def test_every_earlier_format_is_migrated(store, start):
    store.folder.mkdir()
    with closing(sqlite3.connect(store.path)) as db:
        for step in migrations.MIGRATIONS[:start]:
            step(db)
        db.execute(f"PRAGMA user_version = {start}")
        db.commit()

    fill(store, "one")

    assert texts(store) == ["one"]


def test_a_failed_migration_changes_nothing(store, mocker):
    fill(store, "one")
    before = store.path.read_bytes()
    steps = [lambda db: db.execute("DELETE FROM entries"), lambda db: db.execute("not SQL")]
    store.close()
    mocker.patch.object(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, *steps])

    with pytest.raises(sqlite3.OperationalError):
        texts(store)

    assert store.path.read_bytes() == before


def test_a_newer_store_is_left_untouched_and_messages_wait(store, notices):
    fill(store, "one")
    with closing(sqlite3.connect(store.path)) as db:
        db.execute("PRAGMA user_version = 999")
    before = store.path.read_bytes()

    store.append(entry("two"), None)

    assert fault_of(store) == fault_of(store) == "newer"
    assert store.path.read_bytes() == before
    assert ["newer Honcho Memory" in notice.text for notice in notices] == [True]
    assert b"two" in (store.folder / "spill.jsonl").read_bytes()


def test_messages_wait_in_order_while_another_writer_holds_the_store(store, notices):
    fill(store, "one")
    with closing(sqlite3.connect(store.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        for text in ("two", "three"):
            assert store.append(entry(text), None)
            assert fault_of(store) == "locked"

    store.fold()

    assert texts(store) == ["one", "two", "three"]
    assert [notice.level for notice in notices] == ["error", "success"]


def test_a_lock_that_is_over_is_not_reported(store, notices):
    fill(store, "one")
    with closing(sqlite3.connect(store.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(StoreError) as late, store.reading(wait=0):
            pass
    fill(store, "two")

    store.report(late.value)

    assert notices == []


def test_our_own_commit_is_not_taken_for_another_programs_lock(store, notices, monkeypatch):
    fill(store, "one")
    monkeypatch.setattr(
        database, "_require_untouched", lambda *_: store.report(StoreError("locked", store.path))
    )

    fill(store, "two")

    assert notices == []


@pytest.mark.parametrize(("code", "words"), [(errno.ENOSPC, "is full"), (errno.EROFS, "cannot be written")])
def test_messages_wait_in_memory_while_the_disk_takes_nothing(store, notices, mocker, code, words):
    broken = mocker.patch.object(spill, "open_private", side_effect=OSError(code, os.strerror(code)))
    assert not store.append(entry("one"), None)
    assert not store.append(entry("two"), None)
    assert [words in notice.text for notice in notices] == [True]

    mocker.stop(broken)
    fill(store, "three")

    assert texts(store) == ["one", "two", "three"]


@pytest.mark.parametrize(
    ("pragma", "kind"), [("max_page_count = 1", "full"), ("query_only = ON", "read-only")]
)
def test_a_store_that_cannot_grow_or_be_written_loses_nothing(store, mocker, pragma, kind):
    fill(store, "one")
    limited = mocker.patch.object(database, "_prepare", lambda db, path: db.execute(f"PRAGMA {pragma}"))
    store.append(Entry("big", MESSAGE, "word " * 50_000, 2.0, Scope()), None)

    assert fault_of(store) == kind
    assert texts(store) == ["one"]

    mocker.stop(limited)
    store.close()
    assert store.fold() == 1


def test_a_connection_is_kept_across_writes_and_holds_no_lock(store, mocker):
    fill(store, "one", "two")
    fill(store, "three")
    connect = mocker.spy(sqlite3, "connect")
    fill(store, "four")

    assert len(texts(store)) == 4
    assert not connect.called
    with closing(sqlite3.connect(store.path, timeout=0)) as other:
        other.execute("BEGIN EXCLUSIVE")


def test_another_store_written_over_the_file_is_read_although_its_counter_is_the_same(store, tmp_path):
    other = Store(tmp_path / "other", Notices(print))
    fill(store, "one")
    fill(other, "two")
    assert texts(store) == texts(store) == ["one"]

    store.path.write_bytes(other.path.read_bytes())

    assert texts(store) == ["two"]


def test_the_store_is_one_private_file_that_needs_no_wal(store):
    fill(store, "one")
    with store.reading() as db:
        assert db.execute("PRAGMA journal_mode").fetchone()[0] == "delete"
    store.append(entry("two"), None)

    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in [store.folder, *store.folder.iterdir()]}
    assert modes == {"data": 0o700, "memory.db": 0o600, "spill.jsonl": 0o600}


def test_a_torn_line_in_the_spill_file_costs_no_other_message(store):
    store.append(entry("one"), None)
    with (store.folder / "spill.jsonl").open("ab") as file:
        file.write(b'{"key": "torn", "te\xff')
    fill(store, "two")

    assert texts(store) == ["one", "two"]


def test_writers_and_folders_side_by_side_lose_and_reorder_nothing(store):
    other = Store(store.folder, Notices(print))

    def write(name):
        for number in range(300):
            store.append(entry(f"{name} {number}"), None)

    writers = [threading.Thread(target=write, args=(name,)) for name in "abc"]
    for writer in writers:
        writer.start()
    while any(writer.is_alive() for writer in writers):
        other.fold()
    other.fold()

    for name in "abc":
        assert [text for text in texts(store) if text[0] == name] == [f"{name} {n}" for n in range(300)]


def test_a_file_that_is_no_store_is_kept_aside(store, notices):
    store.folder.mkdir()
    store.path.write_bytes(b"not a database" * 500)
    store.append(entry("one"), None)

    assert fault_of(store) == "corrupt"
    store.mend()
    store.fold()

    assert texts(store) == ["one"]
    assert [path.read_bytes() for path in store.folder.glob("damaged-*")] == [b"not a database" * 500]
    assert ["is kept as" in notice.text for notice in notices] == [True]


def test_what_can_be_read_of_a_damaged_store_is_saved_and_searchable(rig):
    for number in range(600):
        rig.say(f"message{number} " + "filler " * 30)
    rig.status()
    path = rig.data / "memory.db"
    data = bytearray(path.read_bytes())
    for page in range(0, len(data), 4096):
        if b"message300 filler" in data[page : page + 4096]:
            data[page : page + 4096] = b"\xff" * 4096
    path.write_bytes(data)

    findings = list(rig.memory.examine(rig.caller("")))

    assert rig.status().messages == 600
    assert "message599" in rig.recall("message599")
    assert any("damaged store" in finding.text for finding in findings)


@pytest.mark.parametrize("seed", range(8))
def test_a_backup_copied_piecemeal_during_writes_restores(store, tmp_path, seed):
    chance = random.Random(seed)
    before = [f"before {n} " + "x" * chance.randrange(400) for n in range(300)]
    fill(store, *before)
    backup = Store(tmp_path / "backup", Notices(print))
    backup.folder.mkdir()
    size = store.path.stat().st_size
    with store.path.open("rb", buffering=0) as source, backup.path.open("wb") as target:
        while target.tell() < size:
            target.write(source.read(8192))
            fill(store, *(f"during {chance.random()} " + "y" * 200 for _ in range(chance.randrange(8))))

    backup.mend(thorough=True)
    fill(backup, "after")

    assert set(texts(backup)) >= {*before, "after"}


def test_a_restore_in_place_is_taken_up_without_a_restart(store, tmp_path):
    fill(store, "one")
    shutil.copy(store.path, tmp_path / "copy")
    fill(store, "two")

    store.path.write_bytes((tmp_path / "copy").read_bytes())
    fill(store, "three")

    assert texts(store) == ["one", "three"]


WRITER = """
import itertools, pathlib, sys
from honcho_memory.helpers.base.model import Entry, Scope
from honcho_memory.helpers.base.notices import Notices
from honcho_memory.helpers.store.store import Store
store = Store(pathlib.Path(sys.argv[1]), Notices(print))
for number in itertools.count():
    text = f"{sys.argv[2]}-{number}"
    store.append(Entry(text, "message", text, 1.0, Scope()), None)
    print(text, flush=True)
    store.fold()
"""


def test_kill_nine_at_any_point_loses_no_message_that_was_recorded(store):
    chance, recorded = random.Random(1), []
    for run in range(12):
        command = [sys.executable, "-P", "-c", WRITER, store.folder, str(run)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            recorded += [process.stdout.readline().strip() for _ in range(1 + run)]
            threading.Event().wait(chance.random() / 100)
            process.kill()
            recorded += process.stdout.read().split("\n")[:-1]

    store.mend(thorough=True)
    store.fold()

    assert [text for text in texts(store) if text in recorded] == recorded
    assert not list(store.folder.glob("damaged-*"))


def test_a_kept_connection_serves_nothing_of_a_file_that_a_twin_has_replaced(store, tmp_path):
    """The twin has had as many commits and is as large, so SQLite alone would keep its pages."""
    fill(store, "one")
    shutil.copytree(store.folder, tmp_path / "twin")
    fill(store, "two")
    fill(twin := Store(tmp_path / "twin", Notices(print)), "six")
    assert texts(store) == ["one", "two"]

    store.path.write_bytes(twin.path.read_bytes())

    assert texts(store) == ["one", "six"]
