"""Hands a companion's limit to a host that has tool policies, which takes the other tools out of its prompt.

The plugin's own refusal stays: a policy does not pass to another profile's subordinates.
"""

import json
from typing import Any

from ...base.text import digest
from ...companions.role import Companion
from ...settings import files
from .runtime import host_module, memory

_MARK = "honcho_memory"
_limited: set[Companion] = set()


def limit(agent: Any, companion: Companion) -> None:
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
