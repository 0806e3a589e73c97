"""After a change, an undo or an edit, what holds is current, and nothing else is."""

import json
import time
from datetime import datetime

import pytest

from honcho_memory.helpers.base.model import CHAT_NOTE, DAY, Entry, Row, Scope
from honcho_memory.helpers.base.text import day
from honcho_memory.helpers.notes.note import Note
from honcho_memory.helpers.vault import pages
from support.rig import Rig
from support.writing import Model, add, current, end, replace, texts, write_up

COFFEE = {"type": "amount", "unit": "EUR", "labels": ["coffee", "spending"]}


def tell(rig, said, text, chat="c1", **fields):
    rig.say(said, chat)
    write_up(rig, add(said, text, **fields))


def noticed(rig, said, chat="c1"):
    rig.say(said, chat)
    rig.memory.upkeep.run_now()


def act(rig, action, note):
    return rig.memory.edits.act(rig.caller(), action, note.key)


def import_chat(rig, path, said):
    path.write_text(json.dumps({"chat": "old", "role": "user", "content": said, "time": rig.now}))
    rig.take(path)
    rig.memory.upkeep.run_now()


@pytest.mark.parametrize("quote", ["ever force-push", "push it. oh and don't ever force-push"])
def test_a_noticed_rule_that_was_undone_is_not_drawn_from_its_message(rig, quote):
    noticed(rig, "push it. oh and don't ever force-push, also I'm on NixOS")
    act(rig, "undo", next(note for note in current(rig) if "force" in note.text))

    write_up(rig, add(quote, "Never force-push.", type="rule"), add("on NixOS", "Uses NixOS."))

    assert texts(rig) == ["Uses NixOS."]
    tell(rig, "really, no force-push", "Never force-push.", type="rule")
    assert texts(rig) == ["Uses NixOS.", "Never force-push."]


@pytest.mark.parametrize("changes", [[], [{"do": "confirm", "note": "sesame", "quote": "to sesame"}]])
def test_a_noticed_note_that_is_said_again_stays_and_its_old_chat_is_still_read(rig, tmp_path, changes):
    import_chat(rig, tmp_path / "old.jsonl", "I am allergic to sesame. We keep bees.")
    rig.pause(DAY)
    noticed(rig, "I am allergic to sesame")
    rig.configure(chat_notes=True)
    model = Model(changes)
    rig.memory.scheduler.models = lambda scope: model.writer

    rig.memory.scheduler.finish("owner")

    assert "I am allergic to sesame." in model.asked[0]
    assert texts(rig) == ["I am allergic to sesame."]
    assert "bees" in write_up(rig).asked[0]


def test_a_message_that_repeats_a_drawn_rule_is_still_written_up(rig):
    tell(rig, "no force pushing", "Never force-push.", type="rule")
    noticed(rig, "Never force-push. The wiki moved to heron.", "c2")

    write_up(rig, add("moved to heron", "The wiki is on heron."))

    assert texts(rig) == ["Never force-push.", "The wiki is on heron."]


def test_a_change_outdates_the_old_note_although_the_agent_has_just_noted_the_new(rig):
    tell(rig, "home is Lille", "Lives in Lille.")
    rig.say("we are in Ghent now", "c2")
    rig.pause(5)
    rig.tool("remember", {"text": "Moved to Ghent"}, chat="c2")

    both = replace("N1 N2", "in Ghent now", "Lives in Ghent.", message=1)
    list(rig.memory.write_ups.write_all(Model(json.dumps({"changes": [both], "chats": []})).writer))

    assert texts(rig) == ["Lives in Ghent."]


@pytest.mark.parametrize("kind", ["task", "rule"])
def test_accepting_the_end_of_a_saved_note_leaves_nothing_in_its_place(rig, kind):
    rig.memory.remember(rig.caller(), f"{kind}: Call the plumber")
    rig.say("drop that one about the plumber")
    write_up(rig, end("plumber", "drop that one"))
    (waiting,) = rig.memory.edits.waiting(rig.caller())

    assert "no longer holds" in act(rig, "accept", waiting.note)

    assert texts(rig) == []
    act(rig, "restore", waiting.old)
    assert texts(rig) == ["Call the plumber"]


def test_a_correction_that_is_changed_again_still_waits_beside_the_saved_note(rig):
    rig.memory.remember(rig.caller(), "Lives in Leeds.")
    for old, town in (("Leeds", "York"), ("York", "Hull")):
        rig.say(f"We left for {town}")
        write_up(rig, replace(old, f"left for {town}", f"Lives in {town}."))

    (waiting,) = rig.memory.edits.waiting(rig.caller())
    assert (waiting.old.text, waiting.note.text) == ("Lives in Leeds.", "Lives in Hull.")


def test_a_replacement_in_the_same_words_brings_its_fields(rig):
    rig.say("tabs in this repo", project="shop")
    write_up(rig, add("tabs", "Indent with tabs.", type="rule", always=True, here=True))
    rig.say("in fact, that goes for all my code", project="shop")

    write_up(rig, replace("tabs", "all my code", "Indent with tabs.", type="rule", always=True))

    assert (texts(rig), "with tabs" in rig.briefing(project="blog")) == (["Indent with tabs."], True)


def test_a_rule_that_ran_out_holds_again_when_it_is_given_again(rig):
    for _ in range(2):
        rig.pause(30 * DAY)
        tell(rig, "freeze for 3 days", "No deploys.", type="rule", always=True, until=day(rig.now + 3 * DAY))
        assert "No deploys." in rig.briefing()


@pytest.mark.parametrize("how", ["forget", "reword"])
@pytest.mark.parametrize("kind", ["amount", "task"])
def test_what_recurs_is_noted_again_after_one_was_removed_or_corrected(rig, how, kind):
    tell(rig, "a swim", "Swimming.", type=kind)
    key = current(rig)[0].key
    rig.forget("entry", key) if how == "forget" else rig.memory.edits.reword(rig.caller(), key, "Rowing.")
    rig.pause(DAY)

    tell(rig, "the pool today", "Swimming.", type=kind)

    assert texts(rig)[-1:] == ["Swimming."]


def test_a_change_back_to_words_that_were_edited_away_waits_for_the_user(rig):
    tell(rig, "home is Lille", "Lives in Lille.")
    rig.memory.edits.reword(rig.caller(), current(rig)[0].key, "Lives in Ghent.")
    rig.say("we are back in Lille", "c2")

    write_up(rig, replace("Ghent", "back in Lille", "Lives in Lille."))

    assert [each.note.text for each in rig.memory.edits.waiting(rig.caller())] == ["Lives in Lille."]


def test_a_corrected_amount_keeps_the_day_unit_and_labels_that_the_model_leaves_out(rig):
    tell(rig, "coffee was 3", "Coffee for 3 EUR.", value=3, **COFFEE)
    first = day(rig.now)
    rig.pause(2 * DAY)
    rig.say("that coffee was 4, not 3")

    write_up(rig, replace("Coffee", "was 4", "Coffee for 4 EUR.", type="amount", value=4))

    assert f"{first} to {first}): 4 EUR" in rig.recall("how much did I spend on coffee?")


@pytest.mark.parametrize(
    ("value", "total"),
    [("4,50", "7.50"), ("€4.50", "7.50"), ("1,200", "1,203"), ("1.200,50 EUR", "1,203.50"), (None, "3")],
)
def test_a_value_is_read_as_it_was_written_and_a_missing_one_adds_no_euro(rig, value, total):
    tell(rig, "coffee was 3", "Coffee for 3 EUR.", value=3, **COFFEE)
    tell(rig, "more coffee", "More coffee.", value=value, **COFFEE)

    assert f": {total} EUR" in rig.recall("how much did I spend on coffee?")


@pytest.mark.parametrize(
    ("text", "unit", "labels"),
    [
        ("Coffee for 3 USD.", "USD", ("coffee", "spending")),
        ("Tea for 3 EUR.", "EUR", ("spending",)),
        ("A large coffee for 3.", "EUR", ("coffee", "spending")),
    ],
)
def test_an_edited_amount_is_counted_under_its_new_words(rig, text, unit, labels):
    tell(rig, "coffee was 3", "Coffee for 3 EUR.", value=3, **COFFEE)

    note = Note.of(rig.memory.edits.reword(rig.caller(), current(rig)[0].key, text))

    assert (note.value, note.unit, note.labels) == (3, unit, labels)


def test_editing_an_old_message_does_not_bring_back_what_a_later_one_changed(rig):
    rig.say("I take 50 mg of sertraline, and keep beees")
    write_up(rig, add("50 mg", "Takes 50 mg of sertraline."))
    first = current(rig)[0].sources[0]
    rig.say("the doctor doubled it", "c2")
    write_up(rig, replace("50 mg", "doubled it", "Takes 100 mg of sertraline."))

    rig.memory.edits.reword(rig.caller(), first, "I take 50 mg of sertraline, and keep bees")

    assert texts(rig) == ["Takes 100 mg of sertraline."]


def test_a_newer_export_takes_the_place_of_what_an_older_one_brought(rig, tmp_path):
    tell(rig, "home is Lille", "Lives in Lille.")
    tell(rig, "must call Bo", "Call Bo.", type="task")
    with Rig(tmp_path / "other") as other:
        for turn in range(2):
            rig.memory.transfer.export(tmp_path / f"{turn}.jsonl")
            other.take(tmp_path / f"{turn}.jsonl")
            assert texts(other) == texts(rig)
            rig.say("called Bo from our new home in Ghent", "c2")
            write_up(rig, replace("Lille", "in Ghent", "Lives in Ghent."), end("Call Bo", "called Bo"))
        act(other, "restore", next(old for old in current(other, archived=True) if "Bo" in old.text))
        other.take(tmp_path / "1.jsonl")
        assert texts(other) == ["Call Bo.", "Lives in Ghent."]
        other.memory.transfer.undo(2)
        assert texts(other) == ["Lives in Lille.", "Call Bo."]


def test_undoing_an_import_takes_the_note_that_replaced_an_older_one(rig, tmp_path):
    tell(rig, "home is Lille", "Lives in Lille.")
    rig.pause(DAY)
    import_chat(rig, tmp_path / "old.jsonl", "our new home is Ghent")
    write_up(rig, replace("Lille", "is Ghent", "Lives in Ghent."))

    rig.memory.transfer.undo(1)

    assert texts(rig) == ["Lives in Lille."]


def test_a_note_can_be_drawn_again_once_what_replaced_it_is_forgotten(rig):
    tell(rig, "home is Lille", "Lives in Lille.")
    rig.say("our new home is Ghent", "c2")
    write_up(rig, replace("Lille", "is Ghent", "Lives in Ghent."))
    rig.forget("chat", "c2")

    tell(rig, "I still live in Lille", "Lives in Lille.", "c3")

    assert texts(rig) == ["Lives in Lille."]


def test_the_agents_accepted_correction_keeps_the_note_on_the_agenda(rig):
    first, moved = day(rig.now + DAY), day(rig.now + 3 * DAY)
    tell(rig, "see the dentist", f"Dentist: {first}.", type="event", on=first)
    rig.tool("remember", {"text": f"Dentist: {moved}.", "replaces": "Dentist"})

    act(rig, "accept", rig.memory.edits.waiting(rig.caller())[0].note)

    assert [Note.of(note).on for note in current(rig)] == [moved]


def test_a_saved_task_that_has_become_a_fact_is_no_longer_open(rig):
    rig.memory.remember(rig.caller(), "task: Buy a van")
    rig.say("got the Ducato")
    write_up(rig, replace("van", "got the Ducato", "Owns a Ducato.", type="fact"))

    act(rig, "accept", rig.memory.edits.waiting(rig.caller())[0].note)

    assert [Note.of(note).type for note in current(rig)] == ["fact"]


def test_a_vault_page_has_the_users_own_day(rig, monkeypatch):
    monkeypatch.setenv("TZ", "America/Los_Angeles")
    time.tzset()
    evening = datetime(2026, 12, 31, 20).timestamp()  # noqa: DTZ001

    page = pages.page_of(Row(Entry("key", CHAT_NOTE, "The party", evening, Scope())))

    assert page.properties["date"] == "2026-12-31"


def test_after_an_undo_the_first_words_no_longer_read_as_outdated(rig):
    tell(rig, "my locker is number 17", "The locker is 17.")
    rig.say("Ann's is 71", "c2")
    write_up(rig, replace("locker", "is 71", "The locker is 71."))
    assert "OUTDATED" in rig.recall("what did I say about my locker number?")
    act(rig, "undo", current(rig)[0])

    after = rig.recall("what did I say about my locker number?")
    assert "user: my locker is number 17" in after


def test_a_rule_with_its_days_is_briefed_as_a_rule(rig):
    rig.memory.remember(rig.caller(), "rule: no deploys next week")

    assert "rules, to be followed\n- no deploys from" in rig.briefing()


def test_a_figure_is_not_taken_for_the_notes_day(rig):
    when = day(rig.now + 3 * DAY)
    tell(rig, "see the dentist", f"Dentist in room {int(when[-2:])}.", type="event", on=when)

    assert f"- {int(when[-2:])} " in rig.briefing()
