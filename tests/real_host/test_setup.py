"""The ways of installing. The host's installers use the machine's package indexes."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from honcho_memory.helpers.setup import assets, packages, release
from support.real_host import PLUGIN, wait_until
from support.scripted_model import DEFAULT_ANSWER
from support.settings_page import open_in_host

OFFLINE = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "", "UV_OFFLINE": "1", "npm_config_offline": "true"}
NEEDED = {"chardetng-py", "honcho-ai", "htmx-flask", "json-repair", "pystemmer", "python-dateutil", "tzdata"}
THREADS = """
import threading
from helpers.api import ApiHandler

class Threads(ApiHandler):
    async def process(self, input, request):
        return {"names": [thread.name for thread in threading.enumerate() if "honcho" in thread.name]}
"""


def delivered(honcho):
    sessions = list(honcho.workspaces["agent-zero"].sessions.values())
    return [message["content"] for session in sessions for message in session if message["content"].strip()]


def installed(host):
    return packages._installed(str(host.python), str(host.home))


def briefing(host, model):
    host.say(host.new_chat(), "Hello.")
    return model.last_system()


def remembers(host, model):
    host.say(host.new_chat(), "Remember that my canoe is Juniper.")
    return "Juniper" in briefing(host, model)


def page_says(host):
    return host.request("POST", "plugins/honcho_memory/page").text


def installer(host, action, **more):
    answer = host.post("plugins/_plugin_installer/plugin_install", {"action": action, **more})
    assert answer.get("success"), answer


def upload(host, archive):
    form = {"data": {"action": "install_zip"}, "files": {"plugin_file": (archive.name, archive.read_bytes())}}
    answer = host.request("POST", "plugins/_plugin_installer/plugin_install", **form).json()
    assert answer.get("success"), answer


def queue_a_turn(host, honcho):
    """Leaves a turn waiting for a Honcho that is down. Returns a probe: has it arrived, once?"""
    honcho.stop()
    host.write_config(url=honcho.url, workspace=honcho.workspace, search_limit=3)
    chat = host.new_chat()
    host.say(chat, "This waits.")
    return lambda: honcho.texts(f"chat-{chat}") == ["This waits.", DEFAULT_ANSWER]


def search_limit(host):
    return host.post("plugins", {"action": "get_config", "plugin_name": "honcho_memory"})["data"][
        "search_limit"
    ]


@pytest.fixture(scope="module")
def archive(installation, tmp_path_factory):
    return release.build(tmp_path_factory.mktemp("dist"))[0]


def test_a_host_lacking_the_packages_remembers_then_sets_them_up_and_delivers(make_host, model, honcho, page):
    host = make_host(packages="lacking", env=OFFLINE)
    host.write_config(url=honcho.url)
    before = installed(host)
    host.start()

    host.say(host.new_chat(), "Remember that my canoe is Juniper.")
    assert "Juniper" in briefing(host, model)
    [notice] = wait_until(lambda: [text for text in host.notices() if "Set-up failed" in text])
    assert "honcho-ai" in notice
    assert "pip install" in notice
    settings = open_in_host(page, host).ready(live=False)
    expect(settings.form.locator(".hm-lacking")).to_contain_text(["honcho-ai, htmx-flask", "htmx.org"])
    assert settings.try_connection()[0] == "missing-package"
    settings.set(search_limit="3")
    settings.save()
    assert json.loads((host.plugin / "config.json").read_text()) == {
        "chat_notes": False,
        "url": honcho.url,
        "search_limit": 3,
    }
    assert delivered(honcho) == []

    page.goto("about:blank")
    host.env.clear()
    host.restart()
    wait_until(lambda: len(delivered(honcho)) == 4, 180, "what was queued did not arrive")
    assert delivered(honcho) == [
        "Remember that my canoe is Juniper.",
        DEFAULT_ANSWER,
        "Hello.",
        DEFAULT_ANSWER,
    ]
    wait_until(lambda: not assets.missing(host.plugin))
    after = installed(host)
    assert before.items() <= after.items()
    assert after.keys() - before.keys() - {"pip"} == NEEDED - before.keys()
    assert not host.installation.find("honcho_ai-*")
    assert open_in_host(page, host).ready().try_connection()[0] == "ok"


def test_the_hosts_installer_installs_updates_and_uninstalls_without_a_restart(
    make_host, model, server, tmp_path
):
    host = make_host(packages="lacking")
    origin = host.plugin.rename(tmp_path / "origin")
    shutil.copy(PLUGIN / ".gitignore", origin)
    host.add_file("api/threads.py", THREADS)

    def git(*arguments, folder=origin):
        identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.org"]
        return subprocess.run(
            ["git", *identity, *arguments], cwd=folder, check=True, capture_output=True
        ).stdout

    git("init")
    git("add", ".")
    git("commit", "-m", "One")
    before = installed(host)
    host.start()
    installer(host, "install_git", git_url=origin.as_uri())
    assert before.items() <= installed(host).items()
    assert installed(host).keys() >= NEEDED
    assert not assets.missing(host.plugin)
    assert remembers(host, model)
    assert (host.notices(), page_says(host)) == ([], "No such view.")

    has_arrived = queue_a_turn(host, server)
    module = origin / "helpers/web/routes.py"
    module.write_text(module.read_text().replace("No such view.", "Updated code."))
    git("commit", "-am", "Two")
    # The host stashes what has changed in the folder, or refuses the update.
    assert git("status", "--porcelain", folder=host.plugin) == b""
    installer(host, "update_plugin", plugin_name="honcho_memory")
    assert (page_says(host), search_limit(host)) == ("Updated code.", 3)
    server.start()
    wait_until(has_arrived, message="the update lost what was queued")
    assert "Juniper" in briefing(host, model)
    assert host.post("threads")["names"]

    # The host's page offers that update only for plugins in its index. The others are pulled by hand.
    module.write_text(module.read_text().replace("Updated code.", "Pulled code."))
    git("commit", "-am", "Three")
    git("pull", folder=host.plugin)
    host.new_chat()
    wait_until(lambda: page_says(host) == "Pulled code.", message="the host kept the older code")

    host.post("plugins", {"action": "delete_plugin", "plugin_name": "honcho_memory"})
    wait_until(lambda: not host.post("threads")["names"], message="a worker outlived the plugin")
    assert len([notice for notice in host.notices() if f"kept in {host.data}" in notice]) == 1
    assert "memory.db" in os.listdir(host.data)
    assert "Juniper" not in briefing(host, model)
    assert not [item for item in host.notifications() if item["type"] == "error"]


def test_the_zip_installs_with_pip_alone_and_a_newer_zip_keeps_settings_and_queue(
    make_host, model, server, archive
):
    host = make_host(packages="lacking", plugin=False, env={"npm_config_offline": "true"})
    host.python.with_name("uv").unlink(missing_ok=True)
    before = installed(host)
    host.start()

    upload(host, archive)

    after = installed(host)
    assert before.items() <= after.items()
    assert after.keys() - before.keys() - {"pip"} == NEEDED - before.keys()
    assert remembers(host, model)
    assert "htmx" in host.request("GET", f"/plugins/honcho_memory/webui/vendor/{assets.HTMX.file_name}").text
    assert host.notices() == []

    has_arrived = queue_a_turn(host, server)
    host.post("plugins", {"action": "delete_plugin", "plugin_name": "honcho_memory"})
    assert not host.plugin.exists()
    server.start()
    upload(host, archive)
    assert search_limit(host) == 3
    wait_until(has_arrived, message="reinstalling lost what was queued")
    assert "Juniper" in briefing(host, model)


def test_a_zip_whose_packages_cannot_be_installed_stays_and_says_so_once(make_host, model, archive):
    host = make_host(packages="lacking", plugin=False, env=OFFLINE).start()

    upload(host, archive)

    assert remembers(host, model)
    [notice] = host.notices()
    assert "Missing packages: honcho-ai, htmx-flask" in notice


def test_a_running_host_takes_up_the_install_command_and_its_update(make_host, model, server):
    host = make_host(plugin=False).start()

    def install():
        command = ["-m", "honcho_memory.helpers.cli.main", "install", host.root, "--python", host.python]
        return subprocess.run(
            [sys.executable, "-P", *command], check=True, capture_output=True, text=True
        ).stdout

    assert "Juniper" not in briefing(host, model)
    assert install().startswith("Installed")
    module = host.plugin / "helpers/web/routes.py"
    module.write_text(module.read_text().replace("No such view.", "Older code."))
    wait_until(lambda: page_says(host) == "Older code.", message="the host did not notice the plugin")
    assert remembers(host, model)

    has_arrived = queue_a_turn(host, server)
    assert install().startswith("Updated")
    server.start()
    wait_until(lambda: page_says(host) == "No such view.", message="the host kept the older code")
    wait_until(has_arrived, message="the update lost what was queued")
    assert search_limit(host) == 3
    assert "Juniper" in briefing(host, model)
    assert not [item for item in host.notifications() if item["type"] == "error"]


@pytest.mark.parametrize("way", ["copy", "link"])
def test_a_running_host_takes_up_a_plain_copy_and_a_restarted_one_a_link(make_host, model, tmp_path, way):
    host = make_host()
    checkout = host.plugin.rename(tmp_path / "checkout")
    if way == "link":
        host.plugin.symlink_to(checkout)
    host.start()
    if way == "copy":
        assert "Juniper" not in briefing(host, model)
        shutil.copytree(checkout, host.plugin)
        listed = {"action": "list_effective"}
        wait_until(lambda: "honcho-status" in str(host.post("plugins/_commands/commands", listed)))

    assert remembers(host, model)
    assert "memory.db" in os.listdir(host.data)
    assert host.notices() == []
    doctor = host.post("plugins", {"action": "run_execute_script", "plugin_name": "honcho_memory"})
    assert (doctor["ok"], f"{host.data}/memory.db is sound" in doctor["output"]) == (True, True)
    host.write_config(enabled=False)
    assert "Juniper" not in briefing(host, model)
