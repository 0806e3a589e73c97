"""The life of a note that made itself."""

import json

import pytest

from honcho_memory.helpers.base.text import day
from support.rig import Rig

DAY = 86_400


def known(rig):
    return [each for every in rig.memory.about(rig.caller()).values() for each in every]


def texts(rig):
    return [each.note.text for each in known(rig)]


def test_a_repeat_strengthens_one_note(rig):
    for chat, text in enumerate(["I prefer aisle seats.", "i prefer aisle seats", "I prefer aisle seats!"]):
        rig.say(text, f"c{chat}")

    assert [(each.note.text, each.times_said) for each in known(rig)] == [("I prefer aisle seats.", 3)]


@pytest.mark.parametrize(
    "pair",
    [
        ("I hate hiking.", "I hate jazz."),
        ("Never use yarn.", "Always use pnpm."),
        ("I'm allergic to sesame.", "I'm allergic to penicillin."),
        ("Always run the tests before you commit.", "Always run the linter before you commit."),
    ],
)
def test_two_things_that_hold_together_are_both_current(rig, pair):
    for text in pair:
        rig.say(text)
    assert sorted(texts(rig)) == sorted(pair)


def test_the_table_replaces_nothing_and_the_briefing_dates_both(rig):
    for text in ("I live in Leeds.", "We moved to York."):
        rig.pause(DAY)
        rig.say(text)

    assert texts(rig) == ["We moved to York.", "I live in Leeds."]
    assert f"[{day(rig.now)}] We moved to York." in rig.briefing()


def test_a_statement_that_makes_no_note_is_recalled_with_its_date(rig):
    rig.say("my bike lock combo is 8302")

    assert texts(rig) == []
    assert f"[{day(rig.now)}]\nuser: my bike lock combo is 8302" in rig.recall("what's my bike lock combo?")


def test_a_note_goes_with_its_message(rig):
    rig.say("I am vegan. What is propolis?", "c1")
    rig.say("I am a luthier.", "c2")
    assert len(known(rig)) == 2

    rig.forget("chat", "c1")

    assert texts(rig) == ["I am a luthier."]
    assert not rig.holds_bytes("am vegan")


def test_an_edited_message_gives_its_new_note(rig):
    rig.say("Remember: My seat number is 14C.")
    rig.memory.edits.reword(rig.caller(), known(rig)[0].source.key, "Remember: My seat number is 9A.")
    assert texts(rig) == ["My seat number is 9A."]


def test_a_removed_note_does_not_come_back(rig, tmp_path):
    rig.say("Hello. I am a luthier.")
    rig.forget("entry", known(rig)[0].note.key)
    rig.restart()
    rig.memory.transfer.export(tmp_path / "all.jsonl")

    with Rig(tmp_path / "other") as other:
        other.take(tmp_path / "all.jsonl")
        assert texts(rig) == texts(other) == []


def test_a_corrected_note_stays_corrected_after_a_restore(rig, tmp_path):
    rig.say("I am a luthier.")
    rig.say("I prefer aisle seats.")
    note = rig.memory.about(rig.caller())["You"][0].note
    rig.memory.edits.reword(rig.caller(), note.key, "I am a retired luthier.")
    rig.memory.transfer.export(tmp_path / "all.jsonl")

    with Rig(tmp_path / "other") as other:
        other.take(tmp_path / "all.jsonl")
        assert texts(other) == texts(rig) == ["I am a retired luthier.", "I prefer aisle seats."]
        assert [each.author for each in known(other)] == [each.author for each in known(rig)]


def test_notes_outlive_retention(rig):
    rig.configure(retention_days=30)
    rig.say("What is propolis? I am vegan.")
    assert known(rig)
    rig.pause(40 * DAY)
    rig.memory.upkeep.run_now()

    assert rig.texts() == ["I am vegan."]


def test_a_noticed_note_is_not_uploaded_beside_its_message(rig, honcho):
    rig.connect(honcho)
    rig.say("I am a luthier.")
    assert known(rig)
    assert rig.rows("SELECT count(*) FROM outbox") == [1]


def test_an_import_on_the_command_line_leaves_its_notes(rig, cli, tmp_path):
    said = ["sort the list"] * 900 + ["Hi! We moved to York."]
    lines = (
        {"chat": f"c{n // 9}", "role": "user", "text": text, "time": 1_767_600_000 + n}
        for n, text in enumerate(said)
    )
    (path := tmp_path / "chats.jsonl").write_text("\n".join(map(json.dumps, lines)))

    cli("--data", rig.data, "import", path)

    assert rig.memory.noticing.left() == 0
    assert cli("--data", rig.data, "index").status == 0
    (item,) = json.loads(cli("--data", rig.data, "about", "--json").out)["items"]
    assert (item["text"], item["date"], item["author"]) == ("We moved to York.", "2026-01-05", "noticed")
    assert item["source"]["text"] == said[-1]


def test_the_vault_has_it_with_its_author(rig, tmp_path):
    (tmp_path / "vault").mkdir()
    rig.configure(vault_path=str(tmp_path / "vault"))
    rig.say("I am a luthier.")
    rig.memory.upkeep.run_now()

    (page,) = (tmp_path / "vault").rglob("You.md")
    assert ", noticed)" in page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("between", "pause", "is_played", "notes"),
    [
        ("ahoy", 60, True, []),
        ("ahoy", DAY, False, []),
        ("Ha, that was fun.", 60, False, ["I live in Leeds."]),
        ("OK, drop the act.", 60, False, ["I live in Leeds."]),
        ("Genug gespielt.", 60, False, ["I live in Leeds."]),
    ],
)
def test_a_play_ends_when_the_user_says_so_or_after_a_pause(rig, between, pause, is_played, notes):
    rig.say("Pretend I'm a pirate.")
    rig.say(between)
    rig.pause(pause)
    rig.say("I live in Leeds.")

    assert texts(rig) == notes
    assert rig.rows("SELECT played FROM entries WHERE kind = 'message' AND text LIKE '%Leeds%'") == [
        is_played
    ]
