"""The user sees notes by subject, is told what changes, and can take it back."""

import json

import pytest

from honcho_memory.helpers.base.errors import BadInput
from honcho_memory.helpers.base.text import day
from support.writing import add, current, end, replace, texts, write_up


@pytest.fixture
def told(rig):
    shown = []
    rig.memory.news.show = lambda chat, change: shown.append((chat, change)) or True
    return shown


def said(rig, text, *changes, chat="c1"):
    rig.pause(60)
    rig.say(text, chat)
    return write_up(rig, *changes)


def test_subjects_are_listed_renamed_and_merged(rig, cli):
    said(
        rig,
        "mum is 80, Edda paints, and work is in Graz",
        add("mum is 80", "Is 80.", subject="Mum", names=["mother"]),
        add("Edda paints", "Paints.", subject="Edda"),
        add("in Graz", "Works in Graz."),
    )

    def about(*words):
        items = json.loads(cli("--data", rig.data, "about", "--json", *words).out)["items"]
        return sorted((each["subject"], each["text"]) for each in items)

    assert list(rig.memory.about(rig.caller())) == ["You", "Edda", "Mum"]
    assert about("mother") == about("MUM") == [("Mum", "Is 80.")]
    assert cli("--data", rig.data, "about", "--rename", "mum", "edda").status == 0
    assert about("mum") == [("Edda", "Is 80."), ("Edda", "Paints.")]
    assert "Paints." in rig.recall("a present for mum?")
    for old, new in (("You", "Me"), ("Nobody", "Edda"), ("Edda", " ")):
        with pytest.raises(BadInput):
            rig.memory.edits.rename(rig.caller(), old, new)
    with pytest.raises(BadInput):
        rig.memory.edits.rename(rig.caller(sender="telegram:2"), "Edda", "Eve")


def test_each_change_is_told_in_its_chat_with_its_quote_and_can_be_undone(rig, told):
    said(
        rig,
        "home is Leeds, gym in Leeds, got a van",
        add("home is", "Home: Leeds."),
        add("gym in", "Gym: Leeds."),
        add("a van", "Has a van."),
    )
    before = sorted(texts(rig))
    told.clear()

    said(
        rig,
        "all in York now, sold the van",
        replace("Home", "all in York now", "All in York."),
        replace("Gym", "all in York now", "All in York."),
        end("van", "sold the van"),
        chat="c2",
    )

    assert [(chat, each.label, each.quote) for chat, each in told] == [
        *[("c2", "Updated", "all in York now")] * 2,
        ("c2", "No longer holds", "sold the van"),
    ]
    for _, change in told[1:]:
        rig.memory.edits.act(rig.caller(), change.actions[0], change.note.key)
    assert sorted(texts(rig)) == before
    assert "York" not in rig.briefing()
    assert "Replaced: All in York." in [each.headline for each in rig.memory.edits.changes(rig.caller())]


def test_a_rule_that_has_run_out_is_not_told_as_new(rig):
    rig.say("no sugar this week")
    rig.pause(30 * 86_400)
    write_up(rig, add("no sugar", "No sugar.", type="rule", until=day(rig.now - 23 * 86_400)))
    assert (texts(rig), rig.memory.news.rules_for(rig.caller().scope)) == (["No sugar."], "")


def test_a_rule_of_an_old_chat_is_told_once_and_only_where_it_may_be_seen(rig, told):
    rig.configure("lab", isolated=True)
    rig.say("keep it short, for good", project="lab")
    rig.pause(30 * 86_400)
    write_up(rig, add("keep it short", "Keep answers short.", type="rule"))

    assert rig.memory.news.rules_for(rig.caller().scope) == ""
    for _ in range(2):
        rig.memory.news.tell_rules()
    assert (told, ["Keep answers short." in each for each in rig.notices]) == ([], [True])


@pytest.mark.parametrize("is_pinned", [False, True])
def test_the_users_own_words_settle_the_agents_correction(rig, told, is_pinned):
    said(rig, "the locker is 17", add("locker is 17", "The locker is 17."))
    rig.memory.edits.pin(rig.caller(), current(rig)[0].key, is_pinned)
    rig.pause(60)
    rig.say("That's wrong, it's 71", "c2")
    rig.pause(5)
    rig.tool("remember", {"text": "Locker number 71", "replaces": "locker"}, chat="c2")

    model = write_up(rig, replace("locker", "it's 71", "The locker is 71."))

    assert "Locker number" not in model.asked[0]
    assert texts(rig) == ["The locker is 17."] * is_pinned + ["The locker is 71."]
    assert len(rig.memory.edits.waiting(rig.caller())) == is_pinned
    assert told[-1][1].label == ("Waits for you" if is_pinned else "Updated")


def test_a_correction_that_the_user_did_not_make_keeps_waiting(rig):
    said(rig, "Rex eats no chicken", add("no chicken", "Rex eats no chicken.", subject="Rex", always=True))
    rig.tool("remember", {"text": "Eats anything", "replaces": "chicken"})
    said(rig, "sum up that web page")

    (waiting,) = rig.memory.edits.waiting(rig.caller())
    rig.memory.edits.act(rig.caller(), "accept", waiting.note.key)

    assert [each.note.text for each in rig.memory.about(rig.caller())["Rex"]] == ["Eats anything"]
