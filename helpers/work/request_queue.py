"""Carries out the requests that wait, and hands each one's reports to whoever made it."""

import threading
from collections.abc import Callable

from ..base.notices import Notices
from ..entries.transaction import Transaction
from ..intake import intake
from ..settings.source import SettingsSource
from ..store.store import Store
from . import requests
from .requests import Report

_CLAIM_TIME = 30.0


class RequestQueue:
    def __init__(
        self,
        store: Store,
        source: SettingsSource,
        notices: Notices,
        clock: Callable[[], float],
        wake: Callable[[], None],
    ) -> None:
        self._store = store
        self._source = source
        self._notices = notices
        self._clock = clock
        self._wake = wake
        #: By request, with the time: any thread may be the one that carries it out.
        self._reports: dict[str, tuple[float, list[Report]]] = {}
        self._lock = threading.Lock()

    def settle(self, request: str, wait: float) -> list[Report]:
        self._store.fold(wait)
        with self._store.reading(wait) as db:
            is_due = bool(requests.waiting(db))
        if is_due:
            self._carry_out(wait)
        return self._claim(request)

    def _carry_out(self, wait: float) -> None:
        with self._store.writing(wait) as db:
            for entry in requests.waiting(db):
                maker = intake.maker_of(entry, self._source)
                tx = Transaction(self._store, db, maker, self._source, entry.time)
                done = requests.carry_out(tx, entry)
                # Before the commit, after which its maker no longer finds the request waiting.
                with self._lock:
                    self._reports[entry.key] = (self._clock(), done)
        self._wake()

    def _claim(self, request: str) -> list[Report]:
        with self._lock:
            _, wanted = self._reports.pop(request, (0, []))
            since = self._clock() - _CLAIM_TIME
            unclaimed = [key for key, (time, _) in self._reports.items() if time < since]
            late = [report for key in unclaimed for report in self._reports.pop(key)[1]]
        # Its chat is no longer waiting, as after a crash. A line that was refused must not pass in silence.
        if refused := [report.text for report in late if report.failed]:
            self._notices.trouble("typed-line", unclaimed[0], f"About an earlier line: {refused[0]}")
        return wanted
