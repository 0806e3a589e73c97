import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from honcho_memory.helpers.base import tokens
from honcho_memory.helpers.base.writer import Writer, cut
from support.rig import eventually

LONG = "The migration has many steps. " * 40


@given(st.text(min_size=1, max_size=30), st.integers(1, 400), st.integers(150, 600))
def test_any_text_is_cut_to_its_room(piece, times, room):
    assert tokens.count(json.dumps(cut(piece * times, room), ensure_ascii=False)) <= room


@pytest.mark.parametrize("reply", ["It is long.", "", LONG + "and more", OSError()])
def test_a_long_answer_is_uploaded_as_its_summary_or_else_whole(host, any_honcho, reply):
    host.connect(any_honcho, summarise_answers_over=500)
    host.models["utility"].replies.append(reply)
    chat = host.chat()

    chat.say("Explain the migration", LONG)
    chat.say("Thanks", "A short answer.")

    eventually(lambda: len(any_honcho.messages(f"chat-{chat.id}")) == 4)
    uploaded = "(Summary of a longer answer) It is long." if reply == "It is long." else LONG
    assert [message["content"] for message in any_honcho.messages(f"chat-{chat.id}")] == [
        *("Explain the migration", uploaded, "Thanks", "A short answer.")
    ]
    assert ("owner", "assistant", LONG) in host.stored()
    assert len(host.models["utility"].asked) == 1


def test_a_summary_that_comes_too_late_changes_nothing(rig, honcho):
    rig.connect(honcho)
    rig.say("Explain")
    answer = rig.memory.record(rig.caller(), "assistant", LONG, to_summarise=True)
    assert rig.sync(10).uploaded == 1

    rig.pause(88)
    rig.memory.summarise(rig.caller(), answer, Writer(lambda *_: "It is long.", 100_000))
    rig.sync()

    assert [message["content"] for message in honcho.messages("chat-c1")] == ["Explain", LONG]


def test_without_honcho_no_answer_is_summarised(host):
    host.configure(summarise_answers_over=500)

    host.chat().say("Explain", LONG)

    assert ("owner", "assistant", LONG) in host.stored()
    assert not host.models["utility"].asked
