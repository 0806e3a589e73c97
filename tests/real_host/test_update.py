"""A running host is updated from the last release, with messages queued."""

import shutil
import subprocess

import pytest

from honcho_memory.helpers.setup import contents
from support.real_host import PLUGIN, wait_until
from support.scripted_model import DEFAULT_ANSWER

LAST_RELEASE = "b8131ed"


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    return subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True).stdout


@pytest.mark.parametrize("way", ["installer", "git pull", "copied over"])
def test_nothing_is_lost_or_done_twice(make_host, model, server, tmp_path, way):
    origin, host = tmp_path / "origin", make_host(plugin=False)
    origin.mkdir()
    subprocess.run(["tar", "-x"], input=git(PLUGIN, "archive", LAST_RELEASE), cwd=origin, check=True)
    for step in (["init"], ["add", "."], ["commit", "-m", "One"], ["clone", origin, host.plugin]):
        git(origin, *step)
    host.write_config(url=server.url, workspace=server.workspace)
    server.stop()
    pid, chat = host.start().pid, host.new_chat()
    host.say(chat, "Our release is called Juniper.")

    if way != "copied over":
        git(origin, "rm", "-r", ".")
        contents.copy_to(origin)
        git(origin, "add", ".")
        git(origin, "commit", "-m", "Two")
    if way == "installer":
        update = {"action": "update_plugin", "plugin_name": "honcho_memory"}
        assert host.post("plugins/_plugin_installer/plugin_install", update)["success"]
    elif way == "git pull":
        git(host.plugin, "pull")
    else:
        contents.copy_to(tmp_path / "new")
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
