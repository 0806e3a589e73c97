"""A running host is updated from the last release, with messages queued."""

import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from honcho_memory.helpers.setup import install
from support.browser import open_host
from support.real_host import PLUGIN, wait_until
from support.scripted_model import DEFAULT_ANSWER, answer, tool_call

LAST_RELEASE = "b8131ed"
OFFLINE = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "", "UV_OFFLINE": "1", "npm_config_offline": "true"}


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    return subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True).stdout


def install_last_release(host, origin):
    origin.mkdir()
    subprocess.run(["tar", "-x"], input=git(PLUGIN, "archive", LAST_RELEASE), cwd=origin, check=True)
    for step in (["init"], ["add", "."], ["commit", "-m", "One"], ["clone", origin, host.plugin]):
        git(origin, *step)


def publish(origin):
    git(origin, "rm", "-r", ".")
    install.copy_plugin(origin)
    git(origin, "add", ".")
    git(origin, "commit", "-m", "Two")


def install_requirements(host):
    pip = [sys.executable, "-P", "-m", "pip", "--python", host.python]
    subprocess.run([*pip, "install", "-q", "-r", host.plugin / "requirements.txt"], check=True)


@pytest.mark.parametrize("way", ["installer", "git pull", "copied over"])
def test_nothing_is_lost_or_done_twice(make_host, model, server, tmp_path, way):
    origin, host = tmp_path / "origin", make_host(plugin=False)
    install_last_release(host, origin)
    host.write_config(url=server.url, workspace=server.workspace)
    server.stop()
    pid, chat = host.start().pid, host.new_chat()
    host.say(chat, "Our release is called Juniper.")

    if way != "copied over":
        publish(origin)
    if way == "installer":
        update = {"action": "update_plugin", "plugin_name": "honcho_memory"}
        assert host.post("plugins/_plugin_installer/plugin_install", update)["success"]
    elif way == "git pull":
        git(host.plugin, "pull")
    else:
        install.copy_plugin(tmp_path / "new")
        shutil.copytree(tmp_path / "new", host.plugin, dirs_exist_ok=True)
        host.post("plugins", {"action": "toggle_plugin", "plugin_name": "honcho_memory", "enabled": True})
    # A command's script is loaded afresh, so here a new entry point may meet the old modules.
    assert "Stored" in host.say(chat, "/honcho-status")
    host.say(chat, "LESSON: Tags - sign every tag")
    server.start()
    host.say(chat, "/honcho-sync")

    expected = [
        "Our release is called Juniper.",
        DEFAULT_ANSWER,
        "LESSON: Tags - sign every tag",
        DEFAULT_ANSWER,
    ]
    wait_until(lambda: server.texts(f"chat-{chat}") == expected, 120)
    host.say(host.new_chat(), "What is the release called?")
    assert "Juniper" in model.last_prompt()
    assert model.last_prompt().count("<memory-briefing>") == 1
    # A real Honcho draws a conclusion from the message too.
    assert model.last_system().partition("## What Honcho concluded")[0].count("sign every tag") == 1
    told = [text[:4] for text in host.notices() if not text.startswith("Honcho ")]
    assert (host.pid, told) == (pid, ["New:"])


def test_an_open_chat_goes_on_before_and_after_the_new_packages_arrive(make_host, model, page, tmp_path):
    origin, host = tmp_path / "origin", make_host(plugin=False, packages="lacking", env=OFFLINE)
    install_last_release(host, origin)
    install_requirements(host)
    host.write_config()
    pid, chat = host.start().pid, host.new_chat()
    host.say(host.new_chat(), "The gutters were painted by Wendeline.")
    host.say(chat, "Remember that my canoe is Juniper.")
    open_host(page, f"{host.url}/?ctxid={chat}")
    expect(page.locator("#chat-history")).to_contain_text("my canoe is Juniper", timeout=30_000)

    def is_recalled():
        return any("painted by Wendeline" in text for _, text in model.prompts[-1].messages[1:])

    publish(origin)
    git(host.plugin, "pull")
    assert "Stored" in host.say(chat, "/honcho-status")
    model.queue(answer("It was Wendeline."))
    page.locator("#chat-input").fill("Who painted the gutters?")
    page.keyboard.press("Enter")

    expect(page.locator("#chat-history")).to_contain_text("It was Wendeline.", timeout=60_000)
    assert is_recalled()
    host.say(host.new_chat(), "Hello.")
    assert "Juniper" in model.last_system()
    [failed] = wait_until(lambda: [text for text in host.notices() if "Set-up failed" in text])
    assert "pystemmer" in failed

    def finds_another_form():
        model.queue(tool_call("honcho_search", {"query": "painting"}))
        host.say(host.new_chat(), "Look it up.")
        return is_recalled()

    assert not finds_another_form()
    install_requirements(host)
    wait_until(finds_another_form, 180, "the stemmer was not taken up")
    assert len(host.stored("Who painted the gutters?")) == 1
    assert (host.pid, page.errors) == (pid, [])
