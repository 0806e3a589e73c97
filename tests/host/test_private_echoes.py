"""What was said in private is not stored through a later answer."""

import pytest

SUMMARY = "You told me that you have coeliac disease."


@pytest.fixture
def chat(host):
    chat = host.chat(chat_id="c1")
    chat.say("Help me plan the garden", "Start with the beds.")
    chat.command("/private on")
    chat.say("I was diagnosed with coeliac disease", "I am sorry. Avoid wheat, barley and rye.")
    chat.command("/private off")
    return chat


def answers(host):
    return [text for _, role, text in host.stored() if role == "assistant"][1:]


@pytest.mark.parametrize("is_restarted", [False, True])
@pytest.mark.parametrize(
    ("request_", "answer"),
    [
        ("What shall I cook?", SUMMARY),
        ("What shall I cook?", "Nothing with wheat, barley or rye."),
        ("Summarise this chat in German", "Du hast Zöliakie."),
    ],
)
def test_an_answer_that_may_repeat_it_is_left_out_and_that_is_shown(
    host, chat, is_restarted, request_, answer
):
    chat = host.restart()["c1"] if is_restarted else chat
    chat.say(request_, answer)
    chat.say("Which beds first?", "The sunny ones, by the fence.")

    assert answers(host) == ["The sunny ones, by the fence."]
    assert [item.get("heading") for item in chat.log.items].count("This answer was left out of memory") == 1
    assert not host.holds_bytes("coeliac")
    assert "coeliac" not in str(chat.data["honcho_memory"])


def test_after_a_compaction_it_cannot_tell_until_the_chat_is_reset(host, chat):
    chat.compact()
    chat.say("Which beds first?", "The sunny ones.")
    assert "cannot tell" in chat.log.items[-1]["content"]
    assert "Nothing was saved" not in chat.tool("honcho_handoff", action="list")

    chat.reset()
    chat.say("Which beds first?", "The shady ones.")
    assert answers(host) == ["The shady ones."]


def test_a_private_passage_is_known_after_a_restart(host):
    host.chat(chat_id="c1").say("Plan my meals. <private>I have coeliac disease</private>")
    host.restart()["c1"].say("Why rice?", SUMMARY)
    assert not host.holds_bytes("coeliac")


def test_a_branch_and_a_tool_keep_it_out_too(host, chat):
    chat.branch().say("Anything else?", SUMMARY)
    assert "Nothing was saved" in chat.tool("honcho_remember", text="Has coeliac disease")
    assert not host.holds_bytes("coeliac")


def test_the_built_in_memory_does_not_memorise_a_chat_with_a_private_part(host, chat):
    def memorises(agent, plugin="_memory"):
        data = {"args": (plugin, agent), "kwargs": {}, "result": {"memory_memorize_enabled": True}}
        host.fire("_functions/helpers/plugins/get_plugin_config/end", agent, data=data)
        return data["result"]["memory_memorize_enabled"]

    assert not memorises(chat.agent0)
    assert memorises(chat.agent0, "another")
    assert memorises(host.chat().agent0)
    assert memorises(None)


def test_the_built_in_memory_saves_nothing_in_a_chat_with_a_private_part(host, chat):
    assert "Nothing was saved" in chat.agent0.use("memory_save", text="Has coeliac disease")
    assert chat.agent0.use("memory_load", query="diet") == "done"
    assert host.chat().agent0.use("memory_save", text="Likes tea") == "done"
    assert host.tools_run == ["memory_load", "memory_save"]


def test_the_agents_search_for_it_stays_on_this_machine(host, honcho, chat):
    host.connect(honcho)
    for tool in ("honcho_search", "honcho_chat"):
        chat.tool(tool, query="coeliac recipes")
    assert "Start with the beds" in chat.tool("honcho_search", query="coeliac beds")
    chat.tool("honcho_search", query="tulips")

    assert honcho.saw("tulips")
    assert not honcho.saw("coeliac")


def test_what_was_said_while_saving_was_off_is_private_too(host):
    chat = host.chat()
    chat.say("Help me plan the garden", "Start with the beds.")
    host.configure(save_messages=False)
    chat.say("I was diagnosed with coeliac disease", "I am sorry.")
    assert "Nothing was saved" in chat.agent0.use("memory_save", text="Has coeliac disease")
    host.configure(save_messages=True)

    chat.say("Which tulips first?", "The early tulips.")
    chat.say("What shall I cook?", SUMMARY)

    assert answers(host) == ["The early tulips."]


def test_a_passage_in_a_command_that_reaches_the_agent_as_a_message(host):
    chat = host.chat()
    host.run(chat.hear("Plan my meals"))
    chat.running = True
    host.run(chat.hear("/remember no bread <private>I have coeliac disease</private>"))
    host.run(chat.agent0.finish(SUMMARY))

    assert not host.holds_bytes("coeliac")


@pytest.mark.parametrize("is_passage", [False, True])
def test_what_is_said_in_private_to_a_subordinate_in_its_own_chat(host, is_passage):
    child = host.chat(_parallel_parent_context_id=host.chat().id)
    if is_passage:
        child.say("Plan my meals. <private>I have coeliac disease</private>")
    else:
        child.command("/private on")
        child.say("I have coeliac disease")
        child.command("/private off")

    child.say("Why rice?", SUMMARY)

    assert host.holds_bytes("Why rice")
    assert not host.holds_bytes("coeliac")
