"""A key beside an address that is not read, or is gone for a moment, must never lead to the cloud."""

import json
from pathlib import Path

import pytest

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


@pytest.mark.parametrize(
    "content",
    [
        {"url": OWN},
        {"server": "honcho.lan"},
        {"endpoint": OWN},
        {"where": "nas:8000"},
        {"api": {"base": OWN}},
    ],
)
def test_anything_else_that_looks_like_an_address_is_a_warning_and_nothing_is_sent(rig, content):
    settings = settings_with(rig, **content)
    assert settings.address == ""
    assert "looks like an address" in settings.warnings[0]


def test_so_is_a_variable(rig, monkeypatch):
    assert (
        settings_with(rig, **{"$schema": "https://example.org/s", "sessions": {"/a": "b"}}).active_endpoint
        == "cloud"
    )
    monkeypatch.setenv("HONCHO_ENDPOINT", OWN)
    assert rig.caller().settings.address == ""


def test_an_address_that_the_user_has_set_here_wins(rig):
    rig.configure(url=OWN)
    assert settings_with(rig, server="honcho.lan").address == OWN


@pytest.fixture
def own_server(files):
    files.write(files.secrets, "HONCHO_API_KEY=key-of-ada")
    assert files.save(url=OWN).address == OWN


@pytest.mark.parametrize("meanwhile", ["", "{}", None], ids=["truncated", "reset", "deleted"])
def test_an_address_that_is_gone_for_a_moment_does_not_lead_to_the_cloud(files, own_server, meanwhile):
    for _ in range(2):
        files.config.unlink() if meanwhile is None else files.write(files.config, meanwhile)
        found = files.source.get()
        assert (found.address, "your own server is gone" in found.warnings[-1]) == ("", True)
        assert files.save(url=OWN).address == OWN


def test_nor_does_a_restore_that_brings_the_key_back_first(files, own_server):
    files.config.unlink()
    files.secrets.unlink()
    assert files.source.get().address == ""
    files.write(files.secrets, "HONCHO_API_KEY=key-of-ada")
    assert files.source.get().address == ""


def test_nor_does_saving_without_the_address(files, own_server):
    assert files.source.preview("", "", {}).address == ""
    assert files.save().address == ""
    assert files.save(search_limit=3).address == ""


def test_choosing_the_cloud_or_another_key_takes_effect_at_once(files, own_server):
    assert files.save(endpoint="cloud").active_endpoint == "cloud"
    files.write(files.secrets, "HONCHO_API_KEY=key-for-the-cloud")
    assert (files.save().active_endpoint, files.source.get().warnings) == ("cloud", ())


@pytest.mark.parametrize("scope", [("shop", ""), ("shop", "coder"), ("", "coder")])
def test_settings_saved_for_a_project_or_profile_before_the_address_do_not_lead_to_the_cloud(files, scope):
    narrow = files.project("shop") if scope[0] else files.usr / "agents/coder"
    narrow /= "plugins/honcho_memory/config.json"
    files.write(narrow, {"search_limit": 5})
    files.write(files.secrets, "HONCHO_API_KEY=key-of-ada")
    files.save(url=OWN)

    found = files.source.get(*scope)
    assert (found.address, "Enter the address here too" in found.warnings[-1]) == ("", True)
    files.write(narrow, {"url": OWN})
    assert files.source.get(*scope).address == OWN
    files.write(narrow, {"endpoint": "cloud"})
    assert files.source.get(*scope).active_endpoint == "cloud"
    files.write(narrow, {"search_limit": 5})
    files.write(files.secrets, "HONCHO_API_KEY=key-for-the-cloud")
    files.save()
    assert files.source.get(*scope).active_endpoint == "cloud"
