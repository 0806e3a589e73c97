"""Being told of a write-up, undoing it and forgetting through the agent, in Agent Zero's own page."""

import json

from playwright.sync_api import expect

from support.browser import open_host, picture
from support.scripted_model import UTILITY_MODEL, answer, prose, tool_call
from support.writing import PASSING, add


def test_a_late_line_has_an_undo_and_the_agent_opens_a_forgets_preview(make_host, model, page):
    host = make_host()
    host.write_config(chat_notes=True, chat_note_minutes=0.03)
    note = add("Rex gets fits", "The dog Rex has epilepsy. <b>See /about</b>", message=1, subject="Rex")
    model.queue(
        prose(json.dumps(PASSING), when="tahini"),
        prose(json.dumps({"changes": [note], "chats": []}), when='"user": "Rex gets fits'),
        prose('{"forget": [1]}', when='{"forget": "my dog"'),
        model=UTILITY_MODEL,
    )
    chat = host.start().new_chat()
    open_host(page, f"{host.url}/?ctxid={chat}")
    history = page.locator("#chat-history")

    host.say(chat, "Rex gets fits at night, poor thing. Never use emojis.")
    line = history.locator(".honcho-line", has_text="epilepsy")
    expect(line).to_contain_text("You said “Rex gets fits”", timeout=60_000)
    expect(history).to_contain_text("New rule: Never use emojis.")
    assert line.locator("a, b").count() == 0
    expect(history).not_to_contain_text("Processing...")
    picture(page, "told")
    line.get_by_role("button", name="Undo").click()
    expect(line).to_contain_text("Undone")

    model.queue(tool_call("honcho_remember", {"forget": "my dog"}), answer("Please read the list."))
    host.say(chat, "Forget what I told you about my dog")
    open_host(page, f"{host.url}/?ctxid={chat}")
    expect(history).to_contain_text("Please read the list.")
    expect(history.locator(".honcho-line").last).to_contain_text("Rex gets fits")
    expect(line.first).to_contain_text("Undone.")
    expect(line.first.get_by_role("button")).to_have_count(0)
    expect(history).not_to_contain_text("Processing...")
    picture(page, "forget-preview")
    assert host.stored("Rex")
    with page.expect_response(lambda response: b'"resolve"' in (response.request.post_data_buffer or b"")):
        page.locator("#chat-input").focus()
        page.keyboard.type("/forget confirm")
        expect(page.locator(".commands-slash-item.active")).to_contain_text("/forget")
        page.keyboard.press("Enter")
    expect(history).to_contain_text("Forgot")
    assert not host.stored("Rex") + host.stored("Rex", "note")
    assert page.errors == []
