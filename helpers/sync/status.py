"""Records and reports the state of syncing: the machines, what waits, and what was passed over."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import datetime

from ..base.text import counted
from ..store import cursors, shared, state

_MOST_ASIDE = 20


@dataclass(slots=True)
class Record:
    """What the store keeps about one workspace."""

    #: By origin: the machine's name, and when it last wrote, by the server's clock.
    machines: dict[str, tuple[str, float]]
    #: By the id of a message in the log, or by an entry's key: why it was passed over.
    aside: dict[str, str]
    #: Why the last round failed, if it did.
    fault: str
    #: By origin: what the machine last said of its write-ups.
    write_ups: dict[str, str]


@dataclass(frozen=True, slots=True)
class Machine:
    """One machine that writes to the log."""

    name: str
    #: When it last wrote to the log.
    heard: float
    is_this: bool

    def __str__(self) -> str:
        when = datetime.fromtimestamp(self.heard).astimezone()
        return f"{self.name}{' (this one)' * self.is_this}, last heard from {when:%Y-%m-%d %H:%M}"


@dataclass(frozen=True, slots=True)
class SyncStatus:
    """What the status shows of syncing."""

    is_on: bool = False
    machines: list[Machine] = field(default_factory=list)
    #: This machine's changes that are not in the log yet.
    unsent: int = 0
    #: Sessions that are being taken in, and those that wait for the user's word.
    coming: int = 0
    earlier: int = 0
    faults: list[str] = field(default_factory=list)
    aside: list[str] = field(default_factory=list)

    @property
    def offer(self) -> str:
        chats = counted(self.earlier, "earlier chat")
        return f"Honcho holds {chats} that this machine lacks." if self.earlier else ""

    def __str__(self) -> str:
        parts = [f"{counted(self.unsent, 'change')} to send"] if self.unsent else []
        parts += [f"{counted(self.coming, 'chat')} to take in"] if self.coming else []
        return "; ".join(["on", *parts, *self.faults]) if self.is_on else "off"


def of(db: sqlite3.Connection, places: Sequence[str], own_origin: str, held: int) -> SyncStatus:
    """Return the status of these workspaces. `held` counts the changes that wait for earlier ones."""
    found = [record(db, place) for place in places]
    heard = sorted((time, origin, name) for each in found for origin, (name, time) in each.machines.items())
    machines = {origin: Machine(name or origin, time, origin == own_origin) for time, origin, name in heard}
    return SyncStatus(
        is_on=True,
        machines=sorted(machines.values(), key=lambda machine: -machine.heard),
        unsent=held + sum(shared.count_waiting(db, place) for place in places),
        coming=sum(cursors.count(db, place, cursors.WANTED) for place in places),
        earlier=sum(cursors.count(db, place, cursors.EARLIER) for place in places),
        faults=list(dict.fromkeys(each.fault for each in found if each.fault)),
        aside=[f"change {name}, as {reason}" for each in found for name, reason in each.aside.items()],
    )


def record(db: sqlite3.Connection, place: str) -> Record:
    saved = state.get(db, f"sync:{place}") or {}
    return Record(
        saved.get("machines", {}), saved.get("aside", {}), saved.get("fault", ""), saved.get("write_ups", {})
    )


@contextmanager
def changing(db: sqlite3.Connection, place: str) -> Iterator[Record]:
    """Yield a workspace's record, and save it afterwards."""
    yield (found := record(db, place))
    state.put(db, f"sync:{place}", asdict(found) | {"aside": dict(list(found.aside.items())[-_MOST_ASIDE:])})


def has_other_machines(db: sqlite3.Connection, own_origin: Callable[[], str]) -> bool:
    return any(each != own_origin() for saved in state.under(db, "sync:") for each in saved["machines"])
