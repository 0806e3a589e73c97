"""Locks between processes. The system releases them when their holder dies."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..base.paths import open_private


@contextmanager
def exclusively(path: Path, wait: float = 0) -> Iterator[bool]:
    """Try to hold the lock for the block; yields whether it is held."""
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
