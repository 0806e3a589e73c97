"""Works out a value on a thread, for a page that asks again until it has come."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Generic, TypeVar

from ..base.worker import spawn
from ..store import counts
from ..store.store import Store

T = TypeVar("T")

# With few entries the value comes at once, and is worth a wait. With many, the page should not wait in vain.
_FEW, _WAIT = 5_000, 0.3
# After so many seconds without asking, the page that began the work is gone.
_LEFT = 5.0


class Slow(Generic[T]):
    """A value that is worked out on a thread, and kept while it holds."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._outcome: Future[T] | None = None
        self._question: object = None
        self._basis: object = None
        self._awaited_until = 0.0
        self._latest: T | None = None

    def get(self, work: Callable[[], T], question: object = "", basis: object = None) -> T | None:
        """Return what `work` returns or raises, or None while it is under way.

        The value is kept while its `basis` stays the same, and without one is used once. A page gets the
        value that it waited for even if the basis has moved on, or a busy chat would keep it waiting.
        """
        with self._lock:
            outcome, is_awaited = self._outcome, time.monotonic() < self._awaited_until
            if question != self._question:
                outcome = self._latest = None
            if outcome is None or (outcome.done() and not is_awaited and not self._holds(outcome, basis)):
                with self._store.reading() as db:
                    patience = _WAIT * (counts.last_row(db) < _FEW)
                outcome = self._outcome = spawn("page", work)
                self._question, self._basis = question, basis
                wait([outcome], patience)
            if not outcome.done():
                self._awaited_until = time.monotonic() + _LEFT
                return None
            self._awaited_until = 0
            self._latest = outcome.result()
            return self._latest

    def latest(self, question: object = "") -> T | None:
        """Return the last value that `get` gave for the question, though it may be out of date."""
        return self._latest if question == self._question else None

    def clear(self) -> None:
        with self._lock:
            self._outcome = self._latest = None

    def _holds(self, outcome: Future[T], basis: object) -> bool:
        return basis is not None and basis == self._basis and not outcome.exception()
