"""Shows the briefing and the recall that a new chat would get, if it opened with a given message."""

from flask import Response

from ..base.model import Block
from ..remote.lookups import Lookup
from .page_request import PageRequest


def preview(request: PageRequest) -> Response:
    return request.page("preview", message=request.field("message"))


def blocks(request: PageRequest, *, ask_honcho: bool) -> Response:
    """Without `ask_honcho`, use the store and the cache. With Honcho in use, the page then asks again."""
    caller = request.caller
    return request.part(
        "blocks",
        blocks=_blocks(request, ask_honcho) if caller.settings.enabled else None,
        message=request.field("message"),
        viewer=caller,
        is_final=ask_honcho or not caller.settings.address,
    )


def _blocks(request: PageRequest, ask_honcho: bool) -> dict[str, object]:
    """Return the two blocks, and what kept Honcho from answering, if anything did."""
    memory, caller, text = request.memory, request.caller, request.field("message")
    reader, settings = memory.reader, caller.settings
    is_recalling = bool(text.strip()) and settings.mode == "auto" and settings.recall_tokens > 0
    lookup = reader.look_up(caller, text) if ask_honcho and is_recalling else Lookup()
    if ask_honcho:
        loaded = reader.load(caller)
        briefing, trouble = loaded.block, loaded.trouble
    else:
        briefing, trouble = reader.briefing(caller, patience=0), ""
    recall, shown = Block(), briefing.whole_keys
    if is_recalling:
        budget = settings.recall_tokens
        recall = reader.recall(
            caller, text, budget, in_prompt=lambda entry: entry.key in shown, lookup=lookup
        )
        if lookup.failure or not all(answer.done() for answer in lookup.answers):
            trouble = trouble or "Honcho did not answer the search."
    return {"briefing": briefing, "recall": recall, "trouble": trouble}
