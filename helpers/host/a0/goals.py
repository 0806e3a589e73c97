"""The host's /goal."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from .runtime import host_module


@cache
def reader() -> Callable[[str], dict[str, Any] | None] | None:
    """None in a host without goals. Before v2.6 they are in the second module."""
    for name in ("plugins._goal.tools.goal", "plugins._goal.helpers.goals"):
        with suppress(ImportError):
            return getattr(host_module(name), "get_goal", None)
    return None
