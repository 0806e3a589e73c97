"""Counts the backlog in the background, and queues it only for a count that was shown."""

import threading
from concurrent.futures import Future, wait
from dataclasses import dataclass, field

from ..base.errors import BadInput
from ..base.text import digest
from ..base.worker import spawn
from ..honcho_helper import Memory
from ..remote.backlog import CHANGED, Estimate
from ..store import backlog, counts
from .jobs import in_words

_WAIT = 0.3


@dataclass(frozen=True, slots=True)
class UploadStatus:
    is_counting: bool = False
    is_queueing: bool = False
    estimate: Estimate = field(default_factory=Estimate)
    #: Names this very count; an upload must quote it.
    quote: str = ""
    #: Of the latest upload: how many entries it had, and how many of them have left the queue.
    total: int = 0
    done: int = 0
    failure: str = ""


@dataclass(slots=True)
class _Count:
    #: The state of the store and the settings when it was counted.
    basis: object
    outcome: Future[Estimate]
    is_shown: bool = False

    @property
    def quote(self) -> str:
        """Return a name that is the same for all counts with the same figures and workspaces."""
        return digest(repr(self.outcome.result()), length=16)


class Upload:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._store = memory.store
        self._lock = threading.Lock()
        self._count: _Count | None = None
        #: The rows of the outbox that the latest upload has made.
        self._queueing: Future[range] | None = None

    def status(self) -> UploadStatus:
        """Return how the upload stands, with hardly a wait. A count that is out of date is never shown."""
        with self._lock:
            queueing = self._queueing
            if queueing and not wait([queueing], _WAIT).done:
                return UploadStatus(is_queueing=True)
            count = self._count
            if count is None or (count.outcome.done() and count.is_shown and self._is_outdated(count)):
                count = self._count = _Count(self._basis(), spawn("count", self._memory.backlog.estimate))
                # A small backlog is counted at once. A page that keeps asking does not wait for a large one.
                wait([count.outcome], _WAIT)
        if not count.outcome.done():
            return UploadStatus(is_counting=True)
        # A busy chat would otherwise keep it counting for ever.
        count.is_shown = True
        if error := count.outcome.exception():
            return UploadStatus(failure=in_words(error))
        failure = in_words(queueing.exception()) if queueing else ""
        rows = queueing.result() if queueing and not failure else range(0)
        with self._store.reading() as db:
            waiting = backlog.count_waiting(db, rows)
        estimate = count.outcome.result()
        if estimate.entries and not (waiting or failure):
            self._queueing, rows = None, range(0)
        return UploadStatus(False, False, estimate, count.quote, len(rows), len(rows) - waiting, failure)

    def stop(self) -> None:
        with self._lock:
            queueing, self._queueing, self._count = self._queueing, None, None
            if queueing and not queueing.exception():
                with self._store.writing() as db:
                    backlog.unqueue(db, queueing.result())

    def begin(self, quote: str) -> None:
        with self._lock:
            count = self._count
            if count is None or not count.outcome.done() or count.outcome.exception() or count.quote != quote:
                raise BadInput(CHANGED)
            self._count = None
            self._queueing = spawn("backlog", lambda: self._queue(count.outcome.result()))

    def _queue(self, shown: Estimate) -> range:
        with self._store.reading() as db:
            first = backlog.next_id(db)
        try:
            self._memory.backlog.queue(shown)
            with self._store.reading() as db:
                return range(first, backlog.next_id(db))
        finally:
            self._memory.tick()

    def _is_outdated(self, count: _Count) -> bool:
        return count.outcome.exception() is not None or count.basis != self._basis()

    def _basis(self) -> object:
        source = self._memory.settings
        with self._store.reading() as db:
            stored = counts.last_change(db)
        return stored, self._store.epoch(), [source.get(project) for project in ("", *source.projects())]
