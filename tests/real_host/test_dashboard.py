"""The dashboard's main flows, in a real Agent Zero."""

import json
import os
import re
from contextlib import closing

import httpx
import pytest
from playwright.sync_api import expect

from honcho_memory.helpers.cli.serve import add_examples
from honcho_memory.helpers.honcho_helper import Memory
from honcho_memory.helpers.setup import assets
from support.browser import DashboardPage, open_host, picture, violations
from support.real_host import wait_until
from support.scripted_model import UTILITY_MODEL, prose, tool_call
from support.settings_page import SettingsPage
from support.writing import PASSING, add

VIEW = "plugins/honcho_memory/page?view=overview"


def from_sidebar(page, host):
    wait_until(lambda: not assets.missing(host.plugin), message="htmx was not fetched")
    open_host(page, host.url)
    page.locator("#header-more").click()
    page.locator("#honcho-memory-entry").click()
    return DashboardPage(page)


def test_one_click_on_the_welcome_card_ends_on_what_memory_knows_and_a_login_guards_the_views(
    make_host, model, page
):
    host = make_host(plugin=False).start()
    host.say(host.new_chat(), "I love my canoe Wigeon.")
    host.stop()
    host.copy_plugin()
    written = {
        "changes": [add("my canoe Wigeon", "Owns the canoe Wigeon.", message=1, always=True)],
        "chats": [],
    }
    replies = (
        prose(json.dumps(PASSING), when="Ghent"),
        prose(json.dumps(written), delay=4, when='"message": 1'),
    )
    model.queue(*replies, model=UTILITY_MODEL)
    host.start()
    wait_until(lambda: not assets.missing(host.plugin), message="htmx was not fetched")
    open_host(page, host.url)
    card = page.locator(".welcome-banner", has_text="Honcho Memory")
    expect(card).to_contain_text("Writing up 1 chat takes 2 calls and about", timeout=60_000)
    picture(page, "first-install")
    assert not any("Ghent" in request.text for request in model.requests)
    card.get_by_role("button", name="Import and write up").dblclick(delay=80)
    DashboardPage(page).shows("1 chat left")
    picture(page, "first-install-progress")
    expect(DashboardPage(page).root.get_by_text("Your chats are written up")).to_be_visible(timeout=60_000)
    expect(page.get_by_text("Owns the canoe Wigeon.")).to_be_in_viewport()
    picture(page, "first-install-done")
    page.keyboard.press("Escape")
    expect(card).to_have_count(0)
    expect(page.locator(".hm-dashboard")).to_have_count(0)
    open_host(page, host.url)
    expect(page.locator(".welcome-composer")).to_be_visible()
    assert sum('"message": 1' in request.text and "Wigeon" in request.text for request in model.requests) == 1

    host.say(host.new_chat(), "Hello.")
    assert "Owns the canoe Wigeon." in model.last_system()
    assert page.errors == []

    # Last, and in this host of the test's own, as it locks the tests out.
    settings = host.post("settings_get")["settings"]
    host.post("settings_set", {"settings": settings | {"auth_login": "ada", "auth_password": "of-a-test"}})
    assert host.request("POST", VIEW).headers["Location"].startswith("/login")


def test_what_is_edited_or_forgotten_leaves_open_chats(host, model, page):
    chat = host.new_chat()
    board = from_sidebar(page, host).tab("memory")
    board.add("My kayak is called Zanzibarth.")
    host.say(chat, "Hello.")
    assert "Zanzibarth" in model.last_system()

    note = board.item("kayak")
    board.press("Edit", note)
    expect(page.get_by_label("Text", exact=True)).to_be_focused()
    page.keyboard.press("Escape")
    board.press("Edit", note)
    page.get_by_label("Text", exact=True).fill("My kayak is called Merganser.")
    board.press("Save")
    board.shows("Merganser")
    assert "Zanzibarth" not in (host.usr / "chats" / chat / "chat.json").read_text()
    host.say(chat, "Hello again.")
    assert "Merganser" in model.last_system()

    board.press("Forget", note)
    board.press("Yes, forget")
    board.shows("Forgot 1 entry")
    assert "Merganser" not in (host.usr / "chats" / chat / "chat.json").read_text()
    host.say(chat, "And again.")
    assert "Merganser" not in model.last_system()
    assert page.errors == []


def test_the_preview_is_what_the_model_then_reads(host, model, page):
    earlier = host.new_chat()
    host.say(earlier, "I live in Leeds.")
    host.say(earlier, "The greenhouse thermostat is set to 19 degrees.")
    board = from_sidebar(page, host).tab("preview")
    question = "What is the greenhouse thermostat set to?"
    page.locator("#hm-message").fill(question)
    board.press("Show what it gets")
    expect(page.locator("#hm-recall pre")).to_contain_text("19 degrees")
    recall, briefing = page.locator(".hm-dashboard pre").all_text_contents()

    chat = host.new_chat()
    host.say(chat, question)
    assert briefing in model.last_system()
    assert recall in [item["content"] for item in host.chat_log(chat)]


def test_the_plugin_list_opens_it_and_an_entry_opens_its_chat(host, page):
    chat = host.new_chat()
    markup = 'A bittern <b x-init="window.ran = 1" hx-post="/ran" hx-trigger="load">boomed</b>'
    host.say(host.new_chat(), f"/remember {markup}")
    host.say(chat, "The bittern nests in the reeds.")
    open_host(page, host.url)
    page.evaluate("void openModal('components/plugins/list/plugin-list.html')")
    card = page.locator(".plugin-card", has_text="Honcho Memory")
    expect(card.locator(".plugin-thumb")).to_have_js_property("naturalWidth", 256)
    card.get_by_role("button", name="Open").click()
    board = DashboardPage(page).tab("search")
    # Until then the tab lists the same entries in another order.
    with page.expect_response(re.compile("view=results")):
        page.locator("#hm-words").fill("bittern")
    board.shows(markup)
    assert page.evaluate("window.ran") is None

    board.press("open in Agent Zero", board.item("nests in the reeds").first)
    expect(page.locator(".modal.show")).to_have_count(0)
    expect(page.locator("#chat-history")).to_contain_text("The bittern nests in the reeds.")
    assert page.errors == []


def test_a_file_goes_in_and_the_export_comes_out(host, page):
    host.new_chat()
    board = from_sidebar(page, host).tab("transfer")
    line = b'{"chat": "old", "role": "user", "text": "The avocet has an upturned bill."}\n'
    page.get_by_label("File to import").set_input_files({"name": "a.jsonl", "mimeType": "", "buffer": line})
    board.press("Check file")
    board.press("Import")
    board.shows("Imported 1 message.")
    with page.expect_download() as download:
        board.press("Download the export")
    assert "avocet" in download.value.path().read_text()


@pytest.mark.skipif(not os.environ.get("HONCHO_TEST_URL"), reason="set HONCHO_TEST_URL to a real Honcho")
def test_honcho_is_connected_from_the_dashboard_and_gets_the_backlog(host, page):
    chat = host.new_chat()
    host.say(chat, "The curlew returns in March.")
    url, workspace = os.environ["HONCHO_TEST_URL"], f"dashboard-{os.urandom(4).hex()}"
    board = from_sidebar(page, host)
    board.press("Settings")
    settings = SettingsPage(page).ready()
    settings.set(url=url, workspace=workspace)
    settings.press("Save")
    board.shows(f"Connected to {url}")
    page.get_by_role("button", name="Upload for about $").click()
    # Read from the session, since Honcho's search lags behind while it is busy.
    session = f"{url}/v3/workspaces/{workspace}/sessions/chat-{chat}/messages/list"
    wait_until(lambda: "The curlew returns in March." in httpx.post(session, timeout=60).text, 90)
    expect(page.locator("#hm-queue-counts")).to_have_text(re.compile(r"\b0 queued, [1-9]"), timeout=90_000)


def test_every_view_is_behind_the_hosts_csrf_check(host):
    assert host.request("POST", VIEW).status_code == 200
    assert host.request("POST", VIEW, headers={"X-CSRF-Token": "wrong"}).status_code == 403
    assert host.request("GET", VIEW).status_code == 405
    assert httpx.post(f"{host.url}/api/{VIEW}").status_code == 403


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_every_view_passes_axe_and_fits_a_phone(make_host, page, request, theme):
    host = make_host()
    with closing(Memory(host.data, print, background=False)) as memory:
        add_examples(memory)
    host.start()
    host.say(chat := host.new_chat(), "/hatch financial adviser Penny")
    host.say(chat, "Good morning")
    page.add_init_script(f"localStorage.setItem('darkMode', '{str(theme == 'dark').lower()}')")
    board, found = from_sidebar(page, host), {}
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 900})
        for tab in board.TABS:
            board.tab(tab)
            if tab == "preview":
                page.locator("#hm-message").fill("Which port does the staging database use now?")
                board.press("Show what it gets")
                expect(page.locator("#hm-recall pre")).to_contain_text("6543")
            picture(page, f"{tab}-{theme}-{width}")
            found[tab, width] = violations(page, ".hm-dashboard", request)
            assert board.root.evaluate("root => root.scrollWidth <= root.clientWidth + 1"), tab
    page.set_viewport_size({"width": 1280, "height": 900})
    board.press("Settings")
    SettingsPage(page).ready()
    picture(page, f"settings-{theme}")
    found["settings"] = violations(page, ".hm-settings", request)
    assert {place: faults for place, faults in found.items() if faults} == {}


def test_the_built_in_memory_is_imported_from_its_own_index(make_host, model, page):
    host = make_host(builtin_memory=True, embedding="scripted").start()
    model.queue(tool_call("memory_save", {"text": "User prefers oolong tea."}), "Saved.")
    host.say(host.new_chat(), "Keep that.")
    board = from_sidebar(page, host).tab("transfer")
    board.press("Import the built-in memory")
    board.press("Import")
    board.shows("User prefers oolong tea.")
    picture(page, "imported")
    host.say(host.new_chat(), "Hello.")
    assert "Their preferences\n- (your own note) User prefers oolong tea." in model.last_system()
