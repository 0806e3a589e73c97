"""Notes that make themselves, in a real Agent Zero."""

import json
import re
from contextlib import closing

from honcho_memory import Memory, Origin
from support.real_host import wait_until
from support.scripted_model import UTILITY_MODEL, answer, prose
from support.writing import Model, add


def test_a_rule_is_announced_and_reaches_the_next_chat_but_not_this_ones_cache(host, model):
    chat = host.new_chat()
    host.say(chat, "hello")
    host.say(chat, "good. oh and never use the Oxford comma")
    wait_until(
        lambda: any("New rule: never use the Oxford" in item["heading"] for item in host.chat_log(chat))
    )
    host.say(chat, "go on")
    assert len({prompt.system_text for prompt in model.prompts}) == 1

    host.say(host.new_chat(), "write a sentence")

    assert re.search(r"to be followed\n(- .*\n)*- never use the Oxford comma", model.last_system())
    described = re.findall(r"### (honcho_\w+)\n.*\nInput schema", model.last_system())
    assert described == ["honcho_handoff", "honcho_remember", "honcho_search", "honcho_session_summary"]


def test_a_real_chat_costs_one_call_and_a_trivial_one_none(make_host, model):
    host = make_host()
    host.write_config(chat_notes=True, chat_note_minutes=0.02)
    host.start()
    about, text = "Printing the almanac.", "The almanac is printed at Dunlin Press."
    note = add("printed at Dunlin Press", text, message=2, type="decision", always=True)
    written = {"changes": [note], "chats": [{"chat": 2, "about": about}]}
    model.queue(prose(json.dumps(written), when='"user": "Get the almanac'), model=UTILITY_MODEL)
    host.say(host.new_chat(), "capital of Peru?")
    model.queue(answer("Sent the files to the printer."))
    host.say(host.new_chat(), "Get the almanac printed at Dunlin Press")

    # Looking into the store runs a turn, during which nothing is written up.
    wait_until(lambda: model.write_ups)
    wait_until(lambda: host.stored(text, "note"))

    assert [("almanac" in asked, "Peru" in asked) for asked in model.write_ups] == [(True, True)]
    host.say(host.new_chat(), "hello")
    assert host.stored(about, "chat-note")
    assert text in model.last_system()


def test_written_up_notes_reach_a_new_chat_by_name_and_as_a_total(make_host, model):
    host = make_host()
    said = (
        "my sister Dana has been sober for two years",
        "paid 40 for the physio",
        "physio again, 45 this time",
    )
    fee = {"type": "amount", "unit": "EUR", "labels": ["physio"], "cues": "spent cost"}
    with closing(Memory(host.data, print, background=False)) as memory:
        for number, text in enumerate(said):
            memory.record(memory.caller(Origin(chat=f"old{number}")), "user", text)
        changes = [
            add(said[0], "Dana is sober.", subject="Dana", names=["sister"], cues="wine gift dinner"),
            add(said[1], "Paid 40 EUR for physio.", value=40, **fee),
            add(said[2], "Paid 45 EUR for physio.", value=45, **fee),
        ]
        list(memory.write_ups.write_all(Model(changes).writer))
    host.start()

    for request, wanted in (
        ("a present for my sister?", "Dana is sober."),
        ("how much was physio?", "85 EUR"),
    ):
        host.say(host.new_chat(), request)
        assert wanted in model.prompts[-1].messages[-1][1]
        assert "Dana" in model.last_system()
