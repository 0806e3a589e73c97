"""Stops a tool call that the model has made."""

from collections.abc import Callable
from typing import Any

from .runtime import host_module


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
