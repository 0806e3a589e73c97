"""What write-ups read unasked in the stores that earlier versions really made."""

import json
import shutil
from pathlib import Path

import pytest

from support.rig import Rig
from support.writing import Model, add, current, lines, texts

STORED = Path(__file__).parents[1] / "compatibility"
# An hour after their last message, so that every chat is recent and quiet.
NOW = 1_780_003_700.0


def upgraded(release, root, model, switched_off=""):
    shutil.copytree(STORED / release / "usr", root / "usr")
    for path in root.glob("usr/**/config.json"):
        saved = json.loads(path.read_text()) | {"endpoint": "embedded"}
        path.write_text(json.dumps(saved | {"chat_notes": not (switched_off and switched_off in str(path))}))
    rig = Rig(root)
    rig.now = NOW
    rig.memory.upkeep.run_now()
    rig.memory.scheduler.models = lambda scope: model.writer
    return rig


def read(model):
    return [line["user"] for request in model.asked for line in lines(request) if "user" in line]


def test_the_old_notes_are_reviewed_and_a_chat_with_a_note_waits_for_the_users_word(tmp_path):
    model = Model([add("called Juniper", "The release is called Juniper.", subject="Release")])
    with upgraded("0.2.0", tmp_path, model) as rig:
        rig.memory.scheduler.finish("owner")

        assert read(model).count("Our release is called Juniper. 東京 café") == 1
        assert "Write the announcement for the mailing list" not in read(model)
        assert [text for text in texts(rig) if "elease" in text] == ["The release is called Juniper."]
        assert {"We deploy on Tuesdays", "Prefers short answers."} <= set(texts(rig))
        assert [each.text[:18] for each in current(rig, "chat-note")] == ["Naming the release"]
        assert rig.memory.scheduler.status(rig.caller().settings).has_offer

        rig.memory.scheduler.ask_for_all()
        rig.memory.scheduler.finish("owner")
        assert "Write the announcement for the mailing list" in read(model)


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_whoever_switched_chat_notes_off_keeps_that(tmp_path, release):
    with upgraded(release, tmp_path / "all", model := Model(), "config.json") as rig:
        rig.say("I keep bees", "new")
        rig.memory.scheduler.finish("owner")
        assert (model.trials, model.asked) == (0, [])

    with upgraded(release, tmp_path / "one", model := Model(), "projects/sealed") as rig:
        rig.memory.scheduler.finish("owner")
        assert "My bike is red" in read(model)
        assert "llamas" not in "".join(model.asked)
