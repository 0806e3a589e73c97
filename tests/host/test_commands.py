import pytest

from support.fake_host import EMAIL, WEB
from support.rig import eventually


def shown(result):
    return result["effects"][0].get("content") or result["effects"][0]["message"]


@pytest.mark.parametrize("door", [None, WEB])
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("/load-memory", "Memory loaded"),
        ("/reload-memory", "1 new, 0 gone"),
        ("/remember goal: run a marathon", "run a marathon"),
        ("/remember", "Say what to remember"),
        ("/honcho-status", "Endpoint: embedded"),
        ("/honcho-setup", "settings"),
        ("/honcho-sync", "Honcho is not in use"),
        ("/honcho-sync sideways", "Use /honcho-sync"),
        ("/honcho-session", "chat-c1 (strategy chat)"),
        ("/private", "This chat is private"),
        ("/private maybe", "Use /private on"),
        ("/forget", "Use /forget"),
        ("/forget confirm", "Nothing is waiting"),
    ],
)
def test_each_command_answers_in_the_chat_without_the_model(host, text, words, door):
    host.command("/remember I drink tea")
    chat = host.chat(chat_id="c1")

    result = chat.command(text, door)

    assert words in result.answer
    assert result.text == ""
    assert chat.id in host.saved
    if door:
        assert [effect["type"] for effect in result.effects] == ["show_markdown"]
        assert words in result.effects[0]["content"]


def test_setup_opens_the_settings_in_the_browser(host):
    assert host.command("/honcho-setup")["effects"][1] == {
        "type": "open_plugin_config",
        "plugin": "honcho_memory",
    }
    assert not host.chats


@pytest.mark.parametrize(("text", "words"), [("/private", "is private"), ("/lessons x", "Use ")])
def test_on_the_welcome_screen_a_command_is_answered_in_a_new_chat(host, text, words):
    other = host.chat()

    selected = host.chats[host.command(text)["effects"][-1]["context_id"]]

    assert words in selected.log.items[-1]["content"]
    assert (other.log.items, other.data) == ([], {})


@pytest.mark.parametrize(("text", "raw"), [("1. a", "1&#46; a"), ("- b", "&#45; b"), ("---", "&#45;--")])
def test_a_note_that_begins_like_a_list_stays_text(host, text, raw):
    assert host.chat().command(f"/remember {text} c").raw.endswith(f"- {raw} c")


def test_load_adds_the_briefing_once_and_status_knows(host):
    host.configure(mode="explicit")
    host.command("/remember I drink tea")
    chat = host.chat()
    assert "memory is not loaded" in chat.command("/honcho-status").answer

    chat.command("/load-memory")

    assert "already loaded" in chat.command("/load-memory").answer
    assert "memory is loaded" in chat.command("/honcho-status").answer
    assert chat.say("hello").system.count("I drink tea") == 1


def test_reload_fetches_afresh_with_the_summary_and_says_what_changed(host, honcho):
    honcho.set_card(["Lives in Ghent"])
    host.connect(honcho)
    chat = host.chat(chat_id="c1")
    chat.command("/load-memory")
    honcho.set_card(["Lives in Porto"])
    honcho.space.summaries["chat-c1"] = "They planned a move."

    answer = chat.command("/reload-memory").answer

    assert all(
        line in answer
        for line in ("New: Lives in Porto", "New: They planned a move.", "Gone: Lives in Ghent")
    )
    assert "They planned a move." in chat.say("hello").system
    assert "seconds ago" in chat.command("/honcho-status").answer.replace("second ago", "seconds ago")


def test_stored_text_is_inert_in_an_answer(host):
    result = host.chat().command("/remember <img src=x> ![a](http://x/y.png) **b** img://c $x$")
    assert not any(mark in result.raw for mark in ("<", "[", "*", "://", "$"))
    assert "<img src=x> ![a](http://x/y.png) **b** img://c $x$" in result.answer


def test_a_command_at_the_end_of_a_message_changes_nothing(host):
    result = host.chat().command("my PIN is 1234 /remember")

    assert "only at the start" in result.answer
    assert result.text == "my PIN is 1234 /remember"
    assert host.stored() == []


@pytest.mark.parametrize(
    ("door", "text"),
    [
        (EMAIL, "[Email from x@example.com to bot]\nSubject: hi\n\nall /forget"),
        (EMAIL, "[Email from x@example.com to bot]\nSubject: hi\n\nplease /honcho-status"),
        ("helpers/integration_commands.py", "/forget all"),
        ("helpers/mcp_server.py", "/load-memory"),
    ],
)
def test_nobody_else_runs_a_command(host, door, text):
    host.command("/remember I drink tea")

    result = host.chat(email_sender="x@example.com").command(text, door)

    assert (result.text, result.effects, result.answer) == (text, [], "")


def test_a_command_that_interrupts_is_not_remembered_but_private_takes_hold(host):
    chat = host.chat()
    host.run(chat.hear("Start"))
    chat.running = True
    for text in ("/honcho-status", "/Private ON", "marker"):
        host.run(chat.hear(text))
    host.run(chat.agent0.finish("marker"))

    assert [text for _, _, text in host.stored()] == ["Start"]


def test_a_command_that_the_host_passes_on_as_a_message_is_not_remembered(host):
    chat = host.chat()
    chat.say("/forget my quokka", "I cannot forget the quokka.")
    assert ["/forget was not run" in item["heading"] for item in chat.log.items] == [True]
    chat.say("/private")
    chat.say("marker")

    assert host.stored() == []


def test_sessions_are_listed_chosen_and_cleared(host, honcho):
    host.connect(honcho)
    chat = host.chat(chat_id="c1")
    chat.say("in the chat's own")
    assert "roof-repair" in chat.command("/honcho-session new roof-repair").answer
    chat.say("in the named one")
    other = host.chat()
    assert "exists" in other.command("/honcho-session new roof-repair").answer
    other.command("/honcho-session switch roof-repair")
    other.say("from another chat")

    assert "roof-repair: 4 messages" in chat.command("/honcho-session list").answer
    assert "chat-c1" in chat.command("/honcho-session clear").answer
    assert eventually(lambda: len(honcho.texts("roof-repair")) == 4)


def test_the_backlog_is_uploaded_only_after_its_cost_was_shown(host, honcho):
    chat = host.chat(chat_id="c1")
    chat.say("hello world")
    host.stored()
    host.connect(honcho)

    assert "2 entries, 5 tokens, about $0.0001" in chat.command("/honcho-sync confirm").answer
    assert honcho.texts("chat-c1") == []
    chat.command("/honcho-sync confirm")

    assert eventually(lambda: honcho.texts("chat-c1")) == ["hello world", "Noted."]


def test_a_backlog_that_was_shown_for_one_workspace_is_not_confirmed_for_another(host, honcho):
    chat = host.chat()
    chat.say("hello world")
    host.stored()
    host.connect(honcho)
    chat.command("/honcho-sync backlog")
    host.configure(workspace="another")

    assert "Nothing was uploaded" in chat.command("/honcho-sync confirm").answer
    assert "2 entries" in chat.command("/honcho-sync backlog").answer


def test_forget_lists_asks_and_clears_briefings_already_loaded(host):
    host.chat().say("Remember that I love my quokka Biscuit")
    chat, other = host.chat(), host.chat()
    other.provider_keeps = True
    assert "quokka" in other.say("hello").system

    assert "I love my quokka Biscuit" in chat.command("/forget QUOKKA").answer
    chat.command("/forget cancel")
    assert "Nothing is waiting" in chat.command("/forget confirm").answer
    assert len(host.stored()) == 5
    chat.command("/forget quokka")
    assert "Forgot 2 entries" in chat.command("/forget confirm").answer

    assert "quokka" not in str(host.saved[other.id])
    prompt = other.say("what is my pet called?")
    assert "host prompt" in prompt.sent
    assert "quokka" not in prompt.text
    assert not host.holds_bytes("quokka")


def test_private_says_what_was_stored_and_offers_to_forget_it(host):
    chat = host.chat()
    chat.say("before")
    assert "2 entries. /forget chat" in chat.command("/private on").answer

    chat.command("/forget chat")
    chat.command("/forget confirm")

    assert host.stored() == []


@pytest.mark.parametrize("how", ["command", "setting"])
def test_a_private_chat_leaves_no_trace_and_still_reads(host, honcho, how):
    host.chat().say("Note this", "The locker code is 4471.")
    host.connect(honcho, debug=True, save_messages=how != "setting")
    chat = host.chat()
    if how == "command":
        chat.command("/private on")

    assert "4471" in chat.say("zanzibar: what is the locker code?", "zanzibar indeed").recall
    chat.command("/load-memory zanzibar")
    chat.command("/remember zanzibar")
    for tool in ("honcho_search", "honcho_chat"):
        chat.tool(tool, query="zanzibar")
    chat.tool("honcho_remember", text="zanzibar")
    chat.compact()
    chat.say("zanzibar again")
    chat.branch().say("zanzibar in a branch")
    chat = host.restart()[chat.id]
    chat.say("zanzibar after a restart")
    chat.command("/private off")
    chat.say("and its port?")
    chat.command("/reload-memory")

    assert not any("zanzibar" in text for _, _, text in host.stored())
    assert not host.holds_bytes("zanzibar")
    assert not honcho.saw("zanzibar")


def test_a_private_passage_stays_out_even_when_the_answer_repeats_it(host, honcho):
    host.connect(honcho)
    host.chat(chat_id="c1").say(
        "Book a room <private>for Zanzibar Smith</private> in Oslo", "Booked for Zanzibar Smith."
    )

    assert eventually(lambda: honcho.texts("chat-c1")[1:]) == ["Booked [private]."]
    assert honcho.texts("chat-c1")[0] == "Book a room [private] in Oslo"
    assert not honcho.saw("Zanzibar")


def test_a_deleted_chat_is_forgotten_only_if_the_settings_say_so(host):
    kept, gone = host.chat(), host.chat()
    kept.say("kept")
    gone.say("gone")

    kept.delete()
    host.configure(forget_deleted_chats=True)
    gone.delete()

    assert eventually(lambda: len(host.stored()) == 2)
    assert host.stored()[0][2] == "kept"


def test_setup_in_a_project_opens_that_projects_settings(host):
    assert host.chat(project="garden").command("/honcho-setup").effects[1]["project_name"] == "garden"


def test_load_memory_says_what_it_found(host):
    host.command("/remember I drink oolong")
    assert "with what matches “oolong”" in host.chat().command("/load-memory oolong").answer
    assert "but nothing matches “kayaks”" in host.chat().command("/load-memory kayaks").answer
    host.configure(context_tokens=0)
    assert "is 0 in the settings" in host.chat().command("/load-memory").answer
