import json
import os
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from honcho_memory.helpers.coding import connecting, jsonc
from honcho_memory.helpers.coding.agents import AGENTS
from honcho_memory.helpers.store import boundary
from support.hooks import context_of, end_workers, payload

THEIRS = {"model": "größer", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}


@pytest.fixture(autouse=True)
def check(mocker):
    """Stands in for the last step, which starts a worker. Stopping it gives the real one."""
    return mocker.patch.object(connecting, "check", return_value="")


def home(name, text=None):
    path = Path.home() / name
    if text is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize(
    ("agent", "name"),
    [
        ("claude-code", ".claude/settings.json"),
        ("codex", ".codex/hooks.json"),
        ("gemini", ".gemini/settings.json"),
    ],
)
def test_connecting_twice_and_disconnecting_leaves_the_file_as_it_was(cli, rig, agent, name):
    before = "\ufeff" + json.dumps(THEIRS, indent="\t", ensure_ascii=False).replace("\n", "\r\n")
    path = home(name, before)

    asked = cli("--data", rig.data, "connect", agent, typed="n\n")
    assert (asked.status, path.read_bytes().decode()) == (1, before)
    assert f"hook --agent {agent}" in asked.out
    assert cli("--data", rig.data, "connect", agent, typed="y\n").status == 0
    assert "say done" in path.read_text()
    assert "already" in cli("--data", rig.data, "connect", agent).err
    cli("--data", rig.root / "other", "connect", agent, "--yes")
    assert str(rig.data) not in path.read_text()
    cli("disconnect", agent, "--yes")

    assert path.read_bytes().decode() == before


def test_the_written_command_works_from_a_folder_with_odd_characters(cli, tmp_path, mocker, check):
    mocker.stop(check)
    data = tmp_path / "it's $(touch x) here"
    cli("--data", data, "remember", "I am a nurse.")
    told = cli("--data", data, "connect", "claude-code", "--in", tmp_path, "--yes").err
    assert "A hook answers" in told
    assert "trusted" in told
    (group,) = json.loads((tmp_path / ".claude/settings.local.json").read_text())["hooks"]["SessionStart"]
    sent = json.dumps(payload("SessionStart", tmp_path))
    try:
        for _ in range(2):
            done = subprocess.run(
                group["hooks"][0]["command"], shell=True, input=sent, capture_output=True, text=True
            )
    finally:
        end_workers(data)
    assert "nurse" in context_of(done.stdout)
    assert json.loads((tmp_path / ".mcp.json").read_text())["mcpServers"]["honcho-memory"]["args"][-3:] == [
        str(data),
        "mcp",
        "--here",
    ]
    assert not home(".claude").exists()


@pytest.mark.parametrize("end", ["", "\n", "\r\n", "\n\n# The end\n\n"])
def test_codexs_toml_keeps_its_comments(cli, end):
    before = '# Mine\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "y" # fast' + end
    path = home(".codex/config.toml", before)
    cli("connect", "codex", "--yes")
    assert set(tomllib.loads(path.read_text())["mcp_servers"]) == {"other", "honcho-memory"}
    cli("disconnect", "codex", "--yes")
    assert path.read_bytes().decode() == before


@pytest.mark.parametrize("text", ["{", "[]", '{"mcpServers": 3}', "/* mine {}"])
def test_a_file_that_cannot_be_parsed_is_refused_and_no_other_is_written(cli, text):
    path = home(".claude.json", text)
    done = cli("connect", "claude-code", "--yes")
    assert (done.status, path.read_text(), home(".claude").exists()) == (1, text, False)
    assert "Nothing was changed" in done.err


@pytest.mark.parametrize(
    "before",
    [
        '{"a":[1,2],"hooks":{},"mcpServers":{}}',
        '// Mine\n{\n  "ui": {"theme": "x"}, /* "hooks": {} */\n  "url": "http://a", // the last\n}\n',
        '{\n  "hooks": {"enabled": true, "disabled": ["x"], "AfterTool": []}\n}',
    ],
)
def test_comments_and_layout_stay(cli, before):
    path = home(".gemini/settings.json", before)
    cli("connect", "gemini", "--yes")
    assert len(jsonc.loads(path.read_text())["hooks"]["AfterTool"]) == 1
    cli("disconnect", "gemini", "--yes")
    assert path.read_text() == before


@pytest.mark.parametrize("agent", AGENTS)
def test_the_files_go_where_the_agents_variable_says_and_none_is_left(cli, agent, tmp_path, monkeypatch):
    monkeypatch.setenv(AGENTS[agent].home[0], str(moved := tmp_path / "moved"))
    cli("--data", tmp_path / "data", "connect", agent, "--yes")
    assert not list(Path.home().iterdir())
    assert any("execute.py" in path.read_text() for path in moved.rglob("*.js*"))
    cli("disconnect", agent, "--yes")
    assert not [path for path in moved.rglob("*") if path.is_file()]


def test_the_hooks_of_an_earlier_release_are_replaced(cli):
    old = {"type": "command", "command": "python /a/execute.py --data /b hook --agent gemini; exit 0"}
    theirs = {"type": "command", "command": "say done"}
    hooks = {"PreCompress": [{"hooks": [old]}], "AfterAgent": [{"hooks": [old, theirs]}]}
    path = home(".gemini/settings.json", json.dumps({"hooks": hooks}, indent=2))
    cli("connect", "gemini", "--yes")
    assert "PreCompress" not in path.read_text()
    cli("disconnect", "gemini", "--yes")
    assert json.loads(path.read_text()) == {"hooks": {"AfterAgent": [{"hooks": [theirs]}]}}


def test_codex_gets_three_seconds_for_its_last_hook(cli):
    cli("connect", "codex", "--yes")
    (group,) = json.loads(home(".codex/hooks.json").read_text())["hooks"]["SessionEnd"]
    assert group["hooks"][0]["timeout"] == 3


def test_a_plugin_that_connect_did_not_write_is_left_alone(cli):
    path = home(".pi/agent/extensions/honcho-memory.js", "// Mine")
    assert [cli(verb, "pi", "--yes").status for verb in ("connect", "disconnect")] == [1, 1]
    assert path.read_text() == "// Mine"


def test_a_hook_that_does_not_answer_is_reported(cli, mocker, check):
    mocker.stop(check)
    mocker.patch("sys.executable", "false")
    done = cli("connect", "codex", "--yes")
    assert (done.status, "does not work" in done.err, "Connected" in done.err) == (1, True, False)


@pytest.mark.skipif(not shutil.which("pwsh"), reason="PowerShell is not installed")
def test_the_command_for_windows_runs_in_powershell(cli, tmp_path, mocker):
    mocker.patch.object(connecting, "IS_WINDOWS", True)
    data = tmp_path / "it's Jo’s $(x) `n; here"
    cli("--data", data, "remember", "I am a nurse.")
    cli("--data", data, "connect", "claude-code", "--yes")
    (hook,) = json.loads(home(".claude/settings.json").read_text())["hooks"]["SessionStart"][0]["hooks"]
    quiet = os.environ | {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    try:
        done = subprocess.run(
            ["pwsh", "-NoProfile", "-NonInteractive", "-Command", hook["command"]],
            input=json.dumps(payload("SessionStart", tmp_path)).encode(),
            capture_output=True,
            env=quiet,
        )
    finally:
        end_workers(data)
    assert (hook["shell"], done.returncode, "nurse" in context_of(done.stdout)) == ("powershell", 0, True)
    cli("disconnect", "claude-code", "--yes")
    assert not home(".claude/settings.json").exists()


def test_the_folder_of_a_host_in_a_container_is_refused(cli, rig):
    rig.data.mkdir()
    boundary.mark(rig.data)
    assert cli("--data", rig.usr, "remember", "I am a nurse.").status == 0
    assert rig.texts() == ["I am a nurse."]
    (mark := rig.data / "host-folder").write_text("/a0/usr/honcho_memory")

    refused = [cli("--data", rig.data, *words) for words in (["about"], ["connect", "codex", "--yes"])]
    os.utime(mark, (0, 0))
    refused.append(cli("--data", rig.data, "connect", "codex", "--yes"))

    assert [(each.status, "--url" in each.err) for each in refused] == [(1, True)] * 3
    assert not home(".codex").exists()
    assert "nurse" in cli("--data", rig.data, "about").out


@pytest.mark.parametrize("option", ["--project=vault", "--person=telegram:1001"])
def test_an_option_that_the_hooks_would_not_get_is_refused(cli, option):
    assert (cli(option, "connect", "codex", "--yes").status, home(".codex").exists()) == (2, False)
