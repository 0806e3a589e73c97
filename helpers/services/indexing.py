"""What is made of the entries after they are stored: their notes, their present terms, and their vectors."""

import time
from collections.abc import Iterator

from ..base.errors import Problem
from ..base.model import Scope
from ..base.text import clip
from ..base.worker import Failures
from ..notes.noticing import Noticing
from ..recall.embedding import Embedder, EmbedderFor
from ..recall.recaller import Recaller
from ..settings.source import SettingsSource
from ..store import index, vectors
from ..store.store import Store
from ..transfer.run import Progress, Watch

_SECONDS = 1.0


class Indexing:
    """Each step takes about a second, and says whether more remains."""

    def __init__(
        self,
        store: Store,
        source: SettingsSource,
        noticing: Noticing,
        recaller: Recaller,
        embedder_for: EmbedderFor,
        failures: Failures,
        is_in_host: bool,
    ) -> None:
        self._failures = failures
        #: Beside Agent Zero, only the host runs the model, and so only the host knows whether it works.
        self._runs_model = is_in_host or source.usr is None
        self._store = store
        self._source = source
        self._noticing = noticing
        self._recaller = recaller
        self._embedder_for = embedder_for

    def by_words(self) -> bool:
        if not self._is_on():
            return False
        end, more = time.monotonic() + _SECONDS, self._noticing.catch_up(_SECONDS)
        while (stale := self._stale()) and time.monotonic() < end:
            with self._store.writing() as db:
                index.refresh(db)
        return more or stale > 0

    def read_all(self, watch: Watch) -> None:
        """All that needs no model, here and now."""
        total = self._noticing.left()
        while self.by_words():
            watch(Progress(max(0, total - self._noticing.left()), total))

    def by_meaning(self) -> bool:
        embedder = self._embedder()
        has_more = embedder is not None and self._recaller.catch_up(embedder, _SECONDS, self._may_embed)
        if embedder and (fault := self._recaller.fault(embedder)):
            reason = f"The embedding model failed ({clip(fault, 200)}). Recall goes by words until it works."
            self._failures.record("embedding", Problem(reason))
        elif embedder or self._runs_model:
            self._failures.clear("embedding")
        return has_more

    def left(self) -> int:
        """A measure of the work that remains, in entries and passages."""
        embedder = self._embedder()
        with self._store.reading() as db:
            lacking = vectors.count_lacking(db, embedder.name) if embedder else 0
        return self._noticing.left() + self._stale() + lacking

    def finish(self) -> Iterator[int]:
        """Do all of it here, telling after each step what is left. Raises `Problem` if it fails, here or
        in another process.
        """
        self._store.fold()
        for step in (self.by_words, self.by_meaning):
            while step():
                yield self.left()
        if failing := self._failures.listed("index*") + self._failures.listed("embedding"):
            raise Problem("\n".join(failing))

    def _is_on(self) -> bool:
        return self._source.get().enabled and self._source.is_switched_on()

    def _stale(self) -> int:
        with self._store.reading() as db:
            return index.stale(db)

    def _embedder(self) -> Embedder | None:
        return self._embedder_for(self._source.get()) if self._is_on() else None

    def _may_embed(self, scope: Scope) -> bool:
        settings = self._source.get(scope.project, scope.profile)
        return settings.enabled and self._embedder_for(settings) is not None
