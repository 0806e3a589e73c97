"""Defines `Workspace`, which holds all that one round of syncing needs to talk to a Honcho workspace."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from operator import methodcaller
from typing import TYPE_CHECKING, TypeVar

from ..base.model import Destination
from ..intake.caller import Caller
from ..remote import errors, log, wire
from ..remote.links import Link, seconds_until
from ..settings.source import SettingsSource
from ..store.cursors import Cursor
from ..store.store import Store
from ..transfer.run import Run

if TYPE_CHECKING:
    from ..remote.gateway import Gateway

T = TypeVar("T")

_PASSING = (errors.RATE_LIMITED, errors.OVERLOADED, errors.GARBLED)
_ATTEMPTS = 4
_LONGEST_PAUSE = 30.0
_SMALLEST_PAGE = 80


@dataclass(frozen=True, slots=True)
class Page:
    """One page of a session's messages."""

    #: How many messages of the session stand before these.
    start: int
    messages: list[wire.Message]
    is_last: bool


@dataclass(frozen=True, slots=True)
class Workspace:
    """One workspace in Honcho, as a round of syncing talks to it."""

    source: SettingsSource
    run: Run
    #: The owner, under the settings that name this workspace.
    caller: Caller
    destination: Destination
    link: Link
    clock: Callable[[], float]
    pause: Callable[[float], object]
    #: Whether today's settings sync with it. If not, it is only told what was forgotten.
    is_active: bool

    @property
    def store(self) -> Store:
        return self.run.store

    @property
    def place(self) -> str:
        return self.destination.place

    @property
    def log(self) -> str:
        return log.session_of(self.caller.settings.user_peer)

    def gateway(self) -> "Gateway":
        """Return the gateway once the rate limit allows one more request."""
        if wait := seconds_until(self.link.rate_limit.free_at, self.clock()):
            self.pause(min(wait, 60))
        return self.link.writer()

    def ask(self, request: Callable[["Gateway"], T]) -> T:
        """Make a request that is safe to repeat, and repeat it after a passing fault."""
        for attempt in range(1, _ATTEMPTS):
            try:
                return request(self.gateway())
            except errors.RemoteError as error:
                if error.kind not in _PASSING or error.retry_after > _LONGEST_PAUSE:
                    raise
                self.pause(error.retry_after or attempt)
        return request(self.gateway())

    def pages(self, session: str, cursor: Cursor) -> Iterator[Page]:
        """Yield what a session holds beyond the cursor, or all of it if it was written anew."""
        # The first page holds the message that was read last, and as few before it as can be.
        last = max(0, cursor.position - 1)
        size = min(range(wire.BATCH_SIZE, _SMALLEST_PAGE - 1, -1), key=lambda size: last % size)
        known = cursor.position - last // size * size
        for number in count(last // size + 1):
            messages, total = self.ask(methodcaller("page", session, number, size))
            if known and [message.id for message in messages[known - 1 : known]] != [cursor.last]:
                yield from self.pages(session, Cursor())
                return
            is_last = number * size >= total or not messages
            yield Page((number - 1) * size + known, messages[known:], is_last)
            if is_last:
                return
            known = 0
