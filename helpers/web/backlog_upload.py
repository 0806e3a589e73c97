"""Counts the backlog in the background, and queues it only for a count that was shown."""

import threading
from concurrent.futures import Future, wait
from dataclasses import dataclass, field

from ..base.errors import BadInput, Problem
from ..base.text import digest
from ..base.worker import spawn
from ..honcho_helper import Memory
from ..remote.backlog import CHANGED, Estimate
from ..store import backlog
from . import reads
from .jobs import failure_text
from .slow import Slow

_WAIT = 0.3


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
            estimate = self._count.get(self._memory.backlog.estimate, basis=reads.change_stamp(self._memory))
        except Problem as problem:
            return UploadStatus(failure=str(problem))
        if estimate is None:
            return UploadStatus(is_counting=True)
        failure = failure_text(queueing.exception()) if queueing else ""
        rows = queueing.result() if queueing and not failure else range(0)
        with self._store.reading() as db:
            waiting = backlog.count_waiting(db, rows) if rows else 0
        if estimate.entries and not (waiting or failure):
            self._queueing, rows = None, range(0)
        return UploadStatus(False, False, estimate, _quote(estimate), len(rows), len(rows) - waiting, failure)

    def stop(self) -> None:
        with self._lock:
            queueing, self._queueing = self._queueing, None
            if queueing and not queueing.exception():
                with self._store.writing() as db:
                    backlog.unqueue(db, queueing.result())
            self._count.clear()

    def begin(self, quote: str) -> None:
        """Queue what was counted under that quote. A second click on the same offer changes nothing."""
        with self._lock:
            if (shown := self._count.latest()) and quote == _quote(shown):
                self._count.clear()
                self._quoted, self._queueing = quote, spawn("backlog", lambda: self._queue(shown))
            elif not (self._queueing and quote == self._quoted):
                raise BadInput(CHANGED)

    def _queue(self, shown: Estimate) -> range:
        with self._store.reading() as db:
            first = backlog.next_id(db)
        try:
            self._memory.backlog.queue(shown)
            with self._store.reading() as db:
                return range(first, backlog.next_id(db))
        finally:
            self._memory.tick()


def _quote(estimate: Estimate) -> str:
    """Return a name that is the same for all counts with the same figures and workspaces."""
    return digest(repr(estimate), length=16)
