"""The card on the host's welcome screen, and its one click."""

import json
import threading

import pytest

from honcho_memory.helpers.services import import_offer
from honcho_memory.helpers.transfer.transfer import Transfer
from honcho_memory.helpers.web import welcome
from support.rig import eventually
from support.writing import Model, add, texts


def save(rig, chat, text):
    logs = [{"type": "user", "content": text, "timestamp": rig.now - 60}]
    (rig.usr / "chats" / chat).mkdir(parents=True)
    (rig.usr / "chats" / chat / "chat.json").write_text(json.dumps({"id": chat, "log": {"logs": logs}}))


def card(rig, button):
    return eventually(lambda: (found := welcome.card(rig.memory)).get("cta_text") == button and found)


@pytest.fixture
def model(rig):
    model = Model([add("keep bees", "Keeps bees.")])
    rig.memory.scheduler.models = lambda scope: model.writer
    save(rig, "old", "We keep bees.")
    return model


def test_the_card_states_the_cost_and_its_click_counts_once(rig, ask, model, mocker):
    def held(*arguments):
        gate.wait(20)
        return real(*arguments)

    assert "Writing up 1 chat takes 2 calls and about" in card(rig, "Import and write up")["html"]
    rig.memory.scheduler.finish("owner")
    assert (model.trials, rig.rows("SELECT key FROM entries")) == (0, [])
    gate, real = threading.Event(), Transfer.import_saved_chats
    imports = mocker.patch.object(Transfer, "import_saved_chats", autospec=True, side_effect=held)
    asked = mocker.spy(rig.memory.scheduler, "ask_for_all")

    for _ in range(2):
        welcome.begin(rig.memory, rig.caller())
    assert "being imported" in card(rig, "Show progress")["html"]
    gate.set()
    eventually(lambda: "1 chat left" in welcome.card(rig.memory)["html"])
    welcome.begin(rig.memory, rig.caller())
    rig.memory.scheduler.finish("owner")
    card(rig, "See what it knows")
    welcome.begin(rig.memory, rig.caller())

    assert (imports.call_count, asked.call_count, texts(rig)) == (1, 1, ["Keeps bees."])
    assert eventually(lambda: "Keeps bees." in ask("write-up", polled="yes"))
    assert welcome.card(rig.memory) == {}


def test_there_is_no_button_until_the_cost_is_known_and_a_live_chat_does_not_renew_it(rig, model, mocker):
    gate, real = threading.Event(), import_offer.cost
    cost = mocker.patch.object(
        import_offer, "cost", side_effect=lambda *asked: gate.wait(20) and real(*asked)
    )

    assert "Working out" in card(rig, "")["html"]
    gate.set()
    card(rig, "Import and write up")
    save(rig, "c1", "We keep hens.")
    rig.say("We keep hens.")
    card(rig, "Import and write up")

    assert cost.call_count == 1


def test_with_write_ups_off_the_card_only_opens_the_dashboard(rig, model):
    rig.configure(chat_notes=False)

    assert card(rig, "Import chats")["cta_action"].endswith("main.html")
