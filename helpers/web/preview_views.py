"""Shows the briefing and the recall that a new chat would get, if it opened with a given message."""

from flask import Response

from ..base.model import Block
from ..intake.caller import Caller
from ..remote.lookups import Lookup
from ..services.reading import Reader
from .page_request import PageRequest


def preview(request: PageRequest) -> Response:
    return request.page("preview", message=request.field("message"))


def blocks(request: PageRequest, *, ask_honcho: bool) -> Response:
    """Show both blocks. Without `ask_honcho` they come from the cache, and the page then asks again."""
    caller, text = request.caller, request.field("message")
    found = _blocks(request.memory.reader, caller, text, ask_honcho) if caller.settings.enabled else None
    is_final = ask_honcho or not caller.settings.address
    return request.part("blocks", blocks=found, message=text, viewer=caller, is_final=is_final)


def _blocks(reader: Reader, caller: Caller, text: str, ask_honcho: bool) -> dict[str, object]:
    """Return the two blocks, and what kept Honcho from answering, if anything did."""
    settings = caller.settings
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
