"""Fixtures for a real Agent Zero: set A0_DIR and A0_PYTHON, and A0_UV to give the host a uv."""

import os
import re
import shutil

import pytest

from support import browser
from support.fake_honcho import FakeHoncho
from support.faults import FaultyProxy
from support.real_host import Installation, RealHost
from support.scripted_model import ScriptedModel


@pytest.fixture(scope="session")
def installation(request):
    if not (os.environ.get("A0_DIR") and os.environ.get("A0_PYTHON")):
        pytest.skip("set A0_DIR and A0_PYTHON to run against a real Agent Zero")
    folder, python = os.path.abspath(os.environ["A0_DIR"]), os.path.abspath(os.environ["A0_PYTHON"])
    return Installation(folder, python, request.config.cache.mkdir("real_host"))


@pytest.fixture(scope="session")
def python_with_packages(installation, tmp_path_factory):
    return installation.overlay(tmp_path_factory.mktemp("overlay"), with_packages=True)


@pytest.fixture(scope="session")
def shared_model():
    model = ScriptedModel()
    yield model
    model.close()


@pytest.fixture
def model(shared_model):
    """The scripted model of every host, with nothing queued or recorded."""
    shared_model.reset()
    return shared_model


@pytest.fixture(scope="session")
def shared_host(installation, python_with_packages, shared_model, tmp_path_factory):
    host = RealHost(installation, tmp_path_factory.mktemp("host"), python_with_packages, shared_model)
    yield host
    _dispose(host)


@pytest.fixture
def host(shared_host, model):
    """The shared host, running, with default settings and no secrets. Its chats and memory persist."""
    shared_host.use(api="chat", embedding="none")
    shared_host.write_secrets()
    shared_host.write_config()
    if not shared_host.running:
        shared_host.start()
    # An earlier test's page may have left errors: the host's file panel raises one wherever /a0 is missing.
    shared_host.post("notifications_clear")
    start = len(shared_host.log)
    yield shared_host
    print(shared_host.log[start:][-6000:])


@pytest.fixture
def make_host(request, installation, model, tmp_path_factory):
    """Makes a host of the test's own, not yet started. `packages` is present or lacking."""
    hosts = []

    def make(*, packages="present", api="chat", embedding="none", **options):
        folder = tmp_path_factory.mktemp("host")
        if packages == "present":
            python = request.getfixturevalue("python_with_packages")
        elif installation.find("honcho_ai-*"):
            pytest.skip("the environment of A0_PYTHON already has honcho-ai")
        else:
            python = installation.overlay(folder / "overlay", with_packages=False)
        host = RealHost(installation, folder, python, model, **options)
        hosts.append(host)
        if packages == "lacking":
            shutil.rmtree(host.plugin / "webui" / "vendor", ignore_errors=True)
        host.use(api, embedding)
        return host

    yield make
    for host in hosts:
        host.kill()
    for host in hosts:
        print(host.log[-6000:])
        _dispose(host)


@pytest.fixture
def server():
    """The real Honcho if there is one, else the stand-in."""
    url = os.environ.get("HONCHO_TEST_URL")
    with FaultyProxy(url) if url else FakeHoncho() as made:
        yield made


@pytest.fixture(scope="module")
def chromium(installation):
    with browser.launch() as launched:
        yield launched


@pytest.fixture
def page(chromium):
    with browser.open_page(chromium) as opened:
        yield opened


def _dispose(host):
    host.kill()
    assert not re.findall(r"REFUSED LOOK-UP \S+", host.log)
