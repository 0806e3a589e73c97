"""The backlog's upload: counted in the background, and queued only for a count that was shown."""

import secrets
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field

from ..base.errors import BadInput
from ..base.worker import spawn
from ..remote.backlog import Backlog, Estimate
from ..settings.source import SettingsSource
from ..store import figures, listing, outbox
from ..store.store import Store
from .jobs import in_words

_CHANGED = "Nothing was uploaded: the backlog or the settings have changed. Look at the new count first."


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


@dataclass(frozen=True, slots=True)
class _Count:
    basis: tuple[object, ...]
    quote: str
    outcome: Future[Estimate]


class Upload:
    def __init__(self, store: Store, source: SettingsSource, backlog: Backlog, wake: Callable[[], None]):
        self._store = store
        self._source = source
        self._backlog = backlog
        self._wake = wake
        self._lock = threading.Lock()
        self._count: _Count | None = None
        self._queueing: Future[int] | None = None

    def standing(self, *, recount: bool) -> Standing:
        """Never waits for the count. With `recount`, one that is out of date is begun anew."""
        with self._lock:
            queueing = self._queueing
            if queueing and not queueing.done():
                return Standing(is_queueing=True)
            count = self._count
            if count is None or (recount and count.outcome.done() and self._is_outdated(count)):
                basis = self._basis()
                count = self._count = _Count(
                    basis, secrets.token_hex(8), spawn("count", self._backlog.estimate)
                )
        if not count.outcome.done():
            return Standing(is_counting=True)
        if error := count.outcome.exception():
            return Standing(failure=in_words(error))
        failure = in_words(queueing.exception()) if queueing else ""
        total = queueing.result() if queueing and not failure else 0
        with self._store.reading() as db:
            waiting = outbox.counts(db).queued if total else 0
        if not waiting:
            self._queueing = None
        estimate = count.outcome.result()
        return Standing(False, False, estimate, count.quote, total, max(0, total - waiting), failure)

    def begin(self, quote: str) -> None:
        with self._lock:
            count = self._count
            if count is None or count.quote != quote or not count.outcome.done():
                raise BadInput(_CHANGED)
            self._count = None
            self._queueing = spawn("backlog", lambda: self._queue(count))

    def _queue(self, shown: _Count) -> int:
        if self._is_outdated(shown):
            agreed, now = shown.outcome.result(), self._backlog.estimate()
            if now.entries > agreed.entries or now.cost > agreed.cost:
                raise BadInput(_CHANGED)
        if shown.basis[0] != self._addresses():
            raise BadInput(_CHANGED)
        try:
            return self._backlog.queue()
        finally:
            self._wake()

    def _is_outdated(self, count: _Count) -> bool:
        return count.outcome.exception() is not None or count.basis != self._basis()

    def _basis(self) -> tuple[object, ...]:
        with self._store.reading() as db:
            stored = figures.last_change(db)
        return self._addresses(), stored, self._store.epoch()

    def _addresses(self) -> set[tuple[object, ...]]:
        with self._store.reading() as db:
            projects = {"", *(shelf.scope.project for shelf in listing.shelves(db))}
        found = map(self._source.get, projects)
        return {
            (each.address, each.workspace, each.isolated, each.price_per_million_tokens) for each in found
        }
