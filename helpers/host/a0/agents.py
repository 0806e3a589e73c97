"""Reads and changes the host's agents, and finds the companion that is at work in each."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from ...companions.role import Companion
from ...intake.caller import Caller
from . import chats
from .runtime import host_module, memory

_DEEPEST = 64


def companion_of(agent: Any) -> Companion | None:
    """Return the companion that this very agent is."""
    return memory().companions.roster.get(str(agent.config.profile or "")) if agent else None


def companions_above(agent: Any) -> list[Companion]:
    """Return the agent's companion and those that it works for, nearest first."""
    return list(filter(None, map(companion_of, islice(_chain(agent), _DEEPEST))))


def caller_for(agent: Any, found: Caller | None) -> Caller | None:
    """Return the chat's caller as this agent saves for it, in the name of the nearest companion."""
    companions = companions_above(agent)
    return replace(found, companion=companions[0].key) if found and companions else found


def is_delegate(agent: Any) -> bool:
    return bool(agent.number or chats.parent_id(agent.context))


def of_chat(context: Any) -> Iterator[Any]:
    """Yield the chat's own agent and its subordinates."""
    agent = chats.main_agent(context)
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


def drop_saved_prompts(context: Any) -> None:
    """Drop the prompts that the host saves with the chat: the last one and, before v2.5, each reply's."""
    for agent in of_chat(context):
        agent.data.pop("ctx_window", None)
        for message in getattr(agent.history, "all_messages", list)():
            (message.metadata or {}).get("responses", {}).pop("input_items", None)


def history(agent: Any) -> list[Any]:
    """Return the messages of the agent's history. Its own `output` also reads the settings, which is slow."""
    records = (*agent.history.bulks, *agent.history.topics, agent.history.current)
    return [message for record in records for message in record.output()]


def memo(agent: Any) -> dict[str, Any]:
    """Return the agent's own data. Keys that start with _ are held in memory only."""
    data: dict[str, Any] = agent.data
    return data


def add_to_history(context: Any, source: str, text: str) -> None:
    """Put something into the history, for the chat's agent to read."""
    context.agent0.hist_add_tool_result(source, text)


def warn(agent: Any, text: str) -> None:
    agent.hist_add_warning(text)


def profile_of(context: Any) -> str:
    return str(context.agent0.config.profile)


def default_profile() -> str:
    return str(_config("").profile)


def switch(context: Any, profile: str) -> None:
    """Switch the chat to this profile or, with none, to the default one."""
    context.config = context.agent0.config = _config(profile)
    chats.resend_prompt(context.agent0)


def new_chat() -> Any:
    return host_module("agent").AgentContext(_config(""))


def _config(profile: str) -> Any:
    return host_module("initialize").initialize_agent({"agent_profile": profile} if profile else None)
