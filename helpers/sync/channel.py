"""One workspace, as one round of syncing sees it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from ..base.model import Destination
from ..intake.caller import Caller
from ..remote import errors, log
from ..remote.errors import RemoteError
from ..remote.health import wait_until
from ..remote.links import Link
from ..settings.source import SettingsSource
from ..store.store import Store
from ..transfer.run import Run

if TYPE_CHECKING:
    from ..remote.gateway import Gateway

T = TypeVar("T")

_PASSING = (errors.RATE_LIMITED, errors.OVERLOADED, errors.GARBLED)
_ATTEMPTS = 4
_LONGEST_PAUSE = 30.0


@dataclass(frozen=True, slots=True)
class Channel:
    store: Store
    source: SettingsSource
    run: Run
    #: The owner, under the settings that name this workspace.
    caller: Caller
    destination: Destination
    link: Link
    clock: Callable[[], float]
    pause: Callable[[float], None]
    #: If not, nothing goes there but what was forgotten.
    is_open: bool

    @property
    def place(self) -> str:
        return self.destination.place

    @property
    def log(self) -> str:
        return log.session_of(self.caller.settings.user_peer)

    def gateway(self) -> "Gateway":
        """For one request."""
        if wait := wait_until(self.link.pace.free_at, self.clock()):
            self.pause(min(wait, 60))
        return self.link.writer()

    def ask(self, request: Callable[["Gateway"], T]) -> T:
        """For a request that can be repeated."""
        for attempt in range(1, _ATTEMPTS):
            try:
                return request(self.gateway())
            except RemoteError as error:
                if error.kind not in _PASSING or error.retry_after > _LONGEST_PAUSE:
                    raise
                self.pause(error.retry_after or attempt)
        return request(self.gateway())
