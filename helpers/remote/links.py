"""Keeps the connections to Honcho's workspaces, with the back-off and the rate limit of each."""

import random
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..base.model import Destination
from ..intake.caller import Caller
from . import errors
from .errors import RemoteError

_LONGEST_BACK_OFF = 60.0
_LONGEST_RETRY_AFTER = 3600.0
#: A refused key or an empty account is not mended by waiting, so it is probed rarely.
_SLOW_PROBE = 300.0
# Backing off, this many attempts take about a minute. A session that is being deleted needs less.
_LASTING_FAILURES = 7
# The cloud allows 600 a minute. The rest is left for the look-ups of turns.
_REQUESTS_A_MINUTE = 540
if TYPE_CHECKING:
    from .gateway import Gateway

# A read that is this late counts as an outage already, long before it times out.
_OVERDUE = 2.0
_MOST_READS = 48


def back_off(error: RemoteError, failures: int, chance: float) -> float:
    """Return the seconds to wait after so many failures in a row. `chance` lies in [0, 1)."""
    if error.kind in errors.NEED_THE_USER:
        return _SLOW_PROBE * (1 + chance / 5)
    ceiling = min(_LONGEST_BACK_OFF, 2.0 ** min(failures - 1, 16))
    return min(error.retry_after, _LONGEST_RETRY_AFTER) + ceiling * (1 + chance) / 2


def seconds_until(due: float, now: float) -> float:
    """Return the seconds until `due`. A time later than any server may ask for is a wrong clock's."""
    return due - now if 0 < due - now <= 2 * _LONGEST_RETRY_AFTER else 0


@dataclass(slots=True)
class Circuit:
    """A circuit breaker: the latest error, the failures in a row, and when to try again."""

    error: RemoteError | None = None
    failures: int = 0
    retry_at: float = 0

    @property
    def keeps_failing(self) -> bool:
        """Return whether the fault has lasted, or is one that waiting does not mend."""
        needs_user = self.error is not None and self.error.kind in errors.NEED_THE_USER
        return needs_user or self.failures >= _LASTING_FAILURES

    def failed(self, error: RemoteError, now: float) -> None:
        self.error = error
        self.failures += 1
        self.retry_at = now + back_off(error, self.failures, random.random())

    def reset(self) -> None:
        self.error, self.failures, self.retry_at = None, 0, 0


class RateLimit:
    """Counts the requests to one server, for the work that can wait."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._times: deque[float] = deque(maxlen=_REQUESTS_A_MINUTE)

    def count(self) -> None:
        self._times.append(self._clock())

    @property
    def free_at(self) -> float:
        return self._times[0] + 60 if len(self._times) == _REQUESTS_A_MINUTE else 0


@dataclass(frozen=True, slots=True)
class Timeouts:
    """The seconds that a request to Honcho may take."""

    read: float = 8.0
    write: float = 30.0


@dataclass(eq=False)
class Link:
    """The connection to one workspace with one key.

    Reads and writes fail apart: without its model provider, Honcho stores messages but cannot search them.
    """

    url: str
    workspace: str
    api_key: str = field(repr=False)
    timeouts: Timeouts
    clock: Callable[[], float]
    rate_limit: RateLimit

    def __post_init__(self) -> None:
        self.place = Destination(self.url, self.workspace).place
        self.reads = Circuit()
        self.writes = Circuit()
        #: By session: the lanes that fail while the server is well.
        self.stalled: dict[str, Circuit] = {}
        self._gateways: dict[float, Gateway] = {}
        self._reads_begun: list[float] = []
        self._lock = threading.Lock()
        self._closed = False

    @property
    def is_healthy(self) -> bool:
        """Return whether a turn may wait for this link. It never blocks."""
        overdue = any(self.clock() - begun > _OVERDUE for begun in self._reads_begun[:1])
        return not (overdue or self.reads.error or self.writes.error)

    @property
    def may_read(self) -> bool:
        """Return whether a background read may start. After a fault, only one does, and when it is due."""
        if self.is_healthy:
            return len(self._reads_begun) < _MOST_READS
        return not (
            self._reads_begun or self.writes.error or seconds_until(self.reads.retry_at, self.clock())
        )

    def writer(self) -> "Gateway":
        return self._gateway(self.timeouts.write)

    def reader(self) -> "Gateway":
        return self._gateway(self.timeouts.read)

    @contextmanager
    def reading(self) -> Iterator["Gateway"]:
        """Yield the gateway, for requests whose outcome counts towards the link's health."""
        begun = self.clock()
        self._reads_begun.append(begun)
        try:
            yield self.reader()
        except RemoteError as error:
            self.reads.failed(error, self.clock())
            raise
        else:
            self.reads.reset()
        finally:
            self._reads_begun.remove(begun)

    def close(self) -> None:
        self._closed = True
        for gateway in list(self._gateways.values()):
            gateway.close()

    def _gateway(self, timeout: float) -> "Gateway":
        with self._lock:
            if self._closed:
                raise RemoteError(errors.UNREACHABLE)
            if timeout not in self._gateways:
                try:
                    from .gateway import Gateway
                except ImportError:
                    raise RemoteError(errors.NO_PACKAGE) from None
                self._gateways[timeout] = Gateway(
                    self.url, self.workspace, self.api_key, timeout, self.rate_limit.count
                )
            return self._gateways[timeout]


class Links:
    """Keeps one link for each address, workspace and key."""

    def __init__(self, timeouts: Timeouts, clock: Callable[[], float]) -> None:
        self._timeouts = timeouts
        self._clock = clock
        self._links: dict[tuple[str, str, str], Link] = {}
        self._rate_limits: dict[str, RateLimit] = {}

    def get(self, url: str, workspace: str, api_key: str) -> Link:
        """Return the link for an address, a workspace and a key. A changed key is thus tried at once."""
        identity = (url, workspace, api_key)
        if identity not in self._links:
            rate_limit = self._rate_limits.setdefault(url, RateLimit(self._clock))
            self._links.setdefault(identity, Link(*identity, self._timeouts, self._clock, rate_limit))
        return self._links[identity]

    def of(self, caller: Caller) -> Link | None:
        """Return the link that the caller may read from. A private chat has none."""
        if caller.private or not caller.settings.address:
            return None
        return self.get(caller.settings.address, caller.workspace, caller.settings.api_key)

    def any_failing(self, url: str, besides: str) -> bool:
        """Return whether writes fail in another workspace of the server, with every key that was tried."""
        workspaces: dict[str, bool] = {}
        for link in list(self._links.values()):
            if link.url == url and link.workspace != besides:
                workspaces[link.workspace] = workspaces.get(link.workspace, True) and bool(link.writes.error)
        return any(workspaces.values())

    def retry_now(self) -> None:
        for link in list(self._links.values()):
            for circuit in (link.reads, link.writes, *link.stalled.values()):
                circuit.retry_at = 0

    def close(self) -> None:
        for link in list(self._links.values()):
            link.close()
