"""Searches by meaning with one embedding model, and keeps its vectors up to date."""

import sqlite3
import threading
import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future, wait
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base.model import Scope
from ..store import vectors
from ..store.index import PARTITION_MASK
from ..store.search import Search
from ..store.store import Store
from .embedding import Embedder
from .model_thread import ModelThread, outcome

Vectors = NDArray[np.float32]

# A query waits behind at most one batch. Each write is a commit to disk, so several batches share one.
_BATCH, _PER_WRITE = 8, 64
# Vectors are read so many at a time, and a store with a quarter of that gets a sketch.
_STRETCH = 2_000
_EACH_BYTE = 0x0101_0101_0101_0101
# Models differ in how alike they find unrelated texts. These show where a model's zero is.
_UNRELATED = (
    "The tide table for the estuary was reprinted.",
    "Seven copper kettles stood on a shelf.",
    "Is basalt heavier than chalk?",
    "Please fold the tarpaulin along its seam.",
    "A medieval treaty fixed the toll on salt.",
    "Moths of that genus have feathered antennae.",
)


class Sketch(NamedTuple):
    """One bit for each dimension of the vectors up to passage `top`, to tell which are worth reading."""

    epoch: str
    #: Some models put all texts on one side of most dimensions.
    centre: Vectors
    top: int
    #: Some of these passages may be gone.
    ids: NDArray[np.int64]
    #: A row for each 64 dimensions, and a column for each passage.
    bits: NDArray[np.uint64]

    def distances(self, vector: Vectors) -> NDArray[np.int32]:
        """Return in how many bits each passage differs from the vector."""
        found = np.zeros(len(self.ids), np.int32)
        for row, word in zip(self.bits, _signs(vector[None], self.centre), strict=True):
            found += _count_ones(row ^ word)
        return found


class Probe:
    """A query's vector. A passage's closeness to it is 0 if it is unrelated, and 1 if it is the same."""

    def __init__(self, model: str, vector: Vectors, zero: float, sketch: Sketch | None, end: float) -> None:
        """`zero` is its likeness to unrelated texts. At `end` it stops reading what the sketch lacks."""
        self._model, self._vector, self._zero, self._sketch, self._end = model, vector, zero, sketch, end
        self._distances = sketch.distances(vector) if sketch else np.empty(0, np.int32)
        self._known: dict[int, float] = {}

    def closeness(self, db: sqlite3.Connection, passages: Collection[int]) -> dict[int, float]:
        """Return how close each of these passages is, if it has a vector."""
        if new := [each for each in passages if each not in self._known]:
            batch = vectors.of_passages(db, self._model, len(self._vector), new)
            self._known |= self._compare(batch, len(new))
        return {each: self._known[each] for each in passages if each in self._known}

    def closest(self, search: Search, count: int) -> dict[int, float]:
        """Return so many close passages of a search, the closest first. Only the first few are certain."""
        sketch = None if search.session else self._sketch
        found = self.closeness(search.db, self._likeliest(sketch, search, count) if sketch else ())
        after = sketch.top if sketch else 0
        for batch in vectors.latest(search, self._model, len(self._vector), after, _STRETCH):
            found |= self._compare(batch, count)
            if time.monotonic() > self._end:
                break
        self._known |= found
        best = sorted(found, key=found.__getitem__, reverse=True)[:count]
        return {each: found[each] for each in best if found[each] > 0}

    def _likeliest(self, sketch: Sketch, search: Search, count: int) -> list[int]:
        partitions = sketch.ids.astype(np.int32) & PARTITION_MASK
        among = np.flatnonzero(np.isin(partitions, np.array([*search.partitions], np.int32), kind="sort"))
        if len(among) > count:
            distances = self._distances.take(among)
            among = among[distances <= np.partition(distances, count)[count]]
        found: list[int] = sketch.ids[among[self._distances[among].argsort(kind="stable")[:count]]].tolist()
        return found

    def _compare(self, batch: vectors.Packed, count: int) -> dict[int, float]:
        """Return the closeness of the batch's best passages."""
        # Not matmul, which keeps a pool of threads spinning.
        likeness = np.einsum("ij,j->i", _unpacked(batch[1], len(self._vector)), self._vector)
        best = np.argsort(-likeness, kind="stable")[:count]
        closeness = (likeness[best] - self._zero) / (1 - self._zero)
        return dict(zip(np.take(batch[0], best).tolist(), closeness.tolist(), strict=True))


class Meaning:
    """The search by meaning for one embedding model."""

    def __init__(self, store: Store, name: str) -> None:
        self._store = store
        self._name = name
        self.thread = ModelThread()
        self._unrelated: Vectors | None = None
        self._sketch: Sketch | None = None
        self._catching_up = threading.Lock()
        self._start_over()

    def probe(self, embedder: Embedder, text: str, seconds: float, *, patient: bool) -> Probe | None:
        """Return None if the model cannot answer in time. Only the `patient` wait for one that is loading."""
        if self.thread.is_resting or (self.thread.is_overdue and not patient):
            return None
        future = self.thread.submit(partial(self._probe, embedder, text, seconds), urgent=True)
        probe = outcome(future, seconds)
        future.cancel()
        return probe

    def catch_up(self, embedder: Embedder, seconds: float, wanted: Callable[[Scope], bool]) -> bool:
        """Embed what lacks vectors, newest first. Return whether more remains and the model works."""
        if self.thread.is_resting or not self._catching_up.acquire(blocking=False):
            return False
        try:
            end = time.monotonic() + seconds
            while self._step(embedder, end, wanted) or self._extend_sketch():
                if self.thread.is_resting or time.monotonic() >= end:
                    return not self.thread.is_resting
            return False
        finally:
            self._catching_up.release()

    def _start_over(self) -> None:
        #: The stretches of passages that are still to be looked at, the newest last, and the newest passage.
        self._to_do: list[range] = []
        self._top = 0
        #: The oldest passage that was passed over as not wanted.
        self._skipped: int | None = None
        #: The passages that the model is working on. They may outlast a call, and the next collects them.
        self._begun: tuple[list[int], list[Future[Vectors]]] | None = None

    def _step(self, embedder: Embedder, end: float, wanted: Callable[[Scope], bool]) -> bool:
        """Embed the newest passages that lack a vector, and return whether more may remain."""
        if self._begun is None:
            with self._store.reading() as db:
                done, top = vectors.done_up_to(db, self._name), vectors.newest(db)
                if fresh := range(max(self._top, done or 0) + 1, top + 1):
                    self._to_do.append(fresh)
                    self._top = top
                gap = (
                    vectors.lacking(db, self._name, self._to_do[-1], _PER_WRITE, wanted)
                    if self._to_do
                    else None
                )
            if gap is None:
                reached = self._skipped - 1 if self._skipped else self._top
                if done is not None and done < reached:
                    self._store.write(vectors.mark_done, self._name, reached)
                self._start_over()
                return False
            self._to_do[-1:] = filter(None, [gap.rest])
            self._skipped = min(filter(None, (self._skipped, gap.skipped)), default=None)
            texts = list(gap.texts.values())
            jobs = (partial(_embed, embedder, texts[at : at + _BATCH]) for at in range(0, len(texts), _BATCH))
            self._begun = list(gap.texts), list(map(self.thread.submit, jobs))
        ids, futures = self._begun
        if not wait(futures, max(0, end - time.monotonic())).not_done:
            if any(each.exception() for each in futures) or not self._keep(
                ids, [f.result() for f in futures]
            ):
                self._start_over()
            self._begun = None
        return True

    def _keep(self, ids: list[int], batches: list[Vectors]) -> bool:
        """Store vectors, a byte a dimension. Return False if the model has changed its size."""
        rows = [row for batch in batches for row in batch]
        if len(sizes := set(map(len, rows))) != 1:
            return not sizes
        packed = [np.rint(row * (127 / (np.abs(row).max() or 1))).astype(np.int8).tobytes() for row in rows]
        with self._store.writing() as db:
            if void := vectors.put(db, self._name, len(rows[0]), zip(ids, packed, strict=True)):
                self._sketch = None
        return not void

    def _extend_sketch(self) -> bool:
        """Extend the sketch by a stretch of finished vectors, and return whether more may remain."""
        epoch, sketch = self._store.epoch(), self._sketch
        with self._store.reading() as db:
            # After the host's restore, the ids of passages are given out again.
            if sketch and (sketch.epoch != epoch or sketch.top > vectors.newest(db)):
                sketch = self._sketch = None
            ids, data = vectors.finished(db, self._name, sketch.top if sketch else 0, _STRETCH)
        if len(ids) >= (_PER_WRITE if sketch else _STRETCH // 4):
            matrix = _unpacked(data, len(data) // len(ids))
            centre = sketch.centre if sketch else matrix.mean(axis=0)
            every, bits = np.array(ids), _signs(matrix, centre)
            if sketch:
                every, bits = np.append(sketch.ids, every), np.append(sketch.bits, bits, axis=1)
            self._sketch = Sketch(epoch, centre, ids[-1], every, bits)
        return len(ids) == _STRETCH

    def _probe(self, embedder: Embedder, text: str, seconds: float) -> Probe:
        vector = _embed(embedder, [text])[0]
        if self._unrelated is None or self._unrelated.shape[1] != len(vector):
            self._unrelated = _embed(embedder, _UNRELATED)
        zero, sketch = float(np.clip(np.median(self._unrelated @ vector), 0, 0.95)), self._sketch
        fits = sketch and (sketch.epoch, len(sketch.centre)) == (self._store.epoch(), len(vector))
        return Probe(self._name, vector, zero, sketch if fits else None, time.monotonic() + seconds)


def _signs(matrix: Vectors, centre: Vectors) -> NDArray[np.uint64]:
    signs = np.zeros((len(matrix), len(centre) + -len(centre) % 64), bool)
    signs[:, : len(centre)] = matrix > centre
    return np.packbits(signs, axis=1).view(np.uint64).T.copy()


def _count_ones(words: NDArray[np.uint64]) -> NDArray[np.uint8]:
    if hasattr(np, "bitwise_count"):
        return np.bitwise_count(words)
    # The host may have NumPy 1. This adds the bits up in pairs, in fours, in bytes, and then the bytes.
    for shift, byte in ((1, 0x55), (2, 0x33), (4, 0x0F)):
        mask = np.uint64(byte * _EACH_BYTE)
        words = (words & mask) + (words >> np.uint64(shift) & mask)
    return (words * np.uint64(_EACH_BYTE) >> np.uint64(56)).astype(np.uint8)


def _unpacked(data: bytes, size: int) -> Vectors:
    return _unit(np.frombuffer(data, dtype=np.int8).reshape(-1, size).astype(np.float32))


def _unit(matrix: Vectors) -> Vectors:
    unit: Vectors = matrix / np.sqrt(np.einsum("ij,ij->i", matrix, matrix)).clip(min=1e-12)[:, None]
    return unit


def _embed(embedder: Embedder, texts: Sequence[str]) -> Vectors:
    matrix = np.array(embedder.embed(texts), dtype=np.float32)
    if matrix.ndim != 2 or len(matrix) != len(texts) or not matrix.size or not np.isfinite(matrix).all():
        raise ValueError("the embedding model did not return one vector of numbers for each text")
    return _unit(matrix)
