"""Holds one turn's recall, from the message's arrival to its answer. It lives in memory only."""

from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from ...base.model import Block, Scope
from ...remote.lookups import Lookup
from ..a0 import chats

_KEY = "_honcho_turn"


@dataclass(slots=True)
class Turn:
    """One message, with the briefing and the recall that are being made for it."""

    scope: Scope
    text: str
    #: On the clock of `time.monotonic`.
    arrived: float
    epoch: str
    previous: str = ""
    lookup: Lookup = field(default_factory=Lookup)
    answer: str = ""
    recalling: Future[Block] | None = None
    is_late: bool = False
    block: Block = field(default_factory=Block)
    #: How many of Honcho's answers the block was made with; None before it is made.
    answers_used: int | None = None
    #: How long the history was then.
    history_length: int = 0
    log_item: Any = None
    #: Entries that earlier turns left in a provider's copy of the conversation.
    carried: frozenset[str] = frozenset()
    #: The briefing that is being made for the first prompt, after its stamp.
    briefing: tuple[list[object], Future[Block]] | None = None
    briefing_failed: bool = False


def current(context: Any) -> Turn | None:
    turn = chats.memo(context).get(_KEY)
    return turn if isinstance(turn, Turn) else None


def begin(context: Any, turn: Turn | None) -> None:
    """Make this the chat's turn, and drop whatever the turn before was still waiting for."""
    chats.memo(context)[_KEY] = turn
