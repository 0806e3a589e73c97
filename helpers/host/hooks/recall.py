"""Starts a turn's recall when its message arrives, puts it after the history, and shows it to the user."""

from typing import Any

from ...base.model import Block
from ...base.text import counted
from ...base.worker import spawn
from ...intake.caller import Caller
from ...services import digest
from ...services.reading import turn_deadline
from ...store.errors import StoreError
from ..a0 import agents, chats
from ..a0.hook_call import HookCall
from ..a0.in_prompt import InPrompt
from ..a0.runtime import memory, settled
from . import additions, briefing, turns


def begin(context: Any, caller: Caller, turn: turns.Turn) -> None:
    """Have the briefing and the recall made while the host builds its prompt."""
    briefing.begin(context, caller, turn)
    if _is_wanted(turn, caller):
        turn.lookup = memory().reader.look_up(caller, turn.text)
        history = [*agents.history(chats.main_agent(context)), {"content": turn.text}]
        _start(context, caller, turn, history, caller.settings.recall_tokens)


async def on_prompt(hook: HookCall, loop_data: Any, **_: Any) -> None:
    if not hook.is_main or (turn := turns.current(hook.context)) is None:
        return
    caller, history, shown = hook.caller, loop_data.history_output, turn.block
    if caller is None or not _is_wanted(turn, caller):
        turns.begin(hook.context, None)
        return
    if not (shown.text and additions.is_fixed(hook.agent, shown.text, history)):
        budget = additions.room_for_recall(hook, caller.settings.recall_tokens)
        await _collect(turn, caller)
        # The block is made again if its room or the history has shrunk, or Honcho has answered since.
        if turn.block.tokens > budget:
            turn.block, turn.answers_used = Block(), None
        is_current = turn.answers_used == len(turn.lookup.entries()) and len(history) >= turn.history_length
        if not (is_current or turn.recalling):
            _start(hook.context, caller, turn, history, budget)
            await _collect(turn, caller)
        if turn.block.text not in ("", shown.text):
            memory().digest.count(digest.TOKENS, turn.block.tokens - shown.tokens)
            _show(hook.context, turn)
    additions.of(hook.agent).recall = turn.block.text


def _is_wanted(turn: turns.Turn, caller: Caller) -> bool:
    settings = caller.settings
    is_on = settings.enabled and settings.mode == "auto" and settings.recall_tokens > 0
    return is_on and (turn.scope, turn.epoch) == (caller.scope, memory().epoch())


def _start(context: Any, caller: Caller, turn: turns.Turn, history: list[Any], budget: int) -> None:
    reader, history, briefed = memory().reader, list(history), briefing.expected(context, turn)
    is_cut = len(history) < turn.history_length

    def recall() -> Block:
        if is_cut:
            # What has left the history may not have reached the store yet.
            reader.catch_up(turn_deadline(caller) / 2)
        in_prompt = InPrompt(history, *briefed(), caller.scope.chat)
        try:
            return reader.recall(
                caller,
                turn.text,
                budget,
                previous=turn.previous,
                in_prompt=in_prompt,
                lookup=turn.lookup,
                arrived=turn.arrived,
            )
        finally:
            turn.answers_used = len(turn.lookup.entries())

    turn.recalling, turn.history_length, turn.is_late = spawn("recall", recall), len(history), False


async def _collect(turn: turns.Turn, caller: Caller) -> None:
    """Take the block that is being made. A late one is not waited for again, and serves a later step."""
    if (made := turn.recalling) and not turn.is_late:
        await settled([made], turn_deadline(caller))
        turn.is_late = not made.done()
        memory().digest.count(digest.LATE, turn.is_late)
    if made and made.done():
        turn.recalling = None
        if isinstance(made.exception(), StoreError):
            memory().upkeep.wake()
        elif made.result().text:
            turn.block = made.result()


def _show(context: Any, turn: turns.Turn) -> None:
    block = turn.block
    heading = f"Recalled {counted(len(block.items), 'memory', 'memories')} · {counted(block.tokens, 'token')}"
    if turn.log_item is None:
        turn.log_item = chats.show(context, heading, block.text)
    else:
        turn.log_item.update(heading=heading, content=block.text)
