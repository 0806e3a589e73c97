import io
import re

from honcho_memory.helpers.work.handoffs import Change


def test_saving_a_handoffs_form_keeps_what_a_chat_changed_meanwhile(rig, ask):
    work, caller = rig.memory.work, rig.caller()
    handoff, _ = work.begin_handoff(caller, Change("Move", checkpoint="begun", next_steps=("a", "b")))
    page = ask("handoff-edit", key=handoff.id)
    form = {"title": "Move", "status": "open", "phase": "research", "checkpoint": "begun", "next": "a\r\nb"}
    form |= {f"shown-{name}": ask.values(page.replace("\n", "&#10;"), f"shown-{name}")[0] for name in form}
    work.update_handoff(caller, "", Change("", "blocked", "review", checkpoint="half way", next_steps=("c",)))

    ask("handoff-save", key=handoff.id, **form | {"title": "Move to pnpm"})

    after = work.handoff(caller)
    assert after.entry.text == "Move to pnpm\nCheckpoint: half way\nNext: c"
    assert (after.status, after.phase) == ("blocked", "review")


def test_an_uploaded_transcript_is_read_in_the_chosen_date_order(rig, ask):
    line = b'{"chat": "c1", "role": "user", "time": "02/03/2026", "text": "We deploy on Fridays."}'
    ask.import_(file=(io.BytesIO(line), "log.jsonl"), **{"date-order": "dmy"})
    assert "2026-03-02" in ask("results")


def test_a_snapshot_is_made_and_restored_after_a_question(rig, ask):
    rig.say("the kiln is lit")
    (name,) = re.findall(r'name="ask" value="(.*-manual)"', ask("snapshot-make"))
    rig.say("a mistake")

    assert "Yes, restore" in ask("snapshots", ask=name)
    assert len(rig.texts()) == 2
    assert "1 went" in ask("snapshot-restore", name=name)
    assert rig.texts() == ["the kiln is lit"]
    assert "no snapshot of that name" in ask.refused("snapshot-restore", name="../memory")


def test_one_click_sends_what_is_held_to_the_new_place(rig, ask, honcho):
    rig.connect(honcho)
    rig.say("one")
    rig.sync()
    rig.say("two")
    rig.configure(workspace="another")
    rig.memory.upkeep.run_now()

    assert "Send to the new place" in ask("flow")
    assert "Send to the new place" not in ask("retry", move="yes")
    rig.sync()
    assert honcho.texts("chat-c1", "another") == ["two"]
