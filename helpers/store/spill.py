"""Appends every new message to a plain file, so that no hook ever waits for SQLite.

It needs no lock. The reader renames the file first; a writer that finds its file renamed
writes again; and entries that arrive twice are dropped by key.
"""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import astuple, fields
from pathlib import Path

from ..base.model import Destination, Entry, Route, Scope
from ..base.paths import open_private, signature

Record = tuple[Entry, Route | None]


class Spill:
    """The spill file of one data folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._path = str(folder / "spill.jsonl")

    def append(self, entry: Entry, route: Route | None) -> None:
        # The leading newline ends whatever a crash or a full disk left half written.
        data = b"\n" + _encode(entry, route) + b"\n"
        while True:
            file = open_private(self._path, os.O_WRONLY | os.O_APPEND)
            try:
                # A write may be partial; the next one then raises the reason.
                if os.write(file, data) == len(data) and os.path.samestat(
                    os.fstat(file), os.stat(self._path)
                ):
                    return
            except FileNotFoundError:
                continue
            finally:
                os.close(file)

    def is_empty(self) -> bool:
        _, size, _ = signature(self._path) or (0, 0, 0)
        return not size and not self._claimed()

    def claim(self) -> list[Path]:
        """Close the file to writers, and return every file that waits to be folded, oldest first."""
        claimed = self._claimed()
        # Never before an earlier file, whatever the clock does.
        number = max([time.time_ns(), *(int(path.stem.partition("-")[2]) + 1 for path in claimed)])
        with suppress(FileNotFoundError):
            os.rename(self._path, self._folder / f"spill-{number:020d}.jsonl")
        return self._claimed()

    def _claimed(self) -> list[Path]:
        return sorted(self._folder.glob(f"spill-{'[0-9]' * 20}.jsonl"))


def read(path: Path) -> Iterator[Record]:
    """Yield the records of a claimed file. A torn line was never reported as stored, and is passed over."""
    with suppress(FileNotFoundError), path.open("rb") as lines:
        for line in lines:
            try:
                yield _decode(line)
            except (ValueError, TypeError, LookupError):
                continue


def _encode(entry: Entry, route: Route | None) -> bytes:
    record = {field.name: getattr(entry, field.name) for field in fields(entry)}
    record |= {"scope": astuple(entry.scope), "data": dict(entry.data), "route": route and astuple(route)}
    return json.dumps(record).encode()


def _decode(line: bytes) -> Record:
    record = dict(json.loads(line))
    route = record.pop("route")
    entry = Entry(scope=Scope(*record.pop("scope")), **record)
    return entry, Route(Destination(*route[0]), *route[1:]) if route else None
