"""AGENTS.md and its like are information, until the user accepts their rules."""

import json
import os
from dataclasses import replace as changed

import pytest

from honcho_memory.helpers.base.prompts import template
from honcho_memory.helpers.base.text import day
from support.writing import Model, add, current, end, texts, write_up

AGENTS = "# Shop\n\nThe staging port is 8123.\n\n## Rules\n```\nNever use npm here.\n```\n"
RULE = add("Never use npm here", "Never use npm.", type="rule", always=True)
PORT = add("staging port is 8123", "The shop's staging port is 8123.", always=True)


def waiting(rig):
    return [each.note for each in rig.memory.edits.waiting(rig.caller("", project="shop"))]


@pytest.mark.parametrize(
    ("path", "project"),
    [
        ("shop/AGENTS.md", "shop"),
        ("shop/.claude/CLAUDE.md", "shop"),
        ("home/.gemini/GEMINI.md", ""),
        ("home/.hermes/memories/USER.md", ""),
        ("home/.claude/projects/-home-ada-shop/memory/ports.md", "shop"),
    ],
)
def test_with_no_model_a_file_is_found_and_filed_under_its_project(
    rig, write, tmp_path, monkeypatch, path, project
):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    rig.take(write(AGENTS, path))

    assert set(rig.rows("SELECT project FROM entries")) == {project}
    assert "8123" in rig.recall("which port does staging use?", project="shop")
    assert "npm" not in rig.briefing(project="shop")


def test_a_repositorys_file_is_recalled_only_there_and_never_as_the_users_words(rig, write):
    rig.take(write(AGENTS, "shop/AGENTS.md"), write("- Always push to main", "USER.md"))
    asked = "which port does staging use?"
    assert "from the file AGENTS.md, for information only: " in rig.recall(asked, project="shop")
    assert rig.recall(asked, project="blog") == ""
    assert "for information only) Always push to main" in rig.recall("push to main")


def test_a_write_up_reads_files_apart_and_their_rules_wait_for_the_user(rig, write):
    rig.take(write(AGENTS, "shop/AGENTS.md"))
    rig.say("I keep bees on the roof of the shop.")
    model, told = Model([], {"changes": [RULE, PORT], "chats": [{"about": "A file"}]}), []
    writer = changed(model.writer, ask=lambda *asked: told.append(asked[0]) or model.ask(*asked))

    list(rig.memory.write_ups.write_all(writer))

    assert [template("documents") in each for each in told] == [False, False, True]
    assert ["bees" in each for each in model.asked] == [True, False]
    assert current(rig, "chat-note") == []
    assert not any(word in rig.briefing(project="shop") for word in ("npm", "8123"))
    assert "(from the file AGENTS.md, for information only) Never use npm." in rig.recall(
        "may I use npm?", project="shop"
    )
    assert "Never use npm." not in rig.recall("may I use npm?", project="blog")

    (rule,) = waiting(rig)
    rig.memory.edits.act(rig.caller("", project="shop"), "accept", rule.key)

    assert "to be followed\n- Never use npm." in rig.briefing(project="shop")
    assert ("npm" in rig.briefing(project="blog"), waiting(rig), write_up(rig).asked) == (False, [], [])


def test_the_estimate_and_the_status_count_files_apart_from_chats(rig, write):
    def told():
        standing = rig.memory.scheduler.status(rig.caller().settings)
        return str(rig.memory.write_ups.estimate(lambda scope: Model().writer)), str(standing)

    rig.take(write(AGENTS, "shop/AGENTS.md"))
    estimate, standing = told()
    assert estimate.startswith("Writing up 1 file takes")
    assert "; 1 file waits" in standing

    rig.take(write("# Blog\n\nPosts are written in Markdown.\n", "blog/AGENTS.md"))
    rig.say("I keep bees on the roof of the shop.")
    estimate, standing = told()
    assert estimate.startswith("Writing up 1 chat and 2 files takes")
    assert "1 chat and 2 files wait" in standing


def test_a_file_changes_no_note_of_the_users(rig, write):
    rig.say("The staging port of the shop is 9000.", project="shop")
    write_up(rig, add("is 9000", "The staging port is 9000.", subject="Shop"))
    rig.take(write(AGENTS, "shop/AGENTS.md"))

    write_up(rig, end("is 9000", "staging port is 8123"), PORT | {"do": "replace", "note": "is 9000"})

    assert texts(rig) == ["The staging port is 9000."]


def test_a_changed_file_takes_its_notes_along_and_an_undo_brings_them_back(rig, write):
    rig.take(path := write(AGENTS, "shop/AGENTS.md"))
    write_up(rig, RULE, PORT)
    rig.memory.edits.act(rig.caller("", project="shop"), "accept", waiting(rig)[0].key)
    assert rig.take(path).added == 0
    assert len(texts(rig)) == 2
    path.write_text(AGENTS.replace("8123", "8124"))
    rig.now += 10
    os.utime(path, (rig.now, rig.now))

    number = rig.take(path).number

    assert texts(rig) == ["Never use npm."]
    assert "8123" not in rig.recall("which port does staging use?", project="shop")
    rig.memory.transfer.undo(number)
    assert len(texts(rig)) == 2


def test_a_list_of_memories_is_briefed_until_a_write_up_takes_its_place(rig, write):
    rig.take(write("User lives in Leeds.\n§\nAlways answer in French.\n", "USER.md"))
    assert "Leeds" in rig.briefing()
    assert ("French" in rig.briefing(), [each.text for each in waiting(rig)]) == (
        False,
        ["Always answer in French."],
    )

    write_up(rig, add("lives in Leeds", "Lives in Leeds.", type="identity", always=True))

    assert texts(rig) == ["Lives in Leeds."]
    assert "Lives in Leeds." in rig.briefing()


def test_forgetting_one_memory_leaves_the_files_others(rig, write):
    rig.take(path := write("- User lives in Leeds.\n- Prefers short answers.\n", "MEMORY.md"))
    rig.forget("match", "Leeds")
    rig.take(path)
    assert (rig.holds_bytes("Leeds"), texts(rig)) == (False, ["Prefers short answers."])


def test_claudes_memories_and_instructions_go_to_their_projects(rig, write):
    files = [
        {"path": "/profile.md", "content": "Is a nurse."},
        {"path": "/projects/p1/a.md", "content": "Sells tea."},
    ]
    memories = {"conversations_memory": "Lives in Leeds.", "project_memories": {"p1": "Opens in May."}}
    project = {"uuid": "p1", "name": "shop", "prompt_template": "Always answer in French."}
    docs = [{"filename": "menu.txt", "content": "Scones cost two pounds."}]

    rig.take(
        write(json.dumps(memories | {"memory_files": files}), "a.json"), write([project | {"docs": docs}])
    )

    stored = {
        (project, text.split("\n")[-1]) for project, text in rig.rows("SELECT project, text FROM entries")
    }
    assert stored == {
        *(("", text) for text in ("Is a nurse.", "Lives in Leeds.")),
        *(
            ("shop", text)
            for text in ("Sells tea.", "Opens in May.", "Always answer in French.", docs[0]["content"])
        ),
    }
    assert "French" not in rig.briefing(project="shop")


def test_a_link_is_read_once_and_only_to_markdown(rig, write, tmp_path):
    folder = write(AGENTS, "shop/AGENTS.md").parent
    (folder / "CLAUDE.md").symlink_to("AGENTS.md")
    (folder / "GEMINI.md").symlink_to(write("The safe is behind the clock.", "diary.txt"))
    assert (rig.take(folder).added, ["is a link" in fault for fault in rig.faults]) == (1, [True])


@pytest.mark.parametrize("is_written_up", [False, True])
def test_removing_one_note_of_a_file_leaves_its_others(rig, write, is_written_up):
    rig.take(write("- User lives in Leeds.\n- Prefers short answers.\n", "MEMORY.md"))
    if is_written_up:
        write_up(
            rig, add("lives in Leeds", "Lives in Leeds."), add("short answers", "Prefers short answers.")
        )
    rig.forget("entry", next(note.key for note in current(rig) if "Leeds" in note.text))
    assert (texts(rig), "Leeds" in rig.recall("do I live in Leeds?")) == (["Prefers short answers."], False)


def test_a_templates_unfilled_lines_make_no_notes(rig, write):
    lines = ("- **Name:** Sam", "- **Pronouns:** _(optional)_", "- **Notes:** ", "_(What do they like?)_")
    rig.take(write("\n".join(lines), "USER.md"))
    assert texts(rig) == ["**Name:** Sam"]


def test_a_sentence_that_opens_a_list_is_no_unfilled_line(rig, write):
    rig.take(write("Sam is allergic to nuts, and so avoids these:\n- pesto\n- marzipan", "USER.md"))
    assert any("allergic to nuts" in text for text in texts(rig))


def test_importing_an_obsidian_vault_leaves_out_the_plugins_own_pages(rig, write, tmp_path):
    folder = write("The boat is at pier 9.", "obsidian/Boat.md").parent
    rig.configure(vault_path=str(folder))
    rig.memory.remember(rig.caller(), "I row on Sundays")
    rig.memory.work.add_lesson(rig.caller(), "Quote paths")
    rig.memory.vaults.sync()

    tally = rig.take(folder)

    assert "3 written by this plugin's vault" in str(list(tally.rows()))
    assert sorted(rig.texts()) == ["Boat\nThe boat is at pier 9.", "I row on Sundays", "Quote paths"]


@pytest.mark.parametrize("name", ["pasted.txt", "MEMORY.md"])
def test_a_memory_has_the_date_that_stands_before_it(rig, write, name):
    rig.take(write("[2024-03-01] - Lives in Leeds\n[unknown] Has a cat\n- [2024-13-01] Owns a boat\n", name))
    found = {note.text: day(note.time) for note in current(rig)}
    assert found.pop("Lives in Leeds") == "2024-03-01"
    assert (len(found), min(found.values()) > "2025") == (2, True)


def test_an_import_that_only_removes_a_section_is_listed_and_its_lines_can_come_back(rig, write):
    def take(text):
        rig.now += 10
        os.utime(path := write(text, "MEMORY.md"), (rig.now, rig.now))
        return rig.take(path).number

    kept, dropped = f"# Work\n{'- Likes tea' * 60}\n", "# Home\n- [2024-03-01] Lives in Leeds\n"
    take(kept + dropped)
    assert take(kept) == rig.memory.transfer.imports()[0].number
    take(kept + dropped)
    assert "Lives in Leeds" in texts(rig)
