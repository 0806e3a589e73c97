"""Keeps a chat's handoff in step with the agent's to-do list, and with where its work stands."""

from collections.abc import Sequence

from ..base.model import ASSISTANT, MESSAGE, USER
from ..base.text import clip
from ..entries import chatter
from ..entries.transaction import Transaction
from . import activity, handoffs
from .handoff_text import PHASES, Change, Step

#: In a handoff's data: a to-do list began it, and so ends it.
_FROM_TODOS = "todos"
_LONGEST = 300
_MOST = 30


def follow(tx: Transaction, to_do: Sequence[str], done: Sequence[str]) -> None:
    steps = tuple(clip(tx.clean(text), _LONGEST) for text in to_do[:_MOST])
    tried = tuple(Step("success", clip(tx.clean(text), _LONGEST)) for text in done[-_MOST:])
    if own := handoffs.of_chat(tx):
        status = "done" if not steps and own[0].entry.data.get(_FROM_TODOS) else ""
        handoffs.apply(tx, own[0], Change(status=status, tried=tried, next_steps=steps))
    elif any(steps):
        # "Yes, go on" names no work.
        asked = (
            text for text in _said(tx, USER, 5) if len(text.split()) > 3 and not chatter.is_small_talk(text)
        )
        change = Change(clip(next(asked, next(filter(None, steps))), 100), tried=tried, next_steps=steps)
        handoffs.begin(tx, change, PHASES[1], **{_FROM_TODOS: True})


def save_standing(tx: Transaction) -> None:
    """Without a handoff, the activity log tells the next briefing."""
    for own in handoffs.of_chat(tx)[:1]:
        done = activity.summed_up(activity.of_chat(tx), "")
        failed = tuple(step for step in done.tried if step.outcome == "fail")
        # A checkpoint that someone wrote on purpose stays.
        is_ours = own.entry.data.get(_FROM_TODOS) or not own.body.checkpoint
        checkpoint = clip("".join(_said(tx, ASSISTANT, 1)), _LONGEST) if is_ours else ""
        handoffs.apply(tx, own, Change(tried=failed[-5:], checkpoint=checkpoint, files=done.files))


def _said(tx: Transaction, role: str, most: int) -> list[str]:
    rows = tx.select(MESSAGE, "e.chat = :chat AND e.role = :role", most, chat=tx.caller.scope.chat, role=role)
    return [row.entry.text[:2_000] for row in rows]
