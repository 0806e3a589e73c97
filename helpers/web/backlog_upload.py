"""Counts the backlog in the background, and queues it only for a count that was shown."""

import threading
from concurrent.futures import Future, wait
from dataclasses import dataclass, field

from ..base.errors import BadInput
from ..base.text import digest
from ..base.worker import spawn
from ..honcho_helper import Memory
from ..remote.backlog import Estimate
from ..store import counts, listing, outbox
from .jobs import in_words

_CHANGED = "Nothing was uploaded: the backlog or the settings have changed. Look at the new count first."
_WAIT = 0.3


@dataclass(frozen=True, slots=True)
class Standing:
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
    basis: tuple[set[tuple[object, ...]], object, str]
    outcome: Future[Estimate]
    is_shown: bool = False

    @property
    def quote(self) -> str:
        """Return a name that is the same for all counts with the same counts and addresses."""
        return digest(str(self.outcome.result()), str(sorted(map(str, self.basis[0]))), length=16)


class Upload:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._store = memory.store
        self._lock = threading.Lock()
        self._count: _Count | None = None
        #: The rows of the outbox that the latest upload has made.
        self._queueing: Future[range] | None = None

    def standing(self) -> Standing:
        """Return how the upload stands, with hardly a wait. A count that is out of date is never shown."""
        with self._lock:
            queueing = self._queueing
            if queueing and not wait([queueing], _WAIT).done:
                return Standing(is_queueing=True)
            count = self._count
            if count is None or (count.outcome.done() and count.is_shown and self._is_outdated(count)):
                count = self._count = _Count(self._basis(), spawn("count", self._memory.backlog.estimate))
                # A small backlog is counted at once. A page that keeps asking does not wait for a large one.
                wait([count.outcome], _WAIT)
        if not count.outcome.done():
            return Standing(is_counting=True)
        # A busy chat would otherwise keep it counting for ever.
        count.is_shown = True
        if error := count.outcome.exception():
            return Standing(failure=in_words(error))
        failure = in_words(queueing.exception()) if queueing else ""
        rows = queueing.result() if queueing and not failure else range(0)
        with self._store.reading() as db:
            waiting = outbox.count_left(db, rows)
        estimate = count.outcome.result()
        if estimate.entries and not (waiting or failure):
            self._queueing, rows = None, range(0)
        return Standing(False, False, estimate, count.quote, len(rows), len(rows) - waiting, failure)

    def stop(self) -> None:
        with self._lock:
            queueing, self._queueing, self._count = self._queueing, None, None
            if queueing and not queueing.exception():
                with self._store.writing() as db:
                    outbox.unqueue(db, queueing.result())

    def begin(self, quote: str) -> None:
        with self._lock:
            count = self._count
            if count is None or not count.outcome.done() or count.outcome.exception() or count.quote != quote:
                raise BadInput(_CHANGED)
            self._count = None
            self._queueing = spawn("backlog", lambda: self._queue(count))

    def _queue(self, shown: _Count) -> range:
        if self._is_outdated(shown):
            agreed, now = shown.outcome.result(), self._memory.backlog.estimate()
            if now.entries > agreed.entries or now.cost > agreed.cost:
                raise BadInput(_CHANGED)
        if shown.basis[0] != self._addresses():
            raise BadInput(_CHANGED)
        with self._store.reading() as db:
            first = outbox.last_id(db) + 1
        try:
            self._memory.backlog.queue()
            with self._store.reading() as db:
                return range(first, outbox.last_id(db) + 1)
        finally:
            self._memory.tick()

    def _is_outdated(self, count: _Count) -> bool:
        return count.outcome.exception() is not None or count.basis != self._basis()

    def _basis(self) -> tuple[set[tuple[object, ...]], object, str]:
        with self._store.reading() as db:
            stored = counts.last_change(db)
        return self._addresses(), stored, self._store.epoch()

    def _addresses(self) -> set[tuple[object, ...]]:
        with self._store.reading() as db:
            projects = {"", *(shelf.scope.project for shelf in listing.partitions(db))}
        found = map(self._memory.settings.get, projects)
        return {
            (each.address, each.workspace, each.isolated, each.price_per_million_tokens) for each in found
        }
