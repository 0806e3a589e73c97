import io

from honcho_memory.helpers.work.handoff_text import Change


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
    ask("import-file", file=(io.BytesIO(line), "log.jsonl"), **{"date-order": "dmy"})
    rig.memory.dashboard.jobs.latest.outcome.result(20)
    assert "2026-03-02" in ask("results")
