"""Puts each turn's recall after the history, and shows the user that it did."""

import time
from typing import Any

from ...base.model import Block
from ...base.text import counted
from ...base.worker import spawn
from ...intake.caller import Caller
from ...recall.recaller import Ask
from ...services import digest
from ...store.errors import StoreError
from ..a0 import chats
from ..a0.in_prompt import InPrompt
from ..a0.occasion import Occasion
from ..a0.runtime import memory, settled
from . import additions, briefing, turns

_LEAST_LOCAL_TIME = 0.3
# A search that is cut short at its deadline still needs a moment to hand over what it has.
_GRACE = 0.5


async def on_prompt(at: Occasion, loop_data: Any, **_: Any) -> None:
    if not at.is_main or (turn := turns.current(at.context)) is None:
        return
    caller, history = at.caller, loop_data.history_output
    if caller is None or not _is_wanted(turn, caller):
        turns.begin(at.context, None)
        return
    if turn.found is None:
        await _search(at.context, caller, turn, history)
    if not (turn.block.text and additions.is_fixed(at.agent, turn.block.text, history)):
        await _compose(at.context, turn, additions.room_for_recall(at, caller.settings.recall_tokens))
    additions.of(at.agent).recall = turn.block.text


def _is_wanted(turn: turns.Turn, caller: Caller) -> bool:
    settings = caller.settings
    is_on = settings.enabled and settings.mode == "auto" and settings.recall_tokens > 0
    return is_on and (turn.scope, turn.epoch) == (caller.scope, memory().epoch())


async def _search(context: Any, caller: Caller, turn: turns.Turn, history: list[Any]) -> None:
    allowed = caller.settings.recall_deadline_ms / 1000
    seconds = max(_LEAST_LOCAL_TIME, allowed)
    briefed = briefing.current(context)
    shown = turn.carried | frozenset(briefed.get("keys", ()))
    ask = Ask(
        turn.text,
        memory().clock(),
        turn.previous,
        InPrompt(history, briefed.get("text", ""), shown, caller.scope.chat),
        deadline=time.monotonic() + seconds,
    )
    turn.found = spawn("recall", lambda: memory().reader.find(caller, ask))
    await settled([turn.found], seconds + _GRACE)
    memory().digest.count(digest.LATE, not turn.found.done())
    if turn.lookup.is_worth_waiting:
        await settled(turn.lookup.answers, turn.arrived + allowed - time.monotonic())


async def _compose(context: Any, turn: turns.Turn, budget: int) -> None:
    """Make the block, and again whenever Honcho has answered since or its room has shrunk."""
    if turn.block.tokens > budget:
        turn.block, turn.answers_used = Block(), None
    answers = sum(answer.done() for answer in turn.lookup.answers)
    if turn.found is None or not turn.found.done() or turn.answers_used == answers:
        return
    remote = turn.lookup.entries()
    is_first, turn.answers_used = turn.answers_used is None, answers
    if isinstance(turn.found.exception(), StoreError):
        memory().upkeep.wake()
        return
    found = turn.found.result()
    if not (remote or (is_first and not found.is_empty)):
        return
    composing = spawn("recall", lambda: memory().recall_block(found, budget, remote))
    await settled([composing], _GRACE)
    if composing.done() and (block := composing.result()).text and block.text != turn.block.text:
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
