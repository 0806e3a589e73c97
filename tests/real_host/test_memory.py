"""The main job, in a real Agent Zero: what one chat is told, the next one knows."""

import pytest

from support.real_host import wait_until
from support.scripted_model import prose, tool_call


def test_a_new_chat_is_told_without_honcho(host, model):
    host.say(host.new_chat(), "our release is called Juniper")
    host.say(host.new_chat(), "/remember The orchard is pruned in February")

    chat = host.new_chat()
    host.say(chat, "What is our release called?")

    assert "our release is called Juniper" in model.last_prompt()
    assert model.last_system().count("<memory-briefing>") == 1
    assert "orchard is pruned" in model.last_system()
    assert not [note for note in host.notifications() if note["type"] == "error"]


def test_honcho_gets_exactly_what_was_typed_and_answered(host, model, server):
    host.write_config(url=server.url, workspace=server.workspace)
    chat = host.new_chat()
    model.queue(
        tool_call("notify_user", {"message": "working on it"}),
        tool_call("call_subordinate", {"message": "I want everything in Fortran", "reset": "true"}),
        "Subordinate here: Fortran it is.",
        "The release plan is ready.",
        host.plainly("You are welcome."),
    )

    host.say(chat, "Our next release is called Sequoia, plan it")
    assert "<memory-" not in model.prompts[2].text
    host.say(chat, "thanks, that is what I needed")

    wait_until(lambda: len(server.messages(f"chat-{chat}")) >= 4)
    assert [(message["peer_id"], message["content"]) for message in server.messages(f"chat-{chat}")] == [
        ("user", "Our next release is called Sequoia, plan it"),
        ("agent-zero", "The release plan is ready."),
        ("user", "thanks, that is what I needed"),
        ("agent-zero", "You are welcome."),
    ]
    assert server.sessions() == {f"chat-{chat}"}
    host.say(host.new_chat(), "What is the next release called?")
    assert "called Sequoia" in model.last_prompt()


def test_the_card_and_another_machines_words_reach_the_model(host, model, server):
    server.set_card(["Name: Ada", "Works on: harbour logistics"])
    server.write(
        "chat-elsewhere", "user", "The crane firmware lives in the repo gantry-fw.", hm_origin="laptop"
    )
    host.write_config(url=server.url, workspace=server.workspace, recall_deadline_ms=5000)
    chat = host.new_chat()
    host.say(chat, "/load-memory")

    host.say(chat, "Where does the crane firmware live?")

    assert "Works on: harbour logistics" in model.last_system()
    assert "gantry-fw" in model.last_prompt()


def test_commands_work_over_http_without_the_model(host, model):
    if not host.installation.runs_sent_commands:
        pytest.skip("this Agent Zero runs commands only from the picker")
    host.write_config(mode="explicit")
    chat = host.new_chat()

    assert "Saved as a note" in host.say(chat, "/remember I take my tea without milk")
    assert "memory is not loaded" in host.say(chat, "/honcho-status")
    assert "tea without milk" in host.say(chat, "/load-memory")
    assert "nothing changed" in host.say(chat, "/reload-memory")
    assert "Plugins" in host.say(chat, "/honcho-setup")
    assert "only at the start" in host.say(chat, "I like coffee /remember")

    assert not model.prompts
    assert len([item for item in host.chat_log(chat) if item["type"] == "response"]) == 1 + 6


def test_a_changed_briefing_reaches_a_provider_that_keeps_the_conversation(host, model):
    host.use(api="responses")
    chat = host.new_chat()
    model.queue(prose("One."), prose("Two."), prose("Three."))
    host.say(chat, "first")
    host.say(chat, "second")
    assert model.prompts[-1].body.get("previous_response_id")

    host.say(chat, "/remember The greenhouse door sticks in winter")
    host.say(chat, "/reload-memory")
    host.say(chat, "third")

    assert model.last_prompt().count("<memory-briefing>") == 1
    assert "greenhouse door sticks" in model.last_system()


def test_loaded_memory_survives_a_restart_and_many_chats_cause_one_fetch(make_host, model, server):
    host = make_host()
    host.write_config(mode="explicit")
    host.start()
    chats = [host.new_chat() for _ in range(10)]
    for chat in chats:
        host.say(chat, "/honcho-status")
    host.say(chats[0], "/remember My editor is Helix")
    host.say(chats[0], "/load-memory")

    assert host.stop()
    host.write_config(mode="explicit", url=server.url, workspace=server.workspace)
    host.start()
    host.say(chats[0], "hello again")
    assert "My editor is Helix" in model.last_system()
    host.say(chats[1], "which editor do I use?")
    assert "Helix" not in model.last_prompt()

    assert host.stop()
    host.write_config(url=server.url, workspace=server.workspace)
    server.requests.clear()
    host.start()
    host.say(chats[2], "hello")
    assert len([request for request in server.requests if request.path.endswith("/context")]) == 1


def test_a_broken_core_costs_one_notice_and_no_chat(make_host):
    host = make_host()
    (host.plugin / "helpers" / "honcho_helper.py").write_text("def (")
    host.start()

    assert [host.say(host.new_chat(), "hello") for _ in range(2)] == ["Understood."] * 2

    (notice,) = [note["message"] for note in host.notifications() if note["title"] == "Honcho Memory"]
    assert "Memory is off" in notice
    assert "SyntaxError" in notice
