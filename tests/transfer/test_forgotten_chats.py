import pytest


def test_a_forgotten_chats_turns_that_were_never_stored_stay_out_and_later_ones_come_in(rig, chat):
    saved = chat().turn("my locker is 17", "Noted.").turn("and my bike is red", "Red.", live=True)
    rig.forget("chat", "c1")
    rig.take(saved.turn("I keep bees", "Nice.").save())
    assert rig.texts() == ["I keep bees", "Nice."]


@pytest.mark.parametrize("knows_its_parent", [True, False])
def test_a_branch_brings_in_its_own_turns_alone(rig, chat, knows_its_parent):
    parent = chat().turn("my locker is 17", "Noted.").turn("and my bike", "Red.", live=knows_its_parent)
    rig.pause(1)
    branch = parent.branch("c2").turn("I keep bees", "Nice.")
    rig.forget("chat", "c1")
    rig.take(branch.save(), *([] if knows_its_parent else [parent.save()]))
    assert rig.texts() == ["I keep bees", "Nice."]


def test_the_mark_moves_with_an_export(rig, other, chat, tmp_path):
    saved = chat().turn("my locker is 17", "Noted.").turn("and my bike is red", "Red.", live=True).save()
    rig.forget("chat", "c1")
    rig.memory.transfer.export(path := tmp_path / "export.jsonl")
    assert other.take(saved, path).added == 0


@pytest.mark.parametrize("target", [("match", "my locker code"), ("person", "owner"), ("all",)])
def test_an_import_brings_back_nothing_that_was_forgotten_though_it_was_never_stored(rig, chat, target):
    old = chat("old").turn("By the way, my locker code is 4471.", "Got it.").turn("Plan my week", "Rest.")
    later = chat("later").turn("What do I type at the gym?", "Try 4471.")
    rig.say("my locker code is 4471")
    rig.forget(*target)
    rig.pause(5)
    later.turn("My locker code is now 9000", "Fine.")

    rig.take(old.save(), later.save())

    kept = ["Plan my week", "Rest.", "What do I type at the gym?"] if target[0] == "match" else []
    assert rig.rows("SELECT text FROM entries WHERE kind = 'message'") == [
        *kept,
        "My locker code is now 9000",
        "Fine.",
    ]
