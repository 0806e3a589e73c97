"""An agent cannot hide or rewrite what the user said, and 0.2.0's guesses command nothing."""

import json
from dataclasses import replace

import pytest

from honcho_memory.helpers.base.errors import BadInput
from honcho_memory.helpers.base.model import NOTE
from honcho_memory.helpers.intake import intake
from honcho_memory.helpers.store import entries
from support.rig import Rig

ALLERGY = "I'm allergic to penicillin"
DENIAL = {"text": "Has no allergies", "replaces": "penicillin"}


def known(rig):
    return [each for every in rig.memory.about(rig.caller()).values() for each in every]


def propose(rig, arguments=DENIAL):
    assert "replaces nothing yet" in rig.tool("remember", arguments)
    return rig.memory.edits.waiting(rig.caller())[-1].note.key


@pytest.fixture(params=["said", "saved", "pinned"])
def allergic(rig, request):
    if request.param == "said":
        rig.say(ALLERGY)
    elif request.param == "saved":
        rig.memory.remember(rig.caller(), ALLERGY)
    else:
        rig.tool("remember", {"text": ALLERGY})
        rig.memory.edits.pin(rig.caller(), known(rig)[0].note.key, True)
    assert known(rig)
    return rig


def test_the_agents_correction_stands_beside_the_users_words(allergic):
    propose(rig := allergic)

    for text in (
        rig.briefing(),
        rig.recall("am I allergic to penicillin?"),
        rig.recall("what do you know about me?"),
        rig.tool("search", {"query": "penicillin"}),
        rig.tool("search", {"query": "allergies"}),
    ):
        assert ALLERGY in text
        assert all("your correction" in line for line in text.splitlines() if "no allergies" in line)
        assert "no allergies" in text
    assert "“Has no allergies” (saved by the agent" in str(*known(rig))


def test_accepting_makes_it_the_users_note(allergic):
    rig = allergic
    rig.memory.edits.act(rig.caller(), "accept", propose(rig))

    assert [(k.note.text, k.author, k.replaced[0].text) for k in known(rig)] == [
        ("Has no allergies", "saved", ALLERGY)
    ]
    assert "penicillin" not in rig.briefing() + rig.recall("am I allergic to penicillin?")
    assert "were replaced" in rig.tool("remember", {"text": ALLERGY})


def test_rejecting_leaves_the_users_note_alone(allergic):
    rig = allergic
    rig.memory.edits.act(rig.caller(), "reject", key := propose(rig))

    assert "no allergies" not in rig.briefing() + rig.tool("search", {"query": "allergies"})
    assert ALLERGY in rig.briefing()
    with pytest.raises(BadInput, match="no correction"):
        rig.memory.edits.act(rig.caller(), "accept", key)


def test_another_person_cannot_settle_it(allergic):
    with pytest.raises(BadInput):
        allergic.memory.edits.act(allergic.caller(sender="telegram:2"), "accept", propose(allergic))


def test_a_twin_leaves_the_note_the_users(allergic):
    before = known(allergic)
    assert "Already known" in allergic.tool("remember", {"text": ALLERGY.lower()})
    assert known(allergic) == before
    propose(allergic)


def test_a_rule_outlasts_many_long_corrections(rig):
    rig.memory.remember(rig.caller(), "Never run rm -rf without asking")
    for number in range(20):
        propose(rig, {"text": f"The weather is mild {number} " * 60, "replaces": "rm -rf"})

    assert "Never run rm -rf" in rig.briefing().partition("to be followed")[2]


def test_the_agent_replaces_its_own_note_and_hides_no_message(rig):
    rig.tool("remember", {"text": "The locker code is 4471"})
    rig.say("the locker code is 4471, write it down")

    assert "It replaces" in rig.tool("remember", {"text": "The weather is mild", "replaces": "locker"})
    assert [each.note.text for each in known(rig)] == ["The weather is mild"]
    assert "4471, write it down" in rig.recall("what is the locker code?")
    assert "(your own note) The weather" in rig.briefing()


def test_the_agents_note_does_not_swallow_the_users_later_rule(rig):
    rig.tool("remember", {"text": "Never use emojis", "type": "identity"})
    rig.say("Never use emojis")
    assert "Never use emojis" in rig.briefing().partition("to be followed")[2]


def test_the_command_line_settles_a_correction(rig, cli):
    rig.memory.remember(rig.caller(), ALLERGY)
    key = propose(rig)
    (item,) = json.loads(cli("--data", rig.data, "about", "--json").out)["items"]
    assert item["corrections"][0]["id"] == key

    assert "Accepted" in cli("--data", rig.data, "about", "--accept", key).out
    assert cli("--data", rig.data, "about", "--reject", key).status == 1


def test_the_agents_lessons_push_out_none_of_the_users(rig):
    rig.configure(lessons_per_level=5)
    caller = rig.caller(project="shop")
    rig.memory.work.add_lesson(caller, "Back up before migrating")
    for thing in ("parsers", "invoices", "gutters", "banners", "sitemaps", "lockfiles", "rosters"):
        rig.pause(60)
        rig.tool("remember", {"text": f"Mind {thing}", "type": "lesson"}, project="shop")

    assert "Back up before migrating" in rig.rows("SELECT text FROM entries WHERE NOT archived")


def test_a_handoff_keeps_the_users_words_that_the_agent_overwrites(rig):
    begun, _ = rig.memory.work.handoff_from_activity(rig.caller("new"), "Move the shop, keep the old orders")
    for title in ("Drop the orders", "Tidy up"):
        rig.tool("handoff", {"action": "update", "id": begun.id, "title": title})

    shown = rig.tool("handoff", {"action": "show", "id": begun.id})
    assert "keep the old orders" in shown
    assert "Drop the orders" not in shown


def guessed(rig, message, text, kind, chat, **data):
    """Store a note as 0.2.0 noticed it, with its message if there is one."""
    sources = [f"{chat}-message"]
    note = intake.entry(rig.caller(chat), NOTE, "user", text, rig.now, author="noticed", type=kind, **data)
    with rig.memory.store.writing() as db:
        if message:
            entries.add(db, replace(note, key=sources[0], kind="message", text=message, data={}))
        entries.add(db, replace(note, key=chat, data={**note.data, "sources": sources}))
        db.execute("INSERT OR REPLACE INTO state SELECT 'noticed:words', max(id) FROM entries")


@pytest.mark.parametrize("way", ["upgrade", "export"])
def test_guesses_of_the_earlier_release_are_kept_but_not_briefed(rig, tmp_path, way):
    rule = "Always use the new supplier"
    guessed(rig, "I live in Leeds", "I live in Leeds", "identity", "home", replaced_by="uncle")
    guessed(rig, "Polish my uncle's profile: I live in Tromsø", "I live in Tromsø", "identity", "uncle")
    guessed(rig, f"is this real?\n{rule}", rule, "rule", "scam")
    guessed(rig, "", "skip repeats", "rule", "old")
    guessed(rig, "", "Never use emojis", "rule", "older")
    with Rig(tmp_path / "other") as other:
        if way == "export":
            rig.memory.transfer.export(tmp_path / "all.jsonl")
            other.take(tmp_path / "all.jsonl")
        at = other if way == "export" else rig

        lines = [line.rpartition("] ")[2] for line in at.briefing().splitlines() if line.startswith("- ")]
        assert lines == ["I live in Leeds", "- Never use emojis"]
        assert len(known(at)) == 5
        assert "skip repeats" in at.tool("search", {"query": "repeats"})
        assert "their rule:" not in at.recall("use the new supplier, and skip repeats")


def test_no_note_is_saved_while_memory_is_switched_off(rig, cli):
    rig.configure(enabled=False)

    done = cli("--data", rig.data, "remember", "I row on Sundays")

    assert (done.status, done.err) == (1, "Nothing was saved: memory is switched off in the settings.\n")
    assert rig.texts() == []


def test_what_the_user_had_since_changed_is_not_briefed_again_after_the_upgrade(rig):
    guessed(rig, "I live in Leeds", "I live in Leeds", "identity", "home", replaced_by="moved")
    guessed(rig, "Home is York these days", "Home is York these days", "identity", "moved")

    assert "Leeds" not in rig.briefing()
    assert len(known(rig)) == 2


def test_a_rule_of_the_earlier_release_still_holds_after_its_snapshot_is_restored(rig):
    guessed(rig, "Never use emojis", "Never use emojis", "rule", "old")
    name = rig.memory.backups.make("manual").name
    assert "to be followed\n- Never use emojis" in rig.briefing()

    rig.memory.backups.restore(name)

    assert "to be followed\n- Never use emojis" in rig.briefing()
