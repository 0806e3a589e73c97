"""Adds the hooks and the MCP server to a coding agent's settings, and takes them out again."""

import difflib
import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ..base.errors import BadInput, Problem
from ..base.files import replacing
from ..base.paths import PLUGIN_DIR
from . import client, jsonc, tools
from .agents import AGENTS, EVENTS, Agent
from .event import TOOL

IS_WINDOWS = os.name == "nt"
_NAME = "honcho-memory"
_OURS = re.compile(r"execute\.py.* hook --agent [\w-]+; exit 0$")
_TOML_TABLE = rf'^\[mcp_servers\."?{_NAME}"?(?:\.[^\]]*)?\].*\n(?:(?![\[#\r\n]).+\n?)*'
_STUB_MARK = "// Written by honcho-memory connect."
# If the plugin has been deleted, or another such file has loaded it, the agent goes on without.
_STUB = """{mark} honcho-memory disconnect removes it.
const settings = {settings};

export default async function (agent) {{
  if ((globalThis.honchoMemory ??= settings.file) !== settings.file) return {{}};
  const adapter = await import(settings.adapter).catch(() => null);
  return adapter ? adapter.default(settings, agent) : {{}};
}}
"""


@dataclass(frozen=True, slots=True)
class Edit:
    """One settings file's text, before and after a change."""

    path: Path
    #: A file without text does not exist.
    before: str
    after: str

    def __str__(self) -> str:
        old, new = self.before.splitlines(), self.after.splitlines()
        lines = difflib.unified_diff(old, new, str(self.path), str(self.path), n=0, lineterm="")
        return "\n".join(line if len(line) < 1_000 else f"{line[:400]} …" for line in lines)


def plan(name: str, project: Path | None, data: Path | None) -> list[Edit]:
    """Return the edits that connect the agent to `data`, or else disconnect it. Nothing is written."""
    agent = AGENTS[name]
    moved = os.environ.get(agent.home[0])
    folder = project or (Path(moved).expanduser() if moved else Path.home() / agent.home[1])
    files = (file.removeprefix("../") if moved else file for file in agent.files)
    paths = [
        Path(os.path.realpath(os.path.normpath(folder / file)))
        for file in (agent.project_files if project else files)
    ]
    program = _program(data)
    server = {"command": program[0], "args": [*program[1:], "mcp", "--here"]} if data else None
    changes: list[Callable[[str], str]] = [partial(_with_adapter, name, paths[0], data)]
    if agent.events:
        changes = [
            partial(_in_json, partial(_with_hooks, agent, command(name, data) if data else "")),
            partial(_in_toml, server)
            if paths[1].suffix == ".toml"
            else partial(_in_json, partial(_with_server, server)),
        ]
    before = {path: _read(path) for path in paths}
    after = dict(before)
    for path, change in zip(paths, changes, strict=True):
        try:
            after[path] = change(after[path])
        except (ValueError, RecursionError) as error:
            raise BadInput(f"Nothing was changed: {path} cannot be edited ({error}).") from None
        except (TypeError, AttributeError):
            raise BadInput(f"Nothing was changed: {path} does not have the documented form.") from None
    return [Edit(path, before[path], text) for path, text in after.items() if text != before[path]]


def apply(edits: list[Edit]) -> None:
    """Write the edits, unless one of their files has changed since they were planned."""
    if changed := next((edit.path for edit in edits if _read(edit.path) != edit.before), None):
        raise Problem(f"Nothing was changed: {changed} was written meanwhile. Run this again.")
    for edit in edits:
        path = edit.path
        try:
            if edit.after:
                path.parent.mkdir(parents=True, exist_ok=True)
                with replacing(path, mode=path.stat().st_mode & 0o777 if path.exists() else 0o600) as file:
                    file.write(edit.after.encode())
            else:
                path.unlink()
        except OSError as error:
            raise Problem(
                f"{path} cannot be written ({error.strerror}). Mend that, and run this again."
            ) from None


def command(name: str, data: Path) -> str:
    """Return the hook's command, for a POSIX shell or, on Windows, for PowerShell."""
    # Python exits with 2 if the plugin has been deleted, and that would block every prompt.
    rest = f"hook --agent {name}; exit 0"
    if not IS_WINDOWS:
        return f"{shlex.join(_program(data))} {rest}"
    # PowerShell takes curly quotation marks for straight ones.
    words = ("'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'" for word in _program(data))
    return f"& {' '.join(words)} {rest}"


def check(name: str, data: Path) -> str:
    """Run the hook as the agent will, and return what it says. Raise `Problem` unless it answers."""
    shell = ["powershell", "-NoProfile", "-NonInteractive", "-Command"] if IS_WINDOWS else ["sh", "-c"]
    words = [*shell, command(name, data)] if AGENTS[name].events else _hook(name, data)
    sent, reply = json.dumps({"hook_event_name": "Check", "session_id": "check"}).encode(), {}
    # The first start may be too slow for a hook, while Python compiles the plugin.
    for _ in range(3):
        with suppress(OSError, ValueError, subprocess.TimeoutExpired):
            reply = json.loads(subprocess.run(words, input=sent, capture_output=True, timeout=60).stdout)
            break
    if reply.get("failed") or "systemMessage" not in reply:
        reason = reply.get("systemMessage") or f"{data / client.FOLDER / client.FAULTS} may say why."
        raise Problem(f"The settings are written, but a hook does not work yet. {reason}")
    return str(reply["systemMessage"])


def _program(data: Path | None) -> list[str]:
    return [sys.executable, str(PLUGIN_DIR / "execute.py"), "--data", str(data)]


def _hook(name: str, data: Path) -> list[str]:
    return [*_program(data), "hook", "--agent", name]


def _read(path: Path) -> str:
    try:
        return path.read_bytes().decode() if path.exists() else ""
    except (OSError, UnicodeError):
        raise BadInput(f"Nothing was changed: {path} cannot be read as UTF-8.") from None


def _with_adapter(name: str, path: Path, data: Path | None, text: str) -> str:
    if text and not text.startswith(_STUB_MARK):
        raise ValueError("connect did not write it")
    if not data:
        return ""
    settings = {
        "file": str(path),
        "adapter": (PLUGIN_DIR / "helpers" / "coding" / "adapters" / f"{name}.js").as_uri(),
        "command": _hook(name, data),
        "server": [*_program(data), "mcp", "--here"],
        "watched": AGENTS[name].tools,
        "tools": tools.descriptions(),
    }
    lines = "".join(f"  {key}: {json.dumps(value)},\n" for key, value in settings.items())
    return _STUB.format(mark=_STUB_MARK, settings=f"{{\n{lines}}}")


def _in_json(change: Callable[[str], str], text: str) -> str:
    old = text if text.strip("\ufeff \t\r\n") else jsonc.EMPTY
    new = change(old)
    jsonc.loads(new)
    return text if new == old else "" if new == jsonc.EMPTY else new


def _with_hooks(agent: Agent, command: str, text: str) -> str:
    """Return the settings with our hooks as they should be. Those of an earlier release go."""
    hooks = jsonc.loads(text).get("hooks", {})
    for event in hooks | agent.events:
        hook = {"type": "command", "command": command, "timeout": agent.events.get(event)}
        wanted: dict[str, Any] = {"hooks": [hook | dict(agent.on_windows if IS_WINDOWS else ())]}
        if EVENTS.get(event) == TOOL and event != "PostToolUseFailure":
            wanted = {"matcher": "|".join(agent.tools)} | wanted
        groups = hooks.get(event, [])
        if not isinstance(groups, list) and event in agent.events:
            raise TypeError
        # Gemini CLI keeps other settings among its events.
        for at, group in reversed(list(enumerate(groups if isinstance(groups, list) else ()))):
            listed = group.get("hooks", []) if isinstance(group, dict) and group != wanted else []
            ours = [number for number, each in enumerate(listed) if _OURS.search(each.get("command", ""))]
            places = [()] if ours and len(ours) == len(listed) else [("hooks", each) for each in ours[::-1]]
            for place in places:
                text = jsonc.remove(text, ("hooks", event, at, *place))
        if command and event in agent.events and wanted not in groups:
            text = jsonc.add(text, ("hooks", event, 0), wanted)
    return text


def _with_server(server: dict[str, Any] | None, text: str) -> str:
    if jsonc.loads(text).get("mcpServers", {}).get(_NAME) == server:
        return text
    text = jsonc.remove(text, ("mcpServers", _NAME))
    return jsonc.add(text, ("mcpServers", _NAME), server) if server else text


def _in_toml(server: dict[str, Any] | None, text: str) -> str:
    """Edit the text, which keeps the comments. The parser then checks that nothing else has changed."""

    def parsed(text: str) -> tuple[object, dict[str, Any]]:
        settings = tomllib.loads(text.removeprefix("\ufeff"))
        return settings.setdefault("mcp_servers", {}).pop(_NAME, None), settings

    ours, others = parsed(text)
    if ours == server:
        return text
    # The line break before the table goes with it, unless that would join two lines.
    written = re.sub(rf"(?m)\r?\n{_TOML_TABLE}(?=\Z|\r?\n)|{_TOML_TABLE}", "", text)
    if server:
        lines = [f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in server.items()]
        written += ("\r\n" if "\r\n" in text else "\n").join(["", f"[mcp_servers.{_NAME}]", *lines, ""])
    if parsed(written) != (server, others):
        raise ValueError(f"remove the server {_NAME} from it by hand, and run this again")
    return written
