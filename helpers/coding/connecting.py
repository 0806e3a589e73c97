"""Adds the hooks and the MCP server to a coding agent's settings, and takes them out again."""

import codecs
import difflib
import json
import os
import re
import shlex
import sys
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..base.errors import BadInput, Problem
from ..base.files import replacing
from ..base.paths import PLUGIN_DIR
from . import payloads

_NAME = "honcho-memory"
_OURS = re.compile(r"execute\.py.* hook --agent [\w-]+; exit 0$")
_TOML_TABLE = re.compile(rf'(?m)^\[mcp_servers\."?{_NAME}"?(?:\.[^\]]*)?\].*\n(?:(?![\[#]).+\n?)*')


@dataclass(frozen=True, slots=True)
class Agent:
    #: Its folder, and the variable that moves the user's.
    folder: str
    variable: str
    #: The files for the hooks and for MCP servers, from that folder: the user's, then a project's.
    files: tuple[tuple[str, str], tuple[str, str]]
    events: str
    #: Ten seconds, in its unit.
    timeout: int
    advice: str = ""


AGENTS = {
    "claude-code": Agent(
        ".claude",
        "CLAUDE_CONFIG_DIR",
        (("settings.json", "../.claude.json"), ("settings.local.json", "../.mcp.json")),
        "SessionStart UserPromptSubmit Stop PostToolUse PostToolUseFailure PreCompact SessionEnd",
        10,
    ),
    "codex": Agent(
        ".codex",
        "CODEX_HOME",
        (("hooks.json", "config.toml"),) * 2,
        "SessionStart UserPromptSubmit Stop PostToolUse PreCompact SessionEnd",
        10,
        "Codex runs a hook only once you have trusted it: type /hooks there.",
    ),
    "gemini": Agent(
        ".gemini",
        "",
        (("settings.json", "settings.json"),) * 2,
        "SessionStart BeforeAgent AfterAgent AfterTool PreCompress SessionEnd",
        10_000,
    ),
}


@dataclass(frozen=True, slots=True)
class Edit:
    path: Path
    before: str
    after: str

    def __str__(self) -> str:
        old, new = self.before.splitlines(), self.after.splitlines()
        return "\n".join(difflib.unified_diff(old, new, str(self.path), str(self.path), n=0, lineterm=""))


def plan(name: str, project: Path | None, data: Path | None) -> list[Edit]:
    """With no `data`, the edits take out what is there. Nothing is written."""
    agent = AGENTS[name]
    moved = None if project else os.environ.get(agent.variable)
    folder = Path(moved) if moved else (project or Path.home()) / agent.folder
    hooks, servers = (
        (folder / (file.removeprefix("../") if moved else file)) for file in agent.files[project is not None]
    )
    hooks, servers = (Path(os.path.realpath(os.path.normpath(path))) for path in (hooks, servers))
    program = [sys.executable, str(PLUGIN_DIR / "execute.py"), "--data", str(data)]
    # Python exits with 2 if the plugin has been deleted, and that would block every prompt.
    command = f"{shlex.join([*program, 'hook', '--agent', name])}; exit 0" if data else ""
    server = {"command": program[0], "args": [*program[1:], "mcp", "--here"]} if data else None
    before = {path: _read(path) for path in (hooks, servers)}
    after = dict(before)
    after[hooks] = _edit_json(hooks, after[hooks], lambda settings: _set_hooks(settings, agent, command))
    if servers.suffix == ".toml":
        after[servers] = _edit_toml(servers, after[servers], server)
    else:
        after[servers] = _edit_json(
            servers, after[servers], lambda settings: _set(settings, "mcpServers", _NAME, server)
        )
    return [Edit(path, before[path], text) for path, text in after.items() if text != before[path]]


def apply(edits: list[Edit]) -> None:
    if changed := next((edit.path for edit in edits if _read(edit.path) != edit.before), None):
        raise Problem(f"Nothing was changed: {changed} was written meanwhile. Run this again.")
    for edit in edits:
        try:
            edit.path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(
                edit.path, mode=edit.path.stat().st_mode & 0o777 if edit.path.exists() else 0o600
            ) as file:
                file.write(edit.after.encode())
        except OSError as error:
            raise Problem(
                f"{edit.path} cannot be written ({error.strerror}). Mend that, and run this again."
            ) from None


def _read(path: Path) -> str:
    try:
        return path.read_bytes().decode() if path.exists() else ""
    except (OSError, UnicodeError):
        raise BadInput(f"Nothing was changed: {path} cannot be read as UTF-8.") from None


def _edit_json(path: Path, text: str, change: Callable[[dict[str, Any]], None]) -> str:
    """In the file's own indentation and line ends."""
    body = text.removeprefix(codecs.BOM_UTF8.decode())
    try:
        old, settings = (json.loads(body.strip() or "{}") for _ in range(2))
        change(settings)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"Nothing was changed: {path} is not plain JSON ({error}).") from None
    except (TypeError, AttributeError):
        raise BadInput(f"Nothing was changed: {path} does not have the documented form.") from None
    if settings == old:
        return text
    indent = re.search(r"\n([ \t]+)", body)
    written = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False)
    written = written.encode(errors="backslashreplace").decode() + "\n" * (not body or body.endswith("\n"))
    return text.removesuffix(body) + (written.replace("\n", "\r\n") if "\r\n" in body else written)


def _set_hooks(settings: dict[str, Any], agent: Agent, command: str) -> None:
    for event in agent.events.split():
        wanted: dict[str, Any] = {
            "hooks": [{"type": "command", "command": command, "timeout": agent.timeout}]
        }
        if payloads.EVENTS[event] == payloads.TOOL:
            wanted = {"matcher": "|".join(payloads.TOOLS)} | wanted
        groups = []
        for group in settings.get("hooks", {}).get(event, []):
            others = [hook for hook in group.get("hooks", []) if not _OURS.search(hook.get("command", ""))]
            if group == wanted or others == group.get("hooks", []):
                groups.append(group)
            elif others:
                groups.append(group | {"hooks": others})
        groups += [wanted] if command and wanted not in groups else []
        if groups != settings.get("hooks", {}).get(event, []):
            _set(settings, "hooks", event, groups)


def _set(settings: dict[str, Any], table: str, name: str, value: object) -> None:
    if value:
        settings.setdefault(table, {})[name] = value
    elif settings.get(table, {}).pop(name, None) is not None and not settings[table]:
        del settings[table]


def _edit_toml(path: Path, text: str, server: dict[str, Any] | None) -> str:
    """As text, which keeps the comments. The parser then checks that nothing else has changed."""

    def parsed(text: str) -> dict[str, Any]:
        return tomllib.loads(text.removeprefix(codecs.BOM_UTF8.decode()))

    try:
        wanted = parsed(text)
        if wanted.get("mcp_servers", {}).get(_NAME) == server:
            return text
        _set(wanted, "mcp_servers", _NAME, server)
        rest = _TOML_TABLE.sub("", text.replace("\r\n", "\n")).rstrip("\n")
        lines = [
            f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in (server or {}).items()
        ]
        table = "\n".join([f"[mcp_servers.{_NAME}]", *lines]) if server else ""
        written = "\n".join(f"{part}\n" for part in (rest, table) if part)
        if {"mcp_servers": {}} | parsed(written) == {"mcp_servers": {}} | wanted:
            return written.replace("\n", "\r\n") if "\r\n" in text else written
    except (ValueError, TypeError, AttributeError) as error:
        raise BadInput(f"Nothing was changed: {path} cannot be edited as TOML ({error}).") from None
    raise BadInput(f"Nothing was changed: remove the server {_NAME} from {path} by hand, and run this again.")
