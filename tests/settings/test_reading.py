import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from honcho_memory.helpers.settings import saving
from honcho_memory.helpers.settings.resolve import CLOUD_URL, Layer, resolve
from honcho_memory.helpers.settings.schema import DEFAULTS, FIELDS

URL = "http://127.0.0.1:8000"


def test_with_nothing_set_the_defaults_hold_and_nothing_is_sent(files):
    settings = files.source.get()
    assert {key: getattr(settings, key) for key in FIELDS} == DEFAULTS
    assert (settings.address, settings.active_endpoint, settings.warnings) == ("", "embedded", ())


def test_the_first_source_that_has_a_value_wins(files, monkeypatch):
    def found():
        settings = files.source.get("garden")
        return settings.user_peer, settings.sources["user_peer"]

    files.write(files.honcho, {"peerName": "one"})
    assert found() == ("one", "~/.honcho/config.json")
    files.save(user_peer="two")
    assert found() == ("two", "saved settings")
    monkeypatch.setenv("HONCHO_PEER_NAME", "three")
    assert found() == ("three", "variable HONCHO_PEER_NAME")
    files.write(files.usr / ".env", "HONCHO_USER_ID=four")
    assert found() == ("four", "variable HONCHO_USER_ID")
    files.write(files.secrets, "HONCHO_USER_ID=five")
    assert found() == ("five", "secret HONCHO_USER_ID")
    files.write(files.project("garden", "secrets.env"), "HONCHO_USER_ID=six")
    assert found() == ("six", "project secret HONCHO_USER_ID")
    assert "keep only HONCHO_API_KEY in Secrets" in files.source.get("garden").warnings[0]


def test_a_projects_settings_stand_over_the_global_ones(files):
    files.save(mode="explicit", search_limit=3)
    files.write(files.project_config("garden"), {"search_limit": 5})
    garden, other = files.source.get("garden"), files.source.get("other")
    assert (garden.mode, garden.search_limit) == ("explicit", 5)
    assert (other.mode, other.search_limit) == ("explicit", 3)


def test_another_tools_workspace_is_not_taken_from_honchos_file(files):
    files.write(files.honcho, {"workspace": "editor", "hosts": {"editor": {"aiPeer": "editor"}}})
    assert (files.source.get().workspace, files.source.get().agent_peer) == ("agent-zero", "agent-zero")
    files.write(files.honcho, {"hosts": {"agent-zero": {"workspace": "home", "endpoint": {"baseUrl": URL}}}})
    assert (files.source.get().workspace, files.source.get().address) == ("home", URL)


@pytest.mark.parametrize(
    ("key", "written", "meant"),
    [
        ("debug", "TRUE", True),
        ("debug", " yes ", True),
        ("enabled", 0, False),
        ("context_tokens", " 500 ", 500),
        ("context_tokens", '"500"', 500),
        ("context_tokens", "1,500", 1500),
        ("context_tokens", 500.0, 500),
        ("monthly_cap", "$2,50", 2.5),
        ("mode", "'Explicit'", "explicit"),
        ("endpoint", "Self Hosted", "self-hosted"),
        ("embeddings", False, "off"),
        ("workspace", "\ufeff“home”", "home"),
        ("url", f"{URL}/", URL),
        ("url", f"{URL}/v3", URL),
        ("url", f" {URL.upper()}/honcho/v3/ ", f"{URL}/honcho"),
        ("owner_senders", "Telegram: 7, whatsapp:+1 555-0100", ["telegram:7", "whatsapp:15550100"]),
        ("redact_patterns", ["Cafe\u0301 \\d{1,3}"], ["Café \\d{1,3}"]),
    ],
)
def test_values_are_read_as_meant(files, key, written, meant):
    settings = files.save(**{"url": URL, key: written})
    assert (getattr(settings, key), settings.warnings) == (meant, ())
    assert saving.check({key: written}) == ({key: meant}, {})


PLAIN = json.dumps({"url": URL, "save_messages": False, "redact_patterns": ["a #1 // /* b"]}, indent=2)


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace('"', "'"),
        PLAIN.replace("]\n", "],\n"),
        PLAIN.replace("save_messages", "saveMessages").replace("url", "URL"),
        PLAIN.replace("false,", "false, // it's private"),
        f"# mine\n/* two\nlines */\n{PLAIN}",
        f"```json\n{PLAIN}\n```\n",
    ],
)
def test_a_hand_edited_file_is_read_as_meant(files, content):
    files.write(files.config, content)
    settings = files.source.get()
    assert (settings.address, settings.save_messages, settings.warnings) == (URL, False, ())
    assert settings.redact_patterns == ["a #1 // /* b"]


def test_secrets_are_read_with_a_bom_quotes_and_export(files):
    files.save(url=URL)
    files.write(files.secrets, "\ufeffexport honcho_api_key = 'key-1' # mine\r\n")
    assert (files.source.get().api_key, files.source.get().warnings) == ("key-1", ())
    assert "key-1" not in repr(files.source.get())


@pytest.mark.parametrize(
    ("key", "bad", "used"),
    [
        ("context_tokens", "lots", 1200),
        ("context_tokens", -1, 1200),
        ("context_tokens", "1.500", 1200),
        ("context_tokens", 10**30, 32000),
        ("monthly_cap", "nan", 0),
        ("mode", ["auto"], "auto"),
    ],
)
def test_a_bad_value_falls_back_and_a_huge_one_is_clamped_with_one_warning(files, key, bad, used):
    settings = files.save(url=URL, **{key: bad})
    [warning] = settings.warnings
    assert (getattr(settings, key), settings.address) == (used, URL)
    assert warning.startswith(f"{key} (saved settings) must be")
    assert warning.endswith(f"Using {used}.")


@pytest.mark.parametrize(
    "saved",
    [
        {"url": "localhost:8000"},
        {"url": "http://ada:hunter2@127.0.0.1"},
        {"url": "http://127.0.0.1:99999"},
        {"endpoint": "self-hosted"},
        {"endpoint": "local"},
        {"url": URL, "workspace": "my space"},
        {"url": URL, "save_messages": "maybe"},
        {"url": URL, "redact_patterns": ["("]},
        {"url": URL, "save_mesages": False},
        {"base_url": URL},
        '{"url": ',
        '{"enabled":true, url:nowhere,}',
        "[]",
    ],
    ids=str,
)
def test_a_bad_address_or_privacy_setting_sends_nothing_even_with_a_key(files, saved):
    files.write(files.secrets, "HONCHO_API_KEY=key-1")
    files.write(files.config, saved)
    settings = files.source.get()
    [warning] = settings.warnings
    assert settings.address == ""
    assert "Nothing is sent" in warning
    assert "hunter2" not in warning


@pytest.mark.parametrize("line", [f"HONCHO_URL: {URL}", f"HONCHO_URL {URL}", f'HONCHO_URL="{URL}'])
def test_an_address_line_that_cannot_be_read_does_not_mean_the_cloud(files, line):
    files.write(files.secrets, f"HONCHO_API_KEY=key-1\n{line}\n")
    assert files.source.get().address == ""
    assert "HONCHO_URL" in files.source.get().warnings[0]


def test_an_unknown_key_is_reported_and_a_saved_api_key_is_never_used(files):
    settings = files.save(url=URL, colour="red", HONCHO_API_KEY="key-1")
    assert (settings.address, settings.api_key, len(settings.warnings)) == (URL, "", 2)
    assert "key-1" not in str(settings.warnings)


@pytest.mark.parametrize(
    ("endpoint", "url", "key", "address"),
    [
        ("auto", URL, "k", URL),
        ("auto", "", "hch-k", CLOUD_URL),
        ("auto", URL, "hch-k", URL),
        ("auto", "", "k", ""),
        ("auto", CLOUD_URL, "k", ""),
        ("auto", CLOUD_URL, "", ""),
        ("auto", CLOUD_URL, "hch-k", CLOUD_URL),
        ("self-hosted", "", "hch-k", ""),
        ("cloud", URL, "k", CLOUD_URL),
        ("cloud", URL, "", ""),
        ("self-hosted", URL, "", URL),
        ("embedded", URL, "k", ""),
    ],
)
def test_the_endpoint_chooses_the_address(files, monkeypatch, endpoint, url, key, address):
    monkeypatch.setenv("HONCHO_API_KEY", key)
    assert files.save(endpoint=endpoint, url=url).address == address


ANYTHING = st.recursive(st.none() | st.booleans() | st.integers() | st.floats() | st.text(), st.lists)


@given(st.dictionaries(st.sampled_from(list(FIELDS)), ANYTHING))
def test_whatever_is_written_the_settings_in_effect_fit_the_schema(raw):
    settings = resolve([Layer("saved settings", raw)], {})
    assert saving.check({key: getattr(settings, key) for key in FIELDS})[1] == {}
    assert settings.faulty <= saving.check(raw)[1].keys()


def test_an_unquoted_value_is_read_as_it_was_typed(files):
    files.write(files.config, "{workspace: 0123, user_peer: no, url: null, debug: yes, search_limit: 010}")
    read = files.source.get()
    assert (read.workspace, read.user_peer, read.url, read.warnings) == ("0123", "no", "", ())
    assert (read.debug, read.search_limit) == (True, 10)


@pytest.mark.parametrize(
    ("content", "key"),
    [
        ("{debug: !!bool x}", "debug"),
        ("{mode: !!timestamp x}", "mode"),
        ("{search_limit: 0x" + "f" * 5000 + "}", "search_limit"),
        ('{"vault_path": "/vault/\\ud800"}', "vault_path"),
        ('{"url": "http://127.0.0.1:9/\\ud800"}', "url"),
        ('{"redact_patterns": ["(?a)(?u)x"]}', "redact_patterns"),
        ('{"redact_patterns": ["(?V0)(?V1)x"]}', "redact_patterns"),
    ],
    ids=lambda value: value[:30],
)
def test_a_strange_value_is_a_warning_and_no_error(files, content, key):
    files.write(files.config, content)
    assert files.source.get().faulty == {key}
