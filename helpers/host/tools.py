"""Runs the agent's tools for the person whose turn it is."""

from typing import Any

from ..base.prompts import phrase
from . import agents
from .runtime import memory, off_loop


async def run(name: str, agent: Any, arguments: dict[str, Any]) -> str:
    caller = agents.caller(agent)
    if caller is None:
        return phrase("tools.no_person")
    return await off_loop("tool", lambda: memory().tools.run(name, caller, arguments))
