import json
import os
import re
import socket

import pytest
from playwright.sync_api import expect

from honcho_memory.helpers.setup import assets
from support.browser import picture
from support.real_host import wait_until
from support.settings_page import open_in_host


@pytest.fixture
def open_settings(host, page):
    host.new_chat()
    wait_until(lambda: not assets.missing(host.plugin), message="htmx was not fetched")
    page.on("dialog", lambda dialog: dialog.accept())
    yield lambda: open_in_host(page, host).ready()
    assert page.errors == []


def saved(host, *scope):
    return json.loads(host.usr.joinpath(*scope, "plugins/honcho_memory/config.json").read_text())


def test_the_page_refuses_then_saves_and_the_change_applies_at_once(host, model, open_settings):
    host.say(host.new_chat(), "/remember My kayak is called Osprey.")
    settings = open_settings()
    settings.set(endpoint="self-hosted", context_tokens="lots")
    expect(settings.note("context_tokens")).to_have_text("Must be a whole number from 0 to 32,000.")
    settings.press("Save")
    expect(settings.refusal).to_contain_text("Self-hosted needs an address.")
    assert saved(host) == {"chat_notes": False}

    settings.set(endpoint="auto", context_tokens=" 500 ", mode="explicit")
    settings.save()
    assert saved(host) == {"chat_notes": False, "mode": "explicit", "context_tokens": 500}
    host.say(host.new_chat(), "Hello.")
    assert "Osprey" not in model.last_system()

    settings = open_settings()
    expect(settings.control("mode")).to_have_value("explicit")
    settings.set(mode="auto")
    settings.save()
    host.say(host.new_chat(), "Hello again.")
    assert "Osprey" in model.last_system()


def test_a_project_gets_its_own_settings_and_reset_returns_to_honchos_file(host, page, open_settings):
    host.post("projects", {"action": "create", "project": {"name": "orchard", "title": "Orchard"}})
    host.write_config(search_limit=3, user_peer="grace")
    shared = host.add_file(host.home / ".honcho/config.json", '{"peerName": "ada"}')
    try:
        settings = open_settings()
        project = page.locator(".plugin-settings-toolbar select").first
        project.select_option("orchard")
        expect(settings.form.locator("[name=_project]")).to_have_value("orchard")
        expect(settings.control("user_peer")).to_have_value("grace")
        expect(settings.note("search_limit")).to_have_text("Inherited.")
        settings.set(search_limit="5")
        expect(settings.note("search_limit")).to_have_text("Changed here.")
        picture(page, "settings-changed")
        settings.outcome.scroll_into_view_if_needed()
        picture(page, "settings-inherited")
        settings.save()
        assert saved(host, "projects/orchard/.a0proj") == {"inherits": True, "search_limit": 5}

        settings = open_settings()
        expect(settings.control("search_limit")).to_have_value("3")
        # In v2.3 the button is called Default.
        page.get_by_role("button", name=re.compile("^(Reset to d|D)efault$")).click()
        settings.press("Reset")
        expect(settings.control("user_peer")).to_have_value("ada")
        settings.save()
        assert saved(host) == {}
    finally:
        shared.unlink()


def test_a_hand_edited_file_that_the_host_cannot_read_is_shown(host, open_settings):
    host.add_file(host.plugin / "config.json", '{"search_limit": 3, // mine\n "mode": "sometimes",}')
    settings = open_settings()
    expect(settings.refusal).to_be_hidden()
    expect(settings.control("search_limit")).to_have_value("3")
    expect(settings.note("mode")).to_contain_text("Must be one of")


def test_the_connection_test_tells_its_outcomes_apart(host, model, page, open_settings, honcho):
    host.write_config(endpoint="self-hosted", url=honcho.url)
    host.write_secrets(HONCHO_API_KEY="key-of-ada")
    settings = open_settings()
    expect(page.locator("#hm-key")).to_have_text("Set, by the secret HONCHO_API_KEY.")
    assert "key-of-ada" not in page.content()
    honcho.key = "key-of-ada"
    assert settings.try_connection()[0] == "ok"
    honcho.key = "another"
    assert settings.try_connection()[0] == "refused"

    settings.set(url=model.url)
    kind, text = settings.try_connection()
    assert (kind, "host.docker.internal" in text) == ("wrong-address", True)

    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.set(url=f"http://127.0.0.1:{silent.getsockname()[1]}")
        kind, text = settings.try_connection()
        with silent.accept()[0] as connection:
            received = connection.recv(65536)
    assert (kind, "Your key was not sent" in text) == ("timeout", True)
    assert b"/v3/" in received
    assert b"key-of-ada" not in received


@pytest.mark.skipif(not os.environ.get("HONCHO_TEST_URL"), reason="set HONCHO_TEST_URL to a real Honcho")
def test_the_connection_test_reaches_a_real_honcho(open_settings):
    settings = open_settings()
    settings.set(url=os.environ["HONCHO_TEST_URL"] + "/v3/", workspace=f"page-{os.urandom(4).hex()}")
    assert settings.try_connection()[0] == "ok"


def test_the_hosts_own_interface_merges_refuses_and_checks_the_token(host):
    def ask(action, **more):
        return host.request(
            "POST", "plugins", json={"action": action, "plugin_name": "honcho_memory", **more}
        )

    assert ask("save_config", settings={"search_limit": 0}).status_code == 500
    assert saved(host) == {"chat_notes": False}
    (host.plugin / "config.json").unlink()
    assert ask("get_config").json()["data"]["search_limit"] == 8
    page = "plugins/honcho_memory/page?view=settings"
    assert host.request("POST", page, headers={"X-CSRF-Token": "wrong"}).status_code == 403
