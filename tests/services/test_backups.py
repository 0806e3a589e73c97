"""Snapshots, as the user meets them."""

import json
import shutil
from types import SimpleNamespace

import pytest

from honcho_memory import Problem

DAY = 86_400


def reasons(rig):
    return sorted(each.reason for each in rig.memory.backups.listed())


def test_one_a_day_and_one_after_an_import_rotate(rig, tmp_path):
    for day in range(5):
        rig.pause(DAY)
        rig.say(f"day {day}")
        rig.memory.upkeep.settle()
        rig.memory.upkeep.settle()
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
    assert "1 went" in run("restore", name, typed="y\n").out
    assert rig.texts() == ["the loom is warped"]
    assert rig.recall("import gone wrong") == ""

    (undo,) = [line.split()[0] for line in run().out.splitlines() if "before a restore" in line]
    run("restore", undo, "--yes")
    assert "gone wrong" in rig.recall("import gone wrong")
    assert not rig.holds_bytes("kiln")


def test_a_full_disk_gets_no_snapshot_and_one_notice(rig, mocker):
    mocker.patch.object(shutil, "disk_usage", return_value=SimpleNamespace(free=1_000))
    rig.say("one")
    for _ in range(2):
        rig.memory.upkeep.settle()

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
    rig.memory.upkeep.settle()
    assert "is lit" in rig.recall("kiln")
