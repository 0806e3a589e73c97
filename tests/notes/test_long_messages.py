"""A long typed message is read whole, and a pasted log is not."""

import pytest

from honcho_memory.helpers.base import tokens
from honcho_memory.helpers.base.prompts import template
from support.writing import Model, add, lines, texts, write_up

STORY = "After that we moved again, and I found other work in the next town. " * 500
TYPED = f"{STORY}I am allergic to sesame. {STORY}That is all."


def read(*models):
    return [line["user"] for m in models for asked in m.asked for line in lines(asked) if "user" in line]


@pytest.mark.parametrize("window", [4_000, 100_000])
@pytest.mark.parametrize(
    "text", [TYPED, "我们后来又搬了一次家，我在邻镇找到了别的工作。" * 700], ids=["en", "zh"]
)
def test_a_typed_message_is_read_once_and_whole_also_across_a_restart(rig, text, window):
    rig.say(text)
    rig.say("And I keep bees")
    before, after = Model(window=window), Model(window=window)
    next(done for done in rig.memory.write_ups.write_all(before.writer) if done.messages)
    rig.restart()
    estimate = rig.memory.write_ups.estimate(lambda scope: after.writer)

    list(rig.memory.write_ups.write_all(after.writer))

    assert "".join(read(before, after)) == text + "And I keep bees"
    assert max(tokens.count(template("write_up") + request) for request in after.asked) <= window
    assert (estimate.calls, rig.memory.write_ups.unread()) == (len(after.asked), [])


def test_a_note_is_drawn_from_the_middle_and_a_failed_call_loses_no_part(rig):
    rig.say(TYPED)
    model = Model([add("allergic to sesame", "Is allergic to sesame.")], "no JSON")

    list(rig.memory.write_ups.write_all(model.writer))

    del model.asked[1]
    assert (texts(rig), "".join(read(model))) == (["Is allergic to sesame."], TYPED)


def test_only_the_ends_of_a_pasted_log_are_read(rig):
    log = "".join(f"2027-03-01 10:00:{n % 60:02} INFO worker[{n}] the job has finished\n" for n in range(900))
    rig.say(f"Why is this slow?\n{log}I am on NixOS.")

    (shown,) = read(write_up(rig))

    assert (shown[:17], shown[-14:], tokens.count(shown) <= 3_000) == (
        "Why is this slow?",
        "I am on NixOS.",
        True,
    )
