"""Settings that come from the older community plugin, or from an installation that was removed."""

import json
import os
import shutil

import pytest

from honcho_memory.helpers.settings import keeping, older, saving
from honcho_memory.helpers.settings.source import SettingsSource

OLDER = {
    "honcho_workspace_id": "home",
    "honcho_user_id": "ada",
    "honcho_agent_peer_id": "zero",
    "honcho_cache_ttl": "30",
    "honcho_max_context_tokens": 800,
    "honcho_debug": True,
}
OWN_SERVER = "http://127.0.0.1:9"


def write_older(files, settings, project=""):
    files.write((files.project(project) if project else files.usr) / "plugins/honcho/config.json", settings)


def uninstall(files, name):
    for folder in list(files.usr.rglob(f"plugins/{name}")):
        shutil.rmtree(folder)


def anew(files):
    return SettingsSource(files.data)


def test_the_six_settings_are_taken_over_and_outlive_the_older_plugin(files):
    write_older(files, OLDER | {"honcho_api_key": "hch-quokka"})
    write_older(files, {"honcho_user_id": "shopkeeper"}, "shop")
    files.source.get()
    uninstall(files, "honcho")

    found, shop = anew(files).get(), anew(files).get("shop", "agent0")

    assert (found.workspace, found.user_peer, found.agent_peer) == ("home", "ada", "zero")
    assert (found.cache_ttl, found.context_tokens, found.debug) == (30, 800, True)
    assert (found.sources["workspace"], found.warnings) == (older.SOURCE, ())
    # There, too, the narrowest file replaced the others whole.
    assert (shop.user_peer, shop.workspace) == ("shopkeeper", "agent-zero")
    assert anew(files).get("other").user_peer == "ada"
    assert "quokka" not in (files.data / older.COPY).read_text()


def test_saved_settings_win_and_honchos_own_file_does_not(files):
    write_older(files, OLDER)
    files.write(files.honcho, {"peerName": "someone"})
    found = files.save(workspace="ours")
    assert (found.workspace, found.user_peer) == ("ours", "ada")


def test_a_default_can_be_chosen_over_an_older_value_in_any_scope(files):
    write_older(files, {"honcho_user_id": "shopkeeper"}, "shop")
    assert saving.starting_values(files.source, "shop")["user_peer"] == "shopkeeper"
    review = saving.review(files.source, "shop", "", saving.starting_values(files.source))
    assert (review.values, review.outcome.user_peer) == ({"user_peer": "user"}, "user")


@pytest.mark.parametrize(
    ("settings", "secrets"),
    [
        ({"honcho_api_url": f"{OWN_SERVER}/"}, ""),
        ({"honcho_api_url": "https://api.honcho.dev"}, f"HONCHO_API_URL={OWN_SERVER}"),
        ({}, f"HONCHO_BASE_URL={OWN_SERVER}"),
    ],
)
def test_a_self_hosted_key_does_not_go_to_the_cloud(files, settings, secrets):
    write_older(files, settings)
    files.write(files.secrets, f"HONCHO_API_KEY=own-key\n{secrets}")
    assert files.source.get().address == OWN_SERVER


def test_who_sent_nothing_still_sends_nothing(files):
    write_older(files, {"honcho_api_url": "https://api.honcho.dev/", "honcho_capture_enabled": False})
    assert (files.source.get().address, files.source.get().save_messages) == ("", False)


@pytest.mark.parametrize("content", ["{ nonsense", {"honcho_workspace_id": "my home"}])
def test_what_cannot_be_read_stops_delivery_and_says_why(files, content):
    write_older(files, content)
    found = files.save(url=OWN_SERVER)
    [warning] = found.warnings
    assert (found.address, "honcho/config.json" in warning or older.SOURCE in warning) == ("", True)

    write_older(files, OLDER)
    files.source.inherit()
    assert files.source.get().address == OWN_SERVER


def test_deleting_the_copy_ends_the_takeover(files):
    write_older(files, OLDER)
    assert files.source.get().workspace == "home"
    uninstall(files, "honcho")
    (files.data / older.COPY).unlink()
    files.source.inherit()
    assert files.source.get().workspace == "agent-zero"


def test_a_look_up_touches_no_more_files_for_it(files, mocker):
    write_older(files, OLDER)
    files.source.get()
    spies = [mocker.spy(os, name) for name in ("access", "stat", "scandir")]
    files.source.get()
    touched = {call.args[0] for spy in spies for call in spy.call_args_list}
    assert touched == {str(path) for path in (files.secrets, files.usr / ".env", files.config, files.honcho)}


def test_the_doctor_names_the_older_plugin_while_it_is_on_anywhere(files, cli):
    def is_named():
        return older.WARNING in cli("--data", files.data, "doctor").out

    assert not is_named()
    files.write(files.usr / "plugins/honcho/plugin.yaml", "name: honcho")
    assert is_named()
    files.write(files.usr / "plugins/honcho/.toggle-0", "")
    assert not is_named()
    files.write(files.project("shop", "plugins/honcho/.toggle-1"), "")
    assert is_named()


@pytest.fixture
def removed(files):
    """Uninstalls a plugin that has settings in several scopes. Returns a function that installs it again."""
    manifest = files.config.with_name("plugin.yaml")
    files.write(manifest, "name: honcho_memory")
    files.write(files.config, {"url": OWN_SERVER})
    files.write(files.config.with_name(".toggle-0"), "")
    for project in ("shop", "gone"):
        files.write(files.project_config(project), {"isolated": True})
    files.write(files.project_config("diary").with_name(".toggle-0"), "")
    assert keeping.keep(files.usr)
    # A chat may look between the hook and the deletion, and the command line after it.
    anew(files).get()
    uninstall(files, "honcho_memory")
    anew(files).get()
    assert not files.config.exists()
    shutil.rmtree(files.usr / "projects/gone")
    return lambda: files.write(manifest, "name: honcho_memory")


def test_a_new_installation_gets_the_settings_of_the_last(files, removed):
    removed()
    source = anew(files)
    assert (source.get().url, source.get("shop").isolated) == (OWN_SERVER, True)
    assert (source.is_switched_on(), source.is_switched_on("diary")) == (True, False)
    assert not (files.usr / "projects/gone").exists()

    files.config.unlink()
    assert anew(files).get().url == ""


def test_settings_that_came_with_the_new_installation_stay(files, removed):
    removed()
    files.write(files.config, {"debug": True})
    assert anew(files).get("shop").isolated
    assert json.loads(files.config.read_text()) == {"debug": True}


def test_kept_settings_that_are_damaged_stop_delivery(files, removed):
    removed()
    files.write(files.data / keeping.KEPT, '{"files": {"plugins')
    files.write(files.secrets, "HONCHO_API_KEY=own-key")
    found = anew(files).get()
    assert (found.address, keeping.KEPT in found.warnings[0]) == ("", True)
