"""/about and /write-up. They run off the loop."""

from ...base.errors import BadInput
from ...notes.about import SUBJECTS
from ...store.terms import holding
from ..a0 import chats
from ..a0.runtime import memory
from ..hooks import model_writing
from .requests import Answer, Request

_MOST_LISTED = 25
_OFFERED = "_honcho_write_up"


def about(request: Request) -> Answer:
    verb, key = request.verb()
    if verb in ("accept", "reject"):
        return Answer(memory().edits.settle(request.caller, key.strip(), accept=verb == "accept"))
    holds = holding(request.arguments) if request.arguments else lambda text: True
    groups = []
    for subject, every in memory().about(request.caller).items():
        lines = [
            str(known)
            for known in every
            if holds(" ".join([subject, known.note.text, *(new.text for new in known.corrections)]))
        ]
        more = (
            [f"and {len(lines) - _MOST_LISTED:,} more; /about WORDS finds them"]
            if lines[_MOST_LISTED:]
            else []
        )
        groups += [(SUBJECTS[subject], (*lines[:_MOST_LISTED], *more))] if lines else []
    if not groups:
        return Answer("No note has those words." if request.arguments else "Nothing is noted about you yet.")
    page = ", and About you in the dashboard corrects and pins them" if request.caller.is_owner else ""
    waits = memory().edits.waiting(request.caller)
    review = " /about accept ID or /about reject ID settles a correction." if waits else ""
    return Answer(
        "What memory has noted:", closing=f"/forget entry ID removes one{page}.{review}", groups=tuple(groups)
    )


def write_up(request: Request) -> Answer:
    wish, scheduler = request.arguments.lower(), model_writing.scheduler()
    offered = chats.memo(request.chat()).pop(_OFFERED, None)
    if wish not in ("", "confirm", "cancel"):
        raise BadInput("Use /write-up alone, or with confirm or cancel.")
    if wish == "cancel":
        scheduler.cancel()
        return Answer("No more old chats are written up.")
    if wish == "confirm" and offered:
        scheduler.ask_for_all()
        memory().tick()
        return Answer("Writing them up in the background, the oldest first. /write-up cancel stops it.")
    if not (estimate := scheduler.estimate()).calls:
        return Answer("Every chat is written up.")
    chats.memo(request.context)[_OFFERED] = True
    return Answer(f"{estimate} They go to your utility model.", closing="Type /write-up confirm to begin.")
