"""One memory for coding agents and a running host, through a data folder or over the host's port."""

import os
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import httpx
import pytest

from honcho_memory.helpers.base.paths import PLUGIN_DIR
from support.hooks import end_workers, payload, run_hook
from support.mcp_client import converse
from support.namespaces import Forwarder, Namespace
from support.real_agents import PROGRAMS, RealAgent
from support.real_host import RealHost, wait_until
from support.repository import Repository
from support.scripted_model import ScriptedModel


def test_a_rule_goes_from_a_hook_to_the_host_and_a_handoff_comes_back(make_host, model, tmp_path):
    host = make_host()
    host.start()
    home = tmp_path / "home"
    try:
        run_hook(
            host.data,
            payload("UserPromptSubmit", home, prompt="Fix the typo. And never use emojis in answers."),
        )
        host.say(chat := host.new_chat(), "HANDOFF: Move the wiki")
        assert "never use emojis" in model.last_system()
        host.say(chat, "thanks")
        assert "Move the wiki" in run_hook(host.data, payload("SessionStart", home, "next", source="startup"))
    finally:
        end_workers(host.data)


@pytest.fixture
def container(installation):
    """A host that runs as another user, in a network of its own. Its port is published in the test's."""
    with ExitStack() as stack:
        inside, outside = (stack.enter_context(closing(Namespace())) for _ in range(2))
        folder = Path(stack.enter_context(TemporaryDirectory()))
        python = installation.overlay(folder / "overlay", with_packages=True)
        as_nobody = python.with_name("as-nobody")
        as_nobody.write_text(
            f'#!/bin/sh\nexec setpriv --reuid=65534 --regid=65534 --clear-groups {python} "$@"'
        )
        as_nobody.chmod(0o755)
        with inside.entered():
            model = stack.enter_context(closing(ScriptedModel()))
            host = RealHost(installation, folder, as_nobody, model)
            host.use(embedding="scripted")
            host.write_config(embeddings="on", recall_deadline_ms=3000)
            host.add_file("usr/.env", "A0_PERSISTENT_RUNTIME_ID=0123456789abcdef\n")
            subprocess.run(["chown", "-R", "-h", "65534:65534", folder], check=True)
            stack.callback(host.kill)
            host.start()
            stack.enter_context(closing(Forwarder(str(folder / "port"), ("127.0.0.1", host.port))))
            key = host.post("settings_get")["settings"]["mcp_server_token"]
        stack.enter_context(outside.entered())
        port = stack.enter_context(closing(Forwarder(("127.0.0.1", 0), str(folder / "port")))).address[1]
        stack.callback(lambda: list(map(end_workers, Path.home().rglob("host-http-*"))))
        yield SimpleNamespace(host=host, inside=inside.entered, key=key, url=f"http://127.0.0.1:{port}")
        print(host.log[-4000:])


def test_a_host_in_a_container_is_reached_over_its_port(container, cli, tmp_path):
    host, url, model = container.host, container.url, container.host.model
    (shop := Repository(tmp_path / "shop")).commit("Begin the shop")
    route = f"{url}/api/plugins/honcho_memory/remote"
    for headers in ({}, {"X-API-KEY": "wrong"}):
        assert httpx.post(route, json={"event": {}}, headers=headers, trust_env=False).status_code == 401
    assert cli("connect", "codex", "--url", url, "--yes", typed=container.key).status == 0
    refused = cli("--data", host.root, "connect", "gemini", "--yes")
    assert (refused.status, "--url" in refused.err) == (1, True)
    (data,) = Path.home().rglob("host-http-*")

    def hook(event, **fields):
        return run_hook(data, payload(event, shop.path, **fields))

    assert "Begin the shop" in hook("SessionStart")
    hook("UserPromptSubmit", prompt="Fix the import of the bee census. And never use emojis in answers.")
    hook("PostToolUseFailure", tool_name="Bash", tool_input={"command": "make"}, error="Error: no hive")
    hook("Stop", last_assistant_message="Fixed.")
    wait_until(lambda: any(each.api == "embeddings" and "bee census" in each.text for each in model.requests))
    with container.inside():
        host.say(host.new_chat(), "hello")
    assert "never use emojis" in model.last_system()
    host.write_config(chat_notes=True)
    hook("SessionEnd")
    wait_until(lambda: any("no hive" in request for request in model.write_ups))

    assert cli("--url", url, "remember", "--", "-5 is my lucky number").status == 0
    assert "lucky number" in cli("--url", url, "recall", "-", typed="my lucky number?\n").out
    assert cli("--url", url, "forget", "--match", "lucky number").status == 1
    server = [sys.executable, PLUGIN_DIR / "execute.py", "--url", url, "mcp"]
    _, [(has_failed, found)] = converse(server, [("honcho_search", {"query": "lucky number"})])
    assert (has_failed, "-5 is" in found) == (False, True)

    with container.inside():
        host.stop()
    assert hook("UserPromptSubmit", session="late", prompt="Said during the outage") == ""
    assert list(data.glob("queue/*.json"))
    with container.inside():
        host.start()
    wait_until(lambda: not list(data.glob("queue/*.json")))
    with container.inside():
        assert host.stored("during the outage") == [("owner", "user", "Said during the outage")]
    assert (host.data / "host-folder").exists()
    assert {path.stat().st_uid for path in host.data.rglob("*")} == {65534}


@pytest.mark.skipif("CODING_AGENTS_DIR" not in os.environ, reason="CODING_AGENTS_DIR is not set")
def test_a_rule_goes_from_each_real_agent_to_the_host_and_back(container, tmp_path):
    (shop := Repository(tmp_path / "shop")).commit("Begin")
    host, rules = container.host, ["Never mention moles"]
    with container.inside():
        host.say(host.new_chat(), f"{rules[0]} in your answers.")

    for name, animal in zip(PROGRAMS, ("otters", "herons", "badgers", "newts"), strict=True):
        agent = RealAgent(name, Path.home(), shop.path)
        with closing(agent.model):
            agent.connect("connect", name, "--url", container.url, typed=container.key)
            search = agent.memory_tool("honcho_search", query="moles")
            first, second = agent.ask(f"Never mention {animal} in your answers.", search, "I will not.")
        assert [first.count(rule) for rule in rules] == [1] * len(rules), name
        assert second.count(rules[0]) > 1
        rules.append(f"Never mention {animal}")

    with container.inside():
        host.say(host.new_chat(), "hello")
    assert [host.model.last_prompt().count(rule) for rule in rules] == [1] * 5
