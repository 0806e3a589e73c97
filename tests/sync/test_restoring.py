"""Going back to a snapshot, and forth again, while Honcho and another machine are there."""

import pytest

from honcho_memory.helpers.work.handoffs import Change, Step
from support.rig import in_step


@pytest.fixture
def server(any_honcho):
    return any_honcho


def restore(machine, name):
    """Returns the name of the snapshot that undoes it."""
    return machine.memory.backups.restore(name).split()[-1].rstrip(".")


def settle(*machines):
    for machine in machines * 2:
        machine.sync_in_real_time() if machine.is_on_real_server else machine.sync()


def test_the_result_is_what_was_said_and_stays_so(a, b, server):
    old = a.memory.remember(a.caller(), "The day rate is 640 euro").note
    in_step(a, b)
    name = a.memory.backups.make().name
    a.say("the kiln is lit")
    b.say("the loom is warped", "c2")
    a.memory.remember(a.caller(), "The day rate is 720 euro", replaces=old.key)
    in_step(a, b)
    server.conclude("The user fires a kiln", session="chat-c1")
    before = b.everything()

    preview = a.memory.backups.preview(name)
    undo = restore(a, name)
    settle(a, b)

    assert (preview.back, preview.going, preview.changed) == (0, 3, 1)
    assert "Only this machine" in str(preview)
    assert a.texts() == ["The day rate is 640 euro"]
    shown = a.briefing() + a.recall("day rate kiln loom") + str(a.tool("search", {"query": "is lit warped"}))
    assert [word for word in ("640", "720", "kiln", "loom") if word in shown] == ["640"]
    assert b.everything() == before

    restore(a, undo)
    in_step(a, b)
    assert a.everything() == before
    assert server.texts("chat-c1") == ["the kiln is lit"]


def test_what_waits_for_honcho_arrives_once(a, b, server):
    note = a.memory.remember(a.caller(), "The day rate is 640 euro").note
    in_step(a, b)
    name = a.memory.backups.make().name
    a.say("the kiln is lit")
    a.memory.remember(a.caller(), "Glaze on Monday")
    a.memory.edits.pin(a.caller(), note.key, True)

    undo = restore(a, name)
    settle(a, b)
    restore(a, undo)
    in_step(a, b)

    assert b.data_of(note)["pinned"]
    assert server.texts("chat-c1") == ["the kiln is lit"]
    assert server.conclusions().count("Glaze on Monday") == 1


def test_undoing_brings_back_nothing_that_another_machine_forgot_or_corrected(a, b):
    name = a.memory.backups.make().name
    a.say("the kiln is lit")
    a.say("the loom is warped")
    note = a.memory.remember(a.caller(), "The gate code is 90210").note
    in_step(a, b)
    undo = restore(a, name)

    b.forget("match", "kiln")
    b.memory.edits.reword(b.caller(), note.key, "The gate code is 555")
    settle(b, a)
    assert a.texts() == []
    assert not any(map(a.holds_bytes, ("kiln", "90210")))

    restore(a, undo)
    in_step(a, b)
    assert a.texts() == ["the loom is warped", "The gate code is 555"]


def test_a_forget_of_what_only_a_snapshot_shows_reaches_the_other_machine(a, b, server):
    name = a.memory.backups.make().name
    a.memory.remember(a.caller(), "The gate code is 90210")
    in_step(a, b)
    restore(a, name)

    a.forget("match", "90210")
    in_step(a, b)

    assert not any(machine.holds_bytes("90210") for machine in (a, b))
    assert server.conclusions() == []


def test_adding_to_a_handoff_that_was_changed_back_keeps_its_newer_lines(a, b):
    def tried(machine, text):
        machine.memory.work.update_handoff(machine.caller(), key, Change(tried=(Step("fail", text),)))

    key = a.memory.work.begin_handoff(a.caller(), Change("Move to pnpm"))[0].id
    in_step(a, b)
    name = a.memory.backups.make().name
    tried(b, "the old script")
    in_step(b, a)
    restore(a, name)
    settle(a, b)
    assert "the old script" not in a.briefing()

    tried(a, "a clean install")
    in_step(a, b)

    assert all(text in b.briefing() for text in ("the old script", "a clean install"))
