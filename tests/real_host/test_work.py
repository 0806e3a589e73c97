"""Lessons and handoffs in a real Agent Zero."""

import os
import re

from playwright.sync_api import expect

from support.real_host import wait_until
from support.repository import Repository
from support.rig import holds_bytes
from support.scripted_model import prose, tool_call


def shell(code):
    return tool_call("code_execution_tool", {"runtime": "terminal", "session": 0, "code": code})


def told(host, chat):
    return "\n".join(item["heading"] for item in host.chat_log(chat) if item["type"] in ("info", "warning"))


def test_work_is_resumed_in_a_new_chat_after_a_kill_and_an_outside_commit(make_host, model):
    host = make_host()
    host.write_secrets(REGISTRY_PASS="quokka-registry-77")
    repository = Repository(host.workdir)
    repository.commit("Start the shop")
    host.start()
    first = host.new_chat()
    model.queue(
        tool_call("honcho_handoff", {"action": "start", "title": "Move the build to pnpm"}),
        tool_call("text_editor", {"action": "write", "path": f"{repository.path}/.npmrc", "content": "x=1"}),
        shell("printf 'LESS''ON: printed - by a tool\\n'; oldbuild --login §§secret(REGISTRY_PASS)"),
        tool_call("honcho_handoff", {"tried": "the oldbuild script", "outcome": "fail", "next": ["import"]}),
        "The old script is gone.",
    )
    host.say(first, "Move the build to pnpm.\nLESSON: gotcha: Lock file – never edit it by hand")
    assert "Saved lesson S001" in told(host, first)
    assert "Saved lesson S001" in model.prompts[0].text

    host.kill()
    repository.commit("Bump the base image")
    host.start()
    second = host.new_chat()
    model.queue("I will regenerate the lock file [S001].")
    host.say(second, "Where were we?")

    briefing = re.search(r"<memory-briefing>.*</memory-briefing>", model.last_system(), re.DOTALL)[0]
    print(briefing)
    assert "Move the build to pnpm (open, implementing" in briefing
    assert "FAILED: the oldbuild script" in briefing
    assert "[S001] (gotcha) Lock file – never edit it by hand" in briefing
    assert re.search(r"1 new commit since the last chat: \w+ Bump the base image", briefing)
    assert "1 file uncommitted: .npmrc" in briefing
    assert re.search(
        r"- ran printf .* oldbuild .* \(failed\)\n- wrote \S+\.npmrc \(no error seen\)", briefing
    )
    assert not holds_bytes(host.data, "quokka-registry")
    wait_until(lambda: "1 use" in host.say(second, "/lessons"), 10)
    assert "printed" not in host.say(second, "/lessons")
    assert not [note for note in host.notifications() if note["type"] == "error"]


def test_a_goal_is_mirrored_and_its_completion_asks_for_a_lesson(host, model):
    chat = host.new_chat()
    # Before v2.6 each action is a tool of its own.
    is_one_tool = (host.root / "plugins/_goal/tools/goal.py").exists()
    complete = ("goal", {"action": "complete"}) if is_one_tool else ("update_goal", {"status": "complete"})
    model.queue(tool_call(*complete), "Done.")

    host.say(chat, "/goal Tidy the greenhouse logs")

    wait_until(lambda: "Tidy the greenhouse logs (done" in host.say(chat, "/handoffs all"), 10)
    assert "goal is kept as handoff" in told(host, chat)
    assert "save that now with honcho_remember" in model.last_prompt()


def test_the_reminder_reaches_a_provider_that_keeps_the_conversation(host, model):
    host.use(api="responses")
    host.write_config(lesson_reminder_turns=2)
    chat = host.new_chat()
    model.queue(prose("One."), prose("Two."))

    host.say(chat, "first")
    host.say(chat, "second")

    assert model.prompts[-1].body.get("previous_response_id")
    assert model.last_prompt().count("Reminder: apply your lessons") == 1


def test_the_commands_answers_are_rendered(host, model, page, tmp_path):
    chat = host.new_chat()
    host.say(chat, "LESSON: gotcha: Tags - close every <b> tag\nLESSON: Use *pnpm*\nHANDOFF: Paint the shed")
    name = re.search(r"hf-\w{7}", told(host, chat))[0]
    host.say(chat, f"HANDOFF UPDATE {name}: tried fail - the roller\nHANDOFF UPDATE {name}: oops")
    # The host is shared, so an earlier test may have taken the first id.
    lesson = re.search(r"Saved lesson (S\d+) \(gotcha", told(host, chat))[1]
    for command in (f"/lessons pin {lesson}", "/lessons", "/handoffs", f"/handoffs resume {name}"):
        host.say(chat, command)

    page.set_viewport_size({"width": 1200, "height": 2900})
    page.goto(f"{host.url}/?ctxid={chat}")

    page.get_by_text("Failed: the roller").wait_for()
    expect(page.get_by_text("close every <b> tag (gotcha, 0 uses, pinned)")).to_have_count(2)
    page.screenshot(path=os.environ.get("HONCHO_TEST_SCREENSHOT") or tmp_path / "commands.png")
