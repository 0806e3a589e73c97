import json

import pytest

from honcho_memory.helpers.settings import saving
from honcho_memory.helpers.settings.schema import DEFAULTS

URL, OTHER = "http://127.0.0.1:8000", "http://127.0.0.1:9000"


def save(files, project="", profile="", **changes):
    """Saves as the page and the host do, with every value that is shown."""
    source = files.source
    shown = saving.starting_values(source, project, profile) | dict(source.saved(project, profile).raw)
    review = saving.review(source, project, profile, shown | changes)
    assert not review.errors
    saving.save(source, project, profile, review.values)


@pytest.mark.parametrize("scope", [("shop", ""), ("", "coder"), ("shop", "coder")])
def test_a_scope_inherits_what_was_not_changed_in_it(files, scope):
    save(files, url=URL, redact_patterns="ACME", search_limit=3)
    save(files, *scope, search_limit=8, redact_patterns="ACME\nSHOP")
    save(files, url=OTHER, save_messages=False, redact_patterns="ZEBRA", search_limit=4)

    found = files.source.get(*scope)

    assert (found.address, found.save_messages, found.search_limit) == (OTHER, False, 8)
    assert (found.redact_patterns, found.warnings) == (["ZEBRA", "SHOP"], ())


def test_a_profile_in_a_project_inherits_from_both(files):
    save(files, "shop", isolated=True)
    save(files, "", "coder", save_messages=False)
    save(files, "shop", "coder", search_limit=2)
    found = files.source.get("shop", "coder")
    assert (found.isolated, found.save_messages, found.search_limit) == (True, False, 2)


@pytest.mark.parametrize("rest", [{}, DEFAULTS])
def test_later_changes_reach_an_earlier_releases_copy(files, rest):
    old = {"url": URL, "redact_patterns": ["ACME"], "context_tokens": 500}
    files.write(files.config, old)
    files.write(files.project_config("shop"), rest | old | {"isolated": True, "search_limit": 2})

    files.save(**old | {"save_messages": False, "redact_patterns": ["ACME", "ZEBRA"]})
    found = files.source.get("shop")
    assert (found.save_messages, found.redact_patterns) == (False, ["ACME", "ZEBRA"])

    save(files, url=OTHER, context_tokens=700)
    found = files.source.get("shop")
    assert (found.address, found.context_tokens, found.isolated, found.search_limit) == (OTHER, 700, True, 2)
    written = json.loads(files.project_config("shop").read_text())
    assert written == {"inherits": True, "isolated": True, "search_limit": 2}


def test_the_upgrade_neither_deletes_nor_shares_a_projects_memory(files):
    files.write(files.secrets, "HONCHO_API_KEY=hch-1")
    files.save(endpoint="cloud", retention_days=30, forget_deleted_chats=True, owner_senders=["telegram:1"])
    files.write(files.project_config("shop"), {"url": URL})

    for _ in ("as it was written", "after a save of everything that the page shows"):
        found = files.source.get("shop")
        assert (found.retention_days, found.forget_deleted_chats, found.owner_senders) == (0, False, [])
        assert found.address == URL
        save(files, "shop", owner_senders="")


def test_a_project_that_was_switched_off_stays_off(files):
    save(files, "shop", save_messages=False)
    save(files, save_messages=False)
    save(files, "shop", search_limit=2)
    save(files, save_messages=True)
    assert not files.source.get("shop").save_messages


def test_an_unreadable_global_file_stops_a_project_from_sending(files):
    save(files, "shop", url=URL)
    files.write(files.config, '{"save_messages": [')
    assert files.source.get("shop").address == ""


@pytest.mark.parametrize("written", [r'{"isolated": true, "redact_patterns": ["A-\d"]}', '{"isolate": true}'])
def test_a_mistake_in_a_projects_file_neither_opens_it_nor_sends_its_chats_to_the_model(files, written):
    files.write(files.project_config("lab"), written)

    found = [files.source.get(project) for project in ("lab", "lab@0123abcd", "shop")]

    assert [(each.isolated, each.chat_notes) for each in found] == [(True, False)] * 2 + [(False, True)]


def test_an_unreadable_global_file_stops_write_ups_and_isolates_nothing(files):
    files.write(files.config, '{"chat_notes": [')
    assert (files.source.get("shop").chat_notes, files.source.get("shop").isolated) == (False, False)


def test_a_namesake_keeps_the_privacy_of_its_old_name_and_nothing_else(files):
    files.write(files.project_config("backend"), {"isolated": True, "redact_patterns": ["ACME"], "url": URL})
    files.write(files.config.with_name("plugin.yaml"), "")
    found = files.source.get("backend@0123abcd")
    assert (found.isolated, found.redact_patterns, found.address) == (True, ["ACME"], "")
    assert files.source.is_switched_on("backend@0123abcd")
    files.write(files.project_config("backend").with_name(".toggle-0"), "")
    assert not files.source.is_switched_on("backend@0123abcd")
