"""A sentence that is forgotten on one machine leaves the other, and the rest of its message stays."""

import pytest

from honcho_memory.helpers.base.errors import BadInput
from support.rig import in_step
from support.writing import add, current, write_up


@pytest.fixture
def server(any_honcho):
    return any_honcho


def test_the_rest_of_a_message_and_its_rule_stay_on_both_machines(a, b, server):
    a.say("I am allergic to sesame. Always reply in British English.")
    a.say("Understood. I will leave out sesame.", role="assistant")
    in_step(a, b)

    b.forget("match", "my allergy")
    in_step(a, b)

    for machine in (a, b):
        assert sorted(machine.rows("SELECT text FROM entries WHERE kind = 'message'")) == [
            "Always reply in British English.",
            "Understood.",
        ]
        assert machine.rows("SELECT text FROM entries WHERE kind = 'note'") == [
            "Always reply in British English."
        ]
        assert "sesame" not in machine.briefing()
        assert not machine.holds_bytes("sesame")
    assert "sesame" not in str(server.texts("chat-c1"))


def test_what_a_machine_keeps_for_merging_holds_no_words(a, b):
    a.say("We adopted a dog called Quokka.")
    drawn = add("a dog called Quokka", "Has a dog called Quokka.", subject="Quokka", cues=["terrier"])
    write_up(a, drawn, chats=[{"about": "Adopting Quokka"}])
    in_step(a, b)
    assert current(b)[0].data["cues"] == ["terrier"]
    for machine in (a, b):
        machine.memory.backups.make()

    a.forget("match", "Quokka")
    in_step(a, b)

    assert not any(machine.holds_bytes(word) for machine in (a, b) for word in ("Quokka", "terrier"))


SAID = "I am allergic to sesame. The party is on Friday. Bring the blue chairs."


def messages(machine):
    return machine.rows("SELECT text FROM entries WHERE kind = 'message'")


def settle(first, second, server):
    for machine in (first, second):
        machine.sync_in_real_time() if machine.is_on_real_server else machine.sync()
    in_step(first, second)
    assert not any(machine.holds_bytes("sesame") for machine in (first, second))
    assert server.texts("chat-c1") == messages(first)


@pytest.fixture(params=["the forget first", "the other first"])
def order(request, a, b):
    return (a, b) if request.param == "the forget first" else (b, a)


@pytest.fixture
def key(a, b):
    key = a.memory.record(a.caller(), "user", SAID).key
    in_step(a, b)
    return key


def test_two_cuts_at_once_both_hold(a, b, server, key, order):
    a.forget("match", "sesame")
    b.forget("match", "chairs")
    settle(*order, server)

    assert messages(a) == ["The party is on Friday."]


def test_an_edit_that_crosses_a_cut_loses_only_that_sentence(a, b, server, key, order):
    a.forget("match", "sesame")
    b.memory.edits.reword(b.caller(), key, SAID.replace("Friday", "Monday"))
    settle(*order, server)

    assert "The party is on Monday. Bring the blue chairs." in messages(a)


def test_an_edit_goes_with_the_message_that_was_forgotten_meanwhile(a, b, server, key, order):
    a.forget("entry", key)
    b.memory.edits.reword(b.caller(), key, SAID.replace("Friday", "Monday"))
    settle(*order, server)

    assert messages(a) == []


@pytest.mark.parametrize("is_edit_later", [False, True])
def test_a_note_keeps_no_cut_sentence_whichever_change_wins(a, b, server, order, is_edit_later):
    key = a.memory.remember(a.caller(), SAID).note.key
    in_step(a, b)
    changes = [
        lambda: a.forget("match", "sesame"),
        lambda: b.memory.edits.reword(b.caller(), key, SAID.replace("on Friday", "in the barn")),
    ]
    for change in changes if is_edit_later else changes[::-1]:
        change()
    settle(*order, server)

    assert "The party is in the barn. Bring the blue chairs." in a.texts()
    with pytest.raises(BadInput, match="forgotten from this entry"):
        b.memory.edits.reword(b.caller(), key, SAID)
