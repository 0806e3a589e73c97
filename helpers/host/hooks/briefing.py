"""Puts the briefing in the system prompt, and keeps it fixed there."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from typing import Any

from ...base.model import Block
from ...base.worker import spawn
from ...intake.caller import Caller
from ...services import digest
from ...services.reading import BRIEFING_DEADLINE
from ...store.errors import StoreError
from ..a0 import chats
from ..a0.hook_call import HookCall
from ..a0.runtime import memory, settled
from . import turns


def begin(context: Any, caller: Caller, turn: turns.Turn) -> None:
    """Start to make the chat's briefing, if the turn's first prompt will need a new one."""
    wanted = [] if chats.parent_id(context) else stamp(context, caller)
    if wanted and wanted != current(context).get("stamp"):
        turn.briefing = wanted, _start(context, caller)


def expected(context: Any, turn: turns.Turn) -> Callable[[], tuple[str, frozenset[str]]]:
    """Return a function that waits for the turn's briefing, and gives its text and the keys in the prompt."""
    coming, made, carried = turn.briefing, current(context), turn.carried

    def briefed() -> tuple[str, frozenset[str]]:
        if coming is None:
            return made.get("text", ""), carried.union(made.get("keys", ()))
        is_made = wait([coming[1]], BRIEFING_DEADLINE).done and not coming[1].exception()
        block = coming[1].result() if is_made else Block()
        return block.text, frozenset(block.whole_keys)

    return briefed


async def on_system_prompt(hook: HookCall, system_prompt: list[str], **_: Any) -> None:
    if not hook.is_main or chats.parent_id(hook.context):
        return
    context, caller = hook.context, hook.caller
    wanted = stamp(context, caller)
    if caller is None or not wanted:
        drop(context)
        return
    if current(context).get("stamp") != wanted:
        await _build(context, caller, wanted)
    if text := current(context).get("text"):
        system_prompt.append(text)


def current(context: Any) -> dict[str, Any]:
    return chats.state(context).get("briefing") or {}


def stamp(context: Any, caller: Caller | None) -> list[object]:
    """Return the values on whose change a briefing is rebuilt, or none if there is to be no briefing."""
    if caller is None or not caller.settings.enabled:
        return []
    settings, scope = caller.settings, caller.scope
    if settings.mode != "auto" and not chats.state(context).get("loaded"):
        return []
    return [
        scope.person,
        scope.project,
        scope.isolated,
        caller.companion,
        settings.context_tokens,
        chats.generation(context),
        memory().epoch(),
    ]


def is_outdated(made: dict[str, Any]) -> bool:
    """Return whether something was forgotten since the briefing was stamped."""
    return bool(made) and made["stamp"][-1:] != [memory().epoch()]


def install(context: Any, block: Block, made_for: list[object]) -> None:
    before = current(context)
    memory().digest.count(digest.TOKENS, block.tokens)
    chats.update(context, briefing={"stamp": made_for, "text": block.text, "keys": block.whole_keys})
    # A new stamp also means that what earlier turns recalled may no longer be shown.
    if block.text != before.get("text", "") or before.get("stamp", made_for) != made_for:
        _resend(context)


def drop(context: Any) -> None:
    if current(context):
        chats.update(context, briefing=None)
        _resend(context)


def _start(context: Any, caller: Caller) -> Future[Block]:
    return spawn(
        "briefing", partial(memory().reader.briefing, caller, str(chats.state(context).get("topic") or ""))
    )


async def _build(context: Any, caller: Caller, wanted: list[object]) -> None:
    turn = turns.current(context)
    if turn and turn.briefing_failed:
        return
    begun_for, building = turn.briefing if turn and turn.briefing else ([], None)
    if turn:
        turn.briefing = None
    building = building if building and begun_for == wanted else _start(context, caller)
    await settled([building], BRIEFING_DEADLINE)
    if building.done() and not isinstance(building.exception(), StoreError):
        install(context, building.result(), wanted)
        return
    # The next turn tries again.
    drop(context)
    memory().upkeep.wake()
    if turn:
        turn.briefing_failed = True


def _resend(context: Any) -> None:
    chats.resend_prompt(chats.main_agent(context))
    if turn := turns.current(context):
        turn.carried = frozenset()
