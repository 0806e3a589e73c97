"""Search by meaning with one embedding model, and keeping its vectors up to date."""

import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ..base.model import Scope
from ..store import vectors
from ..store.search import Search
from ..store.store import Store
from .embedding import Embedder
from .message_ranking import Nearness
from .model_thread import ModelThread, outcome
from .sketch import Sketch

Vectors = NDArray[np.float32]

# A query waits behind at most one batch.
_BATCH = 8
# Each write is a commit to disk, so several batches share one.
_BATCHES_PER_WRITE = 8
_SCAN_BYTES = 1_000_000
_MOST_SCANNED = 200_000
_KEPT = 1000
_STRETCH = 2_000
# Models differ in how alike they find unrelated texts. These show where a model's zero is.
_UNRELATED = (
    "The tide table for the estuary was reprinted.",
    "Seven copper kettles stood on a shelf.",
    "Is basalt heavier than chalk?",
    "Please fold the tarpaulin along its seam.",
    "A medieval treaty fixed the toll on salt.",
    "Moths of that genus have feathered antennae.",
)


@dataclass(frozen=True, slots=True)
class Probe:
    """A query's vector, and its likeness to texts that have nothing to do with it."""

    meaning: "Meaning"
    vector: Vectors
    zero: float

    def closeness(self, db: sqlite3.Connection, passages: Sequence[int]) -> dict[int, float]:
        """Return how close each of these passages is, if it has a vector."""
        found = vectors.of_passages(db, self.meaning.name, len(self.vector), passages)
        return dict(zip(found, _closeness(b"".join(found.values()), self).tolist(), strict=True))


@dataclass(slots=True)
class _Sweep:
    """One walk through the passages, newest to oldest, which may take many calls."""

    top: int
    at: int
    skipped: int | None = None


class Meaning:
    def __init__(self, store: Store, name: str) -> None:
        self._store = store
        self.name = name
        self.thread = ModelThread()
        self._unrelated: Vectors | None = None
        self._catching_up = threading.Lock()
        self._sweep: _Sweep | None = None
        self._sketch: Sketch | None = None
        #: A batch that outlasted its call; the next call collects it.
        self._late: tuple[list[int], Future[Vectors]] | None = None

    def probe(self, embedder: Embedder, text: str, seconds: float, *, patient: bool) -> Probe | None:
        """None if the model cannot answer in time. Only the `patient` wait for one that is loading."""
        if self.thread.is_resting or (self.thread.is_overdue and not patient):
            return None
        future = self.thread.submit(partial(self._probe, embedder, text), urgent=True)
        probe = outcome(future, seconds)
        future.cancel()
        return probe

    def compare(self, search: Search, probe: Probe, nearness: Nearness) -> None:
        """Fill in `nearness`, newest first, so that it holds true if the deadline ends the scan."""
        size, scanned, into = len(probe.vector), 0, nearness.closeness

        def keep(ids: Sequence[int], data: bytes) -> None:
            close = _closeness(data, probe)
            into.update(
                (ids[at], float(close[at])) for at in np.argsort(-close)[:_KEPT].tolist() if close[at] > 0
            )
            for passage in sorted(into, key=into.__getitem__, reverse=True)[_KEPT:]:
                del into[passage]

        sketch = self._sketch
        if search.session or not sketch or (sketch.epoch, len(sketch.centre)) != (self._store.epoch(), size):
            sketch = None
        for ids, data in vectors.batches(
            search, self.name, size, _SCAN_BYTES // size + 1, sketch.top if sketch else 0
        ):
            keep(ids, data)
            nearness.compared = range(ids[-1], nearness.compared.stop or ids[0] + 1)
            if (scanned := scanned + len(ids)) >= _MOST_SCANNED:
                return
        if sketch:
            likely = sketch.nearest(probe.vector, search.partitions, _KEPT)
            found = vectors.of_passages(search.db, self.name, size, likely)
            keep(list(found), b"".join(found.values()))
            nearness.compared = range(nearness.compared.stop or sketch.top + 1)

    def embed(self, embedder: Embedder, texts: Sequence[str], seconds: float) -> Vectors | None:
        """Unit vectors; None if the model fails or is late. A query waits behind one batch at most."""
        batches = (texts[at : at + _BATCH] for at in range(0, len(texts), _BATCH))
        found = []
        for batch in batches:
            if (
                self.thread.is_resting
                or (done := outcome(self.thread.submit(partial(_embed, embedder, batch)), seconds)) is None
            ):
                return None
            found.append(done)
        return np.concatenate(found)

    def catch_up(self, embedder: Embedder, seconds: float, wanted: Callable[[Scope], bool]) -> bool:
        if self.thread.is_resting or not self._catching_up.acquire(blocking=False):
            return False
        try:
            deadline = time.monotonic() + seconds
            more = self._catch_up(embedder, deadline, wanted) or self._draw(deadline)
            return more and not self.thread.is_resting
        finally:
            self._catching_up.release()

    def _catch_up(self, embedder: Embedder, deadline: float, wanted: Callable[[Scope], bool]) -> bool:
        if self._late:
            ids, future = self._late
            late = outcome(future, deadline - time.monotonic())
            if not future.done():
                return True
            self._late = None
            if late is None:
                return False
            self._keep(ids, [late])
        with self._store.reading() as db:
            top = vectors.newest(db)
        sweep = self._sweep = self._sweep or _Sweep(top, top)
        if top > sweep.top:
            # What arrived since the sweep began goes first.
            fresh = _Sweep(top, top)
            while fresh.at > sweep.top:
                if at_end := self._step(embedder, fresh, deadline, wanted):
                    break
                if at_end is None or time.monotonic() > deadline:
                    return True
            sweep.top, sweep.skipped = top, sweep.skipped or fresh.skipped
        while not (at_end := self._step(embedder, sweep, deadline, wanted)):
            if at_end is None or time.monotonic() > deadline:
                return True
        self._sweep = None
        self._mark_done(sweep.skipped - 1 if sweep.skipped else sweep.top)
        return False

    def _draw(self, deadline: float) -> bool:
        """Extend the sketch by whole stretches of finished vectors. True when the deadline cut that short."""
        while True:
            epoch = self._store.epoch()
            sketch = self._sketch if self._sketch and self._sketch.epoch == epoch else None
            with self._store.reading() as db:
                ids, data = vectors.finished(db, self.name, sketch.top if sketch else 0, _STRETCH)
            if len(ids) < _STRETCH:
                self._sketch = sketch
                return False
            matrix = np.frombuffer(data, dtype=np.int8).reshape(len(ids), -1).astype(np.float32)
            matrix /= np.linalg.norm(matrix, axis=1, keepdims=True).clip(min=1)
            self._sketch = (sketch or Sketch.empty(epoch, matrix)).extended(ids, matrix)
            if time.monotonic() >= deadline:
                return True

    def _step(
        self, embedder: Embedder, sweep: _Sweep, deadline: float, wanted: Callable[[Scope], bool]
    ) -> bool | None:
        """Embed the next stretch. Returns whether it was the last, or None if it is unfinished."""
        with self._store.reading() as db:
            gap = vectors.lacking(db, self.name, sweep.at, _BATCH * _BATCHES_PER_WRITE, wanted)
        ids = list(gap.texts)
        done: list[Vectors] = []
        for at in range(0, len(ids), _BATCH):
            batch = ids[at : at + _BATCH]
            future = self.thread.submit(partial(_embed, embedder, [gap.texts[passage] for passage in batch]))
            if (result := outcome(future, deadline - time.monotonic())) is None:
                self._late = None if self.thread.is_resting else (batch, future)
                break
            done.append(result)
        if not self._keep(ids, done) or sum(map(len, done)) < len(ids):
            return None
        sweep.at, sweep.skipped = gap.reached - 1, gap.skipped or sweep.skipped
        return gap.at_end

    def _keep(self, ids: list[int], batches: list[Vectors]) -> bool:
        """Store vectors, a byte a dimension. False if they show that the model has changed its size."""
        rows = [row for batch in batches for row in batch if len(row) == batches[0].shape[1]]
        if not rows:
            return True
        packed = [np.rint(row * (127 / (np.abs(row).max() or 1))).astype(np.int8).tobytes() for row in rows]
        with self._store.writing() as db:
            void = vectors.put(db, self.name, len(rows[0]), zip(ids, packed, strict=False))
        if void:
            self._sweep = self._sketch = None
        return not void

    def _mark_done(self, passage: int) -> None:
        with self._store.reading() as db:
            marked = vectors.done_up_to(db, self.name)
        if marked is not None and marked < passage:
            with self._store.writing() as db:
                vectors.mark_done(db, self.name, passage)

    def _probe(self, embedder: Embedder, text: str) -> Probe:
        vector = _embed(embedder, [text])[0]
        if self._unrelated is None or self._unrelated.shape[1] != len(vector):
            self._unrelated = _embed(embedder, _UNRELATED)
        return Probe(self, vector, float(np.clip(np.median(self._unrelated @ vector), 0, 0.95)))


def _closeness(data: bytes, probe: Probe) -> Vectors:
    matrix = np.frombuffer(data, dtype=np.int8).reshape(-1, len(probe.vector)).astype(np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix)).clip(min=1)
    close: Vectors = (np.einsum("ij,j->i", matrix, probe.vector) / lengths - probe.zero) / (1 - probe.zero)
    return close


def _embed(embedder: Embedder, texts: Sequence[str]) -> Vectors:
    matrix = np.array(embedder.embed(texts), dtype=np.float32)
    if matrix.ndim != 2 or len(matrix) != len(texts) or not matrix.size or not np.isfinite(matrix).all():
        raise ValueError("the embedding model did not return one vector of numbers for each text")
    unit: Vectors = matrix / np.linalg.norm(matrix, axis=1, keepdims=True).clip(min=1e-12)
    return unit
