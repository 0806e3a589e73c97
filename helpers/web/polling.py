"""Holds the slow work behind the pages. It runs on threads, and outlives the request that began it."""

import threading
from functools import lru_cache

from ..honcho_helper import Memory
from ..notes.scheduling import WriteUpStatus
from ..notes.write_ups import Estimate
from ..remote.probe import Verdict
from ..services.forget_plan import Plan
from .backlog_upload import Upload
from .jobs import Jobs
from .slow import Slow


class Background:
    """The jobs and the slow figures of one memory's pages."""

    def __init__(self, memory: Memory) -> None:
        self.jobs = Jobs(memory)
        self.upload = Upload(memory)
        self.connection = Slow[Verdict](memory.store)
        #: What it takes to write up the host's saved chats, and those that are stored.
        self.cost = Slow[Estimate](memory.store)
        self.write_ups = Slow[tuple[WriteUpStatus, Estimate]](memory.store)
        #: A write-up was begun with `welcome.begin`, and no page has shown its end yet.
        self.is_write_up_awaited = False
        self.beginning = threading.Lock()
        self.forgetting = Slow[Plan](memory.store)


@lru_cache(maxsize=1)
def background(memory: Memory) -> Background:
    """Return the work under way for this memory. A process serves the pages of one memory at a time."""
    return Background(memory)
