"""Decides when to sync with which workspaces, and says how they stand."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from ..base.errors import BadInput, Problem
from ..base.model import OWNER
from ..base.notices import Notices
from ..base.text import counted
from ..intake.caller import Caller
from ..remote.delivery import hold_reason, link_to
from ..remote.errors import RemoteError
from ..remote.health import Circuit, wait_until
from ..remote.links import Links
from ..settings.source import SettingsSource
from ..store import cursors, outbox, shared
from ..store.cursors import EARLIER, WANTED
from ..store.locks import exclusively
from ..store.store import Store
from ..transfer.run import Report, Run, Stopped, Tally, Watch, callers, unwatched
from . import departures, records
from .channel import Channel
from .rounds import Depth, Round

_LOCK_RETRY = 5.0
_LOCK_WAIT = 120.0


@dataclass(frozen=True, slots=True)
class Machine:
    name: str
    #: When it last wrote to the log.
    heard: float
    is_this: bool

    def __str__(self) -> str:
        when = datetime.fromtimestamp(self.heard).astimezone()
        return f"{self.name}{' (this one)' * self.is_this}, last heard from {when:%Y-%m-%d %H:%M}"


@dataclass(frozen=True, slots=True)
class Standing:
    is_on: bool = False
    machines: list[Machine] = field(default_factory=list)
    #: This machine's changes that the others have not been told.
    untold: int = 0
    #: Sessions that are being taken in, and those that wait for the user's word.
    coming: int = 0
    earlier: int = 0
    faults: list[str] = field(default_factory=list)
    aside: list[str] = field(default_factory=list)

    @property
    def offer(self) -> str:
        return (
            f"Honcho holds {counted(self.earlier, 'earlier chat')} that this machine lacks."
            if self.earlier
            else ""
        )

    def __str__(self) -> str:
        parts = [f"{counted(self.untold, 'change')} to send"] if self.untold else []
        parts += [f"{counted(self.coming, 'chat')} to take in"] if self.coming else []
        return "; ".join(["on", *parts, *self.faults]) if self.is_on else "off"


class Sync:
    def __init__(
        self,
        store: Store,
        source: SettingsSource,
        links: Links,
        notices: Notices,
        clock: Callable[[], float],
        wake: Callable[[], None],
        is_companion: Callable[[str], bool],
    ) -> None:
        self._store = store
        self._source = source
        self._links = links
        self._notices = notices
        self._clock = clock
        self._wake = wake
        self._is_companion = is_companion
        self._circuits: dict[str, Circuit] = defaultdict(Circuit)
        self._stopped = threading.Event()
        self._looked = 0.0
        self._depth = Depth.LOOK

    def look(self, unless_within: float = 0) -> bool:
        """Have the next step take in what other machines changed. False if one has just done so."""
        if abs(self._clock() - self._looked) < unless_within:
            return False
        self._looked, self._depth = self._clock(), Depth.LOOK
        if not unless_within:
            self._circuits.clear()
        return True

    def step(self) -> float | None:
        """For the worker. Returns the seconds until it is due again, or None."""
        run = self._run(None, lambda fault: self._notices.trouble("sync", fault, fault), unwatched)
        if not (channels := self._channels(run, self._pause)):
            return None
        departures.place_new(self._store, self._source)
        depth, self._depth = self._depth, Depth.TELL
        if not (
            rounds := [(c, r) for c in channels if (r := Round(c, depth)).is_due() or (depth and c.is_open)]
        ):
            return None
        with exclusively(self._store.folder / "sync.lock") as held:
            if not held:
                self._depth = max(depth, self._depth)
                return _LOCK_RETRY
            waits = [self._serve(*pair) for pair in rounds]
        self._conclude(run.tally)
        if offer := self.standing().offer:
            text = f"{offer} /honcho-sync, or the dashboard, brings them in."
            self._notices.trouble("earlier", "offered", text, "info")
        return min((wait for wait in waits if wait is not None), default=None)

    def now(
        self, report: Report, watch: Watch, pause: Callable[[float], None], caller: Caller | None = None
    ) -> Tally:
        """Everything, on this thread. `report` is given what failed."""
        run = self._run(caller, report, watch)
        self._carry_out(run, pause, Depth.ALL)
        return run.tally

    def pull(self, run: Run, pause: Callable[[float], None]) -> None:
        if not self._carry_out(run, pause, Depth.AGAIN):
            raise BadInput("Nothing was pulled: Honcho is not in use. Set HONCHO_URL or HONCHO_API_KEY.")

    def standing(self) -> Standing:
        channels = self._channels(self._run(None, lambda fault: None, unwatched), self._pause)
        if not (places := [channel.place for channel in channels if channel.is_open]):
            return Standing()
        own = self._store.identity(self._clock())
        with self._store.reading() as db:
            found = [records.get(db, place) for place in places]
            untold = sum(shared.count_waiting(db, place) for place in places)
            coming, earlier = (
                sum(cursors.count(db, at, state) for at in places) for state in (WANTED, EARLIER)
            )
        heard = sorted(
            (time, origin, name) for each in found for origin, (name, time) in each.machines.items()
        )
        machines = {
            origin: Machine(name or origin, time, origin == own.origin) for time, origin, name in heard
        }
        aside = [f"change {name}, as {reason}" for each in found for name, reason in each.aside.items()]
        faults = list(dict.fromkeys(each.fault for each in found if each.fault))
        latest_first = sorted(machines.values(), key=lambda machine: -machine.heard)
        return Standing(True, latest_first, untold, coming, earlier, faults, aside)

    def stop(self) -> None:
        self._stopped.set()

    def _carry_out(self, run: Run, pause: Callable[[float], None], depth: Depth) -> bool:
        channels = [
            channel
            for channel in self._channels(run, pause)
            if channel.is_open
            or Round(channel, depth).is_due()
            or (depth == Depth.AGAIN and channel.caller.destination == channel.destination)
        ]
        if not channels:
            return False
        self._store.fold()
        with exclusively(self._store.folder / "sync.lock", _LOCK_WAIT) as held:
            if not held:
                raise Problem(
                    "Another process is still syncing. It goes on by itself; status shows how far it is."
                )
            try:
                for channel in channels:
                    writes = channel.link.writes
                    fault = writes.error if wait_until(writes.retry_at, self._clock()) else None
                    if fault := fault or self._attempt(channel, Round(channel, depth)):
                        again = "pull" if depth == Depth.AGAIN else "sync"
                        place = f"Workspace {channel.destination.workspace}"
                        run.fault(f"{place}: {fault} What came before is stored; {again} again for the rest.")
            except Stopped:
                # The background would go on with it.
                with self._store.writing() as db:
                    for channel in channels:
                        cursors.turn(db, channel.place, WANTED, EARLIER)
                raise
            finally:
                self._conclude(run.tally)
        return True

    def _serve(self, channel: Channel, work: Round) -> float | None:
        circuit = self._circuits[channel.place]
        times = (circuit.retry_at, channel.link.writes.retry_at)
        if not (wait := max(wait_until(time, self._clock()) for time in times)):
            self._attempt(channel, work)
            wait = wait_until(circuit.retry_at, self._clock())
        # A look that failed is not repeated, so that an idle host stays silent.
        return wait if work.is_due() else None

    def _attempt(self, channel: Channel, work: Round) -> RemoteError | None:
        fault: RemoteError | None = None
        with self._store.reading() as db:
            before = records.get(db, channel.place)
        try:
            work.carry_out()
            self._circuits[channel.place].reset()
        except RemoteError as error:
            self._circuits[channel.place].failed(fault := error, self._clock())
        if before.fault != str(fault or "") and not self._stopped.is_set():
            with self._store.writing() as db:
                records.put(
                    db, channel.place, replace(records.get(db, channel.place), fault=str(fault or ""))
                )
        with self._store.reading() as db:
            aside = records.get(db, channel.place).aside
        if new := [reason for name, reason in aside.items() if name not in before.aside]:
            text = f"Sync has passed over {counted(len(new), 'change')}, as {new[0]}. The status lists them."
            self._notices.trouble("sync-aside", new[0], text)
        return fault

    def _conclude(self, tally: Tally) -> None:
        if tally.has_news:
            self._store.scrub()
            self._wake()

    def _pause(self, seconds: float) -> None:
        self._stopped.wait(seconds)

    def _run(self, caller: Caller | None, report: Report, watch: Watch) -> Run:
        everywhere = callers(self._source, self._notices, self._is_companion)

        def caller_in(sender: str, project: str, profile: str) -> Caller:
            found = everywhere(sender, project, profile)
            return (
                found
                if found.settings.sync
                else replace(found, settings=replace(found.settings, enabled=False))
            )

        return Run(caller or everywhere(OWNER, "", ""), self._clock(), report, watch, caller_in)

    def _channels(self, run: Run, pause: Callable[[float], None]) -> list[Channel]:
        """Each workspace once: those that the settings name, and then those that they once named."""
        found: dict[str, Channel] = {}
        for channel in sorted(self._candidates(run, pause), key=lambda channel: not channel.is_open):
            found.setdefault(channel.place, channel)
        return list(found.values())

    def _candidates(self, run: Run, pause: Callable[[float], None]) -> Iterator[Channel]:
        projects = dict.fromkeys(["", run.caller.scope.project, *self._source.projects()])
        owners = [run.caller_in(OWNER, project, "") for project in projects]
        if not any(owner.destination for owner in owners):
            return
        with self._store.reading() as db:
            used = outbox.destinations(db)
        earlier = [(run.caller_in(OWNER, each.project, each.profile), each) for each in used]
        named = [(owner, owner.destination) for owner in (*owners, *(owner for owner, _ in earlier))]
        for owner, destination in (*named, *earlier):
            if destination and not hold_reason(destination, self._source):
                is_open = owner.destination == destination and owner.settings.enabled and owner.settings.sync
                link = link_to(destination, owner.settings, self._links)
                yield Channel(
                    self._store, self._source, run, owner, destination, link, self._clock, pause, is_open
                )
