import json
import subprocess
import tomllib
from pathlib import Path

import pytest

from support.hooks import context_of, end_workers, payload

THEIRS = {"model": "größer", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}


def home(name, text=None):
    path = Path.home() / name
    if text is not None:
        path.parent.mkdir(exist_ok=True)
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


def test_the_written_command_works_from_a_folder_with_odd_characters(cli, tmp_path):
    data = tmp_path / "it's $(touch x) here"
    cli("--data", data, "remember", "I am a nurse.")
    cli("--data", data, "connect", "claude-code", "--in", tmp_path, "--yes")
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


def test_codexs_toml_keeps_its_comments(cli):
    before = '# Mine\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "y" # fast\n'
    path = home(".codex/config.toml", before)
    cli("connect", "codex", "--yes")
    assert set(tomllib.loads(path.read_text())["mcp_servers"]) == {"other", "honcho-memory"}
    cli("disconnect", "codex", "--yes")
    assert path.read_text() == before


@pytest.mark.parametrize("text", ["{", "[]", '{"mcpServers": 3}', "/* mine {}"])
def test_a_file_that_cannot_be_parsed_is_refused_and_no_other_is_written(cli, text):
    path = home(".claude.json", text)
    done = cli("connect", "claude-code", "--yes")
    assert (done.status, path.read_text(), home(".claude").exists()) == (1, text, False)
    assert "Nothing was changed" in done.err
