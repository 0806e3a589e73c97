"""Holds the slow work behind the pages. It runs on threads, and outlives the request that began it."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Generic, TypeVar

from ..base.errors import BadInput, Problem
from ..base.text import digest
from ..base.worker import spawn
from ..honcho_helper import Memory
from ..notes import write_ups
from ..notes.scheduling import WriteUpStatus
from ..remote.backlog import CHANGED, Estimate
from ..remote.probe import Verdict
from ..services.forget_plan import Plan
from ..store import backlog, counts
from ..store.store import Store
from .jobs import Jobs, failure_text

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
                patience = _WAIT * (self._store.read(counts.last_row) < _FEW)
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


@dataclass(frozen=True, slots=True)
class UploadStatus:
    """How far the counting or the upload of the backlog has come."""

    is_counting: bool = False
    is_queueing: bool = False
    estimate: Estimate = field(default_factory=Estimate)
    #: Names this very count; an upload must quote it.
    quote: str = ""
    #: Of the latest upload: how many entries it had, and how many of them have left the queue.
    total: int = 0
    done: int = 0
    failure: str = ""


class Upload:
    """Counts, begins and stops the backlog's upload for the overview."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._store = memory.store
        self._lock = threading.Lock()
        self._count = Slow[Estimate](memory.store)
        #: The quote of the latest upload, and the rows of the outbox that it has made.
        self._quoted = ""
        self._queueing: Future[range] | None = None

    def status(self) -> UploadStatus:
        """Return how the upload stands, with hardly a wait. A count that is out of date is never shown."""
        if (queueing := self._queueing) and not wait([queueing], _WAIT).done:
            return UploadStatus(is_queueing=True)
        try:
            estimate = self._count.get(self._memory.backlog.estimate, basis=self._basis())
        except Problem as problem:
            return UploadStatus(failure=str(problem))
        if estimate is None:
            return UploadStatus(is_counting=True)
        failure = failure_text(queueing.exception()) if queueing else ""
        rows = queueing.result() if queueing and not failure else range(0)
        waiting = self._store.read(backlog.count_waiting, rows) if rows else 0
        if estimate.entries and not (waiting or failure):
            self._queueing, rows = None, range(0)
        return UploadStatus(False, False, estimate, _quote(estimate), len(rows), len(rows) - waiting, failure)

    def stop(self) -> None:
        with self._lock:
            queueing, self._queueing = self._queueing, None
            if queueing and not queueing.exception():
                self._store.write(backlog.unqueue, queueing.result())
            self._count.clear()

    def begin(self, quote: str) -> None:
        """Queue what was counted under that quote. A second click on the same offer changes nothing."""
        with self._lock:
            if (shown := self._count.latest()) and quote == _quote(shown):
                self._count.clear()
                self._quoted, self._queueing = quote, spawn("backlog", lambda: self._queue(shown))
            elif not (self._queueing and quote == self._quoted):
                raise BadInput(CHANGED)

    def _basis(self) -> object:
        """Return a value that changes when an entry is stored, queued or forgotten, and with the settings."""
        source = self._memory.settings
        stored = self._store.read(counts.last_change)
        return stored, self._store.epoch(), [source.get(project) for project in ("", *source.projects())]

    def _queue(self, shown: Estimate) -> range:
        first = self._store.read(backlog.next_id)
        try:
            self._memory.backlog.queue(shown)
            return range(first, self._store.read(backlog.next_id))
        finally:
            self._memory.tick()


def _quote(estimate: Estimate) -> str:
    """Return a name that is the same for all counts with the same figures and workspaces."""
    return digest(repr(estimate), length=16)


class Background:
    """The jobs and the slow figures of one memory's pages."""

    def __init__(self, memory: Memory) -> None:
        self.jobs = Jobs(memory)
        self.upload = Upload(memory)
        self.connection = Slow[Verdict](memory.store)
        #: What it takes to write up the host's saved chats, and those that are stored.
        self.cost = Slow[write_ups.Estimate](memory.store)
        self.write_ups = Slow[tuple[WriteUpStatus, write_ups.Estimate]](memory.store)
        #: A write-up was begun with `welcome.begin`, and no page has shown its end yet.
        self.is_write_up_awaited = False
        self.beginning = threading.Lock()
        self.forgetting = Slow[Plan](memory.store)


@lru_cache(maxsize=1)
def background(memory: Memory) -> Background:
    """Return the work under way for this memory. A process serves the pages of one memory at a time."""
    return Background(memory)
