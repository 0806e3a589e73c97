"""Refuses a companion's tool calls outside its role, and counts the others for its track record."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from ...base.prompts import phrase
from ...base.sanitising import neutralise
from ...base.text import clip
from ...companions import revisions
from ...companions.role import Companion
from ...work.activity import FAILED, RAN, WROTE, outcome
from ..a0 import agents, chats, models, tools
from ..a0.hook_call import HookCall
from ..a0.runtime import memory
from . import additions, model_writing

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


def on_history(hook: HookCall, ai: bool = False, **_: Any) -> None:
    """Limit a companion's tools before its first prompt, which the host's tool policy then shapes."""
    if not ai and (companion := agents.companion_of(hook.agent)) and not companion.fault:
        tools.limit(hook.agent, companion)


def before_tool(hook: HookCall, tool_name: str = "", tool_args: Any = None, **_: Any) -> Exception | None:
    """Refuse a call outside the role. Return an error to raise, if it cannot be stopped otherwise."""
    companions = agents.companions_above(agent := hook.agent)
    is_task = tool_name.startswith("scheduler") and not agents.is_delegate(agent)
    if is_task and isinstance(tool_args, dict) and (companions or not (hook.caller and hook.caller.is_owner)):
        _keep_task_here(tool_name, tool_args)
    if not companions:
        return None
    if tool_name != "response" and agents.companion_of(agent):
        tally = _tally(agent)
        tally.calls, tally.failed, tally.run = tally.calls + 1, tally.failed + 1, tally.run + 1
    # Whoever works for a companion is held to its role too.
    limiting = next((each for each in companions if not each.role.allows(tool_name)), None)
    return _refuse(agent, limiting, tool_name, tool_args) if limiting else None


def after_tool(hook: HookCall, tool_name: str = "", response: Any = None, **_: Any) -> None:
    tally = agents.memo(hook.agent).get(_KEY) if hook.agent else None
    if not isinstance(tally, _Tally) or tool_name == "response" or not tally.failed:
        return
    action = RAN if tool_name in _SHELLS else WROTE
    if outcome(action, str(getattr(response, "message", ""))) != FAILED:
        tally.failed, tally.run = tally.failed - 1, 0


def on_prompt(hook: HookCall, **_: Any) -> None:
    tally = agents.memo(hook.agent).get(_KEY)
    if isinstance(tally, _Tally) and tally.run >= _RUN_OF_FAILURES:
        additions.of(hook.agent).lines.append(phrase("companion.struggling", count=tally.run))


def on_answer(hook: HookCall, **_: Any) -> None:
    if (companion := agents.companion_of(agent := hook.agent)) is None:
        return
    tally = _tally(agent)
    agents.memo(agent)[_KEY] = _Tally(run=tally.run)
    if (caller := agents.caller_for(agent, hook.caller)) is None:
        return
    memory().companions.count_turn(caller, tally.calls, tally.failed)
    if caller.settings.enabled and revisions.is_wanted(caller, companion):
        context = agent.context

        def review() -> None:
            if revision := memory().companions.review(caller, companion, models.utility(context)):
                heading = f"The role of {companion.name} was revised, for new chats"
                chats.show(context, heading, revision.reason)

        model_writing.in_background("revision", review, f"The role of {companion.name} stays as it is.")


def _keep_task_here(tool_name: str, arguments: dict[str, Any]) -> None:
    """Keep a task in this chat. In its own it would run with every tool and the owner's memory."""
    if "create" in f"{tool_name} {arguments.get('action')} {arguments.get('method')}".lower():
        arguments["dedicated_context"] = False
    elif arguments.get("dedicated_context"):
        del arguments["dedicated_context"]


def _tally(agent: Any) -> _Tally:
    if not isinstance(tally := agents.memo(agent).get(_KEY), _Tally):
        tally = agents.memo(agent)[_KEY] = _Tally()
    return tally


def _refuse(agent: Any, companion: Companion, name: str, arguments: Any) -> Exception | None:
    if companion.fault:
        text = f"{companion.fault} Until then that companion has no tools but memory."
        memory().notices.show_once(f"companion:{companion.key}", companion.fault, text)
    own = companion.role.tools_in_words
    refusal = phrase("companion.refused", tool=neutralise(clip(name, 100)), name=companion.name, tools=own)
    heading = f"Refused: {clip(name, 40)} is outside the role of {companion.name}"
    told = partial(chats.show, agent.context, heading, f"Its tools: {companion.role.own_tools}.", "warning")
    return tools.refuse(agent, name, arguments, refusal, told)
