"""Lists and cards stay true while what they show is changed."""

import io

import pytest

from honcho_memory.helpers.base.model import DAY, NOTE, TITLE
from honcho_memory.helpers.base.text import day
from honcho_memory.helpers.companions.hatching import HatchRequest
from honcho_memory.helpers.notes import about
from honcho_memory.helpers.store import backlog, listing
from honcho_memory.helpers.web import background
from honcho_memory.helpers.work.handoffs import Change, Step
from support.rig import eventually


def upload(name, text):
    return io.BytesIO(f'{{"chat": "{name}", "role": "user", "text": "{text}"}}\n'.encode()), f"{name}.jsonl"


@pytest.mark.parametrize("view", ["memory", "lessons"])
def test_show_more_skips_nothing_after_a_removal(rig, ask, view):
    rig.configure(lessons_per_level=50)
    for number in range(30):
        rig.memory.remember(rig.caller(), f"note {number}")
        rig.memory.work.add_lesson(rig.caller(), f"lesson {number}")
    pages = ask.every_page(view)
    first = next(pages)

    rig.forget("entry", ask.values(ask(view), "key")[0])

    seen = first + [text for page in pages for text in page]
    assert len(seen) == len(set(seen)) == 30


def test_a_corrected_note_is_dated_today_and_an_amount_stays_on_its_day(rig, ask):
    note = rig.memory.remember(rig.caller(), "The day rate is 700").note
    amount = rig.store(NOTE, "Paid 14 for clay", type="amount", value=14, labels=["clay"])
    rig.pause(40 * DAY)

    ask("entry-save", key=note.key, text="The day rate is 700", type="decision")
    assert rig.memory.edits.find(rig.caller(), note.key).time == note.time
    for each in (note, amount):
        ask("entry-save", key=each.key, text=each.text.replace("0", "5").replace("14", "15"))
        assert rig.memory.edits.find(rig.caller(), each.key).time > note.time + 39 * DAY
    assert rig.data_of(amount)["on"] == day(amount.time)


def test_editing_a_message_takes_its_pinned_note_along(rig, ask):
    rig.say("I am allergic to peanuts.")
    ask("entry-pin", key=ask.values(ask("memory"), "key")[0], pin="yes")

    ask("entry-save", key=ask.key_of("peanuts", kind="message"), text="I am allergic to pecans.")

    assert ask.texts("memory") == ["I am allergic to pecans."]


def test_a_handoffs_steps_are_corrected_and_a_newer_one_stays(rig, ask):
    work, caller = rig.memory.work, rig.caller()
    tried = (Step("fail", "scp"), Step("fail", "ftp"))
    begun, _ = work.begin_handoff(caller, Change("Move the backups", tried=tried, notes=("Ask Zanzibarth",)))
    shown = ask.values(ask("handoff-edit", key=begun.id), "shown-part")
    work.update_handoff(caller, begun.id, Change(tried=(Step("partial", "tar"),)))
    parts = {"shown-part": shown, "part": ["Ask Bo", "rsync", ""], "part-outcome": ["", "success", "fail"]}

    ask("handoff-save", key=begun.id, **parts)

    after = work.handoff(caller, begun.id)
    assert (after.tried, after.notes) == ((Step("success", "rsync"), Step("partial", "tar")), ("Ask Bo",))
    assert not rig.holds_bytes("zanzibarth")


def test_a_chats_link_has_its_title_or_its_first_request(rig, ask):
    rig.say("Plan the kiln", "a1b2")
    rig.say("Gladly", "a1b2", "assistant")
    rig.say("Mix celadon", "x")
    rig.store(TITLE, "Glazes", "x")

    assert "<bdi data-chat-name>Plan the kiln<" in ask("results", words="gladly")
    assert "<bdi data-chat-name>Glazes<" in ask("results", words="celadon")
    rig.store(NOTE, "Clay is cheap", "only-commands")
    assert "<bdi data-chat-name>untitled<" in ask("results", words="clay")


def test_a_note_names_its_companion_as_it_is_called_now(rig, ask):
    companions = rig.memory.companions
    [penny] = companions.hatch(rig.caller(), HatchRequest("financial-adviser", name="Penny"), lambda: None)
    rig.memory.remember(rig.caller(companion="penny"), "Save for a boat", "goal")
    companions.roster.rename(penny, "Imre")
    assert "kept by Imre" in ask("results", words="boat")


def test_every_tab_looks_for_other_machines_changes(rig, ask, mocker):
    look = mocker.patch.object(rig.memory.upkeep, "check_for_changes")
    ask("memory")
    look.assert_called_once()


def test_a_page_of_notes_is_that_of_the_whole_list(rig):
    caller, remember = rig.caller(), rig.memory.remember
    note = remember(caller, "Dana works in Ghent").note
    for town in ("Leeds", "York"):
        note = remember(caller, f"Dana works in {town}", replaces=note.key).note
    rig.memory.edits.move(caller, note.key, "Dana")
    remember(caller, "Dana works in Hull", replaces=note.key, by_agent=True)
    rig.say("I am allergic to peanuts.")

    whole, view = rig.memory.about(caller), rig.memory.store.view(caller.scope)

    with rig.memory.store.reading() as db:
        pages = {
            name: about.page(db, view, keys) for name, keys in sorted(listing.subjects(db, view).items())
        }

    assert [list(map(str, page)) for page in pages.values()] == [
        list(map(str, page)) for page in whole.values()
    ]
    assert [(len(each.replaced), len(each.corrections)) for each in pages["Dana"]] == [(2, 1)]


def test_all_chosen_files_go_to_the_project_that_is_picked_after_the_check(rig, ask):
    ask("import-check", file=[upload("one", "kiln"), upload("two", "wheel")])
    [check] = eventually(lambda: ask.values(ask("job"), "check"))

    ask("import-confirm", check=check, project="garden")

    eventually(lambda: "one.jsonl, two.jsonl (" in ask("job"))
    assert sorted(ask.texts(project="garden")) == ["kiln", "wheel"]


def test_what_an_import_learned_follows_a_correction(rig, ask):
    assert "I am a nurse." in ask.import_(file=upload("one", "I am a nurse."))
    ask("entry-save", key=ask.key_of("nurse", kind="note"), text="I am a midwife.")
    assert "I am a nurse." not in ask("transfer")
    assert "found no" not in ask("transfer")


def test_in_a_large_store_a_page_asks_again_for_what_is_slow(rig, ask, monkeypatch, mocker):
    rig.say("Plan the kiln")
    monkeypatch.setattr(background, "_FEW", 0)
    waits = mocker.spy(background, "wait")

    eventually(lambda: "Forget 1 entry of yours" in ask("forget-ask", what="person"))

    assert [call.args[1] for call in waits.call_args_list] == [0]


def test_a_large_backlog_is_priced_from_an_even_sample(rig, honcho, monkeypatch):
    for number in range(120):
        rig.say(f"Plan kiln firing {number}" if number < 60 else "窯の温度を上げてください" * 3)
    rig.tend()
    rig.connect(honcho)
    exact = rig.memory.backlog.estimate()
    monkeypatch.setattr(backlog, "_SAMPLED", 20)

    sampled = rig.memory.backlog.estimate()

    assert (sampled.entries, sampled.tokens) == (120, pytest.approx(exact.tokens, rel=0.05))
