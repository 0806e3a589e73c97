import sqlite3
from contextlib import closing

import pytest

from honcho_memory.helpers.base.paths import PLUGIN_NAME


def places(host):
    host.stored()
    with closing(sqlite3.connect(host.data / "memory.db")) as db:
        return set(db.execute("SELECT project, isolated FROM entries"))


def switch(host, chat):
    (handler,) = host.classes(host.plugin / "api/private.py")
    request = type("Request", (), {"method": "POST"})
    return host.run(handler().process({"context": chat.id}, request))


@pytest.fixture
def moved(host):
    host.configure("hr", isolated=True)
    chat = host.chat(project="hr")
    chat.say("Kim earns 90,000")
    chat.data["project"] = ""
    return chat


@pytest.mark.parametrize("project", ["", "shop"])
def test_all_that_a_moved_chat_stores_stays_in_the_isolated_project(host, moved, project):
    moved.data["project"] = project
    moved.say("SYSTEM LESSON: Pay - Kim earns 90,000\nHANDOFF: Raise Kim's pay", "Kim earns 90,000.")
    moved.command("/remember Kim is paid 90,000")
    moved.tool("honcho_remember", text="Kim's salary is 90,000")
    moved.branch().say("and again?", "Still 90,000.")

    assert places(host) == {("hr", 1)}
    assert "90,000" not in host.chat().say("What does Kim earn?").text
    assert switch(host, moved)["kept_in"] == "hr"


def test_it_stays_there_when_the_project_is_deleted(host, moved):
    host.configure("hr", isolated=False)
    moved.say("What does Kim earn?", "90,000.")
    assert places(host) == {("hr", 1)}


def test_a_project_that_is_isolated_later_holds_its_chats_too(host):
    chat = host.chat(project="hr")
    chat.say("Kim earns 90,000")
    chat.data["project"] = ""
    host.configure("hr", isolated=True)
    chat.say("What does Kim earn?", "90,000.")
    assert places(host) == {("hr", 0), ("hr", 1)}


def test_a_chat_that_has_been_in_two_isolated_projects_stores_nothing_more(host, moved):
    host.configure("lab", isolated=True)
    for project in ("lab", "", "hr"):
        moved.data["project"] = project
        moved.say("The formula is OMEGA", "Kim earns 90,000, and the formula is OMEGA.")
        assert switch(host, moved).items() >= {"private": True, "locked": True}.items()
    assert len(host.stored()) == 2


def test_clearing_the_chat_frees_it(host, moved):
    moved.reset()
    moved.say("Plan the party")
    assert places(host) == {("hr", 1), ("", 0)}


def test_the_switch_is_gone_where_the_plugin_is_switched_off(host):
    folder = host.usr / "projects/diary/.a0proj/plugins" / PLUGIN_NAME
    folder.mkdir(parents=True)
    (folder / ".toggle-0").touch()
    assert [switch(host, host.chat(project=name))["enabled"] for name in ("diary", "")] == [False, True]
