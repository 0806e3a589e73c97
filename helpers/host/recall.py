"""Puts each turn's recall after the history, and shows the user that it did."""

import time
from typing import Any

from ..base.text import counted
from ..base.worker import spawn
from ..intake.caller import Caller
from ..recall.recaller import Ask
from ..store.errors import StoreError
from . import briefing, chats, kept_conversation, turns
from .in_prompt import InPrompt
from .runtime import memory, settled

_LEAST_LOCAL_TIME = 0.3
# A search that is cut short at its deadline still needs a moment to hand over what it has.
_GRACE = 0.5


async def on_prompt(agent: Any, loop_data: Any, **_: Any) -> None:
    turn = turns.current(agent.context) if agent and not agent.number else None
    if turn is None:
        return
    caller = chats.caller(agent.context)
    if caller is None or not _is_wanted(turn, caller):
        turns.begin(agent.context, None)
        return
    if turn.found is None:
        await _search(agent.context, caller, turn, loop_data.history_output)
    # What a provider keeps cannot be replaced, and is not sent twice.
    if not (turn.block.text and turn.sent_after is not None and kept_conversation.response_id(agent)):
        await _compose(agent.context, caller, turn)
    if turn.block.text:
        # Not as one of the host's extras, which it would escape as JSON and run through its templates.
        loop_data.history_output.append({"ai": False, "content": turn.block.text})


async def on_model_call(agent: Any, call_data: dict[str, Any], **_: Any) -> None:
    if turn := turns.current(agent.context) if agent and not agent.number else None:
        turn.sent_after = kept_conversation.add_once(call_data, turn.block.text, turn.sent_after)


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
    if turn.lookup.is_worth_waiting:
        await settled(turn.lookup.answers, turn.arrived + allowed - time.monotonic())


async def _compose(context: Any, caller: Caller, turn: turns.Turn) -> None:
    """Make the block, and again whenever Honcho has answered since."""
    answers = sum(answer.done() for answer in turn.lookup.answers)
    if turn.found is None or not turn.found.done() or turn.answers_used == answers:
        return
    remote = turn.lookup.entries()
    is_first, turn.answers_used = turn.answers_used is None, answers
    if isinstance(turn.found.exception(), StoreError):
        memory().upkeep.wake()
        return
    found = turn.found.result()
    if not (remote or (is_first and found.hits)):
        return
    composing = spawn("recall", lambda: memory().recall_block(found, caller.settings.recall_tokens, remote))
    await settled([composing], _GRACE)
    if composing.done() and (block := composing.result()).text and block.text != turn.block.text:
        turn.block = block
        _show(context, turn)


def _show(context: Any, turn: turns.Turn) -> None:
    block = turn.block
    heading = f"Recalled {counted(len(block.items), 'memory', 'memories')} · {counted(block.tokens, 'token')}"
    if turn.log_item is None:
        turn.log_item = context.log.log(
            type="info", heading=heading, content=block.text, update_progress="none"
        )
    else:
        turn.log_item.update(heading=heading, content=block.text)
