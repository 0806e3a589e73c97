"""Snapshots, as the user meets them."""

import json
import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from honcho_memory import Problem
from honcho_memory.helpers.store import entries
from honcho_memory.helpers.work.handoffs import Change, Step
from support.writing import add, texts, write_up

DAY = 86_400


def reasons(rig):
    return sorted(each.reason for each in rig.memory.backups.listed())


def test_one_a_day_and_one_after_an_import_rotate(rig, tmp_path):
    for day in range(5):
        rig.pause(DAY)
        rig.say(f"day {day}")
        rig.memory.upkeep.run_now()
        rig.memory.upkeep.run_now()
    for text in ("one", "two"):
        (path := tmp_path / "chats.jsonl").write_text(json.dumps({"chat": "a", "role": "user", "text": text}))
        rig.take(path)
        rig.pause(1)

    assert reasons(rig) == ["daily", "daily", "daily", "import"]
    assert any("The latest of 4 is 0.0 hours old" in each.text for each in rig.memory.examine(rig.caller()))


def test_going_back_keeps_what_was_forgotten_out_and_can_be_undone(rig, cli):
    def run(*arguments, **options):
        return cli("--data", rig.data, "snapshots", *arguments, **options)

    rig.say("the kiln is lit")
    rig.say("the loom is warped")
    name = run("make").out.strip()
    rig.forget("match", "kiln")
    rig.say("an import gone wrong")

    assert (run("restore", name).status, run("restore", "../memory", "--yes").status) == (1, 1)
    said = run("restore", name, typed="y\n").out
    assert all(part in said for part in ("0 entries will come back, 1 will go", "1 went"))
    assert rig.texts() == ["the loom is warped"]
    assert rig.recall("import gone wrong") == ""

    (undo,) = [line.split()[0] for line in run().out.splitlines() if "before a restore" in line]
    run("restore", undo, "--yes")
    assert "gone wrong" in rig.recall("import gone wrong")
    assert not rig.holds_bytes("kiln")


@pytest.mark.parametrize(
    ("target", "stays"), [(("chat", "c1"), True), (("person", "owner"), False), (("all", ""), False)]
)
def test_commands_that_have_left_the_log_go_from_a_snapshot_with_their_chat(rig, target, stays):
    rig.say("deploy it")
    left = [rig.store("activity", "ssh quokka"), rig.store("activity", "ssh wombat", chat="c2")]
    rig.memory.backups.make()
    rig.memory.store.write(entries.drop, [each.key for each in left])
    rig.pause(1)

    rig.forget(*target)

    assert (rig.holds_bytes("quokka"), rig.holds_bytes("wombat")) == (False, stays)


def test_a_full_disk_gets_no_snapshot_and_one_notice(rig, mocker):
    mocker.patch.object(shutil, "disk_usage", return_value=SimpleNamespace(free=1_000))
    rig.say("one")
    for _ in range(2):
        rig.memory.upkeep.run_now()

    with pytest.raises(Problem, match="free space"):
        rig.memory.backups.make()
    assert (reasons(rig), len(rig.notices), rig.texts()) == ([], 1, ["one"])


def test_a_snapshot_that_cannot_be_cleared_is_deleted(rig):
    rig.say("the kiln is lit")
    path = rig.memory.backups.make().path
    path.write_bytes(bytes(32) + path.read_bytes()[32:])

    rig.forget("match", "kiln")

    assert not rig.holds_bytes("kiln")


def test_a_snapshot_put_in_the_stores_place_is_taken_up(rig):
    rig.say("the kiln is lit")
    shutil.copy(rig.memory.backups.make().path, rig.data / "memory.db")
    rig.memory.upkeep.run_now()
    assert "is lit" in rig.recall("kiln")


def restore(rig, name):
    """Returns the name of the snapshot that undoes it."""
    return rig.memory.backups.restore(name).split()[-1].rstrip(".")


def test_every_restore_can_be_undone_and_none_pushes_out_a_daily_snapshot(rig):
    for day in range(3):
        rig.pause(DAY)
        rig.say(f"day {day}")
        rig.memory.upkeep.run_now()
    daily = [each.name for each in rig.memory.backups.listed()]
    undos = {}
    for number in range(5):
        rig.memory.remember(rig.caller(), f"w{number}qz")
        held = rig.texts()
        undos[restore(rig, daily[number % 3])] = held
        rig.say("the kiln is lit")
        rig.forget("match", "kiln")
    rig.memory.backups.make()

    assert [each.name for each in rig.memory.backups.listed() if each.reason == "daily"] == daily
    for name, held in undos.items():
        restore(rig, name)
        assert rig.texts() == held


@pytest.mark.parametrize("target", [("match", "kiln"), ("chat", "c2"), ("person", "owner"), ("all",)])
def test_a_forget_finds_what_only_a_snapshot_shows(rig, target):
    empty = rig.memory.backups.make().name
    rig.say("the kiln is lit", "c2")
    rig.say("Then keep it lit.", "c2", role="assistant")
    rig.say("the loom is warped")
    undo = restore(rig, empty)

    assert rig.forget(*target).forgotten
    assert not rig.holds_bytes("kiln")
    restore(rig, undo)
    assert rig.texts() == ["the loom is warped"] * (target[0] in ("match", "chat"))


def test_a_handoff_goes_back_and_forth_less_its_forgotten_words(rig):
    work, caller = rig.memory.work, rig.caller()
    key = work.begin_handoff(caller, Change("Move the wiki"))[0].id
    early = rig.memory.backups.make().name
    work.update_handoff(caller, key, Change(tried=(Step("fail", "rsync"),)))
    late = restore(rig, early)
    for word, is_kept in (("kiln", True), ("rsync", False)):
        rig.say(word)
        rig.forget("match", word)
        restore(rig, late)
        assert ("rsync" in rig.texts()[0], rig.holds_bytes("rsync")) == (is_kept, is_kept)
        restore(rig, early)


@pytest.mark.parametrize("target", [("chat", "c2"), ("match", "rsync")])
def test_a_corrected_handoff_loses_its_old_words_in_every_snapshot(rig, target):
    work, caller = rig.memory.work, rig.caller()
    key = work.begin_handoff(caller, Change("Move the wiki"))[0].id
    work.update_handoff(rig.caller("c2"), key, Change(tried=(Step("fail", "rsync"),)))
    rig.memory.backups.make()
    rig.forget(*target)
    assert not rig.holds_bytes("rsync")


def test_what_a_restore_took_away_is_not_shown_and_can_be_imported_again(rig, tmp_path):
    empty = rig.memory.backups.make().name
    (path := tmp_path / "chats.jsonl").write_text(json.dumps({"chat": "a", "role": "user", "text": "kiln"}))
    rig.take(path)
    rig.memory.remember(rig.caller(), "The loom is warped")
    restore(rig, empty)
    assert not any(word in rig.briefing() + rig.recall("kiln loom") for word in ("kiln", "loom"))
    rig.memory.transfer.export(export := tmp_path / "export.jsonl")
    assert "loom" not in export.read_text()

    rig.take(path)
    assert rig.texts() == ["kiln"]


def test_a_snapshot_with_other_columns_and_tables_is_cleaned_and_restored(rig):
    for text in ("the kiln is lit", "the loom is warped"):
        rig.say(text)
    rig.memory.remember(rig.caller(), "The gate code is 90210")
    snapshot = rig.memory.backups.make("restore")
    with closing(sqlite3.connect(snapshot.path)) as db:
        db.executescript("DROP TABLE shared; ALTER TABLE entries ADD COLUMN retired TEXT")
    # As 0.2.0 left the store after a restore.
    with rig.memory.store.writing() as db:
        db.execute("DELETE FROM entries")
        db.execute("DELETE FROM passages")
        for table in ("entries", "outbox", "destinations"):
            db.execute(f"ALTER TABLE {table} ADD COLUMN later TEXT NOT NULL DEFAULT ''")
    rig.memory.store.snapshots.drop_running()
    rig.memory.upkeep.run_now()

    rig.forget("match", "kiln")
    restore(rig, snapshot.name)

    assert rig.texts() == ["the loom is warped", "The gate code is 90210"]
    assert not rig.holds_bytes("kiln")


def test_the_latest_are_kept_while_the_clock_stands_still(rig):
    names = [rig.memory.backups.make().name for _ in range(6)]
    assert [each.name for each in rig.memory.backups.listed()] == names[:2:-1]


def test_chats_whose_notes_a_restore_takes_are_written_up_again(rig):
    rig.say("my sister Dana gave up wine")
    name, sober = rig.memory.backups.make("manual").name, add("gave up wine", "Dana is sober.")
    write_up(rig, sober, chats=[{"about": "Dana"}])

    undo = rig.memory.backups.restore(name).split()[-1].rstrip(".")
    assert (texts(rig), len(rig.memory.write_ups.unread())) == ([], 1)
    rig.memory.backups.restore(undo)
    assert (texts(rig), rig.memory.write_ups.unread()) == (["Dana is sober."], [])
    rig.memory.backups.restore(name)
    write_up(rig, sober)
    assert texts(rig) == ["Dana is sober."]


def test_what_was_noticed_after_a_snapshot_in_its_messages_is_noticed_again(rig):
    rig.say("I'm allergic to sesame.")
    name = rig.memory.backups.make("manual").name
    assert "sesame" in rig.briefing()
    rig.say("I live in Leeds.")
    assert "Leeds" in rig.briefing()

    rig.memory.backups.restore(name)

    assert ("sesame" in rig.briefing(), "Leeds" in rig.briefing()) == (True, False)
