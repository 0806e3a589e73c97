"""The hook as a process, with its worker."""

import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from honcho_memory.helpers.base.paths import PLUGIN_DIR
from honcho_memory.helpers.coding import client
from support.hooks import end_workers, payload, run_hook, workers
from support.real_host import wait_until
from support.rig import holds_bytes
from support.scripted_model import UTILITY_MODEL, ScriptedModel
from support.writing import PASSING, add


@pytest.fixture
def hook(rig, tmp_path):
    yield lambda event, **fields: run_hook(rig.data, payload(event, tmp_path, **fields))
    end_workers(rig.data)


def test_sessions_side_by_side_lose_nothing_deliver_and_leave_no_process(rig, hook, honcho):
    def session(name):
        hook("UserPromptSubmit", session=name, prompt=f"I live in {name}.")
        hook("SessionEnd", session=name)

    rig.connect(honcho)
    with ThreadPoolExecutor() as pool:
        list(pool.map(session, names := ("York", "Leeds", "Bath")))
    wait_until(
        lambda: all(honcho.texts(f"chat-claude-code-{name}") == [f"I live in {name}."] for name in names)
    )
    wait_until(lambda: not workers(rig.data))
    assert rig.rows("SELECT count(*) FROM entries WHERE kind = 'note'") == [3]


def test_a_session_that_ends_is_written_up_by_the_environments_model(tmp_path, monkeypatch):
    written = {"changes": [add("keep bees", "Keeps bees.", message=1)], "chats": []}
    with closing(ScriptedModel()) as model:
        model.queue(json.dumps(PASSING), json.dumps(written), model=UTILITY_MODEL)
        monkeypatch.setenv("HONCHO_MEMORY_MODEL", UTILITY_MODEL)
        monkeypatch.setenv("HONCHO_MEMORY_MODEL_URL", model.url)
        try:
            run_hook(data := tmp_path / "data", payload("UserPromptSubmit", tmp_path, prompt="We keep bees."))
            run_hook(data, payload("SessionEnd", tmp_path))

            wait_until(lambda: holds_bytes(data, "Keeps bees."))
        finally:
            end_workers(tmp_path / "data")
        assert len(model.requests) == 2


def test_the_worker_answers_its_own_hooks_alone_and_a_dead_one_is_replaced(rig, hook):
    hook("UserPromptSubmit", prompt="I am a nurse.")
    wait_until(lambda: rig.texts() and workers(rig.data))
    port = int(Path(client.address_file(str(rig.data))).read_text().split()[0])
    with socket.create_connection(("127.0.0.1", port)) as link:
        secret = link.recv(32)
        link.sendall(secret)
        assert link.recv(100) == b""
    assert "nurse" in hook("SessionStart", session="b")
    (first,) = workers(rig.data)

    end_workers(rig.data)
    hook("UserPromptSubmit", prompt="I like tea.")

    wait_until(lambda: "I like tea." in rig.texts() and workers(rig.data) != [first])


def test_it_exits_0_whatever_it_is_given(rig, hook):
    assert run_hook(rig.data, b"not json", "--no-such-option") == ""
    wait_until(lambda: (rig.data / "hooks/faults.log").exists())


def test_it_gives_up_at_its_deadline(rig):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        code = f"import {client.__name__} as c; c.DEADLINE = 0.1; c.run({str(rig.data)!r}, '', '')"
        assert subprocess.run([sys.executable, "-P", "-c", code], stdin=theirs, timeout=60).returncode == 0
    assert "gave up" in (rig.data / "hooks/faults.log").read_text()


def test_it_imports_none_of_the_product(rig, hook):
    command = [sys.executable, "-X", "importtime", PLUGIN_DIR / "execute.py", "--data", rig.data, "hook"]
    loaded = subprocess.run(command, input="{}", capture_output=True, text=True, check=True).stderr
    assert "helpers.coding.client" in loaded
    assert not any(name in loaded for name in ("sqlite3", "click", "honcho_helper"))
