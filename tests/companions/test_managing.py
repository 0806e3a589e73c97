import json
import re
from dataclasses import replace

import pytest

from honcho_memory import Origin
from support.fake_host import WEB

GOAL = "Save 9000 euros for a boat by June"


@pytest.fixture
def exported(host, penny):
    penny.say("hello")
    penny.tool("honcho_remember", text=GOAL, type="goal")
    assert "with 1 note" in penny.command("/companions export Penny").answer
    return host.usr / "exports/penny.companion.json"


def test_without_companions_every_verb_says_what_to_do(host):
    chat = host.chat()

    for verb in ("", "show x", "talk x", "ask-all why?", "primary x", "export x", "retire x"):
        assert "/hatch lists the roles" in chat.command(f"/companions {verb}").answer
    assert "Use /companions" in chat.command("/companions dance").answer


def test_show_tells_role_tools_and_goals(penny):
    penny.tool("honcho_remember", text=f"{GOAL} <img src=x>", type="goal")

    shown = penny.command("/companions show financial adviser")

    assert all(part in shown.answer for part in ("Declines: Moving money", "search_engine", f"Goal: {GOAL}"))
    assert "<img" not in shown.raw
    assert "Name one of the companions: Penny." in penny.command("/companions show Peny").answer


def test_talk_switches_this_chat_or_opens_one(host, penny):
    penny.tool("honcho_remember", text=GOAL, type="goal")
    chat = host.chat()
    assert "keep as Penny" not in chat.say("hello").system

    chat.command("/companions talk PENNY", door=WEB)
    assert "keep as Penny" in chat.say("hello").system
    chat.command("/companions talk none")
    assert "Penny" not in chat.say("hello").system

    effect = host.command("/companions talk penny")["effects"][-1]
    assert effect["type"] == "select_chat"
    assert host.chats[effect["context_id"]].config.profile == "penny"


def test_the_primarys_goals_open_every_new_chat(host, penny):
    penny.tool("honcho_remember", text=GOAL, type="goal")
    penny.command("/hatch strategist")
    penny.command("/companions primary Penny")

    for profile in ("agent0", "strategist"):
        heading = (
            host.chat(profile=profile).say("hello").system.partition("<memory-briefing>")[2].split("\n")[2]
        )
        assert heading == "## Their goals, kept by their primary companion Penny"

    penny.command("/companions primary none")
    assert "Penny" not in host.chat().say("hello").system


def test_rename_keeps_memory_chats_and_the_users_additions(host, penny):
    penny.tool("honcho_remember", text=GOAL, type="goal")
    penny.command("/hatch strategist Max Planner")
    prompt = host.usr / "agents/penny/prompts/agent.system.main.specifics.md"
    prompt.write_text(prompt.read_text() + "Always answer in Dutch.")

    assert "is taken" in penny.command("/companions rename Penny Max Planner").answer
    assert "a name has" in penny.command("/companions rename Penny <x>").answer
    assert "Penny is now Goldie Locks" in penny.command("/companions rename penny to Goldie Locks").answer
    assert "is now Max" in penny.command("/companions rename strategist Max").answer

    system = host.chat(profile="penny").say("hello").system
    assert all(part in system for part in ("you are Goldie Locks", "keep as Goldie Locks", GOAL, "Dutch"))
    assert "Goldie Locks" in prompt.read_text()
    assert "Nothing was created" in penny.command("/hatch organiser Goldie Locks").answer


def test_retire_loses_nothing(host, penny):
    penny.tool("honcho_remember", text=GOAL, type="goal")
    penny.command("/companions primary Penny")

    assert "Retired Penny" in penny.command("/companions retire Penny").answer
    assert penny.config.profile == "agent0"
    assert GOAL in host.chat().say("hello").system
    assert "no companions" in penny.command("/companions").answer

    (host.usr / "retired_companions/penny").rename(host.usr / "agents/penny")
    assert "Penny (financial-adviser): 0 turns, no tool calls, 1 note" in penny.command("/companions").answer


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_export_restores_it_on_a_machine_that_never_knew_it(host, exported, encoding):
    exported.write_bytes(exported.read_text().replace("\n", "\r\n").encode(encoding))
    host.command("/companions retire Penny")
    host.stop()
    host.data.rename(host.usr / "elsewhere")

    answer = host.chat().command(f"/companions import {exported}").answer

    assert "Penny (financial-adviser): 1 turn, no tool calls, 1 note" in answer
    assert GOAL in host.chat(profile="penny").say("hello").system


def test_an_import_keeps_a_notes_author_and_dates(host, penny):
    penny.tool("honcho_remember", text="Always buy index funds until 2099-01-31", type="rule")
    for command in ("export Penny", "import penny.companion.json Other"):
        penny.command(f"/companions {command}")

    [page] = host.memory.about(host.memory.caller(host.origin())).values()

    assert [(each.author, each.note.data.get("until")) for each in page] == [
        ("saved by the agent", "2099-01-31")
    ] * 2


def test_an_import_overwrites_nothing_and_doubles_nothing(host, penny, exported):
    before = host.stored()
    assert "is taken" in penny.command("/companions import penny").answer
    assert host.stored() == before

    assert "1 note" in penny.command("/companions import penny.companion.json Second Penny").answer
    assert penny.command("/companions").answer.count("1 note") == 2


def test_an_import_does_not_bring_back_what_was_forgotten(host, penny, exported):
    for command in ("/forget boat", "/forget confirm", "/companions import penny.companion.json Other"):
        penny.command(command)

    assert not host.holds_bytes("boat")


def test_an_export_leaves_out_other_people_and_isolated_projects(host, penny):
    host.configure("secret", isolated=True)
    host.chat(profile="penny", project="secret").tool("honcho_remember", text="The vault code")
    host.chat(profile="penny", telegram_user_id=1001).tool("honcho_remember", text="A stranger's debt")

    assert "with 0 notes" in penny.command("/companions export Penny").answer


def test_a_damaged_file_is_refused_whole(host, penny, exported):
    whole = json.loads(exported.read_text())
    entry = whole["entries"][0]
    damaged = [
        *("", "[", "[]", "[" * 100_000),
        *(json.dumps(whole | change) for change in ({"version": 2}, {"companion": {}}, {"entries": 3})),
        *(
            json.dumps(whole | {"entries": [entry, entry | change]})
            for change in ({"kind": "message"}, {"time": float("nan")}, {"key": ""}, {"calls": "x"})
        ),
    ]
    before = host.stored()

    for text in damaged:
        exported.write_text(text)
        assert "Nothing was imported from" in penny.command(f'/companions import "{exported}" Other').answer
    assert "no file" in penny.command(f"/companions import {'x' * 5_000}").answer
    assert host.stored() == before
    assert not (host.usr / "agents/other").exists()


def test_ask_all_gives_each_its_own_memory_and_survives_a_failure(host, penny):
    penny.tool("honcho_remember", text=GOAL, type="goal")
    host.set_secrets(BANK="hunter2hunter2")
    chat = host.chat()
    for command in ("/hatch strategist", "/hatch organiser"):
        chat.command(command)

    def reply(asked):
        if "you are Organiser" in asked.system:
            raise OSError
        return "**Wait** a year." if "keep as Penny" in asked.system else "Buy it."

    host.models["chat"].replies += [reply] * 3
    shown = chat.command("/companions ask-all Buy the boat with hunter2hunter2?")

    assert "2 of 3 companions answered" in shown.answer
    assert "Organiser: The chat model failed" in shown.answer
    assert "### Penny\n\n**Wait** a year.\n\n### Strategist\n\nBuy it." in shown.raw
    assert {asked.message for asked in host.models["chat"].asked} == {"Buy the boat with §§secret(BANK)?"}
    assert "Strategist: Buy it." in chat.agent0.history[-1]["content"]["tool_result"]
    assert ("owner", "assistant", "Buy it.") in host.stored()


def test_ask_all_keeps_to_privacy(host, penny):
    host.models["chat"].replies.append("A quince answer")
    penny.command("/private on")

    assert "quince" in penny.command("/companions ask-all about quinces").answer
    assert host.stored() == []
    assert "a chat of your own" in host.chat(telegram_user_id=1001).command("/companions ask-all why?").answer


def test_ask_all_stores_no_answer_that_repeats_a_private_passage(host, penny):
    host.models["chat"].replies.append("With lupus, keep a larger reserve.")

    shown = penny.command("/companions ask-all How much should I save? <private>I have lupus</private>")
    penny.say("And for the rent?", "Lupus changes nothing there.")

    assert "larger reserve" in shown.answer
    assert not host.holds_bytes("lupus")


def portrait(chat, name):
    return chat.command(f"/companions show {name}").raw.split("```")[1]


def test_shuffle_gives_a_new_name_and_voice_and_keeps_the_memory(host, penny):
    penny.tool("honcho_remember", text=GOAL, type="goal")

    name = re.search(r"Penny is now (\w+),", penny.command("/companions shuffle Penny").answer)[1]

    system = host.chat(profile="penny").say("hello").system
    assert name != "Penny"
    assert all(part in system for part in (f"you are {name}", "Shows the sums", "Moving money", GOAL))
    assert "Calm and exact" not in system


def test_the_portrait_goes_by_name_and_role(penny):
    penny.command("/hatch financial adviser Bob")
    penny.command("/hatch organiser Olga")

    first, second, third = (portrait(penny, name) for name in ("Penny", "Bob", "Olga"))

    assert first == portrait(penny, "Penny") != second
    assert first.split()[0] == second.split()[0] != third.split()[0]


@pytest.mark.parametrize(
    ("failures", "told"),
    [
        ([], "Mood: curious. Confidence: untried."),
        ([0] * 8, "Mood: cheerful. Confidence: high."),
        ([0, 1] * 4, "Mood: calm. Confidence: fair."),
        ([0] * 10 + [2] * 4, "Mood: troubled. Confidence: fair."),
        ([2] * 4, "Mood: troubled. Confidence: low."),
    ],
)
def test_mood_and_confidence_follow_the_record(host, penny, failures, told):
    caller = host.memory.caller(Origin(chat="earlier", profile="penny"))
    for failed in failures:
        host.memory.companions.count_turn(replace(caller, companion="penny"), 2, failed)

    assert told in penny.command("/companions show Penny").answer
