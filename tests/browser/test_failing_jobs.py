"""A failing background job on the overview, in Chromium."""

from playwright.sync_api import expect

from honcho_memory.helpers.base.errors import Problem
from support.browser import DashboardPage


def test_it_is_shown_as_text_until_it_works(rig, page, console):
    rig.say("hello")
    rig.memory.failures.record("embedding", Problem("The embedding model failed (<b>meta</b> tensor)."))
    page.goto(console.link)
    DashboardPage(page).shows("“embedding” is failing. The embedding model failed (<b>meta</b> tensor).")
    rig.memory.failures.clear("embedding")
    expect(page.get_by_text("is failing")).to_have_count(0)
