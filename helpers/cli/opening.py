"""Opens the memory of a data folder, for a command or for the hooks' worker, which does not load click."""

import os
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

from ..base.notices import Notice
from ..honcho_helper import Memory
from ..recall.embedding import Embedder, local_embedder
from ..settings.resolve import Settings
from ..store import boundary


def open_memory(folder: Path, show: Callable[[Notice], None], *, background: bool) -> Memory:
    """Return the memory, and put this process in its time zone."""
    boundary.require_inside(folder)
    local_model = cache(local_embedder)

    def embedder_for(settings: Settings) -> Embedder | None:
        # A host's store is indexed with the host's model, which only the host can run.
        return None if settings.embeddings == "off" or memory.settings.usr else local_model()

    memory: Memory = Memory(folder, show, embedder_for=embedder_for, background=background)
    # As the host does in its own process.
    if (zone := memory.settings.time_zone()) and hasattr(time, "tzset"):
        os.environ["TZ"] = zone
        time.tzset()
    return memory
