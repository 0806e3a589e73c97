"""Mirrors a chat's /goal as a handoff. The host's goals have no hook, so each occasion looks for a change."""

from contextlib import suppress
from typing import Any

from ...base.errors import Problem
from ...base.text import digest
from ..a0 import chats, goals
from ..a0.runtime import memory
from . import work_turns

_STATUSES = {"active": "open", "paused": "paused", "blocked": "blocked", "complete": "done"}


def follow(context: Any) -> None:
    """The chat keeps digests only: `goal` of the state last seen, `goal_for` of the objective and its place.

    A goal is followed no further once the chat has been private, another person's, or across an isolation.
    """
    read, saved = goals.reader(), chats.state(context)
    if read is None:
        return
    goal = read(context.id) or {}
    objective, note = str(goal.get("objective") or ""), str(goal.get("note") or "")
    status = _STATUSES.get(str(goal.get("status")), "open") if objective else "dropped"
    seen = digest(objective, status, note, length=12) if objective else ""
    if seen == saved.get("goal", ""):
        return
    if not ((caller := chats.caller(context)) and caller.settings.enabled):
        return
    scope, mark = caller.scope, digest(objective, length=12)
    here = f"{mark} {digest(scope.person, scope.project if scope.isolated else '', length=12)}"
    is_new = not str(saved.get("goal_for")).startswith(mark)
    if caller.private or not (is_new or saved["goal_for"] == here):
        chats.update(context, goal=seen, goal_for=mark)
        return
    # A goal that is done may be taken up again, as a new handoff.
    chats.update(context, goal=seen, goal_for="" if status == "done" else here)
    # A redaction that fails has been reported with the turn's message.
    with suppress(Problem):
        work_turns.carry_out(context, memory().work.note_goal(caller, objective, status, note, is_new=is_new))
