"""Notes as they are met in a chat."""

import json
import re

from honcho_memory.helpers.base import tokens
from honcho_memory.helpers.base.paths import PLUGIN_DIR
from support.fake_host import TELEGRAM_COMMANDS
from support.rig import eventually
from support.writing import Model

DESCRIPTIONS = [path.read_text("utf-8") for path in sorted(PLUGIN_DIR.glob("prompts/agent.system.tool.*.md"))]


def test_a_note_is_announced_reaches_the_next_chat_and_leaves_this_ones_prompt(host):
    chat = host.chat()
    first = chat.say("sort the list")
    chat.say("good. Never use semicolons.")

    (line,) = eventually(lambda: [item for item in chat.log.items if item["heading"].startswith("New")])

    assert line["heading"] == "New rule: Never use semicolons."
    assert chat.say("and the other list").system == first.system
    assert "to be followed\n- Never use semicolons." in host.chat().say("hello").system


def test_about_lists_each_note_with_its_words(host):
    chat = host.chat()
    assert "Nothing is noted" in chat.command("/about").answer
    chat.say("I live in Leeds.")
    chat.say("Find a <b>gym</b>. We moved to York.")
    chat.say("I prefer aisle seats.")
    eventually(lambda: len(chat.log.items) == 4)

    listed = chat.command("/about york")

    assert re.search(r"We moved to York\. \(\d{4}-\d\d-\d\d, noticed; \w+\)", listed.answer)
    assert all(part in listed.answer for part in ("Who you are", "Find a <b>gym"))
    assert "<b>" not in listed.raw
    assert "aisle" not in listed.answer


def test_about_settles_the_agents_correction(host):
    chat = host.chat()
    chat.command("/remember I'm allergic to penicillin")
    arguments = {"text": "Has no allergies", "replaces": "penicillin"}
    key = re.search(r"/about accept (\w+)", chat.tool("honcho_remember", **arguments))[1]

    assert f"“Has no allergies” (saved by the agent; {key})" in chat.command("/about").answer
    assert "Rejected" in chat.command(f"/about reject {key}").answer
    assert "no allergies" not in chat.command("/about").answer


def test_a_review_keeps_its_numbers_while_it_is_answered(host):
    chat = host.chat()
    for old, new in (("Drives a Volvo", "Drives a Fiat"), ("Takes tea", "Takes mate")):
        chat.command(f"/remember {old}")
        chat.tool("honcho_remember", text=new, replaces=old)

    assert "Nothing was changed" in chat.command("/about accept 1").answer
    assert "2 notes wait" in chat.command("/about review").answer
    assert "Fiat" in chat.command("/about accept 1").answer
    assert "Rejected. The note reads: Takes tea" in chat.command("/about reject 2").answer
    assert "Nothing waits" in chat.command("/about review").answer


def test_the_agent_opens_a_forgets_preview_that_only_the_user_confirms(host):
    host.chat().say("My dog Rex has epilepsy.", "Sorry to hear it.")
    chat = host.chat()

    told = chat.tool("honcho_remember", forget="my dog")
    for word in ("confirm", "all"):
        assert "matches" in chat.tool("honcho_remember", forget=word)

    assert ("only they can confirm" in told, "Rex" in told) == (True, False)
    assert "Rex has epilepsy" in chat.log.items[-1]["content"]
    assert "Rex" in str(host.stored())
    assert "Forgot" in chat.command("/forget confirm").answer
    assert "Rex" not in str(host.stored())


def test_a_rule_from_the_command_line_is_told_in_the_host_too(host, cli):
    assert "New rule" in cli("--data", host.data, "remember", "Always sign as Bo").err
    assert "New rule" not in cli("--data", host.data, "about").err

    host.memory.tick()

    eventually(lambda: "Always sign as Bo" in str(host.notifications))
    assert ")<br>/about undo" in str(host.notifications)


def test_a_stranger_sees_none_of_the_owners_notes_and_spends_nothing(host):
    host.chat().say("I live in Leeds.")
    chat = host.chat(telegram_user_id=1001)

    assert "Leeds" not in str(chat.command("/about", run_by=TELEGRAM_COMMANDS))
    assert "call" not in str(chat.command("/write-up", run_by=TELEGRAM_COMMANDS))


def test_old_chats_are_written_up_on_request_after_the_price_is_shown(host):
    host.configure(chat_notes=False)
    host.chat().say("Move the wiki to heron", "Migrated all forty pages.")
    host.chat().say("capital of Peru?", "Lima.")
    model, chat = Model({"chats": [{"about": "Moving the wiki."}]}), host.chat()
    host.models["utility"].config["name"] = "small"
    host.models["utility"].replies = [lambda asked: model.ask(asked.system, asked.message)] * 2

    assert "2 chats takes 2 calls and about" in chat.command("/write-up confirm").answer
    assert not model.trials
    chat.command("/write-up confirm")

    eventually(lambda: ("owner", "assistant", "Moving the wiki.") in host.stored())
    assert len(model.asked) == 1
    assert "Every chat is written up" in chat.command("/write-up").answer


def test_saved_chats_that_are_not_imported_are_not_called_written_up(host):
    (folder := host.usr / "chats" / "old").mkdir(parents=True)
    (folder / "chat.json").write_text(json.dumps({"log": {"logs": [{"type": "user", "content": "Hello"}]}}))
    assert "does not know 1 saved chat" in host.chat().command("/write-up").answer


def test_the_tools_are_described_in_under_300_tokens_with_their_schemas():
    assert tokens.count("\n".join(DESCRIPTIONS)) < 300
    assert all(json.loads(text.partition("tool_args: ")[2])["properties"] for text in DESCRIPTIONS)


def test_a_tool_is_described_only_where_it_can_work(host, honcho):
    def described(chat):
        prompt = ["\n".join(DESCRIPTIONS)]
        chat.say("hello")
        host.run(host.afire("system_prompt", chat.agent0, system_prompt=prompt, loop_data=None))
        return set(re.findall(r"### honcho_(\w+)", prompt[0]))

    chat = host.chat()
    assert described(chat) == {"search", "session_summary", "remember", "handoff"}
    host.connect(honcho)
    assert "chat" in described(chat)
    chat.command("/private on")
    assert described(chat) == {"search", "session_summary"}
