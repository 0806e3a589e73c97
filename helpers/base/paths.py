"""Locates the plugin's own files, and opens its data files for their owner alone."""

import os
from pathlib import Path

PLUGIN_NAME = "honcho_memory"
# Not resolved: where the folder or usr/ is a link, the host's files lie beside the link.
PLUGIN_DIR = Path(os.path.abspath(__file__)).parents[2]


def open_private(path: str | Path, flags: int) -> int:
    """Open a data file, making it and its folder, if need be, for their owner alone."""
    flags |= os.O_CREAT | getattr(os, "O_BINARY", 0)
    try:
        return os.open(path, flags, 0o600)
    except FileNotFoundError:
        Path(path).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        return os.open(path, flags, 0o600)


def signature(path: str | Path) -> tuple[int, int, int] | None:
    """Return a value that changes when the file does, or None when it cannot be seen."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
