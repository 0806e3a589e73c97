"""Mirrors a chat's /goal as a handoff. The host's goals have no hook, so each occasion looks for a change."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from ..errors import Problem
from ..text import digest
from . import chats, work_turns
from .runtime import host_module, memory

_STATUSES = {"active": "open", "paused": "paused", "blocked": "blocked", "complete": "done"}


def follow(context: Any) -> None:
    """The chat keeps digests only: `goal` of the state last seen, `private_goal` of an objective."""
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
    chats.update(context, goal=seen)
    mark = digest(objective, length=12)
    if caller.private:
        chats.update(context, private_goal=mark)
    elif mark != saved.get("private_goal"):
        # A redaction that fails has been reported with the turn's message.
        with suppress(Problem):
            work_turns.carry_out(context, memory().work.note_goal(caller, objective, status, note))


@cache
def _reader() -> Callable[[str], dict[str, Any] | None] | None:
    """None in a host without goals."""
    try:
        return getattr(host_module("plugins._goal.tools.goal"), "get_goal", None)
    except ImportError:
        return None
