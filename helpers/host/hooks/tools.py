"""Runs the agent's tools for the person whose turn it is, and hides those that cannot work."""

import re
from dataclasses import replace
from typing import Any

from ...base.errors import Problem
from ...base.prompts import phrase
from ...services import tools
from ..a0 import agents, chats
from ..a0.hook_call import HookCall
from ..a0.runtime import memory, off_loop
from . import capture, forget_previews, model_writing

_FUNCTIONS = "a0_responses_function_tools"
_DESCRIPTION = re.compile(r"(?m)^### (honcho_\w+)\n.*\nInput schema for tool_args: .*\n*")


async def run(name: str, agent: Any, arguments: dict[str, Any]) -> str:
    caller = agents.caller_for(agent, HookCall(agent).caller)
    if caller is None:
        return phrase("tools.no_person")
    if not caller.private and (
        why := await capture.private_echo(agent.context, caller, tools.words_in(arguments))
    ):
        if tools.is_saving(name, arguments):
            return tools.error(f"Nothing was saved. {why}")
        caller = replace(caller, private=True)
    if tools.asks_to_forget(name, arguments) and caller.settings.enabled:
        model_writing.scheduler()
        chat = chats.root(agent.context) or agent.context
        try:
            words = tools.text_argument(arguments, "forget")
            return await off_loop("tool", lambda: forget_previews.open_for_agent(chat, caller, words))
        except Problem as problem:
            return tools.error(problem)
    return await off_loop("tool", lambda: tools.run(memory(), name, caller, arguments))


def on_system_prompt(hook: HookCall, system_prompt: list[str], **_: Any) -> None:
    system_prompt[:] = [
        _DESCRIPTION.sub(lambda tool: tool[0] * _works(hook, tool[1]), part) for part in system_prompt
    ]


def on_model_call(hook: HookCall, call_data: dict[str, Any], **_: Any) -> None:
    """Hide them also from the list that a provider's own function calling has."""
    if isinstance(offered := call_data.get(_FUNCTIONS), list):
        call_data[_FUNCTIONS] = [tool for tool in offered if _works(hook, str(tool.get("name")))]


def _works(hook: HookCall, name: str) -> bool:
    if name not in tools.TOOLS:
        return True
    if (caller := hook.caller) is None or not caller.settings.enabled:
        return False
    if name == "honcho_chat":
        return caller.is_owner and not caller.private and caller.destination is not None
    return not (caller.private and name in tools.SAVING)
