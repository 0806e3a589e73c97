import json
import socket
import sys

import pytest
from playwright.sync_api import expect

from honcho_memory.helpers.setup import assets, packages
from support.settings_page import SettingsPage


@pytest.fixture
def open_settings(page, shell):
    def open_them(*, live=True):
        page.goto(shell)
        page.wait_for_function("Boolean(window.Alpine)")
        settings = SettingsPage(page)
        settings.press("Open")
        return settings.ready(live=live)

    return open_them


def saved(path):
    return json.loads(path.read_text())


def test_the_essentials_come_first_and_only_changes_are_saved(open_settings, files):
    files.write(files.honcho, {"peerName": "ada"})
    settings = open_settings()
    expect(settings.control("url")).to_be_visible()
    expect(settings.control("user_peer")).to_be_hidden()
    expect(settings.control("user_peer")).to_have_value("ada")

    settings.set(mode="explicit", save_messages=False, context_tokens=" 500 ", redact_patterns="a+\nb+")
    settings.save()
    assert saved(files.config) == {
        "mode": "explicit",
        "save_messages": False,
        "context_tokens": 500,
        "redact_patterns": ["a+", "b+"],
    }
    settings.press("Open")
    expect(settings.ready().control("redact_patterns")).to_have_value("a+\nb+")
    expect(settings.control("save_messages")).not_to_be_checked()


def test_a_field_is_checked_as_it_is_typed(open_settings):
    settings = open_settings()
    settings.set(context_tokens="lots", search_limit="0", endpoint="self-hosted")
    expect(settings.note("context_tokens")).to_have_text("Must be a whole number from 0 to 32,000.")
    expect(settings.note("search_limit")).to_have_text("Must be a whole number from 1 to 100.")
    expect(settings.note("url")).to_have_text("Self-hosted needs an address.")
    expect(settings.control("url")).to_have_attribute("aria-invalid", "true")

    settings.set(context_tokens="", search_limit="3", url="http://127.0.0.1:8000")
    expect(settings.note("url")).to_have_text("")
    expect(settings.control("url")).to_have_attribute("aria-invalid", "false")
    expect(settings.control("url")).to_be_focused()
    expect(settings.outcome).to_contain_text("your own Honcho")


def test_save_refuses_a_bad_value_and_unfolds_it(open_settings, files):
    settings = open_settings()
    settings.set(workspace="my space")
    settings.form.locator("summary", has_text="Honcho and your machines").click()
    settings.press("Save")
    expect(settings.refusal).to_have_text("Not saved. Workspace: Must be 1 to 100 letters, digits, - or _.")
    expect(settings.control("workspace")).to_be_focused()
    assert not files.config.exists()

    settings.set(workspace="home")
    expect(settings.refusal).to_be_hidden()
    settings.save()
    assert saved(files.config) == {"workspace": "home"}


def test_scopes_and_reset(open_settings, files, page):
    files.save(search_limit=3)
    files.write(files.project_config("garden"), {"search_limit": 5})
    settings = open_settings()
    expect(settings.control("search_limit")).to_have_value("3")
    page.get_by_label("Project", exact=True).select_option("garden")
    expect(settings.control("search_limit")).to_have_value("5")
    settings.press("Reset to default")
    expect(settings.control("search_limit")).to_have_value("3")
    settings.save()
    assert (saved(files.config), saved(files.project_config("garden"))) == (
        {"search_limit": 3},
        {"inherits": True},
    )


def test_a_file_that_the_host_cannot_read_is_shown_and_mended(open_settings, files):
    files.write(files.config, "\ufeff{'Search-Limit': 3, 'mode': 'sometimes',} // mine")
    settings = open_settings()
    expect(settings.refusal).to_be_hidden()
    expect(settings.note("mode")).to_have_text("Must be one of auto, explicit.")
    settings.set(mode="auto")
    settings.save()
    assert saved(files.config) == {"search_limit": 3}


def test_text_stays_text_and_htmx_leaves_the_rest_of_the_page_alone(open_settings, files, page, monkeypatch):
    markup = '"></textarea></option><b id="ran" x-init="window.ran = 1" hx-get="/ran" hx-trigger="load">'
    files.save(**{"url": markup, "mode": markup, "redact_patterns": [markup], markup: 1})
    monkeypatch.setenv("HONCHO_SEARCH_LIMIT", markup)
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    settings = open_settings()
    settings.set(context_tokens=markup)
    expect(settings.note("context_tokens")).to_contain_text("Must be")

    expect(settings.control("url")).to_have_value(markup)
    expect(settings.control("redact_patterns")).to_have_value(markup)
    assert page.evaluate("[window.ran, window.htmx, document.querySelector('#ran')]") == [None] * 3
    assert not [url for url in asked if url.endswith(("/ran", "/from-the-chat"))]


def test_the_connection_is_tested_with_unsaved_values(open_settings, files, page):
    files.write(files.secrets, "HONCHO_API_KEY=key-of-ada")
    files.save(endpoint="embedded")
    settings = open_settings()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings.set(endpoint="self-hosted", url=f"http://127.0.0.1:{closed.getsockname()[1]}")
        kind, text = settings.try_connection()
    assert kind == "wrong-address"
    assert "host.docker.internal" in text
    assert "Your key was not sent" in text
    assert "key-of-ada" not in page.content()

    settings.set(endpoint="embedded")
    expect(page.locator("#hm-connection")).to_be_empty()


@pytest.mark.parametrize("lacking", ["htmx.org", "htmx-flask"])
def test_without_htmx_the_form_refuses_saves_and_says_what_is_missing(open_settings, files, mocker, lacking):
    if lacking == "htmx.org":
        mocker.patch.object(assets, "missing", return_value=[lacking])
    else:
        mocker.patch.dict(sys.modules, {"htmx_flask": None})
        version = packages._version_here
        mocker.patch.object(packages, "_version_here", lambda name: name != lacking and version(name))
    settings = open_settings(live=False)
    expect(settings.form.locator(".hm-lacking")).to_contain_text(lacking)

    settings.set(search_limit="0")
    settings.press("Save")
    expect(settings.note("search_limit")).to_contain_text("from 1 to 100")
    settings.set(search_limit="3")
    expect(settings.note("search_limit")).to_have_text("")
    settings.save()
    assert saved(files.config) == {"search_limit": 3}


def test_a_form_that_did_not_load_saves_nothing(page, shell, files):
    files.save(search_limit=3)
    page.route("**/page?view=settings", lambda route: route.fulfill(status=502, body="<b>Bad gateway</b>"))
    page.goto(shell)
    page.wait_for_function("Boolean(window.Alpine)")
    settings = SettingsPage(page)
    settings.press("Open")
    expect(page.locator(".hm")).to_contain_text("The settings cannot be shown.")
    settings.press("Save")
    expect(settings.refusal).to_contain_text("Not saved")
    assert saved(files.config) == {"search_limit": 3}
