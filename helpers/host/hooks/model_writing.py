"""What the utility model writes in the background: the notes of quiet chats, and summaries of answers."""

from collections.abc import Callable
from typing import Any

from ...base.errors import Problem
from ...base.model import Entry
from ...base.worker import spawn
from ...intake.caller import Caller
from ...store.errors import StoreError
from ..a0 import chats, models
from ..a0.runtime import memory

# Within the time for which an answer's upload waits.
_SUMMARY_SECONDS = 60.0
_RETRIES = (300, 1_800, 10_800)
_WHILE_BUSY = 5.0


def spoken(context: Any, caller: Caller) -> None:
    """A message was stored, so the chat's note is due once it has gone quiet."""
    if caller.settings.chat_notes:
        wait = caller.settings.chat_note_minutes * 60
        chats.update(context, note={"due": memory().clock() + wait, "tries": 0})
        memory().upkeep.schedule("chat-notes", _write_notes, wait)


def wake(context: Any) -> None:
    """For a chat that was restored, or whose worker was purged."""
    if chats.state(context).get("note"):
        memory().upkeep.schedule("chat-notes", _write_notes, _WHILE_BUSY)


def write_up() -> None:
    """Write up every unread chat, as the user has asked."""

    def step() -> None:
        for _ in memory().write_ups.write_all(models.utility(None)):
            pass

    memory().upkeep.schedule("write-up", step, 0)


def summarise(context: Any, caller: Caller, answer: Entry) -> None:
    def write() -> None:
        memory().summarise(caller, answer, models.utility(context, _SUMMARY_SECONDS))

    in_background("summary", write, "The answer is uploaded whole.")


def in_background(topic: str, work: Callable[[], object], consequence: str) -> None:
    spawn("writing", lambda: _attempt(topic, work, consequence))


def _write_notes() -> float | None:
    """One chat at a time. Returns the seconds until the next is due."""
    now = memory().clock()
    waits = [(_wait_of(context, now), context) for context in chats.everyone()]
    wait, context = min(
        ((w, c) for w, c in waits if w is not None), key=lambda pair: pair[0], default=(0, None)
    )
    if context is None or wait > 0:
        return wait if context else None
    # Counted first, so that no kind of failure can repeat a paid call without end.
    tries = chats.state(context)["note"]["tries"]
    again = {"due": now + _RETRIES[tries], "tries": tries + 1} if tries < len(_RETRIES) else None
    chats.update(context, note=again)
    caller = chats.owner(context)
    is_on = memory().settings.is_switched_on(caller.scope.project, caller.scope.profile)
    is_capped = memory().write_ups.calls_today() >= caller.settings.chat_notes_per_day
    is_done = (caller.private or not is_on or is_capped) or _attempt(
        "chat-note",
        lambda: any(memory().write_ups.write_next(models.utility(context)) is None for _ in range(2)),
        "The chat is remembered as before, and its note is tried again later.",
    )
    # A message may have come meanwhile, and made a note due again.
    if is_done and chats.state(context)["note"] is again:
        chats.update(context, note=None)
    if chats.find(context.id) is context:
        chats.save(context)
    return 0


def _wait_of(context: Any, now: float) -> float | None:
    if not (wish := chats.state(context).get("note")):
        return None
    return max(float(wish["due"]) - now, _WHILE_BUSY if context.is_running() else 0)


def _attempt(topic: str, work: Callable[[], object], consequence: str) -> bool:
    try:
        work()
    except StoreError:
        # The housework reports it.
        memory().upkeep.wake()
        return False
    except Problem as fault:
        memory().failures.record(topic, Problem(f"{fault} {consequence}"))
        return False
    memory().failures.clear(topic)
    return True
