"""Summarises a long answer for Honcho. Its upload waits for the summary, and without one goes whole."""

from collections.abc import Callable

from ..base.model import SUMMARISED, Entry
from ..base.prompts import phrase, template
from ..base.text import clip
from ..base.writer import NoAnswer, Writer, cut
from ..intake import intake
from ..intake.caller import Caller
from ..store import entries, outbox, queries
from ..store.store import Store

_LONGEST = 1_000
# The sender reads an entry only once it is due, so until just before then it can still be changed.
_MARGIN = 5.0


def is_wanted(caller: Caller, answer: str) -> bool:
    return 0 < caller.settings.summarise_answers_over < len(answer) and caller.destination is not None


def write(store: Store, caller: Caller, answer: Entry, writer: Writer, clock: Callable[[], float]) -> None:
    """Store the model's summary with the answer, and let its upload go, also if the model fails."""
    summary = ""
    try:
        length = min(_LONGEST, len(answer.text) // 2)
        instructions = template("summary", length=length)
        text = cut(answer.text, writer.room(instructions, {"answer": ""}) - 2)
        written = writer.write(instructions, {"answer": text}).rpartition("</think>")[2]
        summary = intake.clean(caller, written).strip()
        if not 0 < len(summary) < len(answer.text):
            summary = ""
            raise NoAnswer("The model's summary is empty, or no shorter than the answer.")
        summary = phrase("written.summary", text=clip(summary, 2 * _LONGEST))
    finally:
        _release(store, answer.key, summary, clock)


def _release(store: Store, key: str, summary: str, clock: Callable[[], float]) -> None:
    store.fold()
    with store.writing() as db:
        rows = outbox.for_keys(db, [key])
        if rows and all(not row.may_have_arrived and row.due > clock() + _MARGIN for row in rows):
            for stored in queries.by_keys(db, [key]):
                entries.set_data(db, key, {**stored.data, SUMMARISED: summary})
            outbox.mark(db, rows, outbox.QUEUED)
