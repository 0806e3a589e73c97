"""The slow work behind the pages. It runs on threads, and outlives the request that began it."""

import time
from concurrent.futures import Future, wait
from functools import lru_cache

from ..base.worker import spawn
from ..honcho_helper import Memory
from ..remote import probe
from ..services.import_offer import Cost
from ..settings.resolve import Settings
from .backlog_upload import Upload
from .jobs import Jobs

_FRESH = 2.0
_WAIT = 0.3


class ConnectionCheck:
    """Finds out whether Honcho answers, for a page that keeps asking and must not wait for it."""

    def __init__(self) -> None:
        self._asking: tuple[tuple[str, str, str], float, Future[probe.Verdict]] | None = None
        self._known: dict[tuple[str, str, str], probe.Verdict] = {}

    def verdict(self, settings: Settings, *, may_ask: bool) -> probe.Verdict | None:
        """Return the latest verdict under these settings, or None until the first has come."""
        place, asking = (settings.address, settings.workspace, settings.api_key), self._asking
        if not settings.address:
            return None
        if asking and asking[2].done():
            self._known = {asking[0]: asking[2].result()}
        if not may_ask:
            return self._known.get(place)
        if not asking or asking[0] != place or (asking[2].done() and time.monotonic() - asking[1] > _FRESH):
            asking = self._asking = (place, time.monotonic(), spawn("probe", lambda: probe.check(*place)))
            wait([asking[2]], _WAIT)
        return asking[2].result() if asking[2].done() else self._known.get(place)


class Background:
    def __init__(self, memory: Memory) -> None:
        self.jobs = Jobs(memory)
        self.upload = Upload(memory)
        self.connection = ConnectionCheck()
        self.cost = Cost(memory.transfer)


@lru_cache(maxsize=1)
def background(memory: Memory) -> Background:
    """Return the work under way for this memory. A process serves the pages of one memory at a time."""
    return Background(memory)
