"""Faults from the field, from a scripted write-up through to the prompt, with later chats after them."""

from honcho_memory.helpers.base.model import DAY
from support.writing import add, replace, write_up


def later_chats(rig):
    for number in range(100):
        rig.pause(DAY)
        rig.say(f"Explain chapter {number} of the pottery handbook", f"later{number}")
        rig.say("It is about glazes, and the rate at which a kiln cools.", f"later{number}", "assistant")
    write_up(rig)


def test_a_raise_is_worked_out_from_the_note_that_the_model_is_shown(rig):
    rig.say("My rate is 600.")
    write_up(rig, add("rate is 600", "The day rate is 600.", subject="Work", cues="invoice quote"))
    rig.say("putting it up by 50 from March", "c2")
    write_up(rig, replace("rate is 600", "up by 50", "The day rate is 650.", subject="Work", cues="invoice"))
    later_chats(rig)

    prompt = rig.briefing() + rig.recall("draft an invoice for three days at my rate")

    assert ("650" in prompt, "600" in prompt) == (True, False)
