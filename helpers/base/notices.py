"""Tells the user about a change of state, once per change."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Level = Literal["info", "success", "warning", "error"]


@dataclass(frozen=True, slots=True)
class Notice:
    """A message for the user, which the host shows as a notification."""

    level: Level
    text: str


class Notices:
    """Shows notices, and remembers each topic's state so that none is shown twice."""

    def __init__(self, show: Callable[[Notice], None]) -> None:
        self._show = show
        self._states: dict[str, str] = {}
        self._lock = threading.Lock()

    def show_once(self, topic: str, state: str, text: str, level: Level = "warning") -> None:
        """Show `text` unless `topic` is already known to be in `state`."""
        with self._lock:
            changed = self._states.get(topic) != state
            self._states[topic] = state
        if changed:
            self._show(Notice(level, text))

    def is_open(self, topic: str) -> bool:
        """Return whether something was shown on the topic, and has not been resolved since."""
        return topic in self._states

    def resolve(self, topic: str, text: str = "") -> None:
        """Close the topic, so that it can be shown again. If it was open, show `text` as good news."""
        with self._lock:
            was_open = self._states.pop(topic, None) is not None
        if was_open and text:
            self._show(Notice("success", text))
