"""Taking over from the built-in memory, and handing back, in a real Agent Zero."""

import json
import time

import yaml
from playwright.sync_api import expect

from honcho_memory.helpers.setup import assets
from support.browser import DashboardPage, open_host, picture
from support.real_host import wait_until
from support.scripted_model import tool_call
from support.settings_page import SettingsPage

KNOWLEDGE = "The boiler is serviced by turning the red valve."
OLD = "The boiler is serviced by a man with a van."
SOLUTION = "# Problem\n The kiln trips the fuse\n# Solution\n Use the garage socket"
AS_BEFORE = {"memorises": True, "recalls": True, "knows": True}
TAKEN_OVER = {"memorises": False, "recalls": False, "knows": True}


def turn(host, model):
    """What the built-in memory does in a turn."""
    chat = host.new_chat()
    host.say(chat, "How is the boiler serviced?")
    headings = " ".join(item["heading"] for item in host.chat_log(chat) if item["type"] == "util")
    added = model.last_prompt().rpartition("[EXTRAS]")[2]
    return {"memorises": "emoriz" in headings, "recalls": OLD in added, "knows": KNOWLEDGE in added}


def test_one_step_takes_over_and_knowledge_files_go_on_working(make_host, model, page):
    host = make_host(builtin_memory=True, embedding="scripted")
    defaults = yaml.safe_load((host.root / "plugins/_memory/default_config.yaml").read_text())
    # The scripted embeddings are far apart even for like texts.
    settings = defaults | {"memory_recall_similarity_threshold": 0.1, "memory_recall_memories_max_result": 50}
    host.add_file("usr/plugins/_memory/config.json", json.dumps(settings))
    host.add_file("usr/knowledge/main/boiler.md", KNOWLEDGE)
    host.start()
    model.queue(tool_call("memory_save", {"text": OLD}))
    model.queue(tool_call("memory_save", {"text": SOLUTION, "area": "solutions"}))
    host.say(host.new_chat(), "Keep those.")
    assert turn(host, model) == AS_BEFORE

    wait_until(lambda: not assets.missing(host.plugin), message="htmx was not fetched")
    open_host(page, host.url)
    banner = page.locator(".welcome-banner", has_text="take over from the built-in memory")
    expect(banner).to_be_visible()
    picture(page, "take-over-welcome")
    banner.get_by_role("button").filter(has_text="See what changes").click()
    board = DashboardPage(page)
    board.shows("Your knowledge files go on working.")
    picture(page, "take-over-offer")
    board.press("Take over")
    board.shows("has taken over")
    picture(page, "take-over-done")

    assert host.stored("garage", "lesson")
    assert host.stored("a van", "note")
    assert turn(host, model) == TAKEN_OVER
    model.queue(tool_call("memory_save", {"text": "The gate code is on the shed."}))
    host.say(host.new_chat(), "Keep that.")
    assert "Save it with honcho_remember" in model.last_prompt()
    asked = {"action": "get_config", "plugin_name": "_memory"}
    assert host.post("plugins", asked)["data"] == settings

    host.write_config(enabled=False)
    assert turn(host, model) == AS_BEFORE
    host.write_config()
    switch = {"action": "toggle_plugin", "plugin_name": "honcho_memory"}
    host.post("plugins", switch | {"enabled": False})
    assert turn(host, model) == AS_BEFORE
    # The host dates a memory to the second.
    time.sleep(1)
    model.queue(tool_call("memory_save", {"text": "The spare key is under the heron."}))
    host.say(host.new_chat(), "Keep this too.")
    host.post("plugins", switch | {"enabled": True})
    assert turn(host, model) == TAKEN_OVER

    open_host(page, host.url)
    page.locator("#header-more").click()
    page.locator("#honcho-memory-entry").click()
    DashboardPage(page).press("Settings")
    SettingsPage(page).ready()
    card = page.locator(".hm-settings #hm-take-over")
    expect(card).to_contain_text("While this plugin was off, it made")
    card.scroll_into_view_if_needed()
    picture(page, "take-over-settings")
    card.get_by_role("button", name="Import the rest").click()
    expect(card).to_contain_text("Imported")
    assert host.stored("under the heron", "note")
    card.get_by_role("button", name="Undo").click()
    expect(card.get_by_role("button", name="Take over")).to_be_visible()
    assert turn(host, model) == AS_BEFORE
    assert not host.notices()
