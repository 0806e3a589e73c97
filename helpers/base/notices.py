"""Tells the user about a change of state, once per change."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Level = Literal["info", "success", "warning", "error"]


@dataclass(frozen=True, slots=True)
class Notice:
    level: Level
    text: str


class Notices:
    def __init__(self, show: Callable[[Notice], None]) -> None:
        self._show = show
        self._states: dict[str, str] = {}
        self._lock = threading.Lock()

    def trouble(self, topic: str, state: str, text: str, level: Level = "warning") -> None:
        """Say `text` unless `topic` is already known to be in `state`."""
        with self._lock:
            changed = self._states.get(topic) != state
            self._states[topic] = state
        if changed:
            self._show(Notice(level, text))

    def is_troubled(self, topic: str) -> bool:
        return topic in self._states

    def well(self, topic: str, text: str = "") -> None:
        """End the trouble with `topic`, and say `text` if there was any."""
        with self._lock:
            was_troubled = self._states.pop(topic, None) is not None
        if was_troubled and text:
            self._show(Notice("success", text))
