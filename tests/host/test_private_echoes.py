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
