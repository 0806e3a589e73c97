"""Each view of the console, in Chromium."""

import json

import pytest
from playwright.sync_api import expect

from honcho_memory.helpers.cli.serve import add_examples
from honcho_memory.helpers.setup import assets
from support import browser
from support.browser import DashboardPage, picture
from support.settings_page import SettingsPage


@pytest.fixture
def visit(page, console):
    def opened(tab=""):
        page.goto(console.link)
        return DashboardPage(page).tab(tab) if tab else DashboardPage(page)

    return opened


def test_overview_connection_set_aside_and_retry(rig, honcho, visit):
    rig.connect(honcho)
    honcho.fault = lambda request: 422 if request.is_upload and "poison" in str(request.body) else None
    for text in ("fine", "poison"):
        rig.say(text)
    rig.sync()
    board = visit()
    board.shows(f"Connected to {honcho.url}")
    expect(board.root.locator("#hm-queue-counts")).to_have_text("0 queued, 1 uploaded, 1 set aside")
    expect(board.item("poison")).to_contain_text("HTTP 422")
    expect(board.root.get_by_role("img", name="Messages: 2")).to_be_visible()

    honcho.mend()
    board.press("Retry")
    expect(board.root.locator("#hm-queue-counts")).to_contain_text("1 queued")
    rig.sync()
    expect(board.root.locator("#hm-queue-counts")).to_have_text("0 queued, 2 uploaded, 0 set aside")
    honcho.stop()
    board.shows("Nothing answers at")


def test_a_file_is_imported_then_uploaded_as_the_backlog_and_exported(rig, honcho, page, visit):
    rig.connect(honcho)
    board = visit()
    board.press("Import from ChatGPT, Claude and others")
    lines = json.dumps({"chat": "old", "role": "user", "text": "We deploy on Fridays."}) + "\n{broken\n"
    upload = {"name": "old.jsonl", "mimeType": "text/plain", "buffer": lines.encode()}
    page.get_by_label("File to import").set_input_files(upload)
    board.press("Check file")
    board.shows("Would import 1 message, 1 bad.")
    assert rig.texts() == []
    board.press("Import")
    board.shows("Imported 1 message, 1 bad.")
    expect(page.locator(".hm-faults")).to_contain_text("old.jsonl")

    with page.expect_download() as download:
        board.press("Download the export")
    assert download.value.suggested_filename.endswith(".jsonl")
    assert "We deploy on Fridays." in download.value.path().read_text()

    board.tab("overview").shows("1 entry, 5 tokens, about $")
    assert rig.sync().uploaded == 0
    page.get_by_role("button", name="Upload for about $").click()
    board.shows("Uploading: 0 of 1 entry")
    rig.sync()
    board.shows("The backlog has left the queue")
    assert honcho.saw("We deploy on Fridays.")


def test_the_first_run_leads_from_a_dropped_file_to_what_is_known_and_can_be_undone(rig, page, visit):
    board = visit()
    chat = [{"from": "human", "value": "I am a nurse. Never use emojis."}, {"from": "gpt", "value": "Noted."}]
    drop = """(text) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "download"));
        const drop = new DragEvent("drop", { dataTransfer, bubbles: true });
        document.querySelector(".hm-welcome").dispatchEvent(drop);
    }"""
    board.shows("Memory is empty")
    page.evaluate(drop, json.dumps(chat))
    board.shows("2, of which 1 typed, in 1 chat")
    board.press("Import")
    board.shows("This is what it learned about you")
    expect(page.locator("#hm-snapshots")).to_contain_text("import")
    board.press("See and correct these")
    expect(board.texts).to_have_text(["I am a nurse.", "Never use emojis."])

    board.tab("transfer")
    page.get_by_text("Or paste another").click()
    page.get_by_label("Memories, one on each line").fill("Prefers tea.")
    board.press("Check list")
    board.shows("Would import 0 messages and 1 other entry.")
    board.press("Cancel")
    page.get_by_text("Undo an import").click()
    board.press("Undo")
    board.shows("Remove the 4 entries of import 1?")
    board.press("Yes, remove")
    board.shows("Removed 4 entries.")
    assert rig.texts() == []


def test_the_overviews_figures_add_up_at_each_step_with_no_reload(rig, any_honcho, page, visit):
    def shows(backlog, queue, tokens):
        expect(page.locator("#hm-backlog")).to_contain_text(backlog)
        expect(page.locator("#hm-queue")).to_contain_text(queue)
        expect(page.locator("#hm-month")).to_contain_text(f"for {tokens} token")
        status = rig.status()
        assert sum(day.tokens for day in status.usage) == tokens
        assert status.backlog.entries + status.queued + status.uploaded == 3

    for number in range(3):
        rig.say(f"Count {number}", f"c{number}")
    board = visit()
    rig.connect(any_honcho, price_per_million_tokens=1_000)
    shows("3 entries, 9 tokens, about $0.0090", "Nothing waits", 0)
    any_honcho.stop()
    board.shows("Nothing answers at")
    page.get_by_role("button", name="Upload for about $").click()
    shows("Uploading: 0 of 3", "3 queued, 0 uploaded", 0)
    page.locator("#hm-stop-upload").click()
    shows("3 entries, 9 tokens", "Nothing waits", 0)
    page.get_by_role("button", name="Upload for about $").click()
    shows("Uploading: 0 of 3", "3 queued, 0 uploaded", 0)

    any_honcho.start()
    rig.sync()
    shows("has left the queue: 3", "0 queued, 3 uploaded", 9)
    expect(page.locator("#hm-reach")).to_contain_text("Honcho has finished")
    expect(board.root.get_by_role("img", name="Estimated spend on Honcho: $0.0090")).to_be_visible()
    rig.configure(workspace=f"{any_honcho.workspace}-other")
    shows("3 entries, 9 tokens", "3 more went to an earlier workspace", 9)


def test_a_note_is_added_edited_pinned_and_forgotten_by_keyboard_alone(rig, page, visit):
    board, keys = visit(), page.keyboard

    def go_to(control):
        expect(control).to_be_visible()
        for _ in range(40):
            if control.evaluate("element => element === document.activeElement"):
                return
            keys.press("Tab")
        pytest.fail("Tab does not reach it")

    def button(name):
        return board.root.get_by_role("button", name=name, exact=True)

    def use(name):
        go_to(button(name))
        keys.press("Enter")

    use("Memory")
    go_to(page.get_by_label("New note"))
    keys.type("My kayak is Zanzibarth\n")
    expect(board.texts).to_have_text(["My kayak is Zanzibarth"])
    expect(page.get_by_label("New note")).to_be_focused()

    use("Edit")
    expect(page.get_by_label("Text")).to_be_focused()
    keys.press("Escape")
    expect(button("Edit")).to_be_focused()
    keys.press("Enter")
    expect(page.get_by_label("Text")).to_be_focused()
    keys.press("ControlOrMeta+a")
    keys.type("My kayak is Osprey")
    keys.press("Control+Enter")
    expect(board.texts).to_have_text(["My kayak is Osprey"])
    assert not rig.holds_bytes("zanzibarth")

    use("Pin")
    expect(button("Unpin")).to_be_focused()
    use("Forget")
    expect(button("Keep")).to_be_focused()
    keys.press("Enter")
    expect(button("Forget")).to_be_focused()
    assert "Osprey" in rig.briefing()
    keys.press("Enter")
    expect(button("Keep")).to_be_focused()
    use("Yes, forget")
    board.shows("Forgot 1 entry")
    assert not rig.holds_bytes("osprey")


def test_a_refused_edit_keeps_what_was_typed(rig, page, visit):
    rig.memory.remember(rig.caller(), "My kayak")
    board = visit("memory")
    board.press("Edit")
    page.get_by_label("Text").fill("long " * 500)
    board.press("Save")
    expect(page.get_by_role("alert").first).to_contain_text("at most 2,000 characters")
    expect(page.get_by_label("Text")).to_have_value("long " * 500)
    page.route("**/page?*", lambda route: route.abort())
    board.press("Save")
    board.shows("The server did not answer")


def test_each_person_has_their_own_card_conclusions_and_notes(rig, honcho, page, visit):
    rig.connect(honcho)
    rig.memory.remember(rig.caller(), "The owner's note")
    rig.say("Hello", "t1", sender="telegram:7")
    rig.sync()
    honcho.set_card(["Name: Bo"], "telegram-7")
    honcho.conclude("Bo keeps herons", "telegram-7")
    board = visit("memory")
    expect(board.texts).to_have_text(["The owner's note"])
    page.get_by_label("Person").select_option("telegram:7")
    board.shows("Name: Bo")
    expect(board.texts).to_have_text(["Bo keeps herons"])

    board.press("Forget everything about telegram:7")
    board.press("Yes, forget")
    board.shows("Queued 2 deletions for Honcho")
    board.press("← Back")
    expect(page.get_by_label("Person").locator("option")).to_have_text(["You"])
    expect(board.texts).to_have_text(["The owner's note"])


def test_search_filters_pages_and_leads_to_the_chat(rig, page, visit):
    for number in range(30):
        rig.say(f"heron {number}", "birds")
    rig.say("Plant the beans", "beans", project="garden")
    rig.say("Done, and a heron watched", "beans", "assistant", project="garden")
    board = visit("search")
    page.get_by_label("Search", exact=True).fill("herons")
    expect(page.locator("mark")).to_have_count(25)
    board.press("Show more")
    expect(board.texts).to_have_count(31)
    expect(page.locator(".hm-item").nth(25)).to_be_focused()

    page.get_by_label("Project").select_option("garden")
    expect(board.texts).to_have_text(["Done, and a heron watched"])
    board.press("chat “Plant the beans”")
    expect(board.texts).to_have_text(["Plant the beans", "Done, and a heron watched"])
    expect(page.get_by_text("Open in Agent Zero").first).to_be_hidden()
    board.press("Forget this chat")
    board.press("Yes, forget")
    board.shows("Forgot 2 entries")
    board.press("← Back")
    board.shows("Nothing matches")
    expect(page.get_by_label("Search", exact=True)).to_have_value("herons")

    page.get_by_label("Project").select_option("")
    expect(board.texts).to_have_count(25)
    page.get_by_label("To", exact=True).fill("2001-01-01")
    board.shows("Nothing matches")


def test_lessons(rig, page, visit):
    board = visit("lessons")
    page.get_by_label("Category").select_option("gotcha")
    board.add("Ports - staging uses 5432")
    lesson = board.item("staging uses")
    expect(lesson.get_by_role("img", name="0 of 5 stars")).to_be_visible()
    board.add("Ports - staging uses 5432")
    board.press("Edit", lesson)
    page.get_by_label("Text").fill("Ports - staging uses 6543")
    board.press("Save")
    board.press("Pin", lesson)
    expect(lesson).to_contain_text("pinned")
    [stored] = rig.memory.work.lessons(rig.caller())
    assert (stored.content, stored.category, stored.pinned) == ("staging uses 6543", "gotcha", True)

    rig.memory.work.pending.add_answer(
        rig.caller(), f"Applying [{stored.id}].", "Which port?", [stored.id], "turn"
    )
    board.tab("overview").tab("lessons")
    expect(lesson).to_contain_text("1 use")
    expect(lesson.get_by_role("img", name="0 of 5 stars")).to_have_count(0)
    board.press("Forget", lesson)
    board.press("Yes, forget")
    board.shows("Forgot 1 entry")


def test_handoffs(rig, page, visit):
    board = visit("handoffs")
    board.add("Move the backups")
    board.press("Edit")
    page.get_by_label("Next steps").fill("Test a restore\nAdd an alert")
    page.get_by_label("Something else that was tried").fill("scp")
    board.press("Save")
    expect(page.locator(".hm-steps li")).to_have_text(["Test a restore", "Add an alert"])
    expect(page.locator(".hm-steps dd").first).to_have_text("fail scp")
    board.press("Complete")
    expect(page.get_by_role("button", name="Resume")).to_be_focused()
    assert "backups" not in rig.briefing()
    board.tab("overview").tab("handoffs").shows("No open handoffs")
    page.get_by_label("Show closed").check()
    board.press("Resume")
    board.shows("Complete")
    assert "Test a restore" in rig.briefing()


def test_preview_shows_the_blocks_and_then_what_honcho_adds(rig, honcho, page, visit):
    add_examples(rig.memory)
    rig.connect(honcho)
    rig.say("hello")
    rig.sync()
    honcho.set_card(["Name: Ada"])
    honcho.write("elsewhere", "user", "The staging database port is firewalled.")
    board = visit("preview")
    page.get_by_label("Message").fill("Which port does the staging database use?")
    page.keyboard.press("Enter")
    expect(page.locator("#hm-recall pre")).to_contain_text("firewalled")
    expect(page.locator("#hm-recall pre")).to_contain_text("6543")
    expect(page.locator("#hm-recall .hm-tokens")).to_contain_text("of 600 tokens")
    expect(board.item("firewalled")).to_contain_text("from Honcho")
    assert "Name: Ada" in rig.briefing()
    assert page.locator("#hm-briefing pre").text_content() == rig.briefing()
    expect(page.get_by_text("Asking Honcho")).to_have_count(0)


def test_the_settings_form_refuses_then_saves(rig, page, visit):
    board = visit("preview")
    board.press("Settings")
    settings = SettingsPage(page).ready()
    page.get_by_label("Search the settings").fill("private")
    expect(page.locator(".field-title >> visible=true")).to_contain_text(["Remember my chats", "Also redact"])
    expect(settings.control("url")).to_be_hidden()
    page.get_by_label("Search the settings").fill("")
    settings.set(context_tokens="lots")
    expect(settings.note("context_tokens")).to_contain_text("Must be a whole number")
    settings.press("Save")
    expect(page.locator("#refusal")).to_contain_text("Not saved.")
    settings.set(context_tokens="500", save_messages=False)
    settings.press("Save")
    board.shows("of 500 tokens")
    assert json.loads((rig.plugin / "config.json").read_text()) == {
        "context_tokens": 500,
        "save_messages": False,
    }


def test_stored_markup_does_nothing(rig, page, visit):
    markup = '</textarea><img src=x onerror="window.ran=1"><b hx-post="/ran" hx-trigger="load">heron</b>'
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    rig.say(markup, '"><i>')
    board = visit("search")
    expect(board.texts).to_have_text([markup])
    page.locator(".hm-chat").click()
    board.shows("as it is remembered")
    board.press("Edit")
    expect(page.get_by_label("Text")).to_have_value(markup)
    assert page.evaluate("window.ran") is None
    assert not [url for url in asked if url.endswith(("/ran", "/x"))]


def test_without_htmx_it_says_how_to_get_it_and_settings_still_save(rig, page, console, monkeypatch):
    monkeypatch.setattr(assets, "missing", lambda plugin=None: ["htmx.org"])
    page.goto(console.link)
    expect(page.locator("main .hm-lacking").last).to_contain_text("npm pack htmx.org@")
    page.get_by_role("button", name="Settings").click()
    settings = SettingsPage(page).ready(live=False)
    settings.set(mode="explicit")
    settings.press("Save")
    expect(page.locator("dialog")).to_be_hidden()
    assert rig.caller().settings.mode == "explicit"


@pytest.mark.parametrize("scheme", ["dark", "light"])
def test_every_view_fits_a_phone_and_passes_axe(rig, chromium, console, scheme, request):
    add_examples(rig.memory)
    rig.memory.remember(rig.caller("c" * 90, project="p" * 90), "x" * 400)
    with browser.open_page(chromium, 340, 700, color_scheme=scheme) as page:
        page.goto(console.link)
        board = DashboardPage(page)
        for tab in board.TABS:
            board.tab(tab)
            assert page.evaluate("document.documentElement.scrollWidth") <= 340, tab
            assert browser.violations(page, "body", request) == [], tab
        board.press("Settings")
        SettingsPage(page).ready()
        assert browser.violations(page, "dialog", request) == []
        page.keyboard.press("Escape")
        colours = {"dark": "rgb(19, 19, 19)", "light": "rgb(250, 250, 250)"}
        expect(page.locator("body")).to_have_css("background-color", colours.pop(scheme))
        page.get_by_role("button", name="Switch theme").click()
        expect(page.locator("body")).to_have_css("background-color", *colours.values())
        assert page.errors == []


def test_what_is_unticked_stays(rig, page, visit):
    rig.say("Book a table. I am allergic to sesame.")
    rig.say("Booked for six. I told them: no sesame.", role="assistant")
    rig.say("Ideas for lunch?", "c2")
    rig.say("Soup. As you are allergic to sesame, skip the <b>tahini</b>.", "c2", "assistant")
    rig.briefing()
    board = visit("memory")

    board.press("Remove")
    page.get_by_role("checkbox", name="skip the <b>tahini</b>").uncheck()
    picture(page, "forget-preview")
    board.press("Yes, forget")

    board.shows("Forgot 3 entries")
    assert rig.rows("SELECT text FROM entries ORDER BY id") == [
        *("Book a table.", "Booked for six.", "Ideas for lunch?"),
        "Soup. As you are allergic to sesame, skip the <b>tahini</b>.",
    ]


def test_keeping_an_import_removes_nothing(rig, page, visit, tmp_path):
    (tmp_path / "chats.jsonl").write_text('{"chat": "c", "role": "user", "text": "Plan the kiln"}\n')
    rig.take(tmp_path / "chats.jsonl")
    board = visit("transfer")
    page.get_by_text("Undo an import").click()

    board.press("Undo")
    board.shows("message: Plan the kiln")
    picture(page, "undo-preview")
    board.press("Keep")

    assert rig.texts() == ["Plan the kiln"]
    board.press("Undo")
    board.press("Yes, remove")
    board.shows("Removed 1 entry.")


def test_back_returns_to_the_place_and_escape_and_keep_stay_in_the_dashboard(rig, page, visit):
    rig.say("The staging database is on port 6543", "db")
    rig.say("Understood, the staging database is on port 6543.", "db", "assistant")
    for number in range(30):
        rig.say(f"heron {number}", "birds")
    board = visit("search")
    board.press("Show more")
    link = board.item("Understood").locator(".hm-chat")
    link.click()
    board.press("← Back")
    expect(link).to_be_focused()
    expect(link).to_be_in_viewport()

    entry = board.root.locator(".hm-item").last
    board.press("Edit", entry)
    page.get_by_text("This changes what is remembered").click()
    page.keyboard.press("Escape")
    board.press("Edit", entry)
    page.get_by_label("Text").fill("The staging database is on port 6655")
    board.press("Save")
    board.press("Keep")
    expect(entry.get_by_role("button", name="Edit")).to_be_focused()


def test_on_a_phone_the_result_of_an_import_is_in_view(rig, page, visit):
    page.set_viewport_size({"width": 360, "height": 560})
    board = visit("transfer")
    page.get_by_label("File to import").set_input_files({"name": "a.png", "mimeType": "", "buffer": b"\0\1"})
    page.get_by_role("button", name="Check file").evaluate("button => button.scrollIntoView()")
    board.press("Check file")
    expect(page.locator("#hm-job .hm-message")).to_be_in_viewport()
