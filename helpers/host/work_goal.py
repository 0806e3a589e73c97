"""Mirrors a chat's /goal as a handoff. The host's goals have no hook, so each occasion looks for a change."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from ..base.errors import Problem
from ..base.text import digest
from . import chats, work_turns
from .runtime import host_module, memory

_STATUSES = {"active": "open", "paused": "paused", "blocked": "blocked", "complete": "done"}


def follow(context: Any) -> None:
    """The chat keeps digests only: `goal` of the state last seen, `goal_for` of the objective and its place.

    A goal is followed no further once the chat has been private, another person's, or across an isolation.
    """
    read, saved = _reader(), chats.state(context)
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


@cache
def _reader() -> Callable[[str], dict[str, Any] | None] | None:
    """None in a host without goals. Before v2.6 they are in the second module."""
    for name in ("plugins._goal.tools.goal", "plugins._goal.helpers.goals"):
        with suppress(ImportError):
            return getattr(host_module(name), "get_goal", None)
    return None
