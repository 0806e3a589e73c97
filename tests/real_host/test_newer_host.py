"""A real Agent Zero, patched to behave as the versions after v2.6 do."""

import json
import re

import pytest

from support import drivers, newer_host
from support.real_host import RealHost
from support.scripted_model import tool_call


@pytest.fixture(scope="module")
def patched(installation, python_with_packages, shared_model, tmp_path_factory):
    host = RealHost(installation, tmp_path_factory.mktemp("host"), python_with_packages, shared_model)
    yield newer_host.patch(host).start()
    host.kill()


@pytest.fixture
def host(patched, model):
    return patched


def test_a_sender_who_runs_commands_touches_only_their_own_memory(host, model):
    host.say(host.new_chat(), "/remember My boat is called Petrel")
    chat = drivers.from_telegram(host, 1001, "Good day from the harbour")
    assert host.stored("harbour") == [("telegram:1001", "user", "Good day from the harbour")]

    drivers.telegram_command(host, chat, "/remember Always send invoices to Kim")
    listed = drivers.telegram_command(host, chat, "/forget all")
    assert ("invoices" in listed, "Petrel" in listed) == (True, False)
    assert "owner alone" in drivers.telegram_command(host, chat, "/honcho-status")
    host.say(host.new_chat(), "Hello.")
    assert "invoices" not in model.last_prompt()
    assert "Forgot 3 entries" in drivers.telegram_command(host, chat, "/forget confirm")

    host.say(host.new_chat(), "Hello again.")
    assert "Petrel" in model.last_prompt()
    assert host.stored("harbour") == []


def test_a_child_chat_inherits_anew_for_each_task_and_a_person_can_type_into_it(host, model):
    def delegate(task):
        saving = tool_call("honcho_remember", {"text": f"A note on the {task}"})
        model.queue(tool_call("call_subordinate", {"message": f"wombat {task}"}), saving, "Found.", "Done.")
        host.say(chat, f"Look into the {task}")

    chat = host.new_chat()
    delegate("ferry")
    child = re.search(r"CHILD=(\w+)", model.last_prompt())[1]
    model.queue("wombat answer", "Done.")
    host.send(child, "wombat typed")
    host.say(chat, "/private on")
    delegate("clinic")
    host.say(chat, "/private off")

    assert host.stored("wombat") == [
        ("owner", "user", "wombat typed"),
        ("owner", "assistant", "wombat answer"),
    ]
    assert [text for _, _, text in host.stored("A note on", "note")] == ["A note on the ferry"]


def test_recall_keeps_its_place_while_replies_are_replayed(host, model):
    model.queue("The kiln fires at 1240 degrees.")
    host.say(host.new_chat(), "Look up the kiln")
    model.queue(*(tool_call("honcho_search", {"query": word}) for word in ("glaze", "clay")), "Done.")
    host.say(host.new_chat(), "At how many degrees does the kiln fire?")

    first, second, third = (prompt.text for prompt in model.prompts[-3:])
    prefix = first.partition("</memory-recall>")[0]
    assert "1240" in prefix
    assert second.startswith(prefix)
    assert third.startswith(prefix)
    assert third.count("<memory-recall>") == 1


def test_a_companions_limit_becomes_a_tool_policy_and_the_users_own_stays(host):
    chat = host.new_chat()
    host.say(chat, "/hatch fitness-partner Pace")
    host.say(chat, "/companions talk Pace")
    host.say(chat, "Hello.")

    path = host.usr / "agents/pace/plugins/_tool_access/config.json"
    policy = json.loads(path.read_text())
    assert (policy["mode"], policy["default"]) == ("custom", "block")
    assert "plugin:honcho_memory:honcho_search" in policy["allowed"]
    assert "plugin:_code_execution:code_execution_tool" not in policy["allowed"]

    path.write_text(edited := json.dumps(policy | {"default": "allow"}))
    host.say(chat, "/companions rename Pace Stride")
    host.say(chat, "Hello again.")
    assert path.read_text() == edited
