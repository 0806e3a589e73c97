"""One bit for each dimension of the stored vectors, kept in memory to tell which are worth reading."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..store.index import PARTITION_MASK

_ONES = np.unpackbits(np.arange(2**16, dtype=np.uint16).view(np.uint8)).reshape(-1, 16).sum(1, np.uint8)


@dataclass(frozen=True, slots=True)
class Sketch:
    """It stands for every vector up to passage `top`, and may hold some that are gone."""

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
        """`ids` come after `top`, in order."""
        bits = np.concatenate([self.bits, self._packed(vectors).T], axis=1)
        return Sketch(self.epoch, ids[-1], np.append(self.ids, ids), bits, self.centre)

    def nearest(self, vector: NDArray[np.float32], shelves: Iterable[int], count: int) -> list[int]:
        among = np.flatnonzero(np.isin(self.ids & PARTITION_MASK, list(shelves)))
        if len(among) > count:
            # Picking a few out first saves time, and picking nearly all does not.
            is_few = len(among) < len(self.ids) / 4
            bits = self.bits[:, among] if is_few else self.bits
            distances = np.zeros(bits.shape[1], np.uint16)
            for row, word in zip(bits, self._packed(vector[None])[0], strict=True):
                distances += _ONES.take(row ^ word)
            among = among[np.argpartition(distances if is_few else distances[among], count)[:count]]
        found: list[int] = self.ids[among].tolist()
        return found

    def _packed(self, vectors: NDArray[np.float32]) -> NDArray[np.uint16]:
        signs = np.pad(vectors > self.centre, [(0, 0), (0, -len(self.centre) % 16)])
        return np.packbits(signs, axis=1).view(np.uint16)
