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


def test_the_model_reads_the_fix_of_a_crash_and_the_same_error_brings_it_back(rig):
    padding = " Here is why that may help." * 40
    for said, answer in (
        ("the importer crashes with sqlite3.OperationalError: database is locked", "Raise the timeout."),
        ("still crashes", "Run VACUUM."),
        ("no change", "Close the cursor before the commit."),
        ("that fixed it, thanks", "Glad it works."),
    ):
        rig.say(said)
        rig.say(answer + padding, role="assistant")
    outcome = "Closing the cursor before the commit fixed it; a longer timeout and VACUUM did not."
    model = write_up(rig, chats=[{"about": "The importer crashed: database is locked.", "outcome": outcome}])
    later_chats(rig)

    assert all(step in model.asked[0] for step in ("Raise the timeout", "Run VACUUM", "Close the cursor"))
    recalled = rig.recall("OperationalError: database is locked, what now?")
    assert outcome in recalled
    assert "Raise the timeout" not in recalled
