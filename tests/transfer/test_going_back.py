"""An undo, a restore and a file that changes back each leave memory as it was."""

import os

import pytest

from honcho_memory.helpers.base.model import DAY
from support.rig import in_step
from support.writing import add, current, end, replace, texts, write_up

LESSON = "### [S001] {}\n- **Learned**: 2025-12-27 | **Category**: gotcha\n> It has bitten us.\n"


@pytest.fixture
def take_chat(rig, write):
    def take(*said):
        rig.pause(DAY)
        lines = [{"chat": said[0], "role": "user", "text": text, "time": rig.now} for text in said]
        return rig.take(write(lines)).number

    return take


@pytest.fixture
def take_page(rig, write):
    def take(text, name="shop/AGENTS.md"):
        rig.pause(60)
        os.utime(path := write(text, name), (rig.now, rig.now))
        return rig.take(path.parent)

    return take


def lives_in_lille(rig):
    rig.say("home is Lille")
    write_up(rig, add("home is Lille", "Lives in Lille."))


@pytest.mark.parametrize(
    "change", [end("Lille", "left Lille"), replace("Lille", "for Ghent", "Lives in Ghent.")]
)
def test_an_undo_brings_back_what_the_imports_write_up_put_out_of_date(rig, take_chat, change):
    lives_in_lille(rig)
    number = take_chat("we left Lille for Ghent")
    write_up(rig, change)
    assert "Lives in Lille." not in texts(rig)

    assert "Brought back 1 entry" in rig.memory.transfer.undo(number)

    assert texts(rig) == ["Lives in Lille."]
    assert "OUTDATED" not in rig.recall("what did I say about my home, Lille?")


def test_what_an_undo_brings_back_returns_to_honcho_and_the_other_machines(rig, other, honcho, take_chat):
    for machine in (rig, other):
        machine.connect(honcho)
    lives_in_lille(rig)
    in_step(rig, other)
    number = take_chat("we left Lille")
    write_up(rig, end("Lille", "left Lille"))
    rig.sync()

    rig.memory.transfer.undo(number)

    in_step(rig, other)
    assert texts(other) == ["Lives in Lille."]
    assert rig.memory.backlog.estimate().entries == 0


def test_an_undo_does_not_bring_back_what_the_user_has_overtaken_since(rig, take_chat):
    lives_in_lille(rig)
    number = take_chat("we left Lille for Ghent")
    write_up(rig, replace("Lille", "for Ghent", "Lives in Ghent."))
    rig.say("we are in Oslo now", "c2")
    write_up(rig, replace("Ghent", "in Oslo", "Lives in Oslo."))

    rig.memory.transfer.undo(number)

    assert texts(rig) == ["Lives in Oslo."]


def test_an_undo_keeps_a_note_that_the_import_only_repeated(rig, take_chat):
    lives_in_lille(rig)
    rig.configure(retention_days=30)
    for _ in range(20):
        rig.pause(2 * DAY)
        rig.memory.forgetting.expire()
    rig.forget("expired")
    assert "home is Lille" not in rig.texts()
    number = take_chat("Lille is still home")
    write_up(rig, add("Lille is still home", "Lives in Lille."))

    rig.memory.transfer.undo(number)

    assert texts(rig) == ["Lives in Lille."]


@pytest.mark.parametrize("name", ["shop/AGENTS.md", "shop/USER.md", "shop/Staging.md"])
def test_a_file_that_changes_back_is_current_again(rig, take_page, name):
    for port in (8123, 8124, 8123, 8124, 8123, 8123):
        take_page(f"The staging port is {port}.", name)
        live = " ".join(each.text for each in current(rig, ("note", "page"), project="shop"))
        assert (live.count("The staging port") > 0, live.count("port is")) == (True, live.count(str(port)))


def test_an_import_that_only_takes_a_section_away_says_so_and_can_be_undone(rig, take_page):
    first = "# Ports\n" + "The staging port is 8123. " * 30
    take_page(first + "\n# Tools\nWe use pnpm.")

    tally = take_page(first)

    assert "1 entry" in " ".join(tally.remarks)
    rig.memory.transfer.undo(tally.number)
    assert len(current(rig, "page", project="shop")) == 2


def test_notes_that_a_restore_took_can_be_imported_again_and_are_not_counted_as_exported(rig, write):
    rig.say("the kiln is lit")
    before = rig.memory.backups.make().name
    path = write("- Has a dog called Rex\n", "memories.txt")
    rig.take(path)
    rig.memory.backups.restore(before)

    assert (rig.take(path).added, texts(rig)) == (1, ["Has a dog called Rex"])


def test_an_export_counts_only_what_it_holds(rig, tmp_path):
    rig.say("the kiln is lit")
    before = rig.memory.backups.make().name
    rig.say("the glaze is dry")
    rig.memory.backups.restore(before)

    assert rig.memory.transfer.export(tmp_path / "out.jsonl") == 1


def test_a_restore_leaves_each_lesson_its_number(rig, write):
    for title in ("Quote paths", "Pin versions"):
        rig.take(write(LESSON.format(title), "LESSONS.md"))
    (snapshot,) = rig.memory.backups.listed()
    numbered = {each.text: each.id for each in rig.memory.work.lessons(rig.caller())}

    told = rig.memory.backups.restore(snapshot.name)

    assert {each.text: each.id for each in rig.memory.work.lessons(rig.caller())} == numbered
    assert "0 changed back" in told


def test_two_folders_with_one_name_keep_each_others_pages(rig, take_page):
    take_page("The shop runs on port 8123.", "shop/docs/Index.md")
    take_page("The wiki runs on port 9000.", "wiki/docs/Index.md")
    take_page("The wiki runs on port 9001.", "wiki/docs/Index.md")

    assert [text.split()[-1] for text in texts(rig)] == ["8123.", "9001."]
