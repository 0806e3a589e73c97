"""A forget reaches Agent Zero's built-in memory, and its preview works in the real pages."""

from contextlib import closing

from playwright.sync_api import expect

from honcho_memory import Memory, Origin, Target
from honcho_memory.helpers.setup import assets
from support.browser import DashboardPage, open_host, picture
from support.real_host import wait_until
from support.scripted_model import tool_call


def test_a_forget_takes_the_built_in_memories_and_names_the_chats(make_host, model, page):
    def holds(word):
        return word.encode() in (host.root / "usr/memory/default/index.pkl").read_bytes()

    host = make_host(builtin_memory=True, embedding="scripted").start()
    saved = ("User has diabetes.", "User's uncle has diabetes.", "User owns a kayak.", "User keeps ferrets.")
    model.queue(
        *(tool_call("memory_save", {"text": text}) for text in saved), "Since you have diabetes, no cake."
    )
    host.say(host.new_chat(), "Plan the party. I have diabetes.")
    host.say(host.new_chat(), "My diabetes nurse is Pat.")
    model.queue("Ferrets are playful.")
    host.say(host.new_chat(), "Book a table. I keep ferrets.")
    host.say(host.new_chat(), "/remember I keep ferrets")

    listed = host.say(chat := host.new_chat(), "/forget I have diabetes")
    assert "built-in memory: User has diabetes." in listed
    assert "These chats in Agent Zero still show it" in listed
    open_host(page, f"{host.url}/?ctxid={chat}")
    expect(page.locator("#chat-history ol li").first).to_contain_text("I have diabetes.", timeout=30_000)
    picture(page, "forget-in-chat")
    assert "Deleted 1 from Agent Zero" in host.say(chat, "/forget confirm")
    assert (holds("User has diabetes"), holds("uncle has diabetes")) == (False, True)

    wait_until(lambda: not assets.missing(host.plugin))
    open_host(page, host.url)
    page.locator("#header-more").click()
    page.locator("#honcho-memory-entry").click()
    board = DashboardPage(page)
    board.press("Forget", page.locator(".hm-item", has_text="I keep ferrets").first)
    page.get_by_role("checkbox", name="Ferrets are playful").uncheck()
    picture(page, "forget-in-dashboard")
    board.press("Yes, forget")
    board.shows("Deleted 1 from Agent Zero")
    assert not holds("ferrets")
    assert [text for _, _, text in host.stored("errets")] == ["Ferrets are playful."]

    # The command line cannot change what the host has loaded, so the host does it, here after a start.
    host.stop()
    with closing(Memory(host.data, print, background=False)) as memory:
        outcome = memory.forget(memory.forgetting.plan(memory.caller(Origin()), Target("match", "kayak")))
    assert (outcome.copies_waiting, holds("kayak")) == (1, True)
    host.start()
    wait_until(lambda: not holds("kayak"), 90)
    model.queue(tool_call("memory_load", {"query": "uncle diabetes kayak", "threshold": 0.01}), "Done.")
    host.say(host.new_chat(), "Look it up.")
    assert ("uncle has diabetes" in model.last_prompt(), "owns a kayak" in model.last_prompt()) == (
        True,
        False,
    )
