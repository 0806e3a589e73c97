"""Writes the debug log, one JSON object a line. Callers pass counts, ids and kinds, never text or keys."""

import json
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

from .paths import open_private, signature

_MOST_BYTES = 1_000_000
_OLD_FILES = 2


class EventLog:
    """The debug log of one data folder, which rotates itself."""

    def __init__(self, folder: Path, is_on: Callable[[], bool]) -> None:
        self.path = folder / "debug.log"
        self._is_on = is_on
        self._lock = threading.Lock()

    def write(self, event: str, **fields: str | float | bool) -> None:
        if not self._is_on():
            return
        stamp = datetime.now(UTC).isoformat(timespec="milliseconds")
        line = json.dumps({"time": stamp, "event": event, **fields}) + "\n"
        # Opened for each line, as the host and the command line both write and either may rotate.
        with self._lock, suppress(OSError):
            with open(open_private(self.path, os.O_WRONLY | os.O_APPEND), "a", encoding="utf-8") as file:
                file.write(line)
                is_full = file.tell() > _MOST_BYTES
            if is_full:
                self._rotate()

    def follow(self, pause: Callable[[float], None] = time.sleep) -> Iterator[str]:
        """Yield the log's lines so far, then each new one, through rotations."""
        while True:
            if not self.path.exists():
                pause(0.3)
                continue
            with self.path.open(encoding="utf-8", errors="replace") as file:
                while (current := signature(self.path)) and current[2] == os.fstat(file.fileno()).st_ino:
                    yield from file
                    pause(0.3)
                yield from file

    def _rotate(self) -> None:
        paths = [self.path, *(self.path.with_suffix(f".log.{n}") for n in range(1, _OLD_FILES + 1))]
        for newer, older in reversed(list(pairwise(paths))):
            with suppress(FileNotFoundError):
                newer.replace(older)
