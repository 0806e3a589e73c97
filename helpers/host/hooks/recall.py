"""Puts each turn's recall after the history, and shows the user that it did."""

from functools import partial
from typing import Any

from ...base.model import Block
from ...base.text import counted
from ...base.worker import spawn
from ...intake.caller import Caller
from ...services import digest
from ...services.reading import turn_deadline
from ...store.errors import StoreError
from ..a0 import chats
from ..a0.hook_call import HookCall
from ..a0.in_prompt import InPrompt
from ..a0.runtime import memory, settled
from . import additions, briefing, turns


async def on_prompt(hook: HookCall, loop_data: Any, **_: Any) -> None:
    if not hook.is_main or (turn := turns.current(hook.context)) is None:
        return
    caller, history = hook.caller, loop_data.history_output
    if caller is None or not _is_wanted(turn, caller):
        turns.begin(hook.context, None)
        return
    if not (turn.block.text and additions.is_fixed(hook.agent, turn.block.text, history)):
        await _recall(
            hook.context,
            caller,
            turn,
            history,
            additions.room_for_recall(hook, caller.settings.recall_tokens),
        )
    additions.of(hook.agent).recall = turn.block.text


def _is_wanted(turn: turns.Turn, caller: Caller) -> bool:
    settings = caller.settings
    is_on = settings.enabled and settings.mode == "auto" and settings.recall_tokens > 0
    return is_on and (turn.scope, turn.epoch) == (caller.scope, memory().epoch())


async def _recall(context: Any, caller: Caller, turn: turns.Turn, history: list[Any], budget: int) -> None:
    """Make the block, and again whenever Honcho has answered since or its room has shrunk."""
    if turn.block.tokens > budget:
        turn.block, turn.answers_used = Block(), None
    if turn.recalling is None and turn.answers_used != len(turn.lookup.entries()):
        briefed = briefing.current(context)
        shown = turn.carried | frozenset(briefed.get("keys", ()))
        recall = partial(
            memory().reader.recall,
            previous=turn.previous,
            in_prompt=InPrompt(history, briefed.get("text", ""), shown, caller.scope.chat),
            lookup=turn.lookup,
            arrived=turn.arrived,
        )
        turn.recalling = spawn("recall", partial(recall, caller, turn.text, budget))
        await settled([turn.recalling], turn_deadline(caller))
        turn.answers_used = len(turn.lookup.entries())
        memory().digest.count(digest.LATE, not turn.recalling.done())
    # One that is late serves the turn's later steps.
    if (made := turn.recalling) is None or not made.done():
        return
    turn.recalling = None
    if isinstance(made.exception(), StoreError):
        memory().upkeep.wake()
    elif 0 < (block := made.result()).tokens <= budget and block.text != turn.block.text:
        memory().digest.count(digest.TOKENS, block.tokens - turn.block.tokens)
        turn.block = block
        _show(context, turn)


def _show(context: Any, turn: turns.Turn) -> None:
    block = turn.block
    heading = f"Recalled {counted(len(block.items), 'memory', 'memories')} · {counted(block.tokens, 'token')}"
    if turn.log_item is None:
        turn.log_item = chats.show(context, heading, block.text)
    else:
        turn.log_item.update(heading=heading, content=block.text)
