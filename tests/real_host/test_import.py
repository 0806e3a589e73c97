"""Imports the files that a real Agent Zero wrote, and compares the result with live capture."""

import pytest

from support.real_host import wait_until
from support.rig import Rig
from support.scripted_model import answer, tool_call

LONG = "A long paste. " + " ".join(f"word{number}" for number in range(3000))


def messages(rig):
    rig.memory.upkeep.run_now()
    with rig.memory.store.reading() as db:
        rows = db.execute("SELECT chat, person, role, text FROM entries WHERE kind = 'message'")
        return sorted(map(tuple, rows))


def import_from(rig, path):
    faults = []
    tally = rig.memory.transfer.import_paths(rig.caller(""), [path], faults.append)
    assert not faults
    return tally


def wait_for_rest(host, chat):
    wait_until(lambda: not host.post("poll", {"context": chat, "timezone": "UTC"})["log_progress_active"])


def talk(host, model, api):
    """A chat with everything in it that is nobody's words."""
    host.use(api=api)
    chat = host.new_chat()
    worker = {"tool_name": "call_subordinate", "tool_args": {"message": "Count the cranes", "reset": True}}
    model.queue(
        tool_call("call_subordinate", {"message": "I want everything in Fortran", "reset": "true"}),
        "Subordinate here: Fortran it is.",
        f"The {api} plan is ready.",
        host.plainly("You are welcome."),
        tool_call("parallel", {"tool_calls": [worker], "wait": True}),
        "Worker here: nine cranes.",
        "There are nine.",
        "Your PIN is 4711-secret, noted.",
    )
    host.say(chat, f"Our {api} release is called Sequoia, plan it")
    host.say(chat, "yes")
    host.say(chat, "yes")
    host.say(chat, f"/remember I take my {api} tea without milk")
    host.say(chat, "/honcho-status")
    host.say(chat, "My PIN is <private>4711-secret</private> and password=hunter22")
    host.say(chat, LONG)
    return chat


def interrupt(host, model):
    chat = host.new_chat()
    asked = len(model.prompts)
    model.queue(answer("This answer is never given.", delay=3), answer("Blue it is.", when="make it blue"))
    host.post("message_async", {"context": chat, "text": "Paint the shed red"})
    model.wait_for_prompts(asked + 1)
    host.say(chat, "no, make it blue")


def schedule(host, model):
    asked = len(model.prompts)
    model.queue("The tide is high.")
    task = host.post("scheduler_task_create", {"name": "Tides", "prompt": "Report the tide"})["task"]
    host.post("scheduler_task_run", {"task_id": task["uuid"]})
    model.wait_for_prompts(asked + 1)
    wait_until(lambda: any("tide is high" in item["content"] for item in host.chat_log(task["uuid"])))


def branch_of(host, chat):
    last = host.chat_log(chat)[-1]["no"]
    branch = host.post("plugins/_chat_branching/branch_chat", {"context": chat, "log_no": last})["ctxid"]
    host.say(branch, "Only the branch hears of the lighthouse")
    return branch


def compact(host, chat):
    assert host.post("plugins/_chat_compaction/compact_chat", {"context": chat, "action": "compact"})["ok"]
    wait_until(lambda: any(item["heading"] == "Context compacted" for item in host.chat_log(chat)))
    wait_for_rest(host, chat)
    host.say(chat, "After the compaction we moved to Porto")


def back_up(host, path):
    patterns = {"include_patterns": [f"{host.usr}/chats/**", f"{host.usr}/honcho_memory/**"]}
    response = host.request("POST", "backup_create", json=patterns)
    assert response.content.startswith(b"PK"), response.text
    path.write_bytes(response.content)
    return path


def test_an_import_of_the_hosts_files_equals_live_capture_and_doubles_nothing(make_host, model, tmp_path):
    host = make_host().start()
    first = talk(host, model, "chat")
    second = talk(host, model, "responses")
    host.use(api="chat")
    interrupt(host, model)
    schedule(host, model)
    branch = branch_of(host, first)
    compact(host, second)
    private = host.new_chat()
    host.say(private, "/private on")
    host.say(private, "The marker is xylograph")
    host.say(private, "/private off")
    backup = back_up(host, tmp_path / "backup.zip")
    assert host.stop()

    with Rig(host.root) as live, Rig(tmp_path / "one") as one, Rig(tmp_path / "two") as two:
        captured = messages(live)
        # After the compaction nothing tells what was private, so the answer is left out.
        assert len(captured) == 2 * 10 + 3 + 2 + 1
        import_from(one, host.root)
        import_from(two, backup)
        assert messages(one) == messages(two) == captured
        assert (first, "owner", "user", LONG) in captured
        for marker in ("xylograph", "Fortran", "4711-secret", "hunter22", "cranes", "tide"):
            assert not one.holds_bytes(marker)

        assert import_from(one, backup).added == 0
        assert live.memory.transfer.count_saved_chats() == 8
        assert live.memory.transfer.import_saved_chats(live.caller(""), pytest.fail).added == 0

        # The branch's file repeats the history of the chat that is forgotten.
        for rig in (live, one):
            rig.forget("chat", first)
            assert import_from(rig, host.usr / "chats" / branch / "chat.json").added == 0
            assert import_from(rig, backup).added == 0
            assert messages(rig) == [message for message in captured if message[0] != first]


def test_an_edit_in_the_vault_reaches_the_model_and_forgetting_removes_the_page(host, model, tmp_path):
    host.write_config(vault_path=str(tmp_path / "vault"))
    chat = host.new_chat()
    host.say(chat, "/remember The quayside gate code is on the blue card")
    page = wait_until(lambda: next(tmp_path.glob("vault/*/Subjects/You.md"), None))
    wait_until(lambda: "blue card" in page.read_text())
    page.write_text(page.read_text().replace("blue card", "ochre card"))

    def is_told():
        host.say(host.new_chat(), "Where is the gate code?")
        return "ochre card" in model.last_prompt()

    wait_until(is_told)
    host.say(chat, "/forget quayside")
    host.say(chat, "/forget confirm")
    assert not any("quayside" in path.read_text() for path in tmp_path.glob("vault/**/*.md"))
