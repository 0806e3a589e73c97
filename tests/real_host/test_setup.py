"""The ways of installing. The host's installers use the machine's package indexes."""

import json
import os
import subprocess

from playwright.sync_api import expect

from honcho_memory.helpers.setup import assets, lay, packages
from support.real_host import wait_until
from support.scripted_model import DEFAULT_ANSWER
from support.settings_page import open_in_host

OFFLINE = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "", "UV_OFFLINE": "1", "npm_config_offline": "true"}
THREADS = """
import threading
from helpers.api import ApiHandler

class Threads(ApiHandler):
    async def process(self, input, request):
        return {"names": [thread.name for thread in threading.enumerate() if "honcho" in thread.name]}
"""


def notices(host):
    return [item["message"] for item in host.notifications() if item["title"] == "Honcho Memory"]


def delivered(honcho):
    sessions = list(honcho.workspaces["agent-zero"].sessions.values())
    return [message["content"] for session in sessions for message in session]


def installed(host):
    return packages._installed(str(host.python), str(host.home))


def briefing(host, model):
    host.say(host.new_chat(), "Hello.")
    return model.last_system()


def test_a_host_lacking_the_packages_remembers_then_sets_them_up_and_delivers(make_host, model, honcho, page):
    host = make_host(packages="lacking", env=OFFLINE)
    host.write_config(url=honcho.url)
    before = installed(host)
    host.start()

    host.say(host.new_chat(), "Our release is called Juniper.")
    assert "Juniper" in briefing(host, model)
    [notice] = wait_until(lambda: [text for text in notices(host) if "Set-up failed" in text])
    assert "honcho-ai" in notice
    assert "pip install" in notice
    settings = open_in_host(page, host).ready(live=False)
    expect(settings.form.locator(".hm-lacking")).to_contain_text(["honcho-ai, htmx-flask", "htmx.org"])
    assert settings.try_connection()[0] == "missing-package"
    settings.set(search_limit="3")
    settings.save()
    assert json.loads((host.plugin / "config.json").read_text()) == {"url": honcho.url, "search_limit": 3}
    assert delivered(honcho) == []

    page.goto("about:blank")
    host.env.clear()
    host.restart()
    wait_until(lambda: len(delivered(honcho)) == 4, 180, "what was queued did not arrive")
    assert delivered(honcho) == ["Our release is called Juniper.", DEFAULT_ANSWER, "Hello.", DEFAULT_ANSWER]
    wait_until(lambda: not assets.missing(host.plugin))
    after = installed(host)
    assert before.items() <= after.items()
    assert after.keys() - before.keys() - {"pip"} == {"honcho-ai", "htmx-flask"}
    assert not host.installation.find("honcho_ai-*")
    assert open_in_host(page, host).ready().try_connection()[0] == "ok"


def test_the_hosts_installer_installs_updates_and_uninstalls_without_a_restart(make_host, model, tmp_path):
    host = make_host(packages="lacking")
    origin = host.plugin.rename(tmp_path / "origin")
    (origin / ".gitignore").write_text((lay.PLUGIN_DIR / ".gitignore").read_text())
    host.add_file("api/threads.py", THREADS)

    def git(*arguments):
        identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.org"]
        subprocess.run(["git", *identity, *arguments], cwd=origin, check=True, capture_output=True)

    def installer(action, **more):
        answer = host.post("plugins/_plugin_installer/plugin_install", {"action": action, **more})
        assert answer.get("success") or answer.get("ok"), answer

    git("init")
    git("add", ".")
    git("commit", "-m", "One")
    host.start()
    installer("install_git", git_url=origin.as_uri())
    assert {"honcho-ai", "htmx-flask"} <= installed(host).keys()
    assert not assets.missing(host.plugin)
    host.say(host.new_chat(), "Our release is called Juniper.")
    assert "Juniper" in briefing(host, model)

    module = origin / "helpers/web/routes.py"
    module.write_text(module.read_text().replace("No such view.", "Updated code."))
    assert host.request("POST", "plugins/honcho_memory/page").text == "No such view."
    git("commit", "-am", "Two")
    installer("update_plugin", plugin_name="honcho_memory")
    assert host.request("POST", "plugins/honcho_memory/page").text == "Updated code."
    assert "Juniper" in briefing(host, model)
    assert (notices(host), bool(host.post("threads")["names"])) == ([], True)

    host.post("plugins", {"action": "delete_plugin", "plugin_name": "honcho_memory"})
    wait_until(lambda: not host.post("threads")["names"], message="a worker outlived the plugin")
    [notice] = notices(host)
    assert str(host.data) in notice
    assert os.listdir(host.data)
    assert "Juniper" not in briefing(host, model)


def test_a_running_host_takes_up_a_plugin_that_is_laid_in_and_laid_in_again(make_host, model):
    host = make_host(plugin=False).start()

    def page_says():
        return host.request("POST", "plugins/honcho_memory/page").text

    def remembers():
        chat = host.new_chat()
        host.say(chat, "Our release is called Juniper.")
        return "Juniper" in briefing(host, model)

    assert "Juniper" not in briefing(host, model)
    assert lay.lay_into(host.root, host.python).complete
    module = host.plugin / "helpers/web/routes.py"
    module.write_text(module.read_text().replace("No such view.", "Older code."))
    wait_until(remembers, message="the host did not notice the plugin")
    assert page_says() == "Older code."

    lay.lay_into(host.root, host.python)
    wait_until(lambda: page_says() == "No such view.", message="the host kept the older code")
    assert "Juniper" in briefing(host, model)
    assert notices(host) == []
