"""Compiles a module's patterns when they are first used. A command or a hook uses few of them."""

import re
from collections.abc import Callable
from functools import cache
from typing import cast

import regex


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Return a stand-in with the methods of `re.compile(pattern, flags)`."""
    return cast("re.Pattern[str]", _StandIn(lambda: re.compile(pattern, flags)))


def lazy_regex(pattern: str, flags: int = 0) -> "regex.Pattern[str]":
    """Return a stand-in with the methods of `regex.compile(pattern, flags)`."""
    return cast("regex.Pattern[str]", _StandIn(lambda: regex.compile(pattern, flags)))


class _StandIn:
    def __init__(self, compile: Callable[[], object]) -> None:
        self._compiled = cache(compile)

    def __getattr__(self, name: str) -> object:
        # Kept as an attribute, so that later calls cost no more than the pattern's own.
        return vars(self).setdefault(name, getattr(self._compiled(), name))
