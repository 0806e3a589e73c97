"""The commands, the recall line and the privacy switch, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from support import browser
from support.browser import picture
from support.scripted_model import DEFAULT_ANSWER


@pytest.fixture
def open_chat(host, page):
    def open_it():
        chat = host.new_chat()
        browser.open_host(page, f"{host.url}/?ctxid={chat}")
        expect(page.locator("#chat-history .message-agent-response")).to_have_count(1, timeout=30_000)
        return chat

    return open_it


def type_in(page, text):
    # No click: the picker selects whichever command comes to lie under the pointer.
    page.locator("#chat-input").focus()
    page.keyboard.type(text)


def pick(page, text):
    type_in(page, text)
    expect(page.locator(".commands-slash-item.active")).to_contain_text(text.split()[0], timeout=30_000)
    with page.expect_response(lambda response: b'"resolve"' in (response.request.post_data_buffer or b"")):
        page.keyboard.press("Enter")
    expect(page.locator("#chat-input")).to_have_text("")


def last_answer(page):
    return page.locator("#chat-history .message-agent-response").last


def test_the_commands_work_from_the_picker(host, model, page, open_chat):
    open_chat()
    hostile = "<img src=x onerror=alert(1)> **otters** are $5 or $6, see img://a.png"

    pick(page, f"/remember {hostile}")
    expect(last_answer(page)).to_contain_text(hostile)
    assert last_answer(page).locator("img, strong, .katex").count() == 0
    pick(page, "/load-memory otters")
    expect(last_answer(page)).to_contain_text("Memory loaded")
    pick(page, "/reload")
    expect(last_answer(page)).to_contain_text("Memory reloaded")
    pick(page, "/forget otters")
    expect(last_answer(page)).to_contain_text("This would forget 1 entry")
    pick(page, "/forget confirm")
    expect(last_answer(page)).to_contain_text("Forgot 1 entry")
    pick(page, "/honcho-status")
    expect(last_answer(page)).to_contain_text("Endpoint: embedded")
    picture(page, "commands")
    type_in(page, "/honcho-setup")
    expect(page.locator(".commands-slash-item.active")).to_contain_text("/honcho-setup")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Test connection")).to_be_visible(timeout=30_000)

    assert not model.prompts


def test_the_hosts_own_commands_keep_their_names(page, open_chat):
    open_chat()
    for name in ("status", "remember"):
        type_in(page, f"/{name}")
        expect(page.locator(".commands-slash-item.active")).to_contain_text(f"/{name}", timeout=30_000)
        page.keyboard.press("Control+A")
        page.keyboard.press("Backspace")


def test_recall_is_one_collapsed_line_that_opens_to_what_was_injected(host, model, page, open_chat):
    earlier = host.new_chat()
    model.queue(
        "PostgreSQL 16 is running on larch.", "Done. The staging database on larch now listens on port 6543."
    )
    host.say(earlier, "Set up a staging database on larch")
    host.say(earlier, "Move it off the default port")
    open_chat()
    model.queue("Port 6543. We moved it there from the default port.")

    type_in(page, "Which port does the staging database use?")
    page.keyboard.press("Enter")

    expect(last_answer(page)).to_contain_text("We moved it", timeout=30_000)
    line = page.locator(".process-step", has_text="Recalled")
    expect(line).to_have_count(1)
    if not line.is_visible():
        page.locator(".process-group-header").last.click()
    expect(line).not_to_have_class(re.compile("expanded"), timeout=20_000)
    line.locator(".process-step-header").click()
    expect(line).to_have_class(re.compile("expanded"))
    injected = model.last_prompt().partition("<memory-recall>")[2].partition("</memory-recall>")[0]
    assert " ".join(f"<memory-recall>{injected}</memory-recall>".split()) in " ".join(
        line.inner_text().split()
    )
    picture(page, "recall")


def test_the_switch_shows_and_sets_privacy(host, page, open_chat):
    chat = open_chat()
    switch = page.get_by_role("switch", name="Private chat")
    expect(switch).to_have_attribute("aria-checked", "false")

    switch.click()
    expect(switch).to_have_attribute("aria-checked", "true")
    expect(last_answer(page)).to_contain_text("This chat is private")
    picture(page, "private")
    assert "; private" in host.say(chat, "/honcho-status")

    host.say(chat, "/private off")
    expect(switch).to_have_attribute("aria-checked", "false")

    host.write_config(save_messages=False)
    open_chat()
    expect(switch).to_have_attribute("aria-checked", "true")
    expect(switch).to_be_disabled()


def test_a_chat_can_start_private_from_the_welcome_screen(host, page):
    browser.open_host(page, host.url)
    page.locator(".welcome-composer #chat-input").fill("The vole is a secret")

    page.get_by_role("button", name="Start a private chat").click()

    expect(page.get_by_role("switch", name="Private chat")).to_have_attribute("aria-checked", "true")
    expect(page.locator("#chat-input")).to_be_focused()
    page.keyboard.type(" of mine")
    expect(page.locator("#chat-input")).to_have_text("The vole is a secret of mine")
    page.keyboard.press("Enter")
    expect(last_answer(page)).to_contain_text(DEFAULT_ANSWER, timeout=30_000)
    assert not host.stored("vole")


def test_a_commands_answer_is_in_view_from_the_welcome_screen_and_from_far_up(host, page):
    page.set_viewport_size({"width": 900, "height": 500})
    browser.open_host(page, host.url)

    pick(page, "/hatch")
    expect(last_answer(page)).to_contain_text("career-coach")
    page.locator("#chat-history").evaluate("history => history.scrollTo({top: 0, behavior: 'instant'})")
    pick(page, "/honcho-session")

    expect(last_answer(page).get_by_text("writes to the session")).to_be_in_viewport()


def test_the_switch_follows_the_chats_project(host, page, open_chat):
    for name in ("sealed", "silent"):
        host.post("projects", {"action": "create", "project": {"name": name, "title": name}})
    host.add_file(
        host.usr / "projects/sealed/.a0proj/plugins/honcho_memory/config.json", '{"isolated": true}'
    )
    host.add_file(host.usr / "projects/silent/.a0proj/plugins/honcho_memory/.toggle-0", "")
    chat, switch = open_chat(), page.locator(".honcho-private")
    expect(switch).to_contain_text("Remembering")

    host.post("projects", {"action": "activate", "context_id": chat, "name": "silent"})
    expect(switch).to_be_hidden()
    picture(page, "switched-off")

    host.post("projects", {"action": "activate", "context_id": chat, "name": "sealed"})
    host.say(chat, "Kim earns 90,000.")
    host.post("projects", {"action": "deactivate", "context_id": chat})
    host.say(chat, "What did I say?")
    expect(switch).to_contain_text("Remembering in sealed only")
    expect(page.locator("#chat-history")).to_contain_text("holds content of the isolated project sealed")
    picture(page, "moved")


def test_a_note_shows_as_a_quiet_line_and_about_lists_it(host, model, page, open_chat):
    chat = open_chat()
    host.say(chat, "Plan the party. I am allergic to sesame.")
    expect(page.locator("#chat-history")).to_contain_text("Noted: I am allergic to sesame.", timeout=30_000)
    picture(page, "noted")

    pick(page, "/about sesame")

    expect(last_answer(page)).to_contain_text("From: “Plan the party.")
    picture(page, "about")
