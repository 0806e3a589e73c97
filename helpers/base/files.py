"""Replaces and locks files that several processes share."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .paths import open_private


@contextmanager
def replacing(path: Path, *, mode: int = 0o600, durable: bool = True) -> Iterator[BinaryIO]:
    """Write a file so that a reader, or a crash, meets either the old one or the new one."""
    descriptor, draft = tempfile.mkstemp(prefix=".honcho-memory-", suffix=".tmp", dir=path.parent)
    try:
        with open(descriptor, "wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(descriptor)
        if mode != 0o600:
            os.chmod(draft, mode)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)


@contextmanager
def exclusively(path: Path, wait: float = 0) -> Iterator[bool]:
    """Yield whether a lock between processes is held for the block. It is released if its holder dies."""
    # Imported late: the embedded store must work while packages are still being installed.
    from filelock import FileLock, Timeout

    os.close(open_private(path, os.O_RDONLY))
    lock = FileLock(path, mode=0o600)
    try:
        lock.acquire(timeout=wait)
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()
