"""What a new chat would be told, if it opened with a given message."""

import time
from concurrent.futures import wait
from dataclasses import dataclass, field

from ..base.model import Block
from ..intake.caller import Caller
from ..recall.recaller import Ask, Recaller
from ..remote.lookups import Lookup
from ..services.reading import PATIENCE, Reader


@dataclass(frozen=True, slots=True)
class Preview:
    briefing: Block = field(default_factory=Block)
    recall: Block = field(default_factory=Block)
    #: What kept Honcho from answering, if anything did.
    trouble: str = ""


def make(
    reader: Reader, recaller: Recaller, caller: Caller, text: str, now: float, ask_honcho: bool
) -> Preview:
    """Without `ask_honcho` it waits for no server, and uses what is cached of Honcho's."""
    settings = caller.settings
    is_recalling = bool(text.strip()) and settings.mode == "auto" and settings.recall_tokens > 0
    lookup = reader.look_up(caller, text) if ask_honcho and is_recalling else Lookup()
    if ask_honcho:
        loaded = reader.load(caller)
        briefing, trouble = loaded.block, loaded.trouble
    else:
        briefing, trouble = reader.briefing(caller, patience=0), ""
    if not is_recalling:
        return Preview(briefing, trouble=trouble)
    shown = briefing.whole_keys
    found = reader.find(
        caller,
        Ask(text, now, in_prompt=lambda entry: entry.key in shown, deadline=time.monotonic() + PATIENCE),
    )
    late = wait(lookup.answers, PATIENCE if lookup.is_worth_waiting else 0).not_done
    if late or lookup.failure:
        trouble = trouble or "Honcho did not answer the search."
    return Preview(briefing, recaller.block(found, settings.recall_tokens, lookup.entries()), trouble)
