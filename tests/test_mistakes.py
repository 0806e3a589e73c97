"""A slip of the user's gets a true answer, and nothing is kept or sent that they did not mean."""

import errno
import os
from contextlib import closing

import pytest

from honcho_memory import BadInput, Memory, Origin, Problem, Target
from honcho_memory.helpers.store import database, spill
from support.writing import Model, texts


def test_the_data_folder_may_be_given_as_text(tmp_path):
    with closing(Memory("~/memory", print, background=False)) as memory:
        memory.remember(memory.caller(Origin()), "The kiln is lit")

    assert (tmp_path / "home/memory/memory.db").exists()


@pytest.mark.parametrize("budget", [-1, -500])
def test_a_negative_budget_holds_nothing(rig, budget):
    rig.say("The kiln is lit.")
    rig.memory.remember(rig.caller(), "Owns a kiln")
    reader, caller = rig.memory.reader, rig.caller("new")

    assert reader.recall(caller, "kiln", budget).text == reader.briefing(caller, budget=budget).text == ""


def test_an_unknown_role_is_refused(rig):
    with pytest.raises(BadInput, match="user or assistant"):
        rig.say("The kiln is lit.", role="system")
    assert rig.texts() == []


def test_an_unknown_kind_of_target_forgets_nothing(rig):
    rig.say("The kiln is lit.")
    with pytest.raises(BadInput, match="match"):
        rig.memory.forgetting.plan(rig.caller(), Target("text", "owner"))


@pytest.mark.parametrize("name", ["Secret", "secret/", "secrte"])
def test_a_near_miss_of_an_isolated_project_saves_nothing(rig, cli, name):
    rig.configure("secret", isolated=True)

    done = cli("--data", rig.data, "--project", name, "remember", "The bid is 90210")

    assert (done.status, "“secret”" in done.err, rig.texts()) == (1, True, [])


def test_other_projects_may_be_new_or_have_a_similar_name(rig, cli):
    rig.configure("client-a", isolated=True)
    (rig.usr / "projects/client-b").mkdir()
    rig.say("The kiln is lit.", project="client-c")

    for name in ("client-a", "client-b", "client-c", "shop"):
        assert cli("--data", rig.data, "--project", name, "remember", f"Works on {name}").status == 0


def test_a_note_that_no_file_takes_is_refused_once_and_does_not_turn_up_later(rig, cli, mocker):
    rig.memory.remember(rig.caller(), "Owns a kiln")
    rig.memory.store.close()
    mocker.patch.object(database, "_prepare", lambda db, path: db.execute("PRAGMA query_only = ON"))
    mocker.patch.object(spill, "open_private", side_effect=OSError(errno.EROFS, os.strerror(errno.EROFS)))

    done = cli("--data", rig.data, "remember", "Owns a loom")
    with pytest.raises(Problem, match="Nothing was saved"):
        rig.memory.remember(rig.caller(), "Owns a loom")

    assert (done.status, done.err.count("cannot be written"), "held back" in done.err) == (1, 1, False)
    mocker.stopall()
    rig.memory.store.close()
    assert texts(rig) == ["Owns a kiln"]


@pytest.mark.parametrize("project", ["", "lab"])
def test_no_write_up_runs_while_the_settings_cannot_be_read(rig, cli, project):
    rig.configure(project)
    rig.say("I keep bees on the roof of the shop.", project=project)
    scheduler, model = rig.memory.scheduler, Model()
    scheduler.models = lambda scope: model.writer
    scheduler.ask_for_all()
    for path in rig.usr.rglob("config.json"):
        path.write_text('{"save_messages": false, "redact_patterns": [')

    scheduler.finish("owner")
    for ask in (scheduler.ask_for_all, lambda: list(rig.memory.write_ups.write_all(model.writer))):
        with pytest.raises(Problem, match="not valid JSON"):
            ask()

    assert (model.trials, model.asked) == (0, [])
    assert not any("are written up" in text for text in rig.notices)
    assert "Nothing was written up" in cli("--data", rig.data, "write-up", "--yes").err
