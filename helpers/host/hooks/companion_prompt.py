"""Puts a companion's revised role in its system prompt and, when it works for another agent, its briefing."""

from dataclasses import replace
from typing import Any

from ...base.worker import spawn
from ...companions.role import Companion, read_role
from ...intake.caller import Caller
from ...services.reading import BRIEFING_DEADLINE
from ...store.errors import StoreError
from ..a0 import agents, chats
from ..a0.hook_call import HookCall
from ..a0.runtime import memory, settled
from . import briefing

# In the agent's data, which is saved with the chat: {"stamp", "base", "role", "briefing"}.
_KEY = "honcho_memory"
_SHOWN = "_honcho_role"
_STORE_WAIT = 1.5


async def on_system_prompt(hook: HookCall, system_prompt: list[str], **_: Any) -> None:
    if (companion := agents.companion_of(agent := hook.agent)) is None or companion.fault:
        return
    caller, chat = agents.caller_for(agent, hook.caller), chats.root(agent.context)
    wanted = briefing.stamp(chat, caller)
    made = agents.memo(agent).get(_KEY) or {}
    if made.get("stamp", []) != wanted:
        had_any = bool(made)
        made = await _make(agent, caller, companion, wanted) if caller and wanted else {}
        agents.memo(agent)[_KEY] = made
        if had_any or made.get("briefing"):
            chats.resend_prompt(agent)
    if made.get("base") == companion.role.mark:
        companion = replace(companion, role=read_role(made["role"] | {"tools": list(companion.role.tools)}))
    if agents.memo(agent).setdefault(_SHOWN, companion) != companion:
        agents.memo(agent)[_SHOWN] = companion
        chats.resend_prompt(agent)
    system_prompt[:] = [companion.put_into(part) for part in system_prompt]
    if made.get("briefing"):
        system_prompt.append(made["briefing"])


def drop_outdated(context: Any) -> None:
    """Drop what was made before a forget."""
    for agent in filter(is_outdated, agents.of_chat(context)):
        agents.memo(agent).pop(_KEY)
        agents.memo(agent).pop(_SHOWN, None)
        chats.resend_prompt(agent)


def is_outdated(agent: Any) -> bool:
    return briefing.is_outdated(agents.memo(agent).get(_KEY) or {})


async def _make(agent: Any, caller: Caller, companion: Companion, stamp: list[object]) -> dict[str, Any]:
    is_delegate = agents.is_delegate(agent)

    def make() -> dict[str, Any]:
        revised = memory().companions.revised(caller, companion, _STORE_WAIT)
        text = memory().reader.briefing(caller).text if is_delegate else ""
        return {"stamp": stamp, "base": companion.role.mark, "role": revised.values(), "briefing": text}

    making = spawn("briefing", make)
    await settled([making], BRIEFING_DEADLINE)
    # The next step tries again.
    return making.result() if making.done() and not isinstance(making.exception(), StoreError) else {}
