"""Decides when to sync, and with which workspaces."""

import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from ..base.errors import BadInput, Problem
from ..base.files import exclusively
from ..base.model import OWNER
from ..base.notices import Notices
from ..base.progress import Report, Watch, unwatched
from ..base.text import counted
from ..base.worker import Failures
from ..intake.caller import Caller
from ..remote import addresses
from ..remote.delivery import hold_reason, link_to
from ..remote.errors import RemoteError
from ..remote.links import Circuit, Links, seconds_until
from ..settings.source import SettingsSource
from ..store import cursors, outbox
from ..store.errors import StoreError
from ..store.store import Store
from ..transfer.run import Run, Stopped, Tally, callers
from . import outgoing, rounds, status
from .rounds import Depth
from .workspace import Workspace

_LOCK_RETRY = 5.0
_LOCK_WAIT = 120.0


@dataclass(eq=False)
class Sync:
    """Runs the rounds of syncing, in the background or on request."""

    store: Store
    source: SettingsSource
    links: Links
    notices: Notices
    failures: Failures
    clock: Callable[[], float]
    wake: Callable[[], None]
    is_companion: Callable[[str], bool]

    def __post_init__(self) -> None:
        self._circuits: dict[str, Circuit] = defaultdict(Circuit)
        self._stopped = threading.Event()
        self._looked = 0.0
        self._depth = Depth.LOOK

    def look(self, unless_within: float = 0) -> bool:
        """Have the next step take in what other machines changed. Return False if one has just done so."""
        if abs(self.clock() - self._looked) < unless_within:
            return False
        self._looked, self._depth = self.clock(), Depth.LOOK
        if not unless_within:
            self._circuits.clear()
        return True

    def step(self) -> float | None:
        """Do the worker's next round. Return the seconds until another is due, or None."""
        run = self._run(None, lambda fault: self.notices.show_once("sync", fault, fault), unwatched)
        if not (spaces := self._workspaces(run, self._stopped.wait)):
            self.failures.clear("exchange")
            return None
        outgoing.place_new(self.store, self.source)
        depth, self._depth = self._depth, Depth.SEND
        if not (spaces := [space for space in spaces if (depth and space.is_active) or rounds.is_due(space)]):
            return None
        with exclusively(self.store.folder / addresses.SYNC_LOCK) as held:
            if not held:
                self._depth = max(depth, self._depth)
                return _LOCK_RETRY
            for space in spaces:
                if not self._back_off(space):
                    self._attempt(space, depth)
        self._finish(run.tally)
        if offer := self.status().offer:
            text = f"{offer} /honcho-sync, or the dashboard, brings them in."
            self.notices.show_once("earlier", "offered", text, "info")
        # A look that failed is not repeated, so that an idle host stays silent.
        return min((self._back_off(space) for space in spaces if rounds.is_due(space)), default=None)

    def now(
        self, report: Report, watch: Watch, pause: Callable[[float], None], caller: Caller | None = None
    ) -> Tally:
        """Sync everything, on this thread. `report` is given what failed."""
        self._sync_all(run := self._run(caller, report, watch), pause, Depth.ALL)
        return run.tally

    def pull(self, run: Run, pause: Callable[[float], None]) -> None:
        """Read every workspace again from its start, with what other tools wrote."""
        if not self._sync_all(run, pause, Depth.AGAIN):
            raise BadInput("Nothing was pulled: Honcho is not in use. Set HONCHO_URL or HONCHO_API_KEY.")

    def status(self) -> status.SyncStatus:
        spaces = self._workspaces(self._run(None, lambda fault: None, unwatched), self._stopped.wait)
        if not (places := [space.place for space in spaces if space.is_active]):
            return status.SyncStatus()
        with suppress(StoreError):
            outgoing.place_new(self.store, self.source)
        origin = self.store.identity(self.clock()).origin
        with self.store.reading() as db:
            return status.of(db, places, origin, sum(addresses.count_held_changes(db, self.source).values()))

    def stop(self) -> None:
        self._stopped.set()

    def _sync_all(self, run: Run, pause: Callable[[float], None], depth: Depth) -> bool:
        spaces = [
            space
            for space in self._workspaces(run, pause)
            if space.is_active
            or rounds.is_due(space)
            or (depth == Depth.AGAIN and space.caller.destination == space.destination)
        ]
        if not spaces:
            return False
        self.store.fold()
        with exclusively(self.store.folder / addresses.SYNC_LOCK, _LOCK_WAIT) as held:
            if not held:
                raise Problem("Another process is still syncing. It goes on; status shows how far it is.")
            try:
                for space in spaces:
                    writes = space.link.writes
                    fault = writes.error if seconds_until(writes.retry_at, self.clock()) else None
                    if fault := fault or self._attempt(space, depth):
                        again = "pull" if depth == Depth.AGAIN else "sync"
                        place = f"Workspace {space.destination.workspace}"
                        run.fault(f"{place}: {fault} What came before is stored; {again} again for the rest.")
            except Stopped:
                # The background would go on with it.
                with self.store.writing() as db:
                    for space in spaces:
                        cursors.change_state(db, space.place, cursors.WANTED, cursors.EARLIER)
                raise
            finally:
                self._finish(run.tally)
        return True

    def _back_off(self, space: Workspace) -> float:
        circuits = (self._circuits[space.place], space.link.writes)
        return max(seconds_until(circuit.retry_at, self.clock()) for circuit in circuits)

    def _attempt(self, space: Workspace, depth: Depth) -> RemoteError | None:
        fault: RemoteError | None = None
        before = self.store.read(status.record, space.place)
        circuit = self._circuits[space.place]
        try:
            rounds.carry_out(space, depth)
            circuit.reset()
            self.failures.clear("exchange")
        except RemoteError as error:
            circuit.failed(fault := error, self.clock())
            if circuit.keeps_failing:
                self.failures.record("exchange", Problem(str(error)), notify=not space.link.writes.error)
        after = self.store.read(status.record, space.place)
        if after.fault != str(fault or "") and not self._stopped.is_set():
            with self.store.writing() as db, status.changing(db, space.place) as record:
                record.fault = str(fault or "")
        if new := [reason for name, reason in after.aside.items() if name not in before.aside]:
            text = f"Sync has passed over {counted(len(new), 'change')}, as {new[0]}. The status lists them."
            self.notices.show_once("sync-aside", new[0], text)
        return fault

    def _finish(self, tally: Tally) -> None:
        if tally.has_news:
            self.store.scrub()
            self.wake()

    def _run(self, caller: Caller | None, report: Report, watch: Watch) -> Run:
        everywhere = callers(self.source, self.notices, self.is_companion)

        def caller_in(sender: str, project: str, profile: str) -> Caller:
            found = everywhere(sender, project, profile)
            is_on = found.settings.sync
            return found if is_on else replace(found, settings=replace(found.settings, enabled=False))

        return Run(self.store, caller or everywhere(OWNER, "", ""), self.clock(), report, watch, caller_in)

    def _workspaces(self, run: Run, pause: Callable[[float], object]) -> list[Workspace]:
        """Return each workspace once: those that the settings name, and then those that they once named."""
        projects = dict.fromkeys(["", run.caller.scope.project, *self.source.projects()])
        owners = [run.caller_in(OWNER, project, "") for project in projects]
        if not any(owner.destination for owner in owners):
            return []
        used = self.store.read(outbox.destinations)
        earlier = [(run.caller_in(OWNER, each.project, each.profile), each) for each in used]
        named = [(owner, owner.destination) for owner in (*owners, *(owner for owner, _ in earlier))]
        found: dict[str, Workspace] = {}
        for owner, to in (*named, *earlier):
            is_active = owner.destination == to and owner.settings.enabled and owner.settings.sync
            if not to or (to.place in found and found[to.place].is_active >= is_active):
                continue
            if not hold_reason(to, self.source):
                link = link_to(to, owner.settings, self.links)
                found[to.place] = Workspace(self.source, run, owner, to, link, self.clock, pause, is_active)
        return sorted(found.values(), key=lambda space: not space.is_active)
