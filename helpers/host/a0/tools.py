"""Limits an agent's tools: it stops a call, and hands a companion's limit to the host."""

import json
from collections.abc import Callable
from typing import Any

from ...base.text import digest
from ...companions.role import Companion
from ...settings import files
from .runtime import host_module, memory

_MARK = "honcho_memory"
_limited: set[Companion] = set()


def refuse(
    agent: Any, name: str, arguments: Any, refusal: str, then: Callable[[], object]
) -> Exception | None:
    """Have the tool answer with the refusal. Return an error to raise, if it cannot be stopped so."""
    tool = getattr(getattr(agent, "loop_data", None), "current_tool", None)
    if tool is None:
        error: Exception = host_module("helpers.errors").RepairableException(refusal)
        return error

    # The refusal becomes the tool's answer. An error would leave a provider's own function call unanswered.
    async def execute(**_: Any) -> Any:
        return host_module("helpers.tool").Response(message=refusal, break_loop=False)

    async def after_execution(response: Any, **_: Any) -> None:
        agent.hist_add_tool_result(name, refusal, **(response.additional or {}))
        if item := getattr(tool, "log", None):
            item.update(content=refusal)
        then()

    tool.execute, tool.after_execution = execute, after_execution
    if isinstance(arguments, dict):
        # So that later hooks do not log it as activity, and put no secret into it.
        arguments.clear()
    return None


def limit(agent: Any, companion: Companion) -> None:
    """Give a host that has tool policies one, which takes the other tools out of the companion's prompt.

    The plugin's own refusal stays: a policy does not pass to another profile's subordinates.
    """
    usr = memory().companions.roster.usr
    if companion in _limited or not (usr.parent / "helpers/tool_policy.py").is_file():
        return
    _limited.add(companion)
    path = usr / "agents" / companion.key / "plugins/_tool_access/config.json"
    saved, fault = files.document(path)
    # A policy that the user has made or changed is theirs.
    if fault or (saved and saved.pop(_MARK, "") != _mark(saved)):
        return
    tools = host_module("helpers.tool_policy").get_tool_catalog(agent)
    allowed = sorted(tool["id"] for tool in tools if companion.role.allows(tool["name"]))
    policy = {"mode": "custom", "default": "block", "mcp_default": "block", "allowed": allowed, "blocked": []}
    if policy != saved:
        path.parent.mkdir(parents=True, exist_ok=True)
        files.write(path, json.dumps(policy | {_MARK: _mark(policy)}, indent=2))


def _mark(policy: object) -> str:
    return digest(json.dumps(policy, sort_keys=True), length=8)
