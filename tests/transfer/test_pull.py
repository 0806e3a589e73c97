import json

import pytest

from honcho_memory.helpers.base.errors import BadInput

COLUMNS = (
    "SELECT key, person, project, isolated, chat, session, role, round(time), text FROM entries ORDER BY 1"
)


def test_a_new_machine_gets_the_workspace_and_uploads_none_of_it(rig, other, any_honcho):
    for machine in (rig, other):
        machine.connect(any_honcho)
        machine.configure("lab", isolated=True)
    rig.say("Remember that we ship on Fridays. <|endoftext|>", project="shop")
    rig.say("word " * 12_000 + "end", role="assistant", project="shop")
    rig.say("my bike is red", "c2", sender="telegram:1001")
    rig.say("Red it is.", "c2", "assistant", sender="telegram:1001")
    rig.say("The lab is cold", "c3", project="lab")
    for number in range(120):
        rig.say(f"line {number}", "c4")
    rig.sync()

    assert (other.pull().added, other.faults) == (126, [])

    assert other.rows(COLUMNS) == rig.rows(COLUMNS)
    assert other.memory.backlog.estimate().entries == 0
    assert other.pull().known == rig.pull().known == 125
    any_honcho.requests.clear()
    other.sync()
    assert not [request for request in any_honcho.requests if request.is_upload]


def test_other_tools_messages_are_read_by_peer(rig, any_honcho):
    rig.connect(any_honcho)
    call = {"thoughts": ["A private thought."], "tool_name": "response", "tool_args": {"text": "Noted."}}
    for peer, text in [
        ("user", json.dumps({"user_message": "My key is password=hunter22"})),
        ("user", json.dumps({"tool_name": "search", "tool_result": "a page"})),
        ("agent-zero", json.dumps(call)),
        ("someone", "I am not the owner"),
        ("agent-zero", "Nor is this for them."),
    ]:
        any_honcho.write("chat-old", peer, text)

    tally = rig.pull()

    assert rig.rows("SELECT chat, role, text FROM entries") == [
        ("old", "user", "My key is password=[redacted]"),
        ("old", "assistant", "Noted."),
    ]
    assert "2 messages of peers that are unknown here: someone." in tally.remarks[0]


def test_an_email_sender_is_pulled_once_named(rig, other, honcho):
    rig.connect(honcho, sync=False)
    other.connect(honcho)
    rig.say("my bike is red", sender="email:bo@example.com")
    rig.sync()
    assert other.pull().added == 0
    other.pull(sender="email:bo@example.com")
    assert other.rows("SELECT person FROM entries") == ["email:bo@example.com"]


def test_what_is_forgotten_after_a_pull_is_neither_pulled_nor_recalled_again(rig, honcho):
    rig.connect(honcho, recall_deadline_ms=5000)
    honcho.write("shared", "user", "my locker number is 17")
    honcho.write("shared", "user", "I keep bees")
    rig.pull()
    assert rig.recall("what is my locker number?").count("is 17") == 1
    rig.forget("match", "locker")
    rig.sync()
    assert rig.pull().added == 0
    assert "is 17" not in rig.recall("what is my locker number?")
    assert honcho.sessions() == {"shared"}


@pytest.mark.parametrize("pull_first", [True, False])
def test_saved_chats_and_a_pull_double_nothing_and_forgetting_reaches_honcho(
    rig, other, chat, honcho, pull_first
):
    rig.connect(honcho)
    other.connect(honcho)
    saved = chat().turn("yes", "One.", live=True).turn("yes", "Two.", live=True).save()
    rig.sync()
    if pull_first:
        other.pull()
    other.take(saved)
    other.pull()
    other.take(saved)
    assert other.texts() == ["yes", "One.", "yes", "Two."]
    assert other.memory.backlog.estimate().entries == 0
    other.forget("chat", "c1")
    other.sync()
    assert not honcho.sessions()


def test_a_resent_copy_is_dropped_and_a_private_chat_stays_out(rig, honcho):
    rig.connect(honcho)
    for _ in range(2):
        honcho.write("chat-c1", "user", "once", hm_key="69a5000000000000abcd", hm_about="user")
    honcho.write("chat-hush", "user", "xylograph")
    rig.memory.forgetting.keep_private("hush")
    rig.pull()
    assert rig.texts() == ["once"]


def test_a_rate_limit_is_waited_out_and_an_outage_is_resumed(rig, honcho):
    rig.connect(honcho)
    honcho.write("chat-a", "user", "one")
    honcho.write("chat-b", "user", "two")
    limits = [(429, 7)]
    honcho.fault = lambda request: 503 if "chat-b" in request.path else limits.pop() if limits else None
    assert rig.pull().added == 1
    assert "pull again" in rig.faults[0]
    honcho.mend()
    assert str(rig.pull()) == "Imported 1 message, 1 already stored."


def test_a_pull_needs_honcho(rig, cli):
    with pytest.raises(BadInput, match="Honcho is not in use"):
        rig.pull()
    assert cli("--data", rig.data, "pull").status == 1


def test_a_companion_is_an_agent_with_its_profile_and_never_a_person(rig, honcho):
    rig.connect(honcho)
    honcho.write("chat-c1", "companion-penny", "Nobody has asked yet.")
    honcho.write("chat-c1", "user", "I save for a boat")
    honcho.write("chat-c1", "companion-penny", "A fine goal.")
    honcho.write("chat-c2", "companion-sleep-guardian", "Rest.", hm_key="69a5", hm_about="telegram-7")
    assert rig.pull().remarks == []
    assert rig.rows("SELECT person, profile, role, text FROM entries") == [
        ("owner", "", "user", "I save for a boat"),
        ("owner", "penny", "assistant", "A fine goal."),
        ("telegram:7", "sleep-guardian", "assistant", "Rest."),
    ]
    assert rig.rows("SELECT json_extract(data, '$.companion') FROM entries WHERE data != ''") == [
        "penny",
        "sleep-guardian",
    ]


def test_an_answer_that_was_uploaded_in_short_is_not_pulled_beside_the_whole(rig, other, chat, honcho):
    rig.connect(honcho, max_message_length=200)
    other.connect(honcho)
    answer = "A long answer. " * 40 + "The end."
    saved = chat().turn("Explain it", answer, live=True).save()
    rig.sync()
    other.take(saved)
    other.pull()
    other.pull()
    assert other.rows("SELECT key, text FROM entries") == rig.rows("SELECT key, text FROM entries")
