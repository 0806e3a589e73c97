"""What the status says of each workspace: who writes to its log, and what was passed over in it."""

import sqlite3
from dataclasses import asdict, dataclass, field

from ..store import state

_MOST_ASIDE = 20


@dataclass(slots=True)
class Record:
    #: By origin: the machine's name, and when it last wrote, by the server's clock.
    machines: dict[str, tuple[str, float]] = field(default_factory=dict)
    #: By the id of a message in the log, or by an entry's key: why it was passed over.
    aside: dict[str, str] = field(default_factory=dict)
    #: Why the last round failed, if it did.
    fault: str = ""
    #: When the sessions of machines that keep no log were last read.
    swept: float = 0


def get(db: sqlite3.Connection, place: str) -> Record:
    return Record(**state.get(db, f"sync:{place}") or {})


def put(db: sqlite3.Connection, place: str, record: Record) -> None:
    latest = dict(list(record.aside.items())[-_MOST_ASIDE:])
    state.put(db, f"sync:{place}", asdict(record) | {"aside": latest})


def has_others(db: sqlite3.Connection) -> bool:
    return any(len(record["machines"]) > 1 for record in state.under(db, "sync:"))


def set_aside(db: sqlite3.Connection, place: str, name: str, reason: str) -> None:
    record = get(db, place)
    record.aside[name] = reason
    put(db, place, record)
