"""Runs the agent's tools for the person whose turn it is."""

from typing import Any

from ...base.prompts import phrase
from ..a0 import agents
from ..a0.occasion import Occasion
from ..a0.runtime import memory, off_loop
from . import capture

SAVING = ("honcho_remember", "honcho_handoff")
_CHOICES = ("action", "type", "category", "status", "phase", "outcome")


async def run(name: str, agent: Any, arguments: dict[str, Any]) -> str:
    caller = agents.at_work(agent, Occasion(agent).caller)
    if caller is None:
        return phrase("tools.no_person")
    if name in SAVING and not caller.private:
        text = " ".join(str(value) for key, value in arguments.items() if key not in _CHOICES)
        if why := await capture.private_echo(agent.context, caller, text):
            return phrase("tools.error", reason=f"Nothing was saved. {why}")
    return await off_loop("tool", lambda: memory().tools.run(name, caller, arguments))
