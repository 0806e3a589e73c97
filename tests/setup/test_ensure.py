import importlib.util
import sys
import threading

import pytest

from honcho_memory.helpers.base.errors import Problem
from honcho_memory.helpers.base.notices import Notices
from honcho_memory.helpers.setup import assets, packages


def load():
    """The module, as the host finds it after a purge."""
    spec = importlib.util.find_spec("honcho_memory.helpers.setup.ensure")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class Scene:
    def __init__(self, mocker):
        self.lacking, self.told, self.now = ["honcho-ai"], [], 0.0
        self.notices = Notices(self.told.append)
        self.done = mocker.Mock()
        self.missing = mocker.patch.object(packages, "missing", side_effect=lambda: list(self.lacking))
        self.install = mocker.patch.object(packages, "install", side_effect=self.lacking.clear)
        self.fetch = mocker.patch.object(assets, "install")
        self.ensure = load()

    def start(self):
        self.ensure.in_background(self.notices, self.done, lambda: self.now)

    def run(self):
        self.start()
        for thread in threading.enumerate():
            if thread.name == "honcho-memory-setup":
                thread.join()


@pytest.fixture
def scene(mocker):
    mocker.patch.dict(sys.modules).pop("_honcho_memory_setup", None)
    return Scene(mocker)


def test_with_everything_there_it_looks_once_and_does_nothing(scene):
    scene.lacking.clear()
    scene.run()
    scene.run()
    assert (scene.missing.call_count, scene.install.called, scene.done.called) == (1, False, False)
    assert scene.told == []


def test_it_returns_at_once_and_runs_one_installer_even_across_a_purge(scene):
    release = threading.Event()
    scene.install.side_effect = lambda: release.wait(30) and scene.lacking.clear()
    for _ in range(20):
        scene.start()
        scene.ensure, scene.now = load(), scene.now + 10**6
    assert not scene.done.called
    release.set()
    scene.run()
    assert (scene.install.call_count, scene.done.call_count, scene.told) == (1, 1, [])


def test_a_failure_is_told_once_and_retried_ever_more_rarely(scene):
    scene.install.side_effect = Problem("Missing package: honcho-ai. Run: pip install honcho-ai")
    scene.fetch.side_effect = Problem("npm failed")
    attempts = []
    for scene.now in (0, 1, 299, 300, 899, 900):
        scene.ensure = load()
        scene.run()
        attempts.append(scene.install.call_count)
    assert attempts == [1, 1, 1, 2, 2, 3]
    [notice] = scene.told
    assert "Run: pip install honcho-ai" in notice.text
    assert not scene.done.called

    scene.install.side_effect, scene.fetch.side_effect, scene.now = scene.lacking.clear, None, 10**6
    scene.run()
    assert (scene.done.call_count, scene.told[-1].level) == (1, "success")


def test_delivery_starts_although_the_script_cannot_be_fetched(scene):
    scene.fetch.side_effect = Problem("npm is not installed")
    scene.run()
    assert (scene.done.call_count, [notice.level for notice in scene.told]) == (1, ["info"])


def test_installing_the_plugin_tries_at_once_despite_an_earlier_failure(scene):
    scene.install.side_effect = Problem("no network")
    scene.run()
    scene.install.side_effect = scene.lacking.clear
    scene.ensure.now(scene.notices)
    assert scene.lacking == []


def test_an_update_that_needs_more_does_not_wait_out_an_earlier_failure(scene, mocker):
    scene.fetch.side_effect = Problem("npm is not installed")
    scene.run()
    mocker.patch.object(packages, "requirements", return_value=[packages.Requirement("new", "new>=1")])
    scene.lacking.append("new")

    scene.ensure = load()
    scene.run()

    assert scene.lacking == []
