"""Runs the agent's tools for the person whose turn it is."""

from typing import Any

from ...base.prompts import phrase
from ..a0 import agents
from ..a0.occasion import Occasion
from ..a0.runtime import memory, off_loop


async def run(name: str, agent: Any, arguments: dict[str, Any]) -> str:
    caller = agents.at_work(agent, Occasion(agent).caller)
    if caller is None:
        return phrase("tools.no_person")
    return await off_loop("tool", lambda: memory().tools.run(name, caller, arguments))
