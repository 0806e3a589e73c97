"""Which companion is at work in an agent, and for whom."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from ..companions.role import Companion
from ..intake.caller import Caller
from . import chats
from .runtime import memory

_DEEPEST = 64


def own(agent: Any) -> Companion | None:
    """The companion that this very agent is."""
    return memory().companions.roster.get(str(agent.config.profile or "")) if agent else None


def above(agent: Any) -> list[Companion]:
    """The agent's companion, and those that it works for, nearest first."""
    return list(filter(None, map(own, islice(_chain(agent), _DEEPEST))))


def caller(agent: Any) -> Caller | None:
    """The chat's caller. What is saved belongs to the nearest companion."""
    found, companions = chats.caller(agent.context), above(agent)
    return replace(found, companion=companions[0].key) if found and companions else found


def is_delegate(agent: Any) -> bool:
    return bool(agent.number or chats.parent_id(agent.context))


def of_chat(context: Any) -> Iterator[Any]:
    """The chat's own agent, and its subordinates."""
    # While a chat is being made, it has no agent yet.
    agent = getattr(context, "agent0", None)
    while agent is not None:
        yield agent
        agent = agent.data.get("_subordinate")


def _chain(agent: Any) -> Iterator[Any]:
    while agent is not None:
        yield agent
        if (superior := agent.data.get("_superior")) is None and (
            parent := chats.find(chats.parent_id(agent.context))
        ):
            # A parallel worker is not told which agent started it.
            superior = getattr(parent, "streaming_agent", None) or parent.agent0
        agent = superior
