"""The console's door, and the commands that open it."""

import json
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx
import pytest

from honcho_memory.helpers.base.errors import Problem
from honcho_memory.helpers.setup import assets
from honcho_memory.helpers.web import routes
from honcho_memory.helpers.web.console import TOKEN_HEADER, Console
from support.browser import unavailable
from support.rig import eventually

TOKEN = {TOKEN_HEADER: "the-token"}


@contextmanager
def running(*arguments):
    """The link that the command printed. It must end cleanly."""
    try:
        assets.install()
    except Problem as problem:
        unavailable(str(problem))
    command = [sys.executable, "-P", "-m", "honcho_memory.helpers.cli.main", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield (link := process.stdout.readline().strip())
        finally:
            process.send_signal(signal.SIGTERM)
            said = process.communicate(timeout=30)[1]
    assert process.returncode == 0, said
    assert urlsplit(link).query not in said


def post(link, view, **fields):
    return httpx.post(link.replace("/?", f"/page?view={view}&"), data=fields, timeout=30)


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {TOKEN_HEADER: "wröng"},
        TOKEN | {"Host": "example.test"},
        TOKEN | {"Host": "localhost:81"},
        TOKEN | {"Origin": "http://localhost:81"},
        TOKEN | {"Origin": "null"},
    ],
)
def test_every_view_needs_the_token_the_host_and_the_origin(ask, headers):
    assert ask.client.get("/", headers=headers).status_code == 403
    for view in (*routes.VIEWS, "settings-save"):
        assert ask.client.post(f"/page?view={view}", headers=headers).status_code == 403


def test_it_serves_its_page_and_scripts_and_nothing_else(ask):
    page = ask.client.get("/?token=the-token", headers={"Origin": "http://localhost"})
    assert page.status_code == 200
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    with ask.client.get("/webui/dashboard.js") as script:
        assert script.mimetype == "text/javascript"
    for path in ("/webui/templates/console.html", "/webui/../guard.py", "/webui/nothing.js"):
        assert ask.client.get(path).status_code == 404
    assert ask.client.get("/page?view=overview", headers=TOKEN).status_code == 405


def test_settings_are_checked_then_saved_where_the_host_reads_them(rig, ask):
    assert "Not saved" in ask.refused("settings-save", search_limit="lots")
    ask("settings-save", search_limit=" 5 ", mode="auto")
    assert json.loads((rig.plugin / "config.json").read_text()) == {"search_limit": 5}


def test_a_store_that_cannot_be_read_is_explained(rig, ask):
    rig.data.mkdir()
    (rig.data / "memory.db").write_bytes(b"not a database" * 99)
    answer = ask.post("overview")
    assert (answer.status_code, "is damaged" in answer.text) == (503, True)


def test_a_taken_port_is_explained(rig):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(Problem, match="--port"):
        Console(rig.memory, taken.getsockname()[1])


def test_serve_prints_a_loopback_link_and_delivers_meanwhile(tmp_path, honcho):
    with running("--data", tmp_path / "data", "serve") as link:
        assert urlsplit(link).hostname == "127.0.0.1"
        assert httpx.get(link).status_code == 200
        assert httpx.get(link.partition("?")[0]).status_code == 403
        post(link, "settings-save", url=honcho.url, workspace=honcho.workspace, embeddings="off")
        post(link, "note-add", text="My kayak")
        assert eventually(lambda: honcho.saw("My kayak"))


def test_the_demo_serves_the_examples_and_sends_nothing(honcho, monkeypatch, tmp_path):
    monkeypatch.setenv("HONCHO_URL", honcho.url)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with running("demo", "--serve") as link:
        assert "6543" in post(link, "blocks-honcho", message="Which port does staging use?").text
        assert "rsync" in post(link, "handoffs").text
        assert "Saved" in post(link, "note-add", text="My kayak").text
    assert honcho.requests == []
    assert not list(tmp_path.rglob("memory.db"))
