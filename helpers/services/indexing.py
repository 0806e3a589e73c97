"""Notices the notes in stored entries, keeps their search terms current, and embeds them."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from ..base.errors import Problem
from ..base.model import Scope
from ..base.progress import Progress, Watch
from ..base.text import clip
from ..base.worker import Failures
from ..intake import intake
from ..intake.caller import Caller
from ..notes.noticing import Noticing
from ..recall.embedding import Embedder, EmbedderFor
from ..recall.recaller import Recaller
from ..settings.source import SettingsSource
from ..store import index, vectors
from ..store.store import Store

_SECONDS = 1.0


@dataclass
class Indexing:
    """Each step takes about a second, and says whether more remains."""

    store: Store
    source: SettingsSource
    noticing: Noticing
    recaller: Recaller
    embedder_for: EmbedderFor
    failures: Failures
    is_in_host: bool

    def by_words(self) -> bool:
        if not self._is_on():
            return False
        end, more = time.monotonic() + _SECONDS, self.noticing.catch_up(_SECONDS)
        while (stale := self.store.read(index.stale)) and time.monotonic() < end:
            self.store.write(index.refresh)
        return more or stale > 0

    def read_all(self, watch: Watch) -> None:
        """Do everything that needs no model, on this thread."""
        total = self.noticing.left()
        while self.by_words():
            watch(Progress(max(0, total - self.noticing.left()), total))

    def by_meaning(self) -> bool:
        embedder = self._embedder()
        has_more = embedder is not None and self.recaller.catch_up(embedder, _SECONDS, self._may_embed)
        if embedder and (fault := self.recaller.fault(embedder)):
            # A provider's error may quote the key.
            fault = intake.clean(Caller(Scope(), self.source.get()), fault)
            reason = f"The embedding model failed ({clip(fault, 200)}). Recall goes by words until it works."
            self.failures.record("embedding", Problem(reason))
        # Beside Agent Zero, only the host runs the model, and so only the host knows whether it works.
        elif embedder or self.is_in_host or self.source.usr is None:
            self.failures.clear("embedding")
        return has_more

    def left(self) -> int:
        """Return how much work remains, in entries and passages."""
        embedder = self._embedder()
        lacking = self.store.read(vectors.count_lacking, embedder.name) if embedder else 0
        return self.noticing.left() + self.store.read(index.stale) + lacking

    def finish(self) -> Iterator[int]:
        """Do all of it on this thread, and yield what is left. Raise `Problem` if it fails in any process."""
        self.store.fold()
        for step in (self.by_words, self.by_meaning):
            while step():
                yield self.left()
        if failing := self.failures.listed("index*") + self.failures.listed("embedding"):
            raise Problem("\n".join(failing))

    def _is_on(self) -> bool:
        return self.source.get().enabled and self.source.is_switched_on()

    def _embedder(self) -> Embedder | None:
        return self.embedder_for(self.source.get()) if self._is_on() else None

    def _may_embed(self, scope: Scope) -> bool:
        settings = self.source.get(scope.project, scope.profile)
        return settings.enabled and self.embedder_for(settings) is not None
