"""Hooks and commands that reach a host over HTTP. A plain server stands in for the host's route."""

import json
import socket
import threading
import time
from dataclasses import asdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import click
import pytest

from honcho_memory.helpers.base.checkout import Checkout, Repository
from honcho_memory.helpers.base.errors import BadInput
from honcho_memory.helpers.cli.main import cli as commands
from honcho_memory.helpers.coding import relay, served
from honcho_memory.helpers.coding.event import Event
from honcho_memory.helpers.coding.events import Events
from honcho_memory.helpers.coding.payloads import Listener
from support import repository
from support.hooks import context_of, payload
from support.rig import holds_bytes
from support.writing import current

KEY = "0123456789abcdef"


class Route(BaseHTTPRequestHandler):
    def do_POST(self):
        host, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        host.count += 1
        status, answer = 401, ""
        try:
            if host.state != "down" and self.headers["X-API-KEY"] == KEY:
                status, answer = 200, json.dumps(served.answer(host.events, body))
                host.events.settle()
        except BadInput as refusal:
            status, answer = 422, str(refusal)
        if host.state == "up":
            self.send_response(status)
            self.end_headers()
            self.wfile.write(answer.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(rig):
    """Its state is up, down, or mute: it then does what is asked, and its answer is lost."""
    rig.configure(recall_deadline_ms=5000)
    with ThreadingHTTPServer(("127.0.0.1", 0), Route) as made:
        made.events, made.state, made.count = Events(rig.memory), "up", 0
        made.url = f"http://127.0.0.1:{made.server_port}"
        threading.Thread(target=made.serve_forever, args=(0.02,), daemon=True).start()
        yield made
        made.shutdown()


class Client:
    def __init__(self, server, folder):
        self.shop, self.data = repository.Repository(folder / "shop"), folder / "link"
        self.shop.commit("Begin")
        relay.Link(server.url, KEY).save(self.data)
        self.restart()

    def restart(self):
        self.relay = relay.Relay(self.data)
        self._listener = Listener(self.relay.answer)

    def __call__(self, event, **fields):
        sent = json.dumps(payload(event, self.shop.path, **fields))
        self.reply = self._listener.answer(f"claude-code\0\0{sent}".encode())
        return context_of(self.reply)


@pytest.fixture
def client(server, tmp_path):
    return Client(server, tmp_path)


def said(rig):
    rig.texts()
    return rig.rows("SELECT text FROM entries WHERE kind = 'message' ORDER BY id")


def test_the_project_and_gits_state_come_from_the_client(rig, client):
    client("SessionStart")
    client("UserPromptSubmit", prompt="LESSON: Paths - quote them")
    client("Stop", last_assistant_message="Noted.")
    client.shop.commit("Add the basket")
    (client.shop.path / "draft.txt").touch()

    briefing = client("SessionStart", session="next")

    assert all(part in briefing for part in ("quote them", "1 new commit", "Add the basket", "draft.txt"))
    assert rig.rows("SELECT DISTINCT project FROM entries") == ["shop"]


def test_what_is_said_while_the_host_is_down_arrives_later_once_and_with_its_time(rig, server, client):
    rig.memory.remember(rig.caller(), "Never use emojis", "rule")
    server.state, begun = "down", time.time()
    client("SessionStart")
    assert "delivered later" in json.loads(client.reply)["systemMessage"]
    client("UserPromptSubmit", prompt="first")
    client("Stop", last_assistant_message="second")
    assert server.count == 1

    rig.now += 3600
    client.restart()
    server.state = "mute"
    client.relay.deliver()
    server.state = "up"
    client.relay.deliver()

    assert "Never use emojis" in client("UserPromptSubmit", prompt="third")
    assert (said(rig), client.relay.waiting()) == (["first", "second", "third"], [])
    assert rig.rows("SELECT time FROM entries WHERE text = 'first'") == [pytest.approx(begun, abs=600)]


def test_a_hook_does_not_wait_for_an_address_that_hangs(rig, server, client, monkeypatch):
    # A hook that waited for the answer would now outlast the test.
    monkeypatch.setattr(relay, "_HOOK", 3600)
    with socket.create_server(("127.0.0.1", 0)) as hung:
        relay.Link(f"http://127.0.0.1:{hung.getsockname()[1]}", KEY).save(client.data)
        client("UserPromptSubmit", prompt="first")
    assert "does not answer" in client.relay.trouble

    relay.Link(server.url, KEY).save(client.data)
    client.relay.deliver()
    assert said(rig) == ["first"]


def test_a_hook_waits_for_a_host_that_is_at_work(rig, server, client, mocker):
    rig.memory.remember(rig.caller(), "Never use emojis", "rule")
    answer = served.answer
    mocker.patch.object(served, "answer", lambda *given: time.sleep(0.6) or answer(*given))
    assert "Never use emojis" in client("SessionStart")


@pytest.mark.parametrize("host_forgets", [False, True])
def test_a_message_whose_answer_was_lost_is_stored_once(rig, server, client, host_forgets):
    server.state = "mute"
    client("UserPromptSubmit", prompt="first")
    if host_forgets:
        next(rig.data.glob("hooks/*.json")).unlink()
    server.state, server.events = "up", Events(rig.memory)
    client.relay.deliver()
    assert (server.count, said(rig)) == (2, ["first"])


def test_the_queue_holds_no_secret_no_private_passage_and_no_output(rig, server, client):
    server.state, token = "down", "ghp_" + "a1B2" * 9
    client("UserPromptSubmit", prompt=f"Use {token} <private>I have lupus</private> and plan my week")
    client("PostToolUse", tool_name="Bash", tool_input={"command": f"x {token}"}, tool_response="an output")
    client("PostToolUse", tool_name="Bash", tool_input={"command": "grep -i lupus clinics.txt"})
    client("PostToolUse", tool_name="TodoWrite", tool_input={"todos": [{"content": "Find a lupus clinic"}]})
    client("Stop", last_assistant_message="With lupus, rest on Monday.")
    assert [holds_bytes(client.data, text) for text in ("my week", token, "lupus", "an output")] == [
        1,
        0,
        0,
        0,
    ]

    client.restart()
    server.state = "up"
    client.relay.deliver()

    assert said(rig) == ["Use [redacted] [private] and plan my week"]


def test_an_event_that_the_host_cannot_read_holds_up_no_other(rig, server, client):
    server.state = "down"
    for prompt in ("first", "second", "third"):
        client("UserPromptSubmit", prompt=prompt)
    for path, text in zip(client.relay.waiting(), ("{", '{"kind": 7}'), strict=False):
        path.write_text(text)
    client.restart()
    server.state = "up"
    client.relay.deliver()
    assert (said(rig), len(list(client.data.glob("queue/*.refused")))) == (["third"], 2)


def ask(server, kind="start", checkout=None, **fields):
    event = asdict(Event(kind, checkout or Checkout("/a"), agent="codex", session="s", key="0" * 20)) | fields
    return served.answer(server.events, json.dumps({"event": event}).encode())


def test_the_host_opens_no_path_that_a_client_names(rig, server, tmp_path):
    (theirs := repository.Repository(tmp_path / "theirs")).commit("The host's own commit")
    rig.configure(session_strategy="git-branch")
    checkout = Checkout(str(theirs.path), is_remote=False)

    assert ask(server, checkout=checkout)["context"] == ""
    ask(server, "stop", checkout, key="1" * 20, text="hello", session="../../x", transcript=str(theirs.path))

    server.events.settle()
    assert said(rig) == ["hello"]
    assert rig.rows("SELECT substr(session, 1, 4) FROM entries") == ["dir-"]
    assert rig.rows("SELECT count(*) FROM state WHERE key GLOB 'transcripts:*'") == [0]
    assert len(list(rig.data.glob("hooks/codex-*.json"))) == 2


@pytest.mark.parametrize(
    "fields",
    [
        {"project": "../../etc"},
        {"project": ".."},
        {"checkout": Checkout("/a", Repository("../x-1", "", ""))},
        {"agent": "../x"},
        {"key": "x"},
        {"kind": "other"},
        {"session": ""},
        {"text": 7},
        {"late": float("nan")},
    ],
)
def test_an_unsound_event_is_refused(rig, server, fields):
    with pytest.raises(BadInput):
        ask(server, **fields)
    assert not rig.data.exists()


@pytest.mark.parametrize("name", ["export", "import", "install", "serve", "connect", "--data=/tmp", "watch"])
def test_a_command_that_takes_a_path_or_never_ends_is_refused(server, name):
    command = {"name": name, "arguments": ["x"], "project": "", "person": "", "typed": ""}
    with pytest.raises(BadInput, match="these commands work"):
        served.answer(server.events, json.dumps({"command": command}).encode())


def test_no_command_that_the_host_runs_takes_a_path():
    def types(command):
        yield from (type(each.type) for each in command.params)
        for below in getattr(command, "commands", {}).values():
            yield from types(below)

    context = click.Context(commands)
    found = {each for name in relay.COMMANDS for each in types(commands.get_command(context, name))}
    assert found
    assert not found & {click.Path, click.File}


def test_connect_keeps_the_key_to_itself_and_only_once_the_host_accepts_it(cli, server, mocker):
    mocker.patch("honcho_memory.helpers.coding.connecting.check", return_value="")
    words = ("connect", "codex", "--url", f"{server.url}/", "--yes")

    refused = cli(*words, typed="wrong\n")
    assert (refused.status, "refuses the API key" in refused.err, list(Path.home().iterdir())) == (
        1,
        True,
        [],
    )
    done = cli(*words, typed=f"{KEY}\n")
    assert (done.status, cli(*words).status) == (0, 0)

    (holder,) = [path for path in Path.home().rglob("*") if path.is_file() and KEY in path.read_text()]
    assert (holder.name, holder.stat().st_mode & 0o777, KEY in done.out + done.err) == (
        "host.json",
        0o600,
        False,
    )
    assert "dashboard" in cli("--url", server.url, "export", "x").err


@pytest.mark.parametrize(
    "url", ["ftp://a", "http://me:pw@localhost", "http://", "localhost:port", "a/?key=1"]
)
def test_an_address_that_is_none_is_refused(cli, url):
    done = cli("connect", "codex", "--url", url, "--yes")
    assert (done.status, "--url takes" in done.err) == (1, True)


def test_steps_that_arrive_late_stay_with_their_request(rig, server, client):
    server.state = "down"
    client("UserPromptSubmit", prompt="Run the report")
    client("PostToolUseFailure", tool_name="Bash", tool_input={"command": "./report"}, error="No ledger")
    client("UserPromptSubmit", prompt="Now something else")
    server.state, rig.now = "up", time.time() + 60
    client.relay.deliver()

    rig.memory.store.fold()
    (turn,) = rig.memory.steps.of(current(rig, "message"), 2_000).values()
    assert (turn.messages[0].text, turn.steps[0].command) == ("Run the report", "./report")


def test_the_queue_holds_no_password_that_an_answer_repeats(server, client):
    server.state = "down"
    client("UserPromptSubmit", prompt="the wifi pw is Sunfl0wer88 is that why")
    client("PostToolUse", tool_name="Bash", tool_input={"command": "./join.sh Sunfl0wer88"})
    client("Stop", last_assistant_message="Sunfl0wer88 has a zero in it.")

    assert holds_bytes(client.data, "has a zero")
    assert not holds_bytes(client.data, "Sunfl0wer88")


def test_the_queue_holds_nothing_of_an_agent_that_the_host_started(server, client):
    server.state = "down"
    client.relay.answer(
        Event("prompt", Checkout(""), agent="pi", session="s", text="lupus", is_delegated=True)
    )

    assert not holds_bytes(client.data, "lupus")


@pytest.mark.parametrize(
    ("words", "sent"),
    [("lessons add Lock file - never edit", ""), ("recall a - b", ""), ("recall --tokens 9 -", "port\n")],
)
def test_a_dash_among_the_words_does_not_wait_for_standard_input(cli, tmp_path, mocker, words, sent):
    relay.Link("http://127.0.0.1:9", KEY).save(tmp_path / "host")
    post = mocker.patch.object(relay.Link, "post", return_value={"out": "", "err": "", "status": 0})
    cli("--data", tmp_path / "host", *words.split(), typed="port\n")
    assert post.call_args.args[0]["command"]["typed"] == sent
