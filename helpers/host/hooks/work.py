"""The hooks of lessons and handoffs: typed lines, the reminder, and citations. None waits for the store."""

from typing import Any

from ...base.errors import Problem
from ...base.model import LESSON
from ...base.plain import neutralise
from ...base.prompts import phrase
from ...work import citations
from ...work.lines import may_hold_any
from ...work.requests import Report
from ..a0 import chats
from ..a0.occasion import Occasion
from ..a0.runtime import memory, settled
from . import additions, briefing, turns, work_goal, work_turns
from .work_turns import WorkTurn

# How long a turn waits to tell the model what came of a typed line.
_WAIT = 0.5


def on_history(at: Occasion, ai: bool = False, **_: Any) -> None:
    """Runs after `capture.on_history`, which has decided whether this begins a turn, and whose."""
    if ai or not at.agent or not (turn := turns.current(context := at.context)):
        return
    before = work_turns.current(context)
    if before and before.turn is turn:
        return
    own = work_turns.begin(context, turn)
    # Nobody is being answered for a scheduled prompt, which is nobody's words.
    is_typed = chats.state(context).get("answering") and may_hold_any(turn.text)
    if not (is_typed and (caller := at.caller)):
        return
    try:
        work_turns.carry_out(context, memory().work.note_typed(caller, turn.text), is_typed=True)
    except Problem as problem:
        refusal = [Report(str(problem), failed=True)]
        work_turns.show(context, refusal)
        own.lines.append(refusal[0].for_the_model)


async def on_prompt(at: Occasion, **_: Any) -> None:
    own = _of(at)
    if own is None:
        return
    if not own.is_opened:
        _open(at, own)
    if own.pending:
        pending, own.pending = own.pending, []
        await settled(pending, _WAIT)
        own.lines += [
            report.for_the_model for future in pending if future.done() for report in future.result()
        ]
    caller = at.caller if own.lines else None
    is_wanted = caller and caller.settings.enabled and caller.settings.mode == "auto"
    # After a forget, or for another person or project, these lines may no longer be shown.
    if caller and is_wanted and (own.turn.scope, own.turn.epoch) == (caller.scope, memory().epoch()):
        additions.of(at.agent).lines += own.lines


async def on_answer(at: Occasion, data: dict[str, Any], **_: Any) -> None:
    own = _of(at)
    if own is None:
        return
    is_answered = not data.get("exception") and isinstance(data.get("result"), str)
    if is_answered:
        count_citations(at, data["result"])
    own.lines.clear()
    if own.has_deeds and (caller := at.caller):
        own.has_deeds = False
        work_turns.in_background(lambda: memory().work.tidy(caller, answered=is_answered, mark=True))


def on_tick(at: Occasion, **_: Any) -> None:
    """Once a minute: goals that a command changed, which has no hook."""
    for context in chats.everyone():
        if chats.state(context).get("goal"):
            work_goal.follow(context)


def count_citations(at: Occasion, answer: str) -> None:
    own = work_turns.current(context := at.context)
    caller = at.caller if citations.may_cite(answer) else None
    if own is None or caller is None or own.turn.scope != caller.scope:
        return
    turn = own.turn
    recalled = (item.entry.key for item in turn.block.items if item.entry.kind == LESSON)
    made = briefing.current(context)
    briefed = citations.shown_in(made.get("text", ""))
    if shown := {*briefed, *made.get("keys", ()), *recalled, *turn.carried, *own.shown}:
        work_turns.carry_out(context, memory().work.note_answer(caller, answer, turn.text, shown, own.id))


def _open(at: Occasion, own: WorkTurn) -> None:
    """Once a turn, with its first prompt."""
    own.is_opened = True
    if not (caller := at.caller):
        return
    context = at.context
    saved, every = chats.state(context), caller.settings.lesson_reminder_turns
    count = int(saved.get("turns") or 0) + 1
    chats.update(context, turns=count, completed="")
    if every and count % every == 0 and not caller.private:
        own.lines.append(phrase("work.reminder"))
    if saved.get("completed") and caller.is_owner:
        own.lines.append(phrase("work.ask_lesson", id=neutralise(str(saved["completed"]))))
    work_goal.follow(context)


def _of(at: Occasion) -> WorkTurn | None:
    return work_turns.current(at.context) if at.is_main else None
