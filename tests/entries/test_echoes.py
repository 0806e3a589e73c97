"""Forgetting and correcting take the agent's repeats along, and nothing else."""

import pytest

from honcho_memory import Target


def talk(rig, chat, *texts):
    for number, text in enumerate(texts):
        rig.say(text, chat, "assistant" if number % 2 else "user")


def messages(rig):
    return rig.rows("SELECT text FROM entries WHERE kind = 'message' ORDER BY id")


@pytest.fixture
def locker(rig):
    talk(rig, "c1", "My locker code is 4471.", "Got it, 4471 for the gym.", "Plan my week", "Gym on Monday.")
    talk(rig, "c2", "I am at the gym, what do I type?", "Try 4471.")
    talk(
        rig,
        "c3",
        "Is port 4471 free?",
        "Nothing listens on 4471.",
        "Who sells lockers?",
        "A locker costs 90.",
    )
    return rig


UNRELATED = [
    *("Plan my week", "Gym on Monday.", "I am at the gym, what do I type?", "Is port 4471 free?"),
    *("Nothing listens on 4471.", "Who sells lockers?", "A locker costs 90."),
]


def test_the_list_says_why_each_is_there(locker, cli):
    asked = cli("--data", locker.data, "forget", "--match", "my locker code", typed="y\n")

    assert "My locker code is 4471. (holds these words)" in asked.err
    assert "Got it, 4471 for the gym. (repeats “4471”)" in asked.err
    assert messages(locker) == UNRELATED


def test_an_entry_takes_its_echoes_too(locker):
    locker.forget("entry", locker.rows("SELECT key FROM entries ORDER BY id")[0])
    assert messages(locker) == UNRELATED


@pytest.mark.parametrize(
    ("statement", "words", "echo", "other"),
    [
        ("My doctor is Dr. Okonkwo.", "my doctor", "Ask Okonkwo on Friday.", "A doctor can tell."),
        (
            "my safe word is pineapple",
            "safe word",
            "The word that keeps you safe: pineapple.",
            "Add pineapple.",
        ),
        (
            "I was diagnosed with multiple sclerosis.",
            "diagnosed",
            "Heat worsens multiple sclerosis.",
            "Use multiple tabs.",
        ),
        ("Mein Türcode ist 90817.", "Türcode", "Gib 90817 ein.", "Die Tür ist offen."),
    ],
)
def test_other_kinds_of_value(rig, statement, words, echo, other):
    talk(rig, "c1", statement, "Noted.")
    talk(rig, "c2", "Any advice?", echo, "And else?", other)
    rig.forget("match", words)
    assert messages(rig) == ["Noted.", "Any advice?", "And else?", other]


def test_a_value_that_was_known_before_is_no_echo_by_itself(rig):
    talk(rig, "c1", "Where is Porto?", "Porto is in Portugal.")
    talk(rig, "c2", "My sister lives in Porto.", "Fine.")
    talk(rig, "c3", "Name a wine town", "Porto, above all.")
    assert rig.forget("match", "my sister").forgotten == 1


def test_another_persons_entries_are_never_echoes(locker):
    locker.say("The code is 4471.", "t1", "assistant", sender="telegram:7")
    locker.forget("match", "my locker code")
    assert messages(locker)[-1] == "The code is 4471."


def test_after_an_edit_the_old_value_is_not_recalled_and_its_echoes_are_offered(rig):
    talk(rig, "c1", "The staging database is on port 5544", "Noted, 5544.")
    talk(rig, "c2", "Which port has the staging database?", "The staging database uses port 5544.")
    key = rig.rows("SELECT key FROM entries ORDER BY id")[0]

    edited = rig.memory.edits.reword(rig.caller(), key, "The staging database is on port 6655")

    recalled = rig.recall("which port is the staging database on?")
    assert ("6655" in recalled + rig.briefing(), "5544" in recalled) == (True, False)
    assert "corrected since" in rig.tool("search", {"query": "5544"})
    assert (
        rig.memory.forget(rig.memory.forgetting.plan(rig.caller(), Target("echoes", edited.key))).forgotten
        == 2
    )
    assert not rig.holds_bytes("5544")


def test_rewriting_a_long_text_outdates_nothing(rig):
    talk(rig, "c1", "The garden plan covers beds, paths and hedges. " * 20, "Fine.")
    talk(rig, "c2", "Go on", "The garden hedges need trimming, and the paths new gravel.")

    rig.memory.edits.reword(rig.caller(), rig.rows("SELECT key FROM entries ORDER BY id")[0], "A plan.")

    assert "new gravel" in rig.recall("garden hedges")
