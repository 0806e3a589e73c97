"""The memory comes back from damage, and outlasts a restore into a running process."""

import shutil
import sqlite3
import threading
import zipfile
from contextlib import closing

import pytest

from honcho_memory.helpers.store import salvage
from honcho_memory.helpers.store.errors import StoreError
from support.rig import eventually

SAID = [f"message{number} " + "filler " * 30 + "end" for number in range(306)]
DAMAGE = {
    "header zeroed": lambda path: path.write_bytes(bytes(32) + path.read_bytes()[32:]),
    "first page zeroed": lambda path: path.write_bytes(bytes(4096) + path.read_bytes()[4096:]),
    "version garbled": lambda path: path.write_bytes(
        path.read_bytes()[:60] + b"junk" + path.read_bytes()[64:]
    ),
    "cut in half": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "cut to nothing": lambda path: path.write_bytes(b""),
    "deleted": lambda path: path.unlink(),
}


@pytest.fixture
def used(rig):
    """Most of it was said after the day's snapshot."""
    for number, text in enumerate(SAID):
        rig.say(text)
        if number % 100 == 5:
            rig.memory.upkeep.run_now()
    return rig


@pytest.mark.parametrize("damage", DAMAGE)
def test_the_memory_comes_back_with_one_notice(used, damage):
    DAMAGE[damage](used.data / "memory.db")
    used.say("said meanwhile")

    used.memory.upkeep.run_now()

    assert used.texts() == [*SAID, "said meanwhile"]
    assert "message17 " in used.recall("message17")
    (notice,) = used.notices
    assert all(part in notice for part in ("has been rebuilt", "may be missing"))


def test_a_large_stores_copy_gets_messages_at_once_and_notes_a_minute_later(used, mocker):
    def copied():
        used.memory.upkeep.run_now()
        with closing(sqlite3.connect(used.data / "snapshots/running.db")) as db:
            return [text for (text,) in db.execute("SELECT text FROM entries ORDER BY id")][len(SAID) :]

    mocker.patch("honcho_memory.helpers.services.backups._SMALL", 0)
    used.memory.remember(used.caller(), "The gate code is 4471")
    used.say("said after the note")

    assert copied() == ["said after the note"]
    # The host's Backup refuses a file that is dated before 1980.
    with zipfile.ZipFile(used.root / "backup.zip", "w") as backup:
        backup.write(used.data / "snapshots/running.db")
    used.pause(60)
    assert copied() == ["The gate code is 4471", "said after the note"]


def test_a_zeroed_header_is_mended_without_any_snapshot(used):
    shutil.rmtree(used.data / "snapshots")
    DAMAGE["header zeroed"](used.data / "memory.db")

    used.memory.upkeep.run_now()

    assert used.texts() == SAID
    assert "no sound snapshot" in used.notices[0]


def test_a_damaged_snapshot_is_passed_over_for_an_older_one(used):
    for name in ("memory.db", "snapshots/running.db"):
        DAMAGE["cut to nothing"](used.data / name)

    used.memory.upkeep.run_now()

    assert used.texts() == SAID[:6]


def test_what_was_forgotten_or_corrected_does_not_come_back(used):
    note = used.memory.remember(used.caller(), "The gate code is 90210").note
    used.memory.backups.make()
    used.forget("match", "message3")
    used.memory.edits.reword(used.caller(), note.key, "The gate code is 555")
    assert not any(map(used.holds_bytes, ("message3 ", "90210")))

    DAMAGE["cut to nothing"](used.data / "memory.db")
    used.memory.upkeep.run_now()

    assert used.texts() == [*SAID[:3], *SAID[4:], "The gate code is 555"]


def test_what_was_sent_since_is_not_sent_again(rig, honcho):
    rig.connect(honcho)
    rig.say("one")
    rig.memory.upkeep.run_now()
    rig.sync()
    DAMAGE["cut to nothing"](rig.data / "memory.db")
    rig.memory.upkeep.run_now()

    assert rig.sync().waiting == 0
    assert honcho.texts("chat-c1") == ["one"]


def test_deleting_the_folder_gives_an_empty_memory(used):
    shutil.rmtree(used.data)
    used.say("anew")
    used.memory.upkeep.run_now()
    assert (used.texts(), used.notices) == (["anew"], [])


@pytest.mark.parametrize("written", [0, 10, 4096, 50_000])
def test_a_restore_that_stalls_is_waited_for(used, written, mocker):
    path = used.data / "memory.db"
    backup = path.read_bytes()
    used.forget("all")
    looked = mocker.spy(salvage, "_is_being_written")

    with path.open("wb", buffering=0) as file:
        file.write(backup[:written])
        used.say("said meanwhile")
        (settling := threading.Thread(target=used.memory.upkeep.run_now)).start()
        eventually(lambda: looked.call_count > 1)
        file.write(backup[written:])
    settling.join()

    assert (used.texts(), used.notices) == ([*SAID, "said meanwhile"], [])


def test_a_write_that_a_restore_overtakes_is_not_committed(used):
    store = used.memory.store
    backup = store.path.read_bytes()

    def overtaken():
        with store.writing() as db:
            db.execute("DELETE FROM entries")
            store.path.write_bytes(backup[:8192])

    with pytest.raises(StoreError):
        overtaken()

    assert store.path.read_bytes() == backup[:8192]


def test_the_memory_before_a_restore_of_an_older_backup_is_kept_as_a_snapshot(used):
    backup = (used.data / "memory.db").read_bytes()
    used.say("after the backup")
    used.memory.upkeep.run_now()
    (used.data / "memory.db").write_bytes(backup)
    used.memory.upkeep.run_now()

    (before,) = [each for each in used.memory.backups.listed() if each.reason == "restore"]
    used.memory.backups.restore(before.name)

    assert used.texts() == [*SAID, "after the backup"]


def test_an_edit_reaches_a_snapshot_that_has_the_message_in_another_row(rig):
    backups = rig.memory.backups
    rig.say("kept")
    without = backups.make().name
    rig.say("port 5544")
    holding = backups.make().name
    for name in (without, holding):
        rig.pause(1)
        backups.restore(name)

    for text in ("port 6655", "port 7766"):
        rig.memory.edits.reword(rig.caller(), rig.rows("SELECT key FROM entries ORDER BY id")[-1], text)
    rig.pause(1)
    backups.restore(holding)

    assert rig.texts() == ["kept", "port 7766"]


def test_a_backup_whose_sequence_lags_behind_its_index_takes_new_messages(rig):
    rig.say("The first parcel went to Ghent.")
    rig.memory.store.fold()
    with rig.memory.store.writing() as db:
        db.execute("UPDATE sqlite_sequence SET seq = 0 WHERE name = 'passages'")

    rig.say("The second parcel went to Lille.")
    rig.memory.upkeep.run_now()

    assert rig.texts() == ["The first parcel went to Ghent.", "The second parcel went to Lille."]
