import json
import re
import sys

import pytest
from flask import Flask, request

from honcho_memory.helpers.honcho_helper import Memory
from honcho_memory.helpers.remote.probe import Verdict
from honcho_memory.helpers.settings import saving
from honcho_memory.helpers.settings.resolve import CLOUD_URL
from honcho_memory.helpers.settings.schema import FIELDS
from honcho_memory.helpers.web import routes
from support.settings_files import SettingsFiles

SAVED, TYPED = "http://127.0.0.1:8000", "http://127.0.0.1:9000"


@pytest.fixture
def files(tmp_path):
    return SettingsFiles(tmp_path)


@pytest.fixture
def probe(mocker):
    """Stands for Honcho, so that no address here is ever called."""
    return mocker.patch("honcho_memory.helpers.remote.probe.check", return_value=Verdict("ok", "Connected."))


@pytest.fixture
def ask(files, notices, probe):
    memory = Memory(files.data, notices.append, background=False)
    app = Flask("views")
    app.add_url_rule("/page", "page", lambda: routes.respond(memory, request), methods=["POST"])
    yield lambda view, headers=None, **form: app.test_client().post(
        f"/page?view={view}", data=form, headers=headers
    )
    memory.close()


def test_the_form_has_every_field_of_the_schema_with_the_essentials_unfolded(ask):
    html = ask("settings").text
    assert re.findall(r'id="hm-note-(\w+)"', html) == list(FIELDS)
    assert html.partition("<details")[0].count('id="hm-note-') == 5
    assert "<details open" not in html
    assert "Not set." in html


def test_the_form_names_overrides_and_shows_no_secret(ask, files, monkeypatch):
    monkeypatch.setenv("HONCHO_MODE", "EXPLICIT")
    monkeypatch.setenv("HONCHO_URL", "http://ada:hunter2@127.0.0.1")
    files.write(files.project("garden", "secrets.env"), "HONCHO_API_KEY=key-of-ada\nHONCHO_AI_PEER=hushed")
    files.write(files.honcho, {"peerName": "ada"})
    html = ask("settings", _project="garden").text

    assert "Overridden by the variable HONCHO_MODE: explicit" in html
    assert "Overridden by the project secret HONCHO_AI_PEER." in html
    assert "<strong>Set</strong>, by the project secret HONCHO_API_KEY" in html
    assert "From ~/.honcho/config.json" in html
    assert not re.search("key-of-ada|hushed|hunter2", html)


@pytest.mark.parametrize("bad", [None, {"a": [1]}, [1], "\ud800<", 1e400, "", True], ids=ascii)
def test_the_form_opens_whatever_a_saved_file_holds(ask, files, bad):
    files.save(**dict.fromkeys(FIELDS, bad))
    response = ask("settings")
    assert (response.status_code, response.text.count('class="hm-note"')) == (200, len(FIELDS))


def test_a_bad_privacy_switch_shows_the_value_in_effect(ask, files):
    files.save(save_messages="maybe")
    html = ask("settings").text
    assert "checked" not in re.search(r'<input[^>]*id="hm-save_messages"[^>]*>', html)[0]
    assert "Must be true or false." in html.partition("<details")[0]
    files.save(isolated="maybe")
    assert "<details open" in ask("settings").text


def test_an_unreadable_file_is_named(ask, files):
    files.write(files.config, '{"url": ')
    assert "is not valid JSON" in ask("settings").text


def test_a_field_check_answers_for_the_field_that_asked(ask):
    response = ask("settings-field", {"HX-Trigger-Name": "cache_ttl"}, cache_ttl="-1", search_limit="0")
    assert json.loads(response.headers["HX-Trigger"]) == {"honcho-checked": {"valid": {"cache_ttl": False}}}
    assert "from 0 to 86,400" in response.text
    assert "from 1 to 100" not in response.text


def test_the_check_before_a_save_needs_no_htmx(ask, mocker):
    mocker.patch.dict(sys.modules, {"htmx_flask": None, "htmx_flask.requests": None})
    assert "hx-post" not in ask("settings").text
    assert ask("settings-field", {"HX-Trigger-Name": "url"}).status_code == 400
    assert ask("settings-check", debug=["false", "true"]).json == {"errors": {}, "refusal": ""}
    assert list(ask("settings-check", endpoint="self-hosted").json["errors"]) == ["url"]


def test_bad_requests_are_refused(ask):
    assert ask("nothing").status_code == 404
    assert ask("settings", values="[").status_code == 400
    assert ask("settings", _project="../garden").status_code == 400
    assert ask("settings-field", {"HX-Trigger-Name": "colour"}).status_code == 400


@pytest.mark.parametrize(
    ("saved", "typed", "address", "key"),
    [
        ({"url": SAVED}, {"url": f"{SAVED}/v3/"}, SAVED, "key-1"),
        ({"url": SAVED, "enabled": False, "isolated": "?"}, {"url": SAVED}, SAVED, "key-1"),
        ({"endpoint": "cloud"}, {"endpoint": "cloud"}, CLOUD_URL, "key-1"),
        ({"endpoint": "embedded"}, {"endpoint": "cloud"}, CLOUD_URL, ""),
        ({"url": SAVED}, {"url": TYPED}, TYPED, ""),
        ({"url": SAVED}, {"url": f"{SAVED}/other"}, f"{SAVED}/other", ""),
        ({"url": SAVED}, {"url": "", "endpoint": "cloud"}, CLOUD_URL, ""),
        ({}, {"url": TYPED}, TYPED, ""),
    ],
)
def test_the_key_goes_only_to_an_address_that_is_saved(ask, files, probe, saved, typed, address, key):
    files.write(files.secrets, "HONCHO_API_KEY=key-1")
    files.save(**saved)
    html = ask("settings-connection", workspace="home", context_tokens="lots", **typed).text
    probe.assert_called_once_with(address, "home", key)
    assert ("Your key was not sent" in html) == (not key)


@pytest.mark.parametrize("saved", [{}, {"url": SAVED}, {"url": "localhost"}])
def test_nothing_is_tried_with_a_key_and_no_address(ask, files, probe, saved):
    files.write(files.secrets, "HONCHO_API_KEY=key-1")
    files.save(**saved)
    assert "Enter its address" in ask("settings-connection", url="").text
    probe.assert_not_called()


def test_a_key_of_the_cloud_is_tried_there(ask, files, probe):
    files.write(files.secrets, "HONCHO_API_KEY=hch-1")
    ask("settings-connection", workspace="home")
    probe.assert_called_once_with(CLOUD_URL, "home", "hch-1")


def test_a_withheld_key_is_not_called_refused(ask, files, probe):
    files.write(files.secrets, "HONCHO_API_KEY=key-1")
    files.save(url=SAVED)
    probe.return_value = Verdict("refused", "<i>No.</i>")
    assert 'data-kind="needs-key"' in ask("settings-connection", url=TYPED).text
    assert "&lt;i&gt;No." in ask("settings-connection", url=SAVED).text


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ({}, "Nothing to connect to"),
        ({"url": "localhost:8000"}, "Must be an address"),
        ({"endpoint": "self-hosted"}, "needs an address"),
        ({"endpoint": "cloud"}, "HONCHO_API_KEY is not set"),
    ],
)
def test_nothing_is_called_without_a_good_address(ask, probe, typed, said):
    assert said in ask("settings-connection", **typed).text
    probe.assert_not_called()


def test_a_bad_address_in_a_variable_does_not_mean_the_cloud(ask, probe, monkeypatch):
    monkeypatch.setenv("HONCHO_API_KEY", "key-1")
    monkeypatch.setenv("HONCHO_URL", "localhost")
    assert "variable HONCHO_URL is not valid" in ask("settings-connection", url=TYPED).text
    probe.assert_not_called()


def test_a_project_starts_from_what_the_older_plugin_had_for_it(files, ask):
    files.write(files.usr / "plugins/honcho/config.json", {"honcho_user_id": "ada"})
    files.write(files.project("shop", "plugins/honcho/config.json"), {"honcho_user_id": "shopkeeper"})
    from_host = json.dumps(saving.starting_values(files.source))

    page = ask("settings", _project="shop", values=from_host).text

    assert ('value="shopkeeper"' in page, 'value="ada"' in page) == (True, False)
    assert page.count("From the older Honcho plugin.") == 1


def test_a_vault_folder_that_cannot_be_written_is_refused_at_its_field(ask, tmp_path):
    def errors(path):
        return ask("settings-check", vault_path=str(path)).json["errors"]

    (tmp_path / "file").touch()
    assert "cannot be written" in errors(tmp_path / "file" / "vault")["vault_path"]
    assert "full path" in errors("vault")["vault_path"]
    assert errors(tmp_path / "new" / "vault") == {}
    assert not (tmp_path / "new").exists()


def test_the_global_switch_says_that_it_isolates_every_project(ask):
    assert "Isolate every project" in ask("settings").text
    assert "Isolated project" in ask("settings", _project="garden").text
