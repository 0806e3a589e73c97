import json

from honcho_memory.helpers.settings import saving

URL = "http://127.0.0.1:8000"


def review(files, **raw):
    return saving.review(files.source, "", "", saving.starting_values(files.source) | raw)


def test_only_what_differs_from_honchos_file_and_the_defaults_is_saved(files):
    files.write(files.honcho, {"peerName": "ada", "hosts": {"agent-zero": {"workspace": "home"}}})
    result = review(files, context_tokens=" 500 ", workspace="agent-zero", cache_ttl="120")
    assert result.values == {"context_tokens": 500, "workspace": "agent-zero"}

    saving.write(files.config, result.values)
    files.write(files.honcho, {"peerName": "grace"})
    assert files.source.get().user_peer == "grace"


def test_a_default_is_saved_where_it_covers_a_bad_value_in_honchos_file(files):
    files.write(files.honcho, {"peerName": "Ada Lovelace"})
    result = review(files, url=URL)
    assert result.values == {"url": URL, "user_peer": "user"}
    assert result.outcome.address == URL


def test_self_hosted_needs_an_address_from_some_source(files, monkeypatch):
    assert review(files, endpoint="self-hosted").errors == {"url": "Self-hosted needs an address."}
    monkeypatch.setenv("HONCHO_URL", URL)
    assert review(files, endpoint="self-hosted").errors == {}


def test_a_refusal_names_each_field_and_its_reason(files):
    errors = review(files, search_limit="101", redact_patterns="fine\n(").errors
    assert errors == {
        "search_limit": "Must be a whole number from 1 to 100.",
        "redact_patterns": "Line 2 must be a regular expression.",
    }
    assert "Search results: Must be a whole number" in saving.refusal(errors)


def test_writing_follows_a_link_and_leaves_nothing_else(files, tmp_path):
    real = tmp_path / "dotfiles" / "memory.json"
    files.write(real, {})
    files.config.symlink_to(real)
    saving.write(files.config, {"debug": True})
    assert json.loads(real.read_text()) == {"debug": True}
    assert list(real.parent.iterdir()) == [real]
