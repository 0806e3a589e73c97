"""Takes a tool's description out of the prompt where the tool cannot work."""

import re
from typing import Any

from ..a0.occasion import Occasion
from .tools import SAVING

_DESCRIPTION = re.compile(r"(?m)^### (honcho_\w+)\n.*\nInput schema for tool_args: .*\n*")


def on_system_prompt(at: Occasion, system_prompt: list[str], **_: Any) -> None:
    system_prompt[:] = [
        _DESCRIPTION.sub(lambda tool: tool[0] * _works(at, tool[1]), part) for part in system_prompt
    ]


def on_model_call(at: Occasion, call_data: dict[str, Any], **_: Any) -> None:
    """A provider's own function calling has a list of its own."""
    if isinstance(tools := call_data.get("a0_responses_function_tools"), list):
        call_data["a0_responses_function_tools"] = [
            tool for tool in tools if _works(at, str(tool.get("name")))
        ]


def _works(at: Occasion, name: str) -> bool:
    if name not in (*SAVING, "honcho_search", "honcho_chat", "honcho_session_summary"):
        return True
    if (caller := at.caller) is None or not caller.settings.enabled:
        return False
    if name == "honcho_chat":
        return caller.is_owner and not caller.private and caller.destination is not None
    return not (caller.private and name in SAVING)
