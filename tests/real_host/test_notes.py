"""Notes that make themselves, in a real Agent Zero."""

import json
import re
import runpy
from pathlib import Path

import pytest

from support.real_host import wait_until
from support.scripted_model import UTILITY_MODEL, answer, prose

KNOWING = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/knowing.py"))


def test_a_rule_is_announced_and_reaches_the_next_chat_but_not_this_ones_cache(host, model):
    chat = host.new_chat()
    host.say(chat, "hello")
    host.say(chat, "good. oh and never use the Oxford comma")
    wait_until(lambda: any("Noted: never use the Oxford" in item["heading"] for item in host.chat_log(chat)))
    host.say(chat, "go on")
    assert len({prompt.system_text for prompt in model.prompts}) == 1

    host.say(host.new_chat(), "write a sentence")

    assert re.search(r"to be followed\n(- .*\n)*- never use the Oxford comma", model.last_system())
    described = re.findall(r"### (honcho_\w+)\n.*\nInput schema", model.last_system())
    assert described == ["honcho_handoff", "honcho_remember", "honcho_search", "honcho_session_summary"]


def test_a_real_chat_costs_one_call_and_a_trivial_one_none(host, model):
    host.write_config(chat_note_minutes=0.02)
    note = {"type": "decision", "text": "The almanac is printed at Dunlin Press.", "messages": [1]}
    written = {"context": "Printing the almanac.", "notes": [note]}
    model.queue(prose(json.dumps(written), when='"number": 1'), model=UTILITY_MODEL)
    host.say(host.new_chat(), "capital of Peru?")
    model.queue(answer("Sent the files to the printer."))
    host.say(host.new_chat(), "Get the almanac printed at Dunlin Press")

    wait_until(lambda: host.stored("Dunlin", "note"))

    asked = [each.text for each in model.requests if "note of a chat" in each.text]
    assert [("almanac" in text, "Peru" in text) for text in asked] == [(True, False)]
    host.say(host.new_chat(), "hello")
    assert all(text in model.last_system() for text in (written["context"], note["text"]))


@pytest.mark.xfail(reason="What is said offhand needs a language model to become a note.")
def test_half_a_year_of_chats(make_host, model, cli, tmp_path):
    host = make_host()
    (path := tmp_path / "chats.jsonl").write_text("\n".join(map(json.dumps, KNOWING["half_year_lines"]())))
    assert cli("--data", host.data, "import", path).status == 0
    host.start()
    # The host's clock is not that of the chats.
    cases = [case for case in KNOWING["requests"]("requests") if not re.search("last week|letzte", case[1])]

    wrong = []
    for _, request, checks in cases:
        host.say(host.new_chat(), request)
        briefing = re.search(r"(?s)<memory-briefing>.*</memory-briefing>", model.last_system())[0]
        recall = "".join(
            re.findall(r"(?s)<memory-recall>.*</memory-recall>", model.prompts[-1].messages[-1][1])
        )
        print(f">>> {request}\n{recall}")
        wrong += [] if KNOWING["is_right"](checks, briefing, recall) else [request]

    assert len(wrong) <= len(cases) // 10, wrong
