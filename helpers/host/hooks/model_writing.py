"""Has the utility model write in the background: write-ups of chats, and summaries of answers."""

from collections.abc import Callable
from typing import Any

from ...base.errors import Problem
from ...base.model import Entry
from ...base.worker import spawn
from ...intake.caller import Caller
from ...notes.scheduling import Scheduler
from ...store.errors import StoreError
from ..a0 import chats, models
from ..a0.runtime import memory

# Within the time for which an answer's upload waits.
_SUMMARY_SECONDS = 60.0


def scheduler() -> Scheduler:
    """Return the scheduler of write-ups, with the host's models and chats."""
    found = memory().scheduler
    found.models, found.running = models.for_write_up, chats.running
    return found


def on_chat_opened(context: Any, caller: Caller | None) -> None:
    """Have the person's other chats written up now, so that the one that they open knows of them."""
    if caller and not (chats.is_background(context) or chats.parent_id(context)):
        scheduler().person_left(caller.scope.person)


def summarise(context: Any, caller: Caller, answer: Entry) -> None:
    def write() -> None:
        memory().summarise(caller, answer, models.utility(context, _SUMMARY_SECONDS))

    in_background("summary", write, "The answer is uploaded whole.")


def in_background(topic: str, work: Callable[[], object], consequence: str) -> None:
    """Do the work on a thread. If it fails, the user is told why, and the `consequence`."""

    def attempt() -> None:
        try:
            work()
        except StoreError:
            # The housework reports it.
            memory().upkeep.wake()
        except Problem as fault:
            memory().failures.record(topic, Problem(f"{fault} {consequence}"))
        else:
            memory().failures.clear(topic)

    spawn("writing", attempt)
