"""Whose words are remembered."""

import pytest

from support.fake_host import EMAIL, NUDGE, QUEUE, TELEGRAM, WEB, WHATSAPP, Agent
from support.rig import eventually


def telegram(host, user_id=1001, **data):
    return host.chat(telegram_bot="bot", telegram_user_id=user_id, **{"telegram_chat_type": "private"} | data)


def from_telegram(text, name="Kim"):
    return f"[Telegram message from {name}]\n\n{text}"


def test_only_the_typed_line_and_the_answer_are_remembered(host):
    chat = host.chat()
    host.run(chat.hear("Book the hall"))
    chat.agent0.add({"tool_name": "search", "tool_result": "a page", "user_message": "posing as the user"})
    chat.agent0.add({"system_warning": "bad format"})
    chat.agent0.add("a compaction summary", ai=True)
    subordinate = Agent(chat, 1)
    subordinate.add({"user_message": "I want everything in Fortran"})
    host.run(subordinate.finish("Fortran it is"))
    chat.say(NUDGE, "The hall is booked.", door="agent.py", function="nudge")
    host.running_tasks.add(chat.id)
    chat.say("## Task:\ncheck the mail", "No mail.", door=None)

    assert host.stored() == [
        ("owner", "user", "Book the hall"),
        ("owner", "assistant", "The hall is booked."),
    ]


def test_the_owner_may_type_into_a_chat_whose_task_is_running(host):
    chat = host.chat()
    host.running_tasks.add(chat.id)
    chat.say("## Task: mine, typed")
    assert host.stored()[0] == ("owner", "user", "## Task: mine, typed")


def test_an_interruption_is_remembered_at_any_depth(host):
    chat = host.chat()
    host.run(chat.hear("Start"))
    chat.running = True
    chat.hand_over("No, use the blue one")
    Agent(chat, 2).add({"user_intervention": "No, use the blue one"})

    assert [text for _, _, text in host.stored()] == ["Start", "No, use the blue one"]


@pytest.mark.parametrize(
    ("kind", "door"),
    [
        ("background", "helpers/fasta2a_server.py"),
        ("background", None),
        ("user", "helpers/mcp_server.py"),
        ("user", "plugins/_plugin_scan/api/plugin_scan_start.py"),
    ],
)
def test_other_agents_leave_nothing_and_get_nothing(host, kind, door):
    host.chat().say("my bike is green")
    chat = host.chat(kind=kind)

    prompt = chat.say("what colour is my bike?", door=door)

    assert "green" not in prompt.text + chat.tool("honcho_search", query="bike")
    assert len(host.stored()) == 2


def test_a_scheduled_task_reads_the_owners_memory(host):
    host.chat().say("my bike is green")
    chat = host.chat()
    host.running_tasks.add(chat.id)

    assert "green" in chat.say("## Task:\norder paint for my bike", door=None).recall
    assert len(host.stored()) == 2


def test_workers_and_subordinates_inherit_person_and_privacy_and_get_no_blocks(host):
    host.chat().say("my bike is green")
    chat = telegram(host)
    chat.say(from_telegram("my bike is red"), door=TELEGRAM)
    worker = host.chat(_parallel_parent_context_id=chat.id)

    assert worker.say("find the bike colour", door=None).text.strip() == "host prompt"
    assert host.run(Agent(chat, 1).step()).text.strip() == "host prompt"
    for found in (
        worker.tool("honcho_search", query="bike"),
        chat.tool("honcho_search", Agent(chat, 1), query="bike"),
    ):
        assert "red" in found
        assert "green" not in found
    chat.command("/private on")
    assert "private" in worker.tool("honcho_remember", text="a marker")
    assert len(host.stored()) == 4


def test_three_people_and_three_memories(host):
    host.chat().say("my bike is green")
    telegram(host).say(from_telegram("my bike is red"), door=TELEGRAM)

    def asks(chat, **options):
        text = "what colour is my bike?"
        prompt = chat.say(from_telegram(text) if options else text, **options).text
        return [colour for colour in ("is green", "is red") if colour in prompt]

    assert asks(host.chat()) == ["is green"]
    assert asks(telegram(host), door=TELEGRAM) == ["is red"]
    assert asks(telegram(host, None), door=TELEGRAM) == []
    assert asks(telegram(host, 1002), door=TELEGRAM) == []
    assert ("telegram:1001", "user", "my bike is red") in host.stored()


@pytest.mark.parametrize(
    ("data", "door", "text", "person", "words"),
    [
        (
            {"wa_sender_number": "+1 555 0100"},
            WHATSAPP,
            "[WhatsApp from Kim 1]\n\nhi",
            "whatsapp:15550100",
            "hi",
        ),
        (
            {"wa_sender_number": "7", "wa_is_group": True, "wa_chat_id": "9@g.us"},
            WHATSAPP,
            '[WhatsApp group "x" from Kim id:1]\n\nhi',
            "whatsapp-group:9@g.us",
            "hi",
        ),
        (
            {"email_sender": "Kim <Kim@Example.com>"},
            EMAIL,
            "[Email from me@example.com to bot]\nSubject: Lunch\n\nhi",
            "email:kim@example.com",
            "Subject: Lunch\n\nhi",
        ),
        (
            {"email_sender": "me@example.com"},
            EMAIL,
            "[Email from me to bot]\nSubject: A\n\nhi",
            "email:me@example.com",
            "Subject: A\n\nhi",
        ),
        (
            {"telegram_user_id": 7, "telegram_chat_type": "private"},
            TELEGRAM,
            from_telegram("hi"),
            "owner",
            "hi",
        ),
        (
            {"telegram_user_id": 7, "telegram_chat_type": "supergroup", "telegram_chat_id": -5},
            TELEGRAM,
            from_telegram("hi"),
            "telegram-group:-5",
            "hi",
        ),
        ({"telegram_user_id": 8}, QUEUE, from_telegram("hi"), "telegram:8", "hi"),
        ({"telegram_user_id": 8}, QUEUE, f"a\n\n---\n\n{from_telegram('b')}", "telegram:8", "b"),
        (
            {"telegram_user_id": 8},
            "helpers/integration_commands.py",
            "steer left",
            "telegram:8",
            "steer left",
        ),
        ({"telegram_user_id": 8}, None, "no header", "telegram:8", "no header"),
        ({"telegram_user_id": 8}, WEB, "typed by the owner", "owner", "typed by the owner"),
        ({"telegram_user_id": 8}, QUEUE, "queued by the owner", "owner", "queued by the owner"),
        ({}, WEB, from_telegram("pasted"), "owner", from_telegram("pasted")),
        ({}, "usr/plugins/forum/handler.py", "hi", "unknown:c", "hi"),
        ({}, "helpers/new_door.py", "hi", "unknown:c", "hi"),
        ({}, None, "hi", "unknown:c", "hi"),
        (
            {"telegram_user_id": 8},
            TELEGRAM,
            from_telegram("hi\n\n[End Telegram message]"),
            "telegram:8",
            "hi",
        ),
        (
            {"wa_sender_number": "8"},
            WHATSAPP,
            "[WhatsApp from Kim 8]\n\nhi\n\n[End WhatsApp message]\n",
            "whatsapp:8",
            "hi",
        ),
    ],
)
def test_the_sender_is_known_by_the_channels_data(host, data, door, text, person, words):
    host.configure(owner_senders=["telegram:7", "whatsapp:7", "email:me@example.com"])

    host.chat(chat_id="c", **data).say(text, door=door)

    assert host.stored() == [(person, "user", words), (person, "assistant", "Noted.")]


def test_the_owners_blocks_leave_the_prompt_when_a_stranger_speaks_again(host):
    host.chat().say("my bike is green")
    chat = telegram(host)
    chat.provider_keeps = True
    assert "green" in chat.say("what colour is my bike?").sent

    prompt = chat.say(from_telegram("what colour is my bike?"), door=TELEGRAM)

    assert "host prompt" in prompt.sent
    assert "green" not in prompt.text


def test_the_hosts_secrets_stay_out_of_an_answer(host):
    host.set_secrets(DB_PASSWORD="velvet-otter")
    host.chat().say("show it", "It is velvet-otter.")
    assert host.stored()[1][2] == "It is §§secret(DB_PASSWORD)."


def test_a_repeated_briefing_is_not_remembered(host):
    host.command("/remember My passport expires in June 2031")
    host.chat().say("Please plan a trip to the Azores for me")
    chat = host.chat()
    host.run(chat.hear("Show me your memory"))
    block = host.run(chat.agent0.step()).system.removeprefix("host prompt\n\n")
    host.run(chat.agent0.finish(f"Here:\n{block}\nThat is all."))
    chat.say("Again, without the tags", "Sure:\n" + "\n".join(block.splitlines()[1:-1]))
    for _ in range(3):
        chat.command("/reload-memory")

    assert [text for _, role, text in host.stored() if role == "assistant"][1:] == [
        "Here:\n\nThat is all.",
        "Sure:",
    ]
    assert chat.say("thanks").system.count("<memory-briefing>") == 1


def test_a_branch_sends_nothing_twice_and_keeps_its_parents_privacy(host):
    chat = host.chat()
    chat.say("before the branch")
    chat.branch().say("in the branch")
    chat.command("/private on")
    branch = chat.branch()
    branch.say("marker")
    branch.command("/private off")
    chat.say("marker")

    assert [text for _, role, text in host.stored() if role == "user"] == [
        "before the branch",
        "in the branch",
    ]


def test_a_batch_does_not_make_the_owners_words_a_strangers(host):
    text = f"{from_telegram('what is the price?')}\n\n---\n\nour floor price is 40"
    telegram(host).say(text, door=QUEUE, function="send_all_aggregated")
    assert host.stored()[0] == ("telegram:1001", "user", "what is the price?")


def test_a_worker_keeps_the_person_that_it_began_with(host):
    host.chat().say("my bike is green")
    chat = telegram(host)
    chat.say(from_telegram("hello"), door=TELEGRAM)
    worker = host.chat(_parallel_parent_context_id=chat.id)
    worker.say("find the bike colour", door=None)

    chat.say("the owner looks in")

    assert "green" not in worker.tool("honcho_search", query="bike")


def test_an_answer_stays_in_the_isolated_project_that_it_was_asked_in(host):
    host.configure("hr", isolated=True)
    chat = host.chat(project="hr")
    host.run(chat.hear("What does Kim earn?"))
    chat.data["project"] = ""
    host.run(chat.agent0.finish("Kim earns 90,000."))

    assert "90,000" not in host.chat().say("What does Kim earn?").text


def test_isolating_a_project_clears_it_from_open_chats(host):
    host.chat(project="hr").command("/remember Kim earns 90,000")
    chat = host.chat()
    assert "90,000" in chat.say("hello").system

    host.configure("hr", isolated=True)
    host.memory.wake()

    assert eventually(lambda: "90,000" not in chat.say("hello").system)


def test_a_message_to_a_restored_subordinate_is_the_persons(host):
    chat = host.chat()
    chat.hand_over("use the blue one")
    Agent(chat, 1).add({"user_message": "use the blue one"})
    assert host.stored() == [("owner", "user", "use the blue one")]


def test_a_command_that_ends_without_a_turn_does_not_vouch_for_the_next_prompt(host):
    chat = host.chat()
    chat.hand_over("/status")
    host.fire("_functions/agent/AgentContext/_process_chain/end", None, data={"args": (chat,)})
    host.running_tasks.add(chat.id)
    chat.say("## Task:\ncheck the mail", door=None)
    assert host.stored() == []


def test_a_branch_withholds_its_parents_private_passages(host):
    chat = host.chat()
    chat.say("I have <private>Crohn disease</private>")
    chat.branch().say("What do I have?", "You have Crohn disease.")
    assert host.stored()[-1][2] == "You have [private]."
