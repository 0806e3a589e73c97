"""Holds the host's built-in memory back: in private chats, and everywhere once this plugin has taken over."""

from typing import Any

from ...base.prompts import phrase
from ...services.takeover import BUILTIN, Takeover
from ..a0 import builtin_memory, chats, private_part, tools
from ..a0.hook_call import HookCall
from ..a0.runtime import memory


def on_plugin_config(hook: HookCall, data: dict[str, Any], **_: Any) -> None:
    """Change the settings that the built-in memory reads for an agent. Its settings page names no agent."""
    name = next(iter(data["args"]), data["kwargs"].get("plugin_name"))
    if name != BUILTIN or not hook.agent or not isinstance(settings := data.get("result"), dict):
        return
    if _is_replaced(hook):
        data["result"] = builtin_memory.for_knowledge_only(settings)
    elif _is_kept_apart(hook):
        data["result"] = builtin_memory.without_memorising(settings)


def before_tool(hook: HookCall, tool_name: str = "", tool_args: Any = None, **_: Any) -> Exception | None:
    """Refuse the built-in memory's tool for saving in the same chats."""
    if tool_name != builtin_memory.SAVING_TOOL:
        return None
    why = "work.not_saved" if _is_kept_apart(hook) else "work.taken_over" if _is_replaced(hook) else ""
    return tools.refuse(hook.agent, tool_name, tool_args, phrase(why), lambda: None) if why else None


async def on_prompt(hook: HookCall, loop_data: Any, **_: Any) -> None:
    if _is_replaced(hook):
        await builtin_memory.recall_knowledge(hook.agent, loop_data)


def _is_replaced(hook: HookCall) -> bool:
    return Takeover(memory().transfer).is_done and chats.owner(hook.context).settings.enabled


def _is_kept_apart(hook: HookCall) -> bool:
    """Return whether the history, all of which the built-in memory reads, is partly private or isolated."""
    context = hook.context
    return bool(private_part.exists(context) or chats.isolated_elsewhere(chats.root(context) or context))
