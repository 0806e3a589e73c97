"""Whether Honcho answers, for a page that keeps asking and must not wait for it."""

import time
from concurrent.futures import Future, wait

from ..base.worker import spawn
from ..remote import probe
from ..settings.resolve import Settings

_FRESH = 2.0
_WAIT = 0.3


class Reach:
    def __init__(self) -> None:
        self._asking: tuple[tuple[str, str, str], float, Future[probe.Verdict]] | None = None
        self._known: dict[tuple[str, str, str], probe.Verdict] = {}

    def verdict(self, settings: Settings, *, may_ask: bool) -> probe.Verdict | None:
        """The latest under these settings; None until the first has come."""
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
