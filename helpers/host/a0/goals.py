"""Reads the goal that the host's /goal has set for a chat."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from .runtime import host_module


@cache
def reader() -> Callable[[str], dict[str, Any] | None] | None:
    """Return the host's `get_goal`, or None if it has no goals. Before v2.6 it is in the second module."""
    for name in ("plugins._goal.tools.goal", "plugins._goal.helpers.goals"):
        with suppress(ImportError):
            return getattr(host_module(name), "get_goal", None)
    return None
