"""Keeps one bit for each dimension of the stored vectors in memory, to tell which are worth reading."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..store.index import PARTITION_MASK

_ONES = np.unpackbits(np.arange(2**16, dtype=np.uint16).view(np.uint8)).reshape(-1, 16).sum(1, np.uint8)


@dataclass(frozen=True, slots=True)
class Sketch:
    """The bits of every vector up to passage `top`. Some of those passages may be gone."""

    epoch: str
    top: int
    ids: NDArray[np.int64]
    #: A row for each 16 dimensions, and a column for each passage.
    bits: NDArray[np.uint16]
    #: Some models put all texts on one side of most dimensions.
    centre: NDArray[np.float32]

    @classmethod
    def empty(cls, epoch: str, sample: NDArray[np.float32]) -> "Sketch":
        bits = np.empty((-(-sample.shape[1] // 16), 0), np.uint16)
        return cls(epoch, 0, np.empty(0, np.int64), bits, sample.mean(axis=0))

    def extended(self, ids: Sequence[int], vectors: NDArray[np.float32]) -> "Sketch":
        """Return the sketch with these vectors added. Their `ids` come after `top`, in order."""
        bits = np.concatenate([self.bits, self._packed(vectors).T], axis=1)
        return Sketch(self.epoch, ids[-1], np.append(self.ids, ids), bits, self.centre)

    def distances(self, vector: NDArray[np.float32]) -> NDArray[np.uint16]:
        """Return in how many bits each passage differs from the vector."""
        found = np.zeros(len(self.ids), np.uint16)
        for row, word in zip(self.bits, self._packed(vector[None])[0], strict=True):
            found += _ONES.take(row ^ word, mode="wrap")
        return found

    def nearest(self, distances: NDArray[np.uint16], partitions: Iterable[int], count: int) -> list[int]:
        among = np.flatnonzero(np.isin(self.ids & PARTITION_MASK, list(partitions)))
        if len(among) > count:
            among = among[np.argpartition(distances[among], count)[:count]]
        found: list[int] = self.ids[among].tolist()
        return found

    def _packed(self, vectors: NDArray[np.float32]) -> NDArray[np.uint16]:
        signs = np.pad(vectors > self.centre, [(0, 0), (0, -len(self.centre) % 16)])
        return np.packbits(signs, axis=1).view(np.uint16)
