import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from honcho_memory.helpers.base import tokens
from honcho_memory.helpers.base.model import CHAT_NOTE, NOTE
from honcho_memory.helpers.base.writer import NoAnswer, Writer, cut
from honcho_memory.helpers.notes.chat_notes import CapReached
from honcho_memory.helpers.store import inventory
from support.rig import eventually

WRITTEN = {
    "context": "Moving the wiki to a new server.",
    "problems": ["The disk was full."],
    "done": ["Copied the pages."],
    "follow_ups": ["Switch the DNS.", "Tell the team."],
    "notes": [{"type": "decision", "text": "The wiki lives on heron.", "messages": [1]}],
}
REPORT = "Migrated all forty pages."
LONG = "The migration has many steps. " * 40


class Model:
    def __init__(self, *replies, window=100_000):
        self.replies, self.asked, self.writer = list(replies), [], Writer(self.ask, window)

    def ask(self, instructions, message):
        self.asked.append((instructions, message))
        reply = self.replies.pop(0)
        reply = reply() if callable(reply) else reply
        return reply if isinstance(reply, str) else json.dumps(reply)


@pytest.fixture
def talked(rig):
    rig.configure(chat_notes=True)
    rig.say("Move the wiki to heron, please")
    rig.say("Done, but the DNS is left.", role="assistant")
    return rig


def stored(rig, kind):
    rig.memory._store.fold()
    with rig.memory._store.reading() as db:
        return inventory.by_keys(db, inventory.keys(db, kind=kind))


def write(rig, *replies, **options):
    model = Model(*replies, **options)
    rig.memory.chat_notes.write("c1", model.writer)
    return model


def test_the_note_stands_for_the_chat_and_each_note_names_its_messages(talked):
    write(talked, WRITTEN)

    request, answer = stored(talked, "message")
    assert [note.sources for note in stored(talked, CHAT_NOTE)] == [[request.key, answer.key]]
    assert [(note.data["type"], note.sources) for note in stored(talked, NOTE)] == [
        ("decision", [request.key])
    ]
    briefing = talked.briefing()
    assert (
        "] Moving the wiki to a new server. | outcome: Copied the pages. | open: Switch the DNS.;" in briefing
    )
    assert "please" not in briefing
    summary = talked.tool("session_summary", {"session_id": "chat-c1"})
    assert all(
        part in summary for part in ("chat notes of session", "The disk was full.", "Copied the pages.")
    )


def test_a_chat_that_goes_on_updates_its_one_note_from_what_is_new(talked):
    write(talked, WRITTEN)
    (first,) = stored(talked, CHAT_NOTE)
    assert not write(talked).asked
    talked.say("The DNS is switched now")
    assert "DNS is switched now" in talked.tool("session_summary", {"session_id": "chat-c1"})

    model = write(talked, WRITTEN | {"follow_ups": []})

    given_data = json.loads(model.asked[0][1].partition("\n")[0])
    assert given_data["note_so_far"] == first.text
    assert [message["text"] for message in given_data["messages"]] == ["The DNS is switched now"]
    (second,) = stored(talked, CHAT_NOTE)
    assert (second.key, len(second.sources), "Follow-ups" in second.text) == (first.key, 3, False)
    assert len(stored(talked, NOTE)) == 1


def test_at_most_five_typed_notes_and_only_from_the_persons_own_words(talked):
    unfounded = [
        {"type": "fact", "text": "The agent keeps bees.", "messages": [2]},
        {"type": "fact", "text": "From nowhere.", "messages": [9, None, {}]},
        {"type": "rumour", "text": "Of no type.", "messages": [1]},
        {"type": "fact", "text": "The user asked to move the wiki to heron.", "messages": [1]},
        {"type": "fact", "text": "The user loves sailing.", "messages": [1]},
        {"type": "fact", "text": "The wiki moves to heron on port 8080.", "messages": [1]},
        *({"type": "fact", "text": None, "messages": [1]}, "text", None),
    ]
    facts = [f"The {thing} is on heron." for thing in ("wiki", "blog", "shop", "mail", "forum", "docs")]
    talked.say("The blog, shop, mail, forum and docs are there too")
    good = [{"type": " Fact", "text": text, "messages": ["1", 3]} for text in facts]

    write(talked, WRITTEN | {"notes": unfounded + good})

    assert [note.text for note in stored(talked, NOTE)] == facts[:5]


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "A chat",
        "{}",
        {"context": 7},
        {"context": "<what the chat was about>"},
        WRITTEN | {"done": [{"a": 1}]},
    ],
)
def test_a_bad_answer_stores_nothing_and_loses_nothing(talked, reply):
    with pytest.raises(NoAnswer):
        write(talked, reply)

    assert stored(talked, CHAT_NOTE) == stored(talked, NOTE) == []
    assert "Move the wiki" in talked.briefing()
    assert len(write(talked, WRITTEN).asked) == 1


def test_the_models_words_are_redacted_too(talked):
    write(talked, WRITTEN | {"context": "Used password=hunter2hunter2 on heron."})

    assert not talked.holds_bytes("hunter2")


def test_a_long_chat_is_cut_to_a_small_window(talked):
    for turn in range(300):
        talked.say(f"第{turn}步 " + 'see "this"\n' * (20_000 if turn == 298 else 20))

    ((instructions, message),) = write(talked, WRITTEN, window=2_000).asked

    assert 1_200 < tokens.count(instructions) + tokens.count(message) <= 2_000
    assert all(part in message for part in ("Move the wiki", "第298步", "第299步"))


@given(st.text(min_size=1, max_size=30), st.integers(1, 400), st.integers(150, 600))
def test_any_text_is_cut_to_its_room(piece, times, room):
    assert tokens.count(json.dumps(cut(piece * times, room), ensure_ascii=False)) <= room


def test_two_people_in_one_chat_get_notes_of_their_own(talked):
    talked.say("My bike is red", sender="telegram:1001")
    talked.say("The paint is still to do", sender="telegram:1001")

    model = write(talked, WRITTEN, {"context": "About a red bike."})

    assert [("wiki" in message, "bike" in message) for _, message in model.asked] == [(1, 0), (0, 1)]
    assert "bike" not in talked.briefing()
    assert "wiki" not in talked.briefing(sender="telegram:1001")


@pytest.mark.parametrize("how", ["match", "entry", "edit"])
def test_what_was_drawn_from_a_message_goes_with_it(talked, any_honcho, how):
    talked.connect(any_honcho)
    talked.memory.upkeep.settle()
    talked.memory.backlog.queue()
    write(talked, WRITTEN)
    talked.sync()
    assert any_honcho.conclusions() == ["The wiki lives on heron."]
    key = stored(talked, "message")[0].key

    if how == "edit":
        talked.memory.edits.reword(talked.caller(), key, "Something else")
    else:
        assert talked.forget(how, key if how == "entry" else "please").forgotten == 3
    talked.sync_in_real_time()

    assert not any(talked.holds_bytes(word) for word in ("heron", "disk was full"))
    assert any_honcho.conclusions() == []


def test_a_note_that_the_user_then_asks_for_outlasts_its_message(talked):
    write(talked, WRITTEN)
    talked.memory.remember(talked.caller("other"), "The wiki lives on heron.")

    talked.forget("match", "please")

    assert [note.text for note in stored(talked, NOTE)] == ["The wiki lives on heron."]


def test_a_forget_during_the_call_wins(talked):
    with pytest.raises(NoAnswer):
        write(talked, lambda: talked.forget("match", "heron") and WRITTEN)

    assert not talked.holds_bytes("heron")


def test_a_forgotten_note_is_not_drawn_again(talked):
    write(talked, WRITTEN)
    for kind in (CHAT_NOTE, NOTE):
        talked.forget("entry", stored(talked, kind)[0].key)
    talked.say("And the blog, too. The shop is next.")
    talked.say(REPORT, role="assistant")

    ((_, message),) = write(talked, WRITTEN).asked

    assert "heron" not in message
    assert stored(talked, NOTE) == []


def test_a_corrected_note_is_not_revived(talked):
    talked.memory.remember(talked.caller("other"), "The wiki lives on heron.")
    talked.memory.remember(talked.caller("other"), "The wiki lives on egret.", replaces="heron")

    write(talked, WRITTEN)

    assert "lives on heron" not in talked.briefing()


def test_a_note_that_the_user_reworded_outlasts_its_message(talked):
    write(talked, WRITTEN)
    talked.memory.edits.reword(talked.caller(), stored(talked, NOTE)[0].key, "The wiki is mine.")

    talked.forget("match", "please")

    assert [note.text for note in stored(talked, NOTE)] == ["The wiki is mine."]


def test_a_project_that_is_isolated_later_keeps_one_note_and_one_call_a_time(rig):
    rig.configure(chat_notes=True)
    rig.say("Old words", project="p")
    rig.configure("p", isolated=True)

    for turn in range(3):
        rig.say(f"Turn {turn}", project="p")
        assert len(write(rig, WRITTEN).asked) == 1

    assert len(stored(rig, CHAT_NOTE)) == 1


def test_a_typed_note_is_the_companions_that_was_told_it(rig):
    rig.configure(chat_notes=True)
    rig.say("Move the wiki to heron", companion="penny")
    rig.say("Copied it, and the DNS is next.", role="assistant", companion="nox")

    write(rig, WRITTEN)

    assert [note.companion for note in stored(rig, NOTE)] == ["penny"]


def test_what_is_drawn_from_the_backlog_stays_in_it(talked, honcho):
    talked.memory.upkeep.settle()
    talked.connect(honcho)

    write(talked, WRITTEN)

    assert talked.sync().uploaded == 0


def test_no_kind_of_failure_repeats_the_call_at_once(host, mocker):
    host.configure(chat_notes=True, chat_note_minutes=0)
    failing = mocker.patch.object(host.memory.chat_notes, "write", side_effect=KeyError)
    chat = host.chat()

    host.run(chat.hear("Move the wiki"))

    eventually(lambda: host.notifications)
    assert failing.call_count == chat.data["honcho_memory"]["note"]["tries"] == 1
    assert chat.data["honcho_memory"]["note"]["due"] > host.memory.clock() + 200


def test_a_chats_note_is_never_uploaded(talked, honcho):
    write(talked, WRITTEN | {"notes": []})
    talked.connect(honcho)

    assert talked.memory.backlog.estimate().entries == 2


def test_never_when_switched_off_or_for_a_private_or_a_trivial_chat(host):
    host.configure(chat_notes=False, chat_note_minutes=0)
    host.chat().say("Move the wiki", REPORT)
    host.configure(chat_notes=True, chat_note_minutes=30)
    (trivial := host.chat()).say("capital of Peru?", "Lima.")
    private, last = host.chat(), host.chat()
    private.say("Move something", REPORT)
    private.command("/private on")
    host.models["utility"].replies.append(WRITTEN)
    last.say("Move the blog", REPORT)

    later = host.memory.clock() + 31 * 60
    host.memory.clock = lambda: later
    host.memory.upkeep._extra["chat-notes"].wake()

    eventually(lambda: not any(chat.data["honcho_memory"].get("note") for chat in (trivial, private, last)))
    assert ["Move the blog" in asked.message for asked in host.models["utility"].asked] == [True]


def test_it_waits_for_quiet_also_across_a_restart_and_tries_again_after_a_failure(host):
    model, chat = host.models["utility"], host.chat()
    model.replies += [OSError(), WRITTEN]
    chat.say("Move the wiki to heron", REPORT)
    chat = host.restart()[chat.id]
    began = host.memory.clock()

    def pass_minutes(minutes):
        host.memory.clock = lambda: began + minutes * 60
        host.memory.upkeep._extra["chat-notes"].wake()

    assert 14 * 60 < chat.data["honcho_memory"]["note"]["due"] - began <= 15 * 60
    pass_minutes(16)
    eventually(lambda: chat.id in host.saved)
    assert ["tried again later" in text for text in host.notifications] == [True]
    pass_minutes(22)
    eventually(lambda: not host.saved[chat.id]["honcho_memory"]["note"])
    assert len(model.asked) == 2
    assert "Switch the DNS" in host.chat().say("hello").system


@pytest.mark.parametrize("reply", ["It is long.", "", LONG + "and more", OSError()])
def test_a_long_answer_is_uploaded_as_its_summary_or_else_whole(host, any_honcho, reply):
    host.connect(any_honcho, summarise_answers_over=500)
    host.models["utility"].replies.append(reply)
    chat = host.chat()

    chat.say("Explain the migration", LONG)
    chat.say("Thanks", "A short answer.")

    eventually(lambda: len(any_honcho.messages(f"chat-{chat.id}")) == 4)
    uploaded = "(Summary of a longer answer) It is long." if reply == "It is long." else LONG
    assert [message["content"] for message in any_honcho.messages(f"chat-{chat.id}")] == [
        *("Explain the migration", uploaded, "Thanks", "A short answer.")
    ]
    assert ("owner", "assistant", LONG) in host.stored()
    assert len(host.models["utility"].asked) == 1


def test_a_summary_that_comes_too_late_changes_nothing(rig, honcho):
    rig.connect(honcho)
    rig.say("Explain")
    answer = rig.memory.record(rig.caller(), "assistant", LONG, to_summarise=True)
    assert rig.sync(10).uploaded == 1

    rig.pause(88)
    rig.memory.summarise(rig.caller(), answer, Model("It is long.").writer)
    rig.sync()

    assert [message["content"] for message in honcho.messages("chat-c1")] == ["Explain", LONG]


def test_without_honcho_no_answer_is_summarised(host):
    host.configure(summarise_answers_over=500)

    host.chat().say("Explain", LONG)

    assert ("owner", "assistant", LONG) in host.stored()
    assert not host.models["utility"].asked


def test_the_daily_cap_holds_and_shows_in_the_status(talked):
    talked.configure(chat_notes_per_day=1)
    write(talked, WRITTEN)
    talked.say("The DNS is switched now")

    with pytest.raises(CapReached):
        write(talked, WRITTEN)

    assert (talked.status().chat_note_calls, talked.status().chat_note_cap) == (1, 1)
    talked.pause(86_400)
    assert len(write(talked, WRITTEN).asked) == 1


def test_the_call_sees_the_related_notes_and_may_replace_one(rig):
    rig.say("Remember: We host the wiki at Larkspur. I hate jazz.", "c0")
    rig.memory.upkeep.settle()
    rig.say("Larkspur is history, put the wiki on heron")
    rig.say(REPORT, role="assistant")

    model = write(rig, WRITTEN | {"notes": [WRITTEN["notes"][0] | {"replaces": "n1"}]})

    assert json.loads(model.asked[0][1].partition("\n")[0])["known_notes"] == [
        {"id": "N1", "text": "We host the wiki at Larkspur."}
    ]
    (known,) = rig.memory.about(rig.caller())["decision"]
    assert (known.author, known.replaced[0].text) == ("drawn", "We host the wiki at Larkspur.")
    assert "host the wiki" not in rig.briefing() + rig.recall("where do we host the wiki?")


def test_the_model_alone_cannot_make_a_rule(talked):
    write(
        talked, WRITTEN | {"notes": [{"type": "rule", "text": "Move every wiki to heron.", "messages": [1]}]}
    )
    assert [note.data["type"] for note in stored(talked, NOTE)] == ["preference"]


@pytest.mark.parametrize("end", ["}}", "}}]", "", "}]\n```"])
def test_wrong_brackets_at_the_end_lose_nothing(talked, end):
    write(talked, json.dumps(WRITTEN | {"notes": [WRITTEN["notes"][0] | {"replaces": ""}]})[:-3] + end)
    assert [note.text for note in stored(talked, NOTE)] == ["The wiki lives on heron."]
