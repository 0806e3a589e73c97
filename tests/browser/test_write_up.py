"""The offer to write up old chats, in Chromium."""

import json

from support.browser import DashboardPage, picture
from support.writing import Model, add, texts


def test_an_import_offers_its_write_up_with_the_cost_and_one_click_begins_it(rig, page, console):
    model = Model([add("keep bees", "Keeps bees.")])
    rig.memory.scheduler.models = lambda scope: model.writer
    page.goto(console.link)
    board = DashboardPage(page)
    board.press("Import from ChatGPT, Claude and others")
    line = json.dumps({"chat": "old", "role": "user", "text": "We keep bees."})
    upload = {"name": "old.jsonl", "mimeType": "text/plain", "buffer": line.encode()}
    page.get_by_label("File to import").set_input_files(upload)
    board.press("Check file")
    board.press("Import")
    board.shows("Writing up 1 chat takes 2 calls and about")
    picture(page, "write-up-after-import")
    board.tab("overview").shows("Writing up 1 chat takes 2 calls and about")
    picture(page, "write-up-offer")
    assert model.trials == 0

    board.press("Write up 1 chat")
    board.shows("1 chat left")
    rig.memory.scheduler.finish("owner")

    board.shows("Your chats are written up")
    board.shows("Keeps bees.")
    assert texts(rig) == ["Keeps bees."]


def test_a_rule_from_an_agents_file_is_announced_and_waits_until_it_is_accepted(rig, page, console, tmp_path):
    (tmp_path / "AGENTS.md").write_text("# Rules\n\n- Never push to main.\n")
    rig.take(tmp_path / "AGENTS.md")
    model = Model([add("Never push to main", "Never push to main.", type="rule", always=True)])
    rig.memory.scheduler.models = lambda scope: model.writer
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(console.link)
    board = DashboardPage(page)
    board.press("Write up 1 file")
    board.shows("1 file left")
    rig.memory.scheduler.finish("owner")

    board.shows("1 correction or rule waits for you.")
    picture(page, "rule-announced")
    board.press("Review")
    board.shows("Would be followed as your rule")
    picture(page, "rule-waiting")
    board.press("Accept")
    board.shows("Accepted.")
    assert "waits for you" not in board.tab("overview").root.inner_text()
