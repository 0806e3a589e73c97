"""People, projects, private chats and forgetting, in a real Agent Zero."""

import json

import pytest

from support import drivers
from support.real_host import wait_until
from support.rig import holds_bytes
from support.scripted_model import tool_call


def in_project(host, name):
    host.post("projects", {"action": "create", "project": {"name": name, "title": name}})
    chat = host.new_chat()
    host.post("projects", {"action": "activate", "context_id": chat, "name": name})
    return chat


def test_three_people_keep_three_memories(make_host, model, server):
    # On the shared host, what an earlier test left undelivered would follow the new address.
    host = make_host().start()
    host.write_config(url=server.url, workspace=server.workspace)
    host.say(host.new_chat(), "my bike is green")
    chat = drivers.from_telegram(host, 1001, "my bike is red")

    def colours():
        return [colour for colour in ("green", "red") if f"bike is {colour}" in model.last_prompt()]

    drivers.from_telegram(host, 1001, "what colour is my bike?")
    assert colours() == ["red"]
    drivers.from_telegram(host, None, "what colour is my bike?")
    assert colours() == []
    host.say(host.new_chat(), "what colour is my bike?")
    assert colours() == ["green"]

    host.say(chat, "the owner here: my bike is old")
    assert [row[0] for row in host.stored("my bike is")] == ["owner", "telegram:1001", "owner"]
    wait_until(lambda: len(server.sessions()) == 6)
    peers = {item["content"]: item["peer_id"] for name in server.sessions() for item in server.messages(name)}
    assert (peers["my bike is red"], peers["my bike is green"]) == ("telegram-1001", "user")


def test_an_email_is_a_strangers_and_runs_no_command(host, model):
    host.say(host.new_chat(), "/remember My sailing boat is called Petrel")
    switch = {"action": "toggle_plugin", "plugin_name": "_email_integration"}
    host.post("plugins", switch | {"enabled": True})
    try:
        drivers.from_email(host, "Kim <kim@example.com>", "What is the sailing boat called? all /forget")
    finally:
        host.post("plugins", switch | {"enabled": False})

    assert model.prompts
    assert not any("Petrel" in prompt.text for prompt in model.prompts)
    assert host.stored("sailing boat") == [
        ("email:kim@example.com", "user", "Subject: Hello\n\nWhat is the sailing boat called? all /forget")
    ]


def test_nudges_tasks_workers_and_scans_are_nobodys_words(host, model):
    chat = host.new_chat()
    calls = [
        {"tool_name": "call_subordinate", "tool_args": {"message": "wombat for the worker"}},
        {"tool_name": "honcho_search", "tool_args": {"query": "typed by a person"}},
    ]
    model.queue(tool_call("parallel", {"tool_calls": calls, "wait": True}), "wombat from the worker", "Done.")
    host.say(chat, "wombat typed by a person")
    assert "(user, chat-" in model.last_prompt()
    asked = len(model.prompts)

    host.post("nudge", {"ctxid": chat})
    model.wait_for_prompts(asked + 1)
    task = {
        "name": "t",
        "system_prompt": "",
        "prompt": "wombat on a schedule: find the wombat that a person typed",
        "type": "adhoc",
        "timezone": "UTC",
    }
    created = host.post("scheduler_task_create", task)["task"]
    host.post("scheduler_task_run", {"task_id": created["uuid"], "timezone": "UTC"})
    model.wait_for_prompts(asked + 2)
    assert "wombat typed by a person" in model.last_prompt()
    host.post(
        "plugins/_plugin_scan/plugin_scan_start", {"context": host.new_chat(), "text": "wombat in a scan"}
    )
    model.wait_for_prompts(asked + 3)
    assert "<memory-" not in model.last_prompt()

    assert host.stored("wombat") == [("owner", "user", "wombat typed by a person")]
    assert host.stored("Nudged") == []


def test_an_isolated_project_and_moving_a_chat_out_of_it(host, model, server):
    settings = {"url": server.url, "workspace": server.workspace}
    host.write_config(**settings)
    host.say(host.new_chat(), "/remember Outside note about alpacas")
    chat = in_project(host, "sealed")
    config = "usr/projects/sealed/.a0proj/plugins/honcho_memory/config.json"
    host.add_file(config, json.dumps(settings | {"isolated": True, "session_strategy": "project"}))
    host.say(chat, "/remember Inside note about llamas")

    host.say(chat, "what do my notes say?")
    assert ("llamas" in model.last_prompt(), "alpacas" in model.last_prompt()) == (True, False)
    assert wait_until(lambda: server.texts("project-sealed", f"{server.workspace}--sealed"))

    host.post("projects", {"action": "deactivate", "context_id": chat})
    model.queue("The inside note is about llamas.")
    host.say(chat, "say it again")
    sealed = f"{server.workspace}--sealed"
    assert wait_until(lambda: "The inside note is about llamas." in server.texts("project-sealed", sealed))
    host.say(host.new_chat(), "what does the inside note say?")
    assert ("llamas" in model.last_prompt(), "alpacas" in model.last_prompt()) == (False, True)


def test_a_private_chat_leaves_no_trace_through_compaction_and_a_branch(host, model, server):
    host.write_config(url=server.url, workspace=server.workspace, debug=True)
    chat = host.new_chat()
    assert "is private" in host.say(chat, "/private on")
    model.queue("zanzibar, I see")
    host.say(chat, "zanzibar " + "and some more words " * 400)
    branch = {"context": chat, "log_no": host.chat_log(chat)[-1]["no"]}
    host.say(host.post("plugins/_chat_branching/branch_chat", branch)["ctxid"], "zanzibar in the branch")
    host.post(
        "plugins/_chat_compaction/compact_chat",
        {"context": chat, "action": "compact", "use_chat_model": False},
    )
    wait_until(lambda: not any(item["type"] == "user" for item in host.chat_log(chat)))
    wait_until(
        lambda: (
            not next(c for c in host.post("poll", {"context": chat})["contexts"] if c["id"] == chat)[
                "running"
            ]
        )
    )
    host.say(chat, "zanzibar after the compaction")

    assert host.stored("zanzibar") == []
    assert not holds_bytes(host.data, "zanzibar")
    assert not server.saw("zanzibar")


def test_secrets_reach_neither_the_store_nor_honcho(host, model, server):
    host.write_config(url=server.url, workspace=server.workspace)
    host.write_secrets(DB_PASSWORD="velvet-otter")
    chat = host.new_chat()
    model.queue("I used velvet-otter.")

    host.say(chat, "log in with velvet-otter or ghp_" + "a1" * 18 + ", max_tokens=64")

    assert wait_until(lambda: len(texts := server.texts(f"chat-{chat}")) == 2 and texts) == [
        "log in with §§secret(DB_PASSWORD) or [redacted], max_tokens=64",
        "I used §§secret(DB_PASSWORD).",
    ]
    assert not holds_bytes(host.data, "velvet-otter")


@pytest.mark.parametrize("how", ["command", "deleting"])
def test_a_forgotten_chat_leaves_the_store_other_chats_and_honcho(host, model, server, how):
    host.write_config(url=server.url, workspace=server.workspace, forget_deleted_chats=True)
    chat, other = host.new_chat(), host.new_chat()
    host.say(chat, "Remember that I love my quokka Biscuit")
    wait_until(lambda: server.texts(f"chat-{chat}"))
    server.conclude("has a quokka called Biscuit", session=f"chat-{chat}")
    host.say(other, "hello")
    assert "quokka" in model.last_system()

    if how == "command":
        assert "would forget 3 entries" in host.say(chat, "/forget chat")
        assert "Forgot 3 entries" in host.say(chat, "/forget confirm")
    else:
        host.post("chat_remove", {"context": chat})

    wait_until(lambda: not server.texts(f"chat-{chat}") and not server.has_concluded("quokka"), 120)
    wait_until(lambda: not holds_bytes(host.data, "quokka"))
    assert "quokka" not in (host.usr / "chats" / other / "chat.json").read_text()
    host.say(other, "what is my pet called?")
    assert "quokka" not in model.last_prompt()
    wait_until(lambda: "Deletions" not in host.say(other, "/honcho-status"), 120)


def test_forgetting_takes_the_echoes(host, model):
    model.queue("Got it, 7351 for the gym.", "Try 7351.")
    host.say(host.new_chat(), "My locker code is 7351.")
    host.say(chat := host.new_chat(), "What do I type at the gym?")

    assert "repeats “7351”" in host.say(chat, "/forget my locker code")
    host.say(chat, "/forget confirm")

    assert not holds_bytes(host.data, "7351")


def test_neither_memory_keeps_a_private_part_through_a_later_answer(make_host, model):
    def memorised(word):
        return any("worth memorizing" in asked.text and word in asked.text for asked in model.requests)

    host = make_host(builtin_memory=True, embedding="scripted").start()
    host.say(chat := host.new_chat(), "Help me plan the garden")
    wait_until(lambda: memorised("plan the garden"))
    host.say(chat, "/private on")
    host.say(chat, "I was diagnosed with coeliac disease")
    host.say(chat, "/private off")
    host.restart()
    model.queue("You have coeliac disease.", "Dig the sunny beds.")
    host.say(chat, "What did I tell you?")
    host.say(chat, "Which beds first?")

    assert "This answer was left out of memory" in [item["heading"] for item in host.chat_log(chat)]
    assert host.stored("sunny") == [("owner", "assistant", "Dig the sunny beds.")]
    assert not holds_bytes(host.data, "coeliac")
    host.say(host.new_chat(), "Name a hedge plant")
    wait_until(lambda: memorised("hedge plant"))
    assert not memorised("coeliac")


def test_what_was_said_while_saving_was_off_is_not_kept_through_a_later_answer(host, model):
    host.write_config(save_messages=False)
    host.say(chat := host.new_chat(), "I was diagnosed with coeliac disease")
    host.write_config(save_messages=True)
    model.queue("Dig the sunny beds.", "You have coeliac disease.")
    host.say(chat, "Which beds first?")
    host.say(chat, "What shall I cook?")

    assert host.stored("sunny") == [("owner", "assistant", "Dig the sunny beds.")]
    assert not holds_bytes(host.data, "coeliac")
