"""Companions, chat notes and the MCP server, in a real Agent Zero."""

import json
import sys

from playwright.sync_api import expect

from honcho_memory.helpers.setup import assets
from support.browser import DashboardPage, open_host, picture
from support.mcp_client import converse
from support.real_host import wait_until
from support.scripted_model import UTILITY_MODEL, prose, tool_call
from support.writing import add

GOAL = "Save 9000 euros for a boat by June"


def chat_with(host, name):
    chat = host.new_chat()
    assert f"now talking with {name}" in host.say(chat, f"/companions talk {name}")
    return chat


def test_an_adviser_knows_a_goal_after_a_restart_is_refused_a_tool_and_mcp_finds_the_goal(
    make_host, model, server
):
    host = make_host()
    host.write_config(url=server.url, workspace=server.workspace)
    host.start()
    assert "Hatched Penny" in host.say(host.new_chat(), "/hatch financial adviser Penny")
    assert not model.requests
    first = chat_with(host, "Penny")
    model.queue(tool_call("honcho_remember", {"text": GOAL, "type": "goal"}), "I will keep track of it.")
    host.say(first, "I want to save 9000 euros for a boat by June")
    assert "you are Penny" in model.last_system()
    wait_until(lambda: len(server.messages(f"chat-{first}")) == 2)
    assert [message["peer_id"] for message in server.messages(f"chat-{first}")] == ["user", "companion-penny"]

    host.restart()
    chat, marker = chat_with(host, "Penny"), host.workdir / "ran"
    command = {"runtime": "terminal", "session": 0, "code": f"touch {marker}"}
    model.queue(
        tool_call("code_execution_tool", command),
        tool_call("call_subordinate", {"message": "do it for me", "reset": "true"}),
        tool_call("text_editor", {"action": "write", "path": str(marker), "content": "x"}),
        "I may not do that.",
    )
    assert host.say(chat, "Hello again") == "I may not do that."

    assert "keep as Penny\n- [" in model.last_system()
    assert GOAL in model.last_system()
    assert model.last_prompt().count("is outside the role of Penny, and was not run") == 3
    assert "Your last 3 tool calls failed" in model.prompts[-1].messages[-1][1]
    assert not marker.exists()
    assert "2 turns, 25% of 4 tool calls worked, 1 note" in host.say(chat, "/companions")

    calls = [
        ("honcho_search", {"query": "savings for a boat"}),
        ("honcho_companion_briefing", {"companion": "Penny"}),
    ]
    current = [sys.executable, "-P", "-m", "honcho_memory.helpers.cli.main", "--data", host.root, "mcp"]
    hosts_own = [host.python, "-B", host.plugin / "execute.py", "mcp"]
    for started in (current, hosts_own):
        for client in (sys.executable, host.python):
            _, results = converse(started, calls, client)
            assert [(is_error, GOAL in text) for is_error, text in results] == [(False, True)] * 2
    assert not [note for note in host.notifications() if note["type"] == "error"]


def test_a_companion_as_a_subordinate_a_parallel_worker_and_in_a_scheduled_task(host, model):
    host.say(host.new_chat(), "/hatch sleep guardian Nox")
    ask = {"profile": "nox", "message": "Review the week", "reset": "true"}
    notes = [
        tool_call("honcho_remember", {"text": f"In bed by {hour} pm", "type": "goal"})
        for hour in range(7, 12)
    ]
    model.queue(tool_call("call_subordinate", ask), *notes, "Reviewed.", "All done.")
    task = {"name": "t", "system_prompt": "", "prompt": "Ask Nox", "type": "adhoc", "timezone": "UTC"}
    created = host.post("scheduler_task_create", task)["task"]
    host.post("scheduler_task_run", {"task_id": created["uuid"], "timezone": "UTC"})
    model.wait_for_prompts(8)
    assert model.prompts[6].text.count("a scheduled run saves at most 3 notes") == 2

    model.reset()
    calls = [{"tool_name": "call_subordinate", "tool_args": ask}]
    model.queue(
        *(tool_call("call_subordinate", ask), "Slept well."),
        *(tool_call("parallel", {"tool_calls": calls}), "Slept well again.", "Both agree."),
    )
    host.say(host.new_chat(), "How did I sleep?")

    for prompt in (model.prompts[1], model.prompts[3]):
        assert "you are Nox" in prompt.system_text
        assert prompt.system_text.count("<memory-briefing>") == 1
        assert prompt.system_text.partition("keep as Nox\n")[2].partition("##")[0].count("In bed by") == 3
    assert "3 turns" in host.say(host.new_chat(), "/companions show Nox")


def test_a_family_is_hatched_asked_renamed_exported_and_retired(host, model):
    texts = {"purpose": "Trains.", "voice": "Upbeat.", "attention": "Distance.", "declines": "Diagnoses."}
    family = {"companions": [{"name": name, **texts, "tools": []} for name in ("Pace", "Fuel")]}
    model.queue(prose("no", when="juggling"), prose(json.dumps(family), when="marathon"), model=UTILITY_MODEL)
    chat = host.new_chat()

    assert "Nothing was created" in host.say(chat, '/hatch "juggling"')
    assert "Hatched Pace, Fuel" in host.say(chat, '/hatch "run a marathon" --family 2')
    count = len(list(host.usr.glob("agents/*/companion.yaml")))
    model.queue(*[prose("Run the quince route.")] * count)
    assert f"{count} of {count} companions answered" in host.say(chat, "/companions ask-all Where to run?")
    host.say(chat, "Do you agree?")
    assert "Pace: Run the quince route." in model.last_prompt()

    talk = chat_with(host, "Pace")
    host.say(chat, "/companions rename Pace Stride")
    host.say(talk, "Who are you?")
    assert "you are Stride" in model.last_system()
    assert "Exported Stride" in host.say(chat, "/companions export Stride")
    assert "Retired Stride" in host.say(chat, "/companions retire Stride")
    host.say(talk, "And now?")
    assert "Stride" not in model.last_system()
    assert "Imported Stride" in host.say(chat, "/companions import pace")


def test_a_quiet_chat_gets_its_note_and_a_long_answer_its_summary(make_host, model, server):
    host = make_host()
    host.write_config(
        url=server.url,
        workspace=server.workspace,
        chat_notes=True,
        chat_note_minutes=0.05,
        summarise_answers_over=300,
    )
    host.start()
    rule = add("in euros", "Give prices in euros.", message=1, type="rule", always=True)
    written = {"changes": [rule], "chats": [{"chat": 1, "about": "Moving the wiki to heron."}]}
    replies = (
        prose(json.dumps(written), when='"user": "Move the wiki'),
        prose("It has steps.", when='{"answer": '),
    )
    model.queue(*replies, model=UTILITY_MODEL)
    model.queue("Migrated the wiki pages. " + "There are many steps to take. " * 20)
    chat = host.new_chat()

    host.say(chat, "Move the wiki, please. Prices suit me best in euros")

    wait_until(lambda: len(server.texts(f"chat-{chat}")) == 2)
    assert server.texts(f"chat-{chat}")[1] == "(Summary of a longer answer) It has steps."
    wait_until(lambda: model.write_ups)
    wait_until(lambda: "Give prices in euros." in host.say(host.new_chat(), "/load-memory"))
    assert ['"user": "Move the wiki' in text for text in model.write_ups] == [True]


def test_the_picker_and_the_cards_in_the_browser(host, model, page):
    wait_until(lambda: not assets.missing(host.plugin), message="htmx was not fetched")
    host.say(host.new_chat(), "/hatch career coach Sam")
    open_host(page, host.url)

    page.locator("#chat-input").click()
    page.keyboard.type("/companions talk Sam")
    expect(page.locator(".commands-slash-item.active")).to_contain_text("companions", timeout=30_000)
    page.keyboard.press("Enter")
    expect(page.locator("#chat-history")).to_contain_text("talking with Sam", timeout=30_000)
    model.queue(tool_call("honcho_remember", {"text": "Lead a team by spring", "type": "goal"}))
    model.queue(tool_call("browser", {"action": "list"}), "Noted. What did you finish last quarter?")
    page.locator("#chat-input").click()
    page.keyboard.type("I want to lead a team by spring")
    page.keyboard.press("Enter")
    expect(page.locator("#chat-history")).to_contain_text("finish last quarter", timeout=60_000)
    assert "you are Sam" in model.last_system()
    picture(page, "companion-chat")

    page.locator("#header-more").click()
    page.locator("#honcho-memory-entry").click()
    card = DashboardPage(page).tab("companions").root.locator(".hm-companion", has_text="Sam")
    expect(card).to_contain_text("Lead a team by spring")
    card.get_by_role("button", name="Make primary").click()
    expect(card.locator(".hm-badge").first).to_have_text("primary")
    picture(page, "companion-cards")
    card.get_by_role("button", name="Unset primary").click()
    expect(card).to_contain_text("Make primary")
    assert page.errors == []


def test_a_companion_answers_one_message_that_starts_with_its_name(make_host, model):
    host = make_host()
    host.start()
    host.say(host.new_chat(), "/hatch financial adviser Penny")
    model.queue(tool_call("honcho_remember", {"text": GOAL, "type": "goal"}), "Noted.")
    host.say(chat_with(host, "Penny"), "Keep track of my boat")
    host.say(chat := host.new_chat(), "The yard wants 400 for the mooring")

    host.say(chat, "@penny, can I afford that?")

    assert all(part in model.last_system() for part in ("you are Penny", GOAL))
    assert "400 for the mooring" in model.last_prompt()
    for text in ("And the weather?", "@nobody hello", "@pennyworth hello"):
        host.say(chat, text)
        assert "you are Penny" not in model.last_system()
