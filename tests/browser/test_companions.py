"""Companions' cards and the sources of a note, in Chromium."""

import json

import pytest
from playwright.sync_api import expect

from honcho_memory.helpers.base.writer import Writer
from honcho_memory.helpers.companions.hatching import HatchRequest
from support import browser
from support.browser import DashboardPage
from support.writing import write_up

HOSTILE = '<img src=x onerror="alert(1)" x-init="alert(2)">'


def answering(answer):
    return Writer(lambda instructions, message: json.dumps(answer), 100_000)


@pytest.mark.parametrize("width", [390, 1280])
def test_each_companion_has_a_card(rig, console, chromium, width):
    with browser.open_page(chromium, width) as page:
        page.goto(console.link)
        board = DashboardPage(page).tab("companions")
        board.shows("No companions yet")
        role = {"name": "Pace", **dict.fromkeys(("purpose", "voice", "attention", "declines"), HOSTILE)}
        for wish in (HatchRequest("financial-adviser", name="Penny"), HatchRequest(purpose="running")):
            rig.memory.companions.hatch(rig.caller(), wish, lambda: answering(role))
        rig.memory.remember(rig.caller(companion="penny"), f"Save for a boat {HOSTILE}", "goal")
        rig.memory.remember(rig.caller(companion="penny", sender="telegram:1001"), "A stranger's debt")
        rig.memory.companions.count_turn(rig.caller(companion="penny"), 4, 1)

        [penny] = [
            each for each in rig.memory.companions.cards(rig.caller()) if each.companion.key == "penny"
        ]
        card = board.tab("companions").root.locator(".hm-companion", has_text="Penny")
        expect(card.locator(".hm-record dd")).to_have_text(
            ["1", "75%", "1", "–", penny.record.mood, penny.record.confidence]
        )
        assert card.get_by_role("img", name="Portrait of Penny").text_content() == penny.portrait
        expect(card.locator("li")).to_have_text([f"goal Save for a boat {HOSTILE}"])
        board.press("Make primary", card)
        expect(card.locator(".hm-badge").first).to_have_text("primary")

        assert "primary companion Penny" in rig.briefing()
        assert board.root.locator("img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.errors == []


def test_a_chats_note_shows_its_messages_and_can_be_edited(rig, console, page):
    rig.configure(chat_notes=True)
    rig.say(f"Move the wiki {HOSTILE}")
    rig.say("The DNS is still to do", role="assistant")
    write_up(rig, chats=[{"about": "Moving house."}])
    page.goto(console.link)
    board = DashboardPage(page).tab("search")
    page.locator("#hm-kind").select_option("chat-note")
    expect(board.texts).to_have_text(["Moving house."])

    board.press("drawn from 2 messages")
    expect(board.root.locator(".hm-question dd").first).to_have_text(f"Move the wiki {HOSTILE}")
    board.press("Edit")
    page.get_by_label("Text").fill("Moving the wiki.")
    board.press("Save")

    expect(board.texts).to_have_text(["Moving the wiki."])
    assert "Moving the wiki." in rig.texts()
