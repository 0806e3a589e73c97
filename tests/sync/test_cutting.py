"""A sentence that is forgotten on one machine leaves the other, and the rest of its message stays."""

import pytest

from support.rig import in_step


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
