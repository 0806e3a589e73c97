"""Follows typed lines, citations, activity and goals for lessons and handoffs, without waiting."""

import secrets
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ...base.errors import Problem
from ...base.model import LESSON
from ...base.text import clip, digest
from ...base.worker import spawn
from ...intake.caller import Caller
from ...store.errors import StoreError
from ...work import activity, citations
from ...work.pending import Report
from ...work.typed_lines import may_hold_any
from ...work.work import reminder
from ..a0 import chats, private_part
from ..a0.hook_call import HookCall
from ..a0.runtime import memory, settled
from . import additions, briefing, capture, turns

# How long a turn waits to tell the model what came of a typed line.
_WAIT = 0.5
# In the chat's memo: its turn; each agent's tool call under way; each shell's command that was left running.
_TURN, _STARTED, _RUNNING = "_honcho_work", "_honcho_started", "_honcho_running"
# Before v2.6 each action is a tool of its own.
_GOAL_TOOLS = ("goal", "create_goal", "update_goal")
_GOAL_STATUSES = {"active": "open", "paused": "paused", "blocked": "blocked", "complete": "done"}


@dataclass(slots=True)
class WorkTurn:
    """The changes to lessons and handoffs in one turn, and what the model is to be told of them."""

    #: Recall's turn, which tells a new turn from this one, and outlasts its being dropped there.
    turn: turns.Turn
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    #: Changes under way, and what the model is to be told of those that are done.
    pending: list[Future[list[Report]]] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    #: The ids of the lessons that tools have shown.
    shown: set[str] = field(default_factory=set)
    is_opened: bool = False
    has_activity: bool = False


def on_history(hook: HookCall, ai: bool = False, **_: Any) -> None:
    """Queue typed lines. `capture.on_history` has decided before whether this begins a turn, and whose."""
    if ai or not hook.agent or not (turn := turns.current(context := hook.context)):
        return
    if (before := current(context)) and before.turn is turn:
        return
    # An interruption starts a new turn in the middle of the work.
    own = chats.memo(context)[_TURN] = WorkTurn(turn, has_activity=bool(before and before.has_activity))
    # Nobody is being answered for a scheduled prompt, which is nobody's words.
    if chats.state(context).get("answering") and may_hold_any(turn.text) and (caller := hook.caller):
        try:
            _carry_out(context, memory().work.pending.add_typed(caller, turn.text), is_typed=True)
        except Problem as problem:
            own.lines += [each.for_the_model for each in _show(context, [Report(str(problem), failed=True)])]


async def on_prompt(hook: HookCall, **_: Any) -> None:
    """Tell the model what came of the turn's changes, and remind it of lessons."""
    if not (hook.is_main and (own := current(hook.context))):
        return
    if not own.is_opened:
        _open(hook, own)
    if own.pending:
        pending, own.pending = own.pending, []
        await settled(pending, _WAIT)
        own.lines += [each.for_the_model for future in pending if future.done() for each in future.result()]
    caller = hook.caller if own.lines else None
    is_wanted = caller and caller.settings.enabled and caller.settings.mode == "auto"
    # After a forget, or for another person or project, these lines may no longer be shown.
    if caller and is_wanted and (own.turn.scope, own.turn.epoch) == (caller.scope, memory().epoch()):
        additions.of(hook.agent).lines += own.lines


async def on_answer(hook: HookCall, data: dict[str, Any], **_: Any) -> None:
    if not (hook.is_main and (own := current(hook.context))):
        return
    is_answered = not data.get("exception") and isinstance(data.get("result"), str)
    if is_answered:
        _count_citations(hook, data["result"])
    own.lines.clear()
    if own.has_activity and (caller := hook.caller):
        own.has_activity = False
        _tidy(caller, answered=is_answered, mark=True)


def on_tick(hook: HookCall, **_: Any) -> None:
    """Look for goals that a command has changed, as that has no hook."""
    for context in chats.everyone():
        if chats.state(context).get("goal"):
            _follow_goal(context)


async def before_tool(hook: HookCall, tool_name: str = "", tool_args: Any = None, **_: Any) -> None:
    """Log a call as unfinished, before the host puts secrets and earlier output into its arguments."""
    if not hook.agent or not isinstance(tool_args, dict):
        return
    context = hook.context
    started = chats.memo(context).setdefault(_STARTED, {})
    started.pop(hook.depth, None)
    shell, running = (hook.depth, str(tool_args.get("session") or 0)), chats.memo(context).get(_RUNNING, {})
    if activity.is_waiting(tool_name, tool_args) and shell in running:
        started[hook.depth] = running.pop(shell)
    call = activity.of_tool_call(tool_name, tool_args)
    # A redaction that fails keeps the call out, and must not stop the tool.
    with suppress(Problem):
        if call and (caller := hook.caller) and not await capture.private_echo(context, caller, call[1]):
            step = secrets.token_hex(4)
            if memory().work.log_activity(caller, *call, activity.UNFINISHED, step):
                started[hook.depth] = (*call, step, shell)
        elif tool_name == "response" and hook.is_main:
            # With an active goal the turn goes on, and this answer never is the final one.
            _count_citations(hook, str(tool_args.get("text") or ""))


async def after_tool(hook: HookCall, tool_name: str = "", response: Any = None, **_: Any) -> None:
    if not hook.agent:
        return
    context, answer = hook.context, str(getattr(response, "message", ""))
    started = chats.memo(context).get(_STARTED, {}).pop(hook.depth, None)
    if not (started or tool_name in (*_GOAL_TOOLS, "honcho_search")) or not (caller := hook.caller):
        return
    turn = current(chats.root(context))
    if started:
        action, text, step, shell = started
        if (outcome := activity.outcome(action, answer)) == activity.RUNNING:
            chats.memo(context).setdefault(_RUNNING, {})[shell] = started
        with suppress(Problem):
            memory().work.log_activity(caller, action, text, outcome, step)
        if turn:
            turn.has_activity = True
        _tidy(caller, mark="git " in text)
    elif tool_name in _GOAL_TOOLS:
        _follow_goal(chats.root(context))
    elif turn and hook.is_main:
        turn.shown.update(citations.shown_in(answer))


def _count_citations(hook: HookCall, answer: str) -> None:
    own = current(context := hook.context)
    caller = hook.caller if citations.may_cite(answer) else None
    if own is None or caller is None or own.turn.scope != caller.scope:
        return
    turn = own.turn
    recalled = (item.entry.key for item in turn.block.items if item.entry.kind == LESSON)
    made = briefing.current(context)
    briefed = citations.shown_in(made.get("text", ""))
    if shown := {*briefed, *made.get("keys", ()), *recalled, *turn.carried, *own.shown}:
        _carry_out(context, memory().work.pending.add_answer(caller, answer, turn.text, shown, own.id))


def _open(hook: HookCall, own: WorkTurn) -> None:
    """Count the turn, with its first prompt, and add the lines that are due in it."""
    own.is_opened = True
    if caller := hook.caller:
        saved = chats.state(context := hook.context)
        count, completed = int(saved.get("turns") or 0) + 1, str(saved.get("completed") or "")
        chats.update(context, turns=count, completed="")
        own.lines += reminder(caller, count)
        if completed and caller.is_owner:
            own.lines.append(Report("", completed=completed).for_the_model)
        _follow_goal(context)


def _follow_goal(context: Any) -> None:
    """Mirror the chat's /goal as a handoff, if it has changed.

    The chat keeps digests only: `goal` of the state last seen, `goal_for` of the objective and its place.
    A goal is followed no further once the chat has been private, another person's, or across an isolation.
    """
    read, saved = chats.goal_reader(), chats.state(context)
    if read is None:
        return
    goal = read(context.id) or {}
    objective, note = str(goal.get("objective") or ""), str(goal.get("note") or "")
    status = _GOAL_STATUSES.get(str(goal.get("status")), "open") if objective else "dropped"
    seen = digest(objective, status, note, length=12) if objective else ""
    if seen == saved.get("goal", ""):
        return
    if not ((caller := chats.caller(context)) and caller.settings.enabled):
        return
    scope, mark = caller.scope, digest(objective, length=12)
    here = f"{mark} {digest(scope.person, scope.project if scope.isolated else '', length=12)}"
    is_new = not str(saved.get("goal_for")).startswith(mark)
    chats.update(context, goal=seen, goal_for=mark)
    if caller.private or not (is_new or saved["goal_for"] == here):
        return

    def follow() -> None:
        # A redaction that fails has been reported with the turn's message.
        with suppress(Problem):
            if not private_part.objection(context, caller, f"{objective * is_new} {note}"):
                # A goal that is done may be taken up again, as a new handoff.
                chats.update(context, goal_for="" if status == "done" else here)
                key = memory().work.pending.add_goal(caller, objective, status, note, is_new=is_new)
                _carry_out(context, key)

    if private_part.exists(context):
        # Reading the chat's whole log would hold up the loop.
        spawn("private", follow)
    else:
        follow()


def current(context: Any) -> WorkTurn | None:
    found = chats.memo(context).get(_TURN)
    return found if isinstance(found, WorkTurn) else None


def _carry_out(context: Any, key: str, *, is_typed: bool = False) -> None:
    """Have a queued change carried out, and show in the chat what came of it."""
    if key:
        future = spawn("work", lambda: _show(context, memory().work.pending.report(key, is_typed=is_typed)))
        if turn := current(context):
            turn.pending.append(future)


def _show(context: Any, reports: list[Report]) -> list[Report]:
    for report in reports:
        chats.show(context, clip(report.text, 100), report.text, "warning" if report.failed else "info")
    return reports


def _tidy(caller: Caller, **options: bool) -> None:
    def tidy() -> None:
        # The next call makes up for it, and the housework reports the fault.
        with suppress(StoreError):
            memory().work.tidy(caller, **options)

    spawn("work", tidy)
