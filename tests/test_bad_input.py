"""Input past a stated limit is refused before any work is done on it, and nothing is lost."""

import pytest

from honcho_memory import BadInput, Target

PASTE = "The kiwi is green. " * 2_000


@pytest.mark.parametrize("name", ["about undo", "forget", "remember", "lessons add"])
def test_a_command_with_a_paste_is_refused_and_its_text_goes_back_into_the_box(host, name):
    result = host.chat().command(typed := f"/{name} {PASTE}")

    assert "takes at most 20,000 characters" in result.answer
    assert (result.text, host.stored()) == (typed, [])


def test_a_forget_of_too_many_words_is_refused(rig):
    rig.say("The kiwi is green.")

    with pytest.raises(BadInput, match="at most 2,000 characters"):
        rig.memory.forgetting.plan(rig.caller(), Target("match", PASTE))
