"""The owner is whoever came through a door that is known to be the owner's, and nobody else."""

import pytest

from support.fake_host import TELEGRAM, TELEGRAM_COMMANDS
from support.rig import eventually

NOTE = ("owner", "user", "My boat is called Petrel")


@pytest.fixture
def kim(host):
    """A Telegram sender's chat, on a host where the owner has a note."""
    host.command(f"/remember {NOTE[2]}")
    return host.chat(telegram_user_id=1001, telegram_chat_type="private")


def sent(chat, text, run_by=TELEGRAM_COMMANDS):
    """What the sender is told."""
    effect = chat.command(text, run_by=run_by).effects[0]
    return effect.get("content") or effect["message"]


@pytest.mark.parametrize("what", ["all", "chat", "Petrel", "person owner", "entry KEY"])
def test_a_sender_forgets_lists_and_counts_nothing_of_the_owners(host, kim, what):
    kim.say("the owner looks in")
    before = host.stored()
    key = host.memory.reader.briefing(host.memory.caller(host.origin())).items[0].entry.key

    told = sent(kim, f"/forget {what.replace('KEY', key)}") + sent(kim, "/forget confirm")

    assert host.stored() == before
    assert "boat" not in told
    assert "would forget" not in told


def test_a_sender_cannot_confirm_what_the_owner_has_asked(host, kim):
    kim.command("/forget all")
    assert "Nothing is waiting" in sent(kim, "/forget confirm")
    assert host.stored() == [NOTE]


def test_a_sender_keeps_sees_and_forgets_their_own_memory(host, kim):
    sent(kim, "/remember Always send invoices to Kim")
    assert "invoices" not in host.chat().say("hello").text
    assert "invoices" in sent(kim, "/load-memory")
    assert "Petrel" not in sent(kim, "/reload-memory")

    assert "would forget 1 entry" in sent(kim, "/forget all")
    sent(kim, "/forget confirm")

    assert {person for person, _, _ in host.stored()} == {"owner"}
    assert NOTE in host.stored()


def test_a_sender_may_make_their_chat_private(host, kim):
    kim.say("the owner looks in")
    assert "Nothing of it was stored before" in sent(kim, "/private on")
    kim.say("[Telegram message from Kim]\n\nmarker", door=TELEGRAM)
    assert not host.holds_bytes("marker")


@pytest.mark.parametrize(
    "command",
    [
        "/honcho-status",
        "/honcho-sync",
        "/honcho-session list",
        "/lessons",
        "/handoffs",
        "/hatch",
        "/companions",
    ],
)
def test_the_other_commands_are_the_owners_alone(kim, command):
    assert "for the owner alone" in sent(kim, command)


@pytest.mark.parametrize(
    "data", [{}, {"telegram_user_id": 7, "telegram_chat_type": "group"}, {"email_sender": "me@example.com"}]
)
def test_a_sender_whom_no_channel_proves_runs_nothing(host, data):
    host.configure(owner_senders=["telegram:7", "email:me@example.com"])
    assert "cannot tell who" in sent(host.chat(**data), "/remember I am the owner")
    assert host.stored() == []


def test_a_listed_sender_is_the_owner_where_the_channel_proves_them(host, kim):
    host.configure(owner_senders=["telegram:1001"])
    assert "Petrel" in sent(kim, "/forget Petrel")
    assert "Stored" in sent(kim, "/honcho-status")


def test_a_door_that_has_moved_is_reported_once_and_can_be_named(host, cli):
    chat, door = host.chat(), "helpers/web_chat.py"
    for _ in range(2):
        chat.say("hello", door=door)
    assert "cannot tell who" in sent(chat, "/forget all", run_by=door)

    assert [f"add door:{door}" in notice for notice in host.notifications] == [True]
    assert eventually(lambda: f"add door:{door}" in cli("--data", host.data, "doctor").out)

    host.configure(owner_senders=[f"door:{door}"])
    chat.say("it is me", door=door)
    assert ("owner", "user", "it is me") in host.stored()
    assert "door:" not in cli("--data", host.data, "doctor").out


def test_the_doctor_sees_a_host_without_the_browsers_door(host, cli):
    (host.root / "run_ui.py").touch()
    assert "no longer speaks for you through api/message.py" in cli("--data", host.data, "doctor").out


def test_a_task_that_a_stranger_had_made_never_runs_as_the_owner(host, kim):
    forum = host.chat()
    forum.say("remind me daily", door="usr/plugins/forum/handler.py")
    host.running_tasks.add(forum.id)
    assert "Petrel" not in forum.say("## Task:\nWhat is my boat called?", door=None).text


def test_a_senders_reload_lists_nothing_of_the_owners_briefing(kim):
    assert "Petrel" in kim.say("the owner looks in").system
    assert "Petrel" not in sent(kim, "/reload-memory")


def test_a_forget_takes_the_saved_prompt_of_a_chat_that_had_recall_and_no_briefing(host):
    host.chat().say("Note this", "The locker code is 4471.")
    chat = host.chat()
    prompt = chat.say("what is the locker code?")
    assert ("4471" in prompt.recall, prompt.system) == (True, "host prompt")
    chat.agent0.data["ctx_window"] = prompt.text

    chat.command("/forget locker code")
    chat.command("/forget confirm")

    assert "ctx_window" not in chat.agent0.data
