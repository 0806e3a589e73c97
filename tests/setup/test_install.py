import shutil
import sys
import tomllib
from pathlib import Path

import pytest

from honcho_memory.helpers.base.errors import Problem
from honcho_memory.helpers.base.paths import PLUGIN_DIR
from honcho_memory.helpers.settings import keeping
from honcho_memory.helpers.setup import install, packages


@pytest.fixture
def a0(tmp_path, programs):
    folder = tmp_path / "agent zero"
    (folder / "helpers").mkdir(parents=True)
    for name in ("agent.py", "run_ui.py", "helpers/plugins.py"):
        (folder / name).touch()
    return folder


@pytest.fixture
def plugin(a0):
    folder = a0 / "usr/plugins/honcho_memory"
    folder.mkdir(parents=True)
    for name in ("config.json", ".toggle-0", "stale.py"):
        (folder / name).write_text("old")
    return folder


def names(folder):
    return {path.name for path in folder.iterdir()}


def test_the_plugin_is_copied_without_the_checkouts_own_files(a0):
    report = install.install_into(a0, None)
    assert report.folder == a0 / "usr/plugins/honcho_memory"
    assert {"plugin.yaml", "guard.py", "hooks.py", "helpers", "webui"} <= names(report.folder)
    assert not {".git", ".venv", "tests", "config.json"} & names(report.folder)
    assert not list(report.folder.rglob("*.pyc"))
    assert report.complete
    assert "sets up its packages when it starts" in report.lines[1]


def test_the_wheel_and_a_copy_hold_the_same():
    project = tomllib.loads((PLUGIN_DIR / "pyproject.toml").read_text())
    patterns = [*project["tool"]["setuptools"]["package-data"]["honcho_memory"], "*.py"]
    shipped = {path.name for pattern in patterns for path in PLUGIN_DIR.glob(pattern.split("/")[0])}
    assert shipped == {name for name in install.SHIPPED if (PLUGIN_DIR / name).exists()}


def test_an_update_keeps_the_settings_and_the_switch_and_drops_old_code(a0, plugin):
    assert install.install_into(a0, None).lines[0].startswith("Updated")
    assert [(plugin / name).read_text() for name in ("config.json", ".toggle-0")] == ["old", "old"]
    assert not (plugin / "stale.py").exists()
    assert names(plugin.parent) == {"honcho_memory"}


def test_installing_after_an_uninstall_brings_the_settings_back(a0, plugin):
    keeping.keep(a0 / "usr")
    shutil.rmtree(plugin)
    assert (a0 / "usr/honcho_memory" / keeping.KEPT).stat().st_mode & 0o077 == 0
    install.install_into(a0, None)
    assert (plugin / "config.json").read_text() == "old"


@pytest.mark.parametrize("step", ["copy", "swap"])
def test_a_failure_leaves_the_old_plugin_whole(a0, plugin, monkeypatch, step):
    rename = Path.rename

    def fail(*arguments, **options):
        raise OSError(28, "No space left on device")

    if step == "copy":
        monkeypatch.setattr(shutil, "copytree", fail)
    else:
        monkeypatch.setattr(
            Path, "rename", lambda old, new: fail() if old.name == "new" else rename(old, new)
        )
    with pytest.raises(Problem, match="No space left"):
        install.install_into(a0, None)
    assert names(plugin) == {"config.json", ".toggle-0", "stale.py"}
    assert names(plugin.parent) == {"honcho_memory"}


def test_a_git_checkout_is_left_alone(a0, plugin):
    (plugin / ".git").mkdir()
    with pytest.raises(Problem, match="git checkout"):
        install.install_into(a0, None)
    assert (plugin / "stale.py").exists()


def test_a_containers_usr_folder_is_accepted(tmp_path, programs):
    for name in ("plugins", "chats"):
        (tmp_path / "volume" / name).mkdir(parents=True)
    assert install.install_into(tmp_path / "volume", None).folder == tmp_path / "volume/plugins/honcho_memory"


def test_a_wrong_folder_an_old_host_and_a_wrong_python_change_nothing(a0):
    with pytest.raises(Problem, match="is not a folder"):
        install.install_into(a0 / "nowhere", None)
    with pytest.raises(Problem, match="is not Agent Zero's folder"):
        install.install_into(a0 / "helpers", None)
    with pytest.raises(Problem, match="not a Python interpreter"):
        install.install_into(a0, a0 / "agent.py")
    (a0 / "helpers/history.py").write_text("def output_text(): ...")
    with pytest.raises(Problem, match=r"too old. Update it to v2.3"):
        install.install_into(a0, None)
    (a0 / "helpers/history.py").unlink()
    (a0 / "helpers/plugins.py").unlink()
    with pytest.raises(Problem, match="too old"):
        install.install_into(a0, None)
    assert names(a0) == {"agent.py", "run_ui.py", "helpers"}


def test_the_hosts_python_is_found_and_the_plugin_stays_if_installing_fails(a0, mocker):
    python = a0 / ".venv/bin/python"
    python.parent.mkdir(parents=True)
    python.touch()
    installer = mocker.patch.object(packages, "install", side_effect=Problem("Missing package: honcho-ai."))
    report = install.install_into(a0, None)
    installer.assert_called_once_with(python)
    assert (report.complete, (report.folder / "plugin.yaml").exists()) == (False, True)
    assert "honcho-ai" in report.lines[1]


def test_a_given_python_that_has_everything_is_left_as_it_is(a0):
    assert install.install_into(a0, Path(sys.executable)).lines[1] == f"{sys.executable} has every package."


def test_an_update_succeeds_although_a_containers_files_cannot_be_deleted(a0, plugin, mocker):
    def unless_theirs(real):
        def call(path, *rest, **options):
            if "theirs" in str(path):
                raise PermissionError(1, "Operation not permitted")
            return real(path, *rest, **options)

        return call

    (plugin / "theirs.pyc").touch()
    for name in ("unlink", "chmod"):
        mocker.patch.object(install.os, name, unless_theirs(getattr(install.os, name)))
    assert "Updated" in install.install_into(a0, None).lines[0]
    assert "stale.py" not in names(plugin)
