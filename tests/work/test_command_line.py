import json

import pytest

from honcho_memory.helpers.cli.main import main


@pytest.fixture
def run(tmp_path, capsys):
    def command(line, status=0):
        assert main(["--data", str(tmp_path / "data"), "--project", "shop", *line.split()]) == status
        return capsys.readouterr()

    return command


def test_lessons(run):
    assert "L001" in run("lessons add gotcha: Packages - use yarn").out
    assert "S001" in run("lessons add --system --category preference Answer briefly").out
    run("lessons edit L001 Packages - use pnpm")
    run("lessons pin L001")

    first, _ = json.loads(run("lessons --json").out)["lessons"]
    assert (first["id"], first["title"], first["content"], first["pinned"]) == (
        "L001",
        "Packages",
        "use pnpm",
        True,
    )
    assert run("lessons search pnpm").out == run("lessons category gotcha").out != ""
    assert run("lessons stale").out == ""
    run("lessons delete L001")
    assert "no lesson “L001”" in run("lessons pin L001", status=1).err
    run("lessons category whim", status=2)


def test_handoffs(run):
    run("handoffs new Paint the shed")
    (handoff,) = json.loads(run("handoffs --json").out)["handoffs"]

    assert "Paint the shed (open, research" in run(f"handoffs show {handoff['id']}").out
    run(f"handoffs complete {handoff['id']}")
    assert run("handoffs").out == ""
    run(f"handoffs resume {handoff['id']}")
    assert handoff["id"] in run("briefing").out
    assert "no handoff" in run("handoffs show hf-0000000", status=1).err


def test_the_owner_can_delete_another_persons_lesson(rig, cli):
    as_kim = ("--data", rig.data, "--person", "telegram:1001", "lessons")
    cli(*as_kim, "add", "Answer briefly")
    assert cli(*as_kim, "delete", "S001").out == "Deleted lesson S001: Answer briefly\n"


def test_json_may_stand_before_the_subcommand(run):
    run("lessons add Use yarn")
    assert json.loads(run("lessons --json search yarn").out)["lessons"][0]["id"] == "L001"


def test_exporting_one_project_does_not_write_out_the_others(run, tmp_path):
    run("lessons add --system Answer briefly")
    assert "every project" in run(f"export {tmp_path / 'shop.jsonl'}", status=2).err
    assert not (tmp_path / "shop.jsonl").exists()


def test_forgetting_all_of_one_project_does_not_erase_the_others(run):
    run("lessons add --system Answer briefly")
    assert "every project" in run("forget --all --yes", status=2).err
    assert "S001" in run("lessons").out
