import io
import os
import socket
import sys
import time
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from honcho_memory.helpers.base.notices import Notices
from honcho_memory.helpers.cli import opening
from honcho_memory.helpers.cli.main import main
from honcho_memory.helpers.services import reading
from honcho_memory.helpers.store import salvage
from honcho_memory.helpers.store.store import Store
from support.fake_honcho import FakeHoncho
from support.fake_host import FakeHost
from support.faults import FaultyProxy
from support.rig import Rig

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


SLOW_FILES = (
    "browser/",
    "real_agents/",
    "real_host/",
    "setup/",
    "coding/test_processes",
    "coding/test_remote",
    "cli/test_mcp",
    "remote/test_exactly_once",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "host" in item.fixturenames or item.nodeid.removeprefix("tests/").startswith(SLOW_FILES):
            item.add_marker("slow")


@pytest.fixture(autouse=True)
def isolation(tmp_path, monkeypatch):
    """No test reads the real home folder or the user's settings, or reaches beyond loopback."""
    home = tmp_path / "home"
    home.mkdir()
    for name in [
        name
        for name in os.environ
        if name.startswith(("HONCHO_", "XDG_", "CLAUDE_", "CODEX_", "GEMINI_", "PI_"))
    ]:
        if not name.startswith("HONCHO_TEST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("TZ", "UTC")
    monkeypatch.setenv("NO_PROXY", "*")
    monkeypatch.setenv("HONCHO_MEMORY_STRICT", "1")
    time.tzset()
    monkeypatch.setattr(salvage, "QUIET", 0.05)
    # A busy test machine would cut a hook's search short.
    monkeypatch.setattr(reading, "_LEAST_LOCAL_TIME", 4.0)

    outside = []
    resolve = socket.getaddrinfo

    def loopback_only(host, *arguments, **options):
        if host not in ("127.0.0.1", "localhost", "::1", None):
            outside.append(host)
            raise OSError(f"a test tried to reach {host}")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    yield
    assert not outside


@pytest.fixture
def notices():
    """What the user was told."""
    return []


@pytest.fixture
def store(tmp_path, notices):
    return Store(tmp_path / "data", Notices(notices.append))


@pytest.fixture
def honcho():
    """A stand-in Honcho server."""
    with FakeHoncho() as server:
        yield server


@pytest.fixture(params=["stand-in", "real"])
def any_honcho(request):
    """The stand-in and, when HONCHO_TEST_URL is set, the real server behind a proxy with the same faults."""
    url = os.environ.get("HONCHO_TEST_URL")
    if request.param == "real" and not url:
        pytest.skip("HONCHO_TEST_URL is not set")
    with FaultyProxy(url) if request.param == "real" else FakeHoncho() as server:
        yield server


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path / "a0") as made:
        yield made


@pytest.fixture
def make_machine(tmp_path):
    made = []

    def make():
        made.append(Rig(tmp_path / f"machine{len(made)}"))
        return made[-1]

    yield make
    for machine in made:
        machine.memory.close()


@pytest.fixture
def host(tmp_path):
    """A stand-in Agent Zero that has loaded the plugin's real entry points."""
    with FakeHost(tmp_path / "a0") as made:
        yield made


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the command line in this process, by words alone. Returns its status and what it printed."""
    monkeypatch.setattr(opening, "local_embedder", lambda: None)

    def run(*arguments, typed=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
        status = main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        return SimpleNamespace(status=status, out=printed.out, err=printed.err)

    return run
