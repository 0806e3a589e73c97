"""An agent's file in the real pages."""

from support.browser import DashboardPage, picture


def test_a_files_rule_waits_for_a_click_and_its_import_is_listed_by_name(rig, page, console, tmp_path):
    (path := tmp_path / "USER.md").write_text("User lives in Leeds.\n§\nAlways answer in French.\n")
    rig.take(path)
    page.goto(console.link)
    board = DashboardPage(page).tab("memory")

    board.shows("Would be followed as your rule in every project")
    picture(page, "waiting-rule")
    board.press("Accept")
    board.shows("Accepted.")

    assert "to be followed\n- Always answer in French." in rig.briefing()
    board.tab("transfer")
    page.get_by_text("Undo an import").click()
    board.shows("USER.md (agents' files): 3 entries")
    picture(page, "imports")
