"""Watches the agent's tool calls, a subordinate's too. It writes to the spill file, and never waits."""

import secrets
from contextlib import suppress
from typing import Any

from ...base.errors import Problem
from ...work import citations, outcomes
from ...work.activity import RUNNING, UNFINISHED
from ..a0 import chats
from ..a0.occasion import Occasion
from ..a0.runtime import memory
from . import work, work_goal, work_turns

# By agent: the deed under way, with its shell. By agent and shell: the command that was left running.
_STARTED = "_honcho_deed"
_RUNNING = "_honcho_running"
# Before v2.6 each action is a tool of its own.
_GOAL_TOOLS = ("goal", "create_goal", "update_goal")


async def before_tool(at: Occasion, tool_name: str = "", tool_args: Any = None, **_: Any) -> None:
    """Runs before the host puts secrets and the last tool's output into the arguments."""
    if not at.agent or not isinstance(tool_args, dict):
        return
    context = at.context
    started = chats.memo(context).setdefault(_STARTED, {})
    started.pop(at.depth, None)
    shell, running = (at.depth, str(tool_args.get("session") or 0)), chats.memo(context).get(_RUNNING, {})
    if outcomes.is_waiting(tool_name, tool_args) and shell in running:
        started[at.depth] = running.pop(shell)
    deed = outcomes.deed(tool_name, tool_args)
    # A redaction that fails keeps the deed out, and must not stop the tool.
    with suppress(Problem):
        if deed and (caller := at.caller):
            step = secrets.token_hex(4)
            if memory().work.note_deed(caller, *deed, UNFINISHED, step):
                started[at.depth] = (*deed, step, shell)
        elif tool_name == "response" and at.is_main:
            # With an active goal the turn goes on, and this answer never is the final one.
            work.count_citations(at, str(tool_args.get("text") or ""))


async def after_tool(at: Occasion, tool_name: str = "", response: Any = None, **_: Any) -> None:
    if not at.agent:
        return
    context, answer = at.context, str(getattr(response, "message", ""))
    started = chats.memo(context).get(_STARTED, {}).pop(at.depth, None)
    if not (started or tool_name in (*_GOAL_TOOLS, "honcho_search")) or not (caller := at.caller):
        return
    turn = work_turns.current(chats.root(context))
    if started:
        action, text, step, shell = started
        if (outcome := outcomes.outcome(action, answer)) == RUNNING:
            chats.memo(context).setdefault(_RUNNING, {})[shell] = started
        with suppress(Problem):
            memory().work.note_deed(caller, action, text, outcome, step)
        if turn:
            turn.has_deeds = True
        work_turns.in_background(lambda: memory().work.tidy(caller, mark="git " in text))
    elif tool_name in _GOAL_TOOLS:
        work_goal.follow(chats.root(context))
    elif turn and at.is_main:
        turn.shown.update(citations.shown_in(answer))
