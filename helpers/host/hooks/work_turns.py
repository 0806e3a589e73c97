"""What one turn has to do with lessons and handoffs. It lives in memory only, and never waits."""

import random
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ...base.text import clip
from ...base.worker import spawn
from ...store.errors import StoreError
from ...work.requests import Report
from ..a0 import chats
from ..a0.runtime import memory
from . import turns

_KEY = "_honcho_work"
_HEADING_LENGTH = 100


@dataclass(slots=True)
class WorkTurn:
    #: Recall's turn, which tells a new turn from this one, and outlasts its being dropped there.
    turn: turns.Turn
    id: str = field(default_factory=lambda: f"{random.getrandbits(32):08x}")
    #: Requests under way, and what the model is to be told of those that are done.
    pending: list[Future[list[Report]]] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    #: The ids of the lessons that tools have shown.
    shown: set[str] = field(default_factory=set)
    is_opened: bool = False
    has_deeds: bool = False


def current(context: Any) -> WorkTurn | None:
    found = chats.memo(context).get(_KEY)
    return found if isinstance(found, WorkTurn) else None


def begin(context: Any, turn: turns.Turn) -> WorkTurn:
    before = current(context)
    # An interruption starts a new turn in the middle of the work.
    begun = chats.memo(context)[_KEY] = WorkTurn(turn, has_deeds=bool(before and before.has_deeds))
    return begun


def carry_out(context: Any, request: str, *, is_typed: bool = False) -> None:
    """Have a request that is on disk carried out, and show in the chat what came of it."""

    def settle() -> list[Report]:
        try:
            reports = memory().work.settle(request)
        except StoreError as fault:
            memory().upkeep.wake()
            if is_typed:
                show(
                    context,
                    [Report(f"That is kept, and will be saved when the store can be written. {fault}")],
                )
            return []
        show(context, reports)
        return reports

    if request:
        future = spawn("work", settle)
        if turn := current(context):
            turn.pending.append(future)


def show(context: Any, reports: list[Report]) -> None:
    for report in reports:
        kind = "warning" if report.failed else "info"
        chats.show(context, clip(report.text, _HEADING_LENGTH), report.text, kind)


def in_background(work: Callable[[], object]) -> None:
    """For upkeep that the next occasion makes up for. The housework reports a fault of the store."""

    def run() -> None:
        with suppress(StoreError):
            work()

    spawn("work", run)


def ask_for_lesson(context: Any, handoff: str) -> None:
    """On the chat's next turn, as a command makes no model call."""
    chats.update(context, completed=handoff)
