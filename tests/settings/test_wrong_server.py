"""Only a key of the cloud, or `endpoint: cloud`, chooses the cloud. No test here makes a request."""

import json
from pathlib import Path

import pytest

from honcho_memory.helpers.base.model import Destination
from honcho_memory.helpers.honcho_helper import Memory
from honcho_memory.helpers.intake.caller import key_mark
from honcho_memory.helpers.remote.delivery import hold_reason
from honcho_memory.helpers.settings.resolve import CLOUD_URL
from honcho_memory.helpers.settings.source import SettingsSource

OWN = "http://127.0.0.1:8123"


def settings_with(rig, **content):
    path = Path.home() / ".honcho/config.json"
    path.parent.mkdir()
    path.write_text(json.dumps({"apiKey": "a-key", **content}))
    return rig.caller().settings


@pytest.mark.parametrize("name", ["baseUrl", "base_url", "baseURL", "BASE_URL", "environmentUrl"])
@pytest.mark.parametrize("place", ["top", "endpoint", "host"])
def test_the_spellings_of_honchos_tools_are_read(rig, name, place):
    content = {
        "top": {name: OWN},
        "endpoint": {"endpoint": {name: OWN}},
        "host": {"hosts": {"agent-zero": {name: OWN}}},
    }
    assert settings_with(rig, **content[place]).address == OWN


def test_the_local_environment_is_not_the_cloud(rig):
    assert settings_with(rig, endpoint={"environment": "local"}).address == "http://localhost:8000"


def is_refused(settings):
    return settings.address == "" and "Enter its address" in settings.warnings[-1]


@pytest.mark.parametrize(
    "content", [{}, {"server": "honcho.lan"}, {"baseUrl": CLOUD_URL}, {"environment": "production"}]
)
def test_a_key_in_honchos_own_file_does_not_choose_the_cloud(rig, content):
    assert is_refused(settings_with(rig, **content))


@pytest.mark.parametrize("scope", [("", ""), ("shop", ""), ("shop", "coder"), ("", "coder")])
def test_nor_does_a_key_that_is_added_first(files, scope):
    files.write(files.secrets, "HONCHO_API_KEY=key-of-ada")
    assert is_refused(files.source.get(*scope))


def test_nor_does_a_key_whose_address_was_removed_before_a_restart(files):
    files.write(files.secrets, "HONCHO_API_KEY=key-of-ada")
    assert files.save(url=OWN).address == OWN
    files.save()
    assert is_refused(SettingsSource(files.data).get())


def test_nor_does_the_default_address_of_the_older_plugin(files):
    files.write(files.usr / "plugins/honcho/config.json", {"honcho_api_url": CLOUD_URL})
    files.write(files.secrets, "HONCHO_API_KEY=key-of-ada")
    assert is_refused(files.source.get())


def test_what_waits_for_the_cloud_with_a_self_hosted_key_is_held(files):
    files.write(files.secrets, "HONCHO_API_KEY=key-of-ada")
    files.write(files.config.with_name("plugin.yaml"), "name: honcho_memory")
    to_cloud = Destination(CLOUD_URL, "agent-zero", "", "", key_mark("key-of-ada"))
    for saved, is_held in [({}, True), ({"url": OWN}, True), ({"endpoint": "cloud"}, False)]:
        files.save(**saved)
        assert bool(hold_reason(to_cloud, files.source)) == is_held


@pytest.mark.parametrize(("state", "address"), [("sent", CLOUD_URL), ("flight", ""), ("rejected", "")])
def test_a_key_that_the_cloud_has_accepted_keeps_working(rig, honcho, state, address):
    def after_a_restart():
        return Memory(rig.data, print, background=False).settings.get().address

    rig.set_secrets(HONCHO_API_KEY="older-key")
    rig.connect(honcho)
    rig.say("hello")
    rig.memory.store.fold()
    rig.configure(url="")
    with rig.memory.store.writing() as db:
        db.execute("UPDATE destinations SET url = ?", (CLOUD_URL,))
        db.execute("UPDATE outbox SET state = ?", (state,))
    assert after_a_restart() == address

    with rig.memory.store.writing() as db:
        db.execute("DELETE FROM outbox")
    assert after_a_restart() == address
    rig.set_secrets(HONCHO_API_KEY="another-key")
    assert after_a_restart() == ""
