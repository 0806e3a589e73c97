"""The life of a note that made itself."""

import json

import numpy as np
import pytest

from honcho_memory.helpers.base.model import MESSAGE, Entry, Scope
from honcho_memory.helpers.entries.statements.by_meaning import Judge
from support.rig import Rig

DAY = 86_400


def known(rig):
    return [each for every in rig.memory.about(rig.caller()).values() for each in every]


def texts(rig):
    return [each.note.text for each in known(rig)]


def test_a_repeat_strengthens_one_note(rig):
    for chat, text in enumerate(
        ["I prefer aisle seats.", "i prefer aisle seats", "I really prefer aisle seats!"]
    ):
        rig.say(text, f"c{chat}")

    assert [(each.note.text, each.times_said) for each in known(rig)] == [("I prefer aisle seats.", 3)]


@pytest.mark.parametrize(
    "pair",
    [
        ("I love hiking.", "I love jazz."),
        ("Our room 12 is Juniper.", "Our room 13 is Juniper."),
        ("I live in Leeds.", "We decided to cancel the Leeds trip."),
        ("Never use yarn.", "Always use pnpm."),
        ("My daughter is 7.", "My son is 9."),
        ("I'm allergic to sesame.", "I'm allergic to penicillin."),
        ("Always run the tests before you commit.", "Always run the linter before you commit."),
    ],
)
def test_two_things_that_hold_together_are_both_current(rig, pair):
    for text in pair:
        rig.say(text)
    assert sorted(texts(rig)) == sorted(pair)


@pytest.mark.parametrize(
    "later", ["now convert 35 euros per half hour to dollars", "the lessons page shows euros twice now"]
)
def test_a_request_or_a_fault_in_a_notes_words_does_not_replace_it(rig, later):
    for text in ("My lessons cost 35 euros per half hour.", later):
        rig.pause(DAY)
        rig.say(text)
    assert texts(rig) == ["My lessons cost 35 euros per half hour."]


@pytest.mark.parametrize("order", [1, -1], ids=["in order", "the older imported later"])
def test_a_correction_replaces_and_keeps_the_history(rig, order):
    start = rig.now
    for days, text in [(1, "I live in Leeds."), (2, "We moved to York."), (3, "I live in Bath now.")][
        ::order
    ]:
        rig.now = start + days * DAY
        rig.say(text, f"c{days}")

    (home,) = known(rig)
    assert home.note.text == "I live in Bath now."
    assert [old.text for old in home.replaced] == ["We moved to York.", "I live in Leeds."]


def test_going_back_makes_the_first_statement_current_again(rig):
    for chat, text in enumerate(["I live in Leeds.", "I live in York.", "I live in Leeds."]):
        rig.say(text, f"c{chat}")
    assert texts(rig) == ["I live in Leeds."]


def test_a_note_goes_with_its_message(rig):
    rig.say("I keep bees. What is propolis?", "c1")
    rig.say("I am a luthier.", "c2")
    assert len(known(rig)) == 2

    rig.forget("chat", "c1")

    assert texts(rig) == ["I am a luthier."]
    assert not rig.holds_bytes("keep bees")


def test_an_edited_message_gives_its_new_note(rig):
    rig.say("My seat number is 14C.")
    rig.memory.edits.reword(rig.caller(), known(rig)[0].source.key, "My seat number is 9A.")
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
    note = rig.memory.about(rig.caller())["identity"][0].note
    rig.memory.edits.reword(rig.caller(), note.key, "I am a retired luthier.")
    rig.memory.transfer.export(tmp_path / "all.jsonl")

    with Rig(tmp_path / "other") as other:
        other.take(tmp_path / "all.jsonl")
        assert texts(other) == texts(rig) == ["I am a retired luthier.", "I prefer aisle seats."]
        assert [each.author for each in known(other)] == [each.author for each in known(rig)]


def test_notes_outlive_retention(rig):
    rig.configure(retention_days=30)
    rig.say("What is propolis? I keep bees.")
    assert known(rig)
    rig.pause(40 * DAY)
    rig.memory.upkeep.settle()

    assert rig.texts() == ["I keep bees."]


def test_the_agent_corrects_a_note_with_its_tool(rig):
    rig.say("I am a luthier.")
    assert known(rig)

    rig.tool("remember", {"text": "They repair pianos.", "replaces": "luthier"})

    (note,) = known(rig)
    assert (note.author, [old.text for old in note.replaced]) == ("saved by the agent", ["I am a luthier."])
    assert "luthier" not in rig.briefing() + rig.recall("am I a luthier?")


def test_a_noticed_note_is_not_uploaded_beside_its_message(rig, honcho):
    rig.connect(honcho)
    rig.say("I am a luthier.")
    assert known(rig)
    assert rig.rows("SELECT count(*) FROM outbox") == [1]


def test_an_import_on_the_command_line_leaves_its_notes(rig, cli, tmp_path):
    said = ["sort the list"] * 900 + ["I live in Leeds.", "Hi! We moved to York."]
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
    assert (item["source"]["text"], item["replaced"][0]["text"]) == (said[-1], said[-2])
    assert "Replaced: “I live in Leeds.”" in cli("--data", rig.data, "about").out


def test_the_vault_has_it_with_its_author(rig, tmp_path):
    (tmp_path / "vault").mkdir()
    rig.configure(vault_path=str(tmp_path / "vault"))
    rig.say("I am a luthier.")
    rig.memory.upkeep.settle()

    (page,) = (tmp_path / "vault").rglob("*luthier*.md")
    assert "author: noticed" in page.read_text(encoding="utf-8")


def test_a_model_that_knows_one_language_is_not_asked_about_others():
    random = np.random.default_rng(0)

    def unrelated(given):
        vectors = random.normal(size=(len(given), 200))
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    assert not Judge(unrelated).is_multilingual()


def test_a_model_that_fails_leaves_the_messages_to_be_read_later():
    message = Entry("k", MESSAGE, "Soy enfermera en Oporto.", 0, Scope())

    assert Judge(lambda given: None).lift(lambda scope: True, [message]) is None
    assert Judge(lambda given: None).lift(lambda scope: False, [message]) == [[]]
