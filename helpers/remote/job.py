"""Defines `Job`, the base of an upload and of an erasure."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass

from ..base.eventlog import EventLog
from ..base.notices import Notices
from ..settings.resolve import Settings
from ..store import usage
from ..store.outbox import Row
from ..store.store import Store
from .links import Link

#: How long the server may still be working on a request that it has not answered.
SETTLE = 15.0


@dataclass(frozen=True)
class Job:
    """One turn of one lane of the outbox, whose first waiting row is `head`."""

    store: Store
    notices: Notices
    log: EventLog
    clock: Callable[[], float]
    head: Row
    link: Link
    settings: Settings

    def _charge(self, db: sqlite3.Connection, token_count: int) -> None:
        usage.add(db, self.clock(), usage.TOKENS, token_count, self.settings.price_of(token_count))
