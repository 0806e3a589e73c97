"""Compiles a module's patterns when they are first used. A command or a hook uses few of them."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import cast

import regex

# The characters of English, the commonest first.
_COMMON = " etaoinsrhldcumfpgwybvkxjqz"


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Return a stand-in with the methods of `re.compile(pattern, flags)`."""
    return cast("re.Pattern[str]", _StandIn(lambda: re.compile(pattern, flags)))


def lazy_regex(pattern: str, flags: int = 0) -> "regex.Pattern[str]":
    """Return a stand-in with the methods of `regex.compile(pattern, flags)`."""
    return cast("regex.Pattern[str]", _StandIn(lambda: regex.compile(pattern, flags)))


def any_of(words: Iterable[str]) -> re.Pattern[str]:
    """Return a lazy pattern that is found in a text that holds one of the words.

    It looks for the rarest character of each, and so is quicker than one search for each word.
    """
    rests: dict[str, list[str]] = {}
    for word in words:
        rarest = max(word, key=lambda each: _COMMON.find(each) if each in _COMMON else len(_COMMON))
        rests.setdefault(rarest, []).append(f"{re.escape(word.partition(rarest)[2])}(?<={re.escape(word)})")
    return lazy("|".join(f"{re.escape(rarest)}(?:{'|'.join(rest)})" for rarest, rest in rests.items()))


class _StandIn:
    def __init__(self, compile: Callable[[], object]) -> None:
        self._compiled = cache(compile)

    def __getattr__(self, name: str) -> object:
        # Kept as an attribute, so that later calls cost no more than the pattern's own.
        return vars(self).setdefault(name, getattr(self._compiled(), name))
