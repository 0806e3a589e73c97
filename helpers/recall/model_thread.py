"""Runs one model's work on one thread, so that a slow or broken model holds nobody up."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

_T = TypeVar("_T")

_FIRST_REST = 60.0
_LONGEST_REST = 3600.0
# A model that has been on one job for this long is loading or stuck.
_OVERDUE = 1.0


class ModelThread:
    """Its thread lives only while there is work. After a failure it rests, twice as long each time."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._jobs: deque[tuple[Future[Any], Callable[[], Any]]] = deque()
        self._busy_since: float | None = None
        self._rest = 0.0
        self._rests_until = 0.0
        #: Why the model last failed; empty once it works.
        self.fault = ""

    @property
    def is_resting(self) -> bool:
        return bool(self.fault) and self._clock() < self._rests_until

    @property
    def is_overdue(self) -> bool:
        since = self._busy_since
        return since is not None and self._clock() - since > _OVERDUE

    def submit(self, job: Callable[[], _T], *, urgent: bool = False) -> Future[_T]:
        future: Future[_T] = Future()
        with self._lock:
            self._jobs = deque(waiting for waiting in self._jobs if not waiting[0].cancelled())
            self._jobs.insert(0 if urgent else len(self._jobs), (future, job))
            if self._busy_since is None:
                threading.Thread(target=self._work, name="honcho-memory-embedder", daemon=True).start()
                self._busy_since = self._clock()
        return future

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._jobs:
                    self._busy_since = None
                    return
                future, job = self._jobs.popleft()
                self._busy_since = self._clock()
            if not future.set_running_or_notify_cancel():
                continue
            if self.is_resting:
                future.set_exception(RuntimeError(self.fault))
                continue
            try:
                result = job()
            except BaseException as error:  # noqa: BLE001 (a worker's loop; the future carries it)
                self._rest = min(_LONGEST_REST, 2 * self._rest or _FIRST_REST)
                self._rests_until = self._clock() + self._rest
                self.fault = f"{type(error).__name__}: {error}"
                future.set_exception(error)
            else:
                self._rest, self.fault = 0.0, ""
                future.set_result(result)


def outcome(future: Future[_T], seconds: float) -> _T | None:
    """Return the job's result, or None if it failed or is not done in time."""
    wait([future], max(0.0, seconds))
    return future.result() if future.done() and not future.exception() else None
