"""Puts together what a turn adds after the history: its recall, and the lines about work, in one budget."""

from dataclasses import dataclass, field
from typing import Any

from ...base import tokens
from ...base.prompts import template
from ..a0 import agents, kept_conversation
from ..a0.hook_call import HookCall
from . import turns

_KEY = "_honcho_added"
# The lines have this much, however small the budget for recall is.
_LEAST_BUDGET = 300


@dataclass(slots=True)
class Added:
    """What one agent's prompt has been given in one turn."""

    turn: turns.Turn | None
    #: Offered anew for each step, by the parts that run before `on_prompt`.
    lines: list[str] = field(default_factory=list)
    recall: str = ""
    #: The blocks of the latest prompt, each with the length that the history had when it first stood there.
    places: dict[str, int] = field(default_factory=dict)
    #: For each block, the provider's response that it was sent after; "" if it went in a whole prompt.
    sent_after: dict[str, str | None] = field(default_factory=dict)


def of(agent: Any) -> Added:
    added, turn = agents.memo(agent).get(_KEY), turns.current(agent.context)
    if not isinstance(added, Added) or added.turn is not turn:
        added = agents.memo(agent)[_KEY] = Added(turn)
    return added


def room_for_recall(hook: HookCall, budget: int) -> int:
    return min(budget, max(budget, _LEAST_BUDGET) - tokens.count(_lines(hook)))


def is_fixed(agent: Any, block: str, history: list[Any]) -> bool:
    """Return whether a provider holds the block, or a reply that rests on it, so that it cannot change."""
    added = of(agent)
    is_kept = added.sent_after.get(block) is not None and kept_conversation.response_id(agent)
    return bool(is_kept) or _place(added, block, history) < len(history)


def on_prompt(hook: HookCall, loop_data: Any, **_: Any) -> None:
    added, history = of(hook.agent), loop_data.history_output
    added.places = {block: _place(added, block, history) for block in (added.recall, _lines(hook)) if block}
    added.sent_after = {block: added.sent_after.get(block) for block in added.places}
    added.lines, added.recall = [], ""
    # Not as the host's extras, which it would escape as JSON and run through its templates.
    for block, place in sorted(added.places.items(), key=lambda pair: pair[1])[::-1]:
        history.insert(place, {"ai": False, "content": block})


def on_model_call(hook: HookCall, call_data: dict[str, Any], **_: Any) -> None:
    sent = of(hook.agent).sent_after
    sent.update({block: kept_conversation.add_once(call_data, block, after) for block, after in sent.items()})


def _lines(hook: HookCall) -> str:
    """Return a block of the latest lines about work that fit the budget."""
    lines = of(hook.agent).lines
    budget = max(hook.caller.settings.recall_tokens if lines and hook.caller else 0, _LEAST_BUDGET)
    blocks = (template("work", lines="\n".join(lines[first:])) for first in range(len(lines)))
    return next((block for block in blocks if tokens.count(block) <= budget), "")


def _place(added: Added, block: str, history: list[Any]) -> int:
    """Return the block's index: the end, which costs the prompt cache nothing, unless a reply rests on it."""
    first = added.places.get(block, len(history))
    return first if first < len(history) and kept_conversation.is_replayed(history[first]) else len(history)
