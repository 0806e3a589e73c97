"""Holds a chat's preview of a forget until the user confirms it. The agent can open one, and no more."""

from dataclasses import dataclass
from typing import Any

from ...base.prompts import phrase
from ...intake.caller import Caller
from ...services.forget_plan import Plan, Target
from ..a0 import chats
from ..a0.runtime import memory, show_line

HOW = "Type /forget confirm to do it, /forget confirm except 2 5 to leave items out, or /forget cancel."
_SECONDS = 600


@dataclass(frozen=True, slots=True)
class Preview:
    """A forget's plan that waits for the user to confirm it."""

    plan: Plan
    time: float
    #: The agent opened it, so it was shown only in the browser.
    is_agents: bool = False

    @property
    def headline(self) -> str:
        whole = " That is everything, of every person and project." * (self.plan.target.kind == "all")
        return f"This would forget {self.plan.size}.{whole}"

    @property
    def closing(self) -> str:
        return "\n\n".join(
            filter(None, [self.plan.unlisted, *self.plan.notes, f"{HOW} It cannot be undone."])
        )


def hold(context: Any, caller: Caller, plan: Plan, *, is_agents: bool = False) -> Preview:
    preview = chats.memo(context)[_name(caller)] = Preview(plan, memory().clock(), is_agents)
    return preview


def held(context: Any, caller: Caller) -> Preview | None:
    found = chats.memo(context).get(_name(caller))
    return found if isinstance(found, Preview) and memory().clock() - found.time <= _SECONDS else None


def drop(context: Any, caller: Caller) -> None:
    chats.memo(context).pop(_name(caller), None)


def open_for_agent(context: Any, caller: Caller, words: str) -> str:
    """Show the user what would be forgotten, and return what the agent is told. That has none of the list."""
    if chats.is_background(context) or caller.scheduled_since:
        return phrase("tools.forget_unattended")
    plan = memory().forgetting.plan(caller, Target("match", words), is_previewed=True)
    if not plan.size:
        return phrase("tools.forget_nothing")
    preview = hold(context, caller, plan, is_agents=True)
    items = "\n".join(f"{item.number}. {item.line}" for item in plan.items)
    show_line(context, preview.headline, f"{items}\n\n{preview.closing}")
    return phrase("tools.forget_shown", size=plan.size)


def _name(caller: Caller) -> str:
    # Nobody confirms what another has asked for.
    return f"_honcho_forget {caller.scope.person}"
