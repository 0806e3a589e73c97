"""A companion's tool calls: refuses those outside its role, and keeps the tally for its record."""

from dataclasses import dataclass
from typing import Any

from ..base.plain import neutralise
from ..base.prompts import phrase, template
from ..base.text import clip
from ..companions import revisions
from ..companions.role import Companion
from ..work import outcomes
from ..work.activity import FAILED, RAN, WROTE
from . import agents, kept_conversation, models, scribe
from .runtime import host_module, memory

_KEY = "_honcho_tally"
_RUN_OF_FAILURES = 3
_SHELLS = ("code_execution_tool", "code_execution_remote", "input")


@dataclass(slots=True)
class _Tally:
    calls: int = 0
    #: A call counts as failed until it has answered, as one that raises never does.
    failed: int = 0
    #: Failures in a row, across turns.
    run: int = 0
    sent_after: str | None = None


async def before_tool(agent: Any, tool_name: str = "", tool_args: Any = None, **_: Any) -> Exception | None:
    """Returns an error to raise, if the call cannot be stopped otherwise."""
    companions = agents.above(agent)
    if not companions:
        return None
    if tool_name != "response" and agents.own(agent):
        tally = _tally(agent)
        tally.calls, tally.failed, tally.run = tally.calls + 1, tally.failed + 1, tally.run + 1
    if tool_name.startswith("scheduler") and isinstance(tool_args, dict) and not agents.is_delegate(agent):
        _keep_task_here(tool_name, tool_args)
    # Whoever works for a companion is held to its role too.
    limiting = next((each for each in companions if not each.role.allows(tool_name)), None)
    return _refuse(agent, limiting, tool_name, tool_args) if limiting else None


async def after_tool(agent: Any, tool_name: str = "", response: Any = None, **_: Any) -> None:
    tally = agent.data.get(_KEY) if agent else None
    if not isinstance(tally, _Tally) or tool_name == "response" or not tally.failed:
        return
    action = RAN if tool_name in _SHELLS else WROTE
    if outcomes.outcome(action, str(getattr(response, "message", ""))) != FAILED:
        tally.failed, tally.run, tally.sent_after = tally.failed - 1, 0, None


async def on_prompt(agent: Any, loop_data: Any, **_: Any) -> None:
    if line := _advice(agent):
        loop_data.history_output.append({"ai": False, "content": line})


async def on_model_call(agent: Any, call_data: dict[str, Any], **_: Any) -> None:
    if line := _advice(agent):
        tally = _tally(agent)
        tally.sent_after = kept_conversation.add_once(call_data, line, tally.sent_after)


async def on_answer(agent: Any, **_: Any) -> None:
    if (companion := agents.own(agent)) is None:
        return
    tally = _tally(agent)
    agent.data[_KEY] = _Tally(run=tally.run)
    if (caller := agents.caller(agent)) is None:
        return
    memory().companions.note_turn(caller, tally.calls, tally.failed)
    if caller.settings.enabled and revisions.is_wanted(caller, companion):
        context = agent.context

        def review() -> None:
            if revision := memory().companions.review(caller, companion, models.utility(context)):
                heading = f"The role of {companion.name} was revised, for new chats"
                context.log.log(type="info", heading=heading, content=revision.reason, update_progress="none")

        scribe.in_background("revision", review, f"The role of {companion.name} stays as it is.")


def _keep_task_here(tool_name: str, arguments: dict[str, Any]) -> None:
    """In a chat of its own, a task would run as the default agent, with every tool."""
    if "create" in f"{tool_name} {arguments.get('action')} {arguments.get('method')}".lower():
        arguments["dedicated_context"] = False
    elif arguments.get("dedicated_context"):
        del arguments["dedicated_context"]


def _tally(agent: Any) -> _Tally:
    if not isinstance(tally := agent.data.get(_KEY), _Tally):
        tally = agent.data[_KEY] = _Tally()
    return tally


def _advice(agent: Any) -> str:
    tally = agent.data.get(_KEY) if agent else None
    if not isinstance(tally, _Tally) or tally.run < _RUN_OF_FAILURES:
        return ""
    return template("work", lines=phrase("companion.struggling", count=tally.run))


def _refuse(agent: Any, companion: Companion, name: str, arguments: Any) -> Exception | None:
    if companion.fault:
        text = f"{companion.fault} Until then that companion has no tools but memory."
        memory().notices.trouble(f"companion:{companion.key}", companion.fault, text)
    tools = companion.role.tools_in_words
    refusal = phrase("companion.refused", tool=neutralise(clip(name, 100)), name=companion.name, tools=tools)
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
        heading = f"Refused: {clip(name, 40)} is outside the role of {companion.name}"
        agent.context.log.log(
            type="warning", heading=heading, content=f"Its tools: {companion.role.own_tools}."
        )

    tool.execute, tool.after_execution = execute, after_execution
    if isinstance(arguments, dict):
        # So that later hooks take it for no deed, and put no secret into it.
        arguments.clear()
    return None
