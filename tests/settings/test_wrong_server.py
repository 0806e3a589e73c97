"""A key beside an address that is not read must never lead to the cloud."""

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
