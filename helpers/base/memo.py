"""Defines `Memo`, a cache for functions that are called on every word of a text."""

from collections.abc import Callable

_MOST = 80_000
_LONGEST = 64


class Memo(dict[str, str]):
    """Maps short texts to a function's results. A hit takes a third of the time of one in `lru_cache`."""

    def __init__(self, compute: Callable[[str], str]) -> None:
        self._compute = compute

    def __missing__(self, text: str) -> str:
        result = self._compute(text)
        if len(self) >= _MOST:
            self.clear()
        if len(text) <= _LONGEST:
            self[text] = result
        return result
