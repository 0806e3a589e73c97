"""Works through the outbox: decides which lanes may go, and tells the user when that changes."""

import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass

from ..base.errors import Problem
from ..base.eventlog import EventLog
from ..base.files import exclusively
from ..base.model import Destination
from ..base.notices import Notices
from ..base.text import counted
from ..base.worker import Failures
from ..intake.caller import key_mark
from ..settings.resolve import CLOUD_URL, Settings
from ..settings.source import SettingsSource
from ..store import erasures, outbox, state
from ..store.outbox import Lane, Row
from ..store.store import Store
from . import addresses, errors
from .erasure import Erasure
from .errors import CapReached, RemoteError
from .links import Circuit, Link, Links, seconds_until
from .uploads import Bisection, Upload

#: Starts the state keys that hold why a workspace has asked to wait.
_PAUSED = "paused:"
_LOCK_RETRY = 2.0
_CAP_RETRY = 3600.0
_SAME_OUTAGE = (errors.UNREACHABLE, errors.TIMEOUT, errors.GARBLED, errors.OVERLOADED, errors.REFUSED)


def hold_reason(destination: Destination, source: SettingsSource) -> str:
    """Return why nothing may go to a destination under today's settings, or "" if it may."""
    settings = source.get(destination.project, destination.profile)
    if not source.is_switched_on(destination.project, destination.profile):
        return "the plugin is switched off"
    if not settings.address:
        return "the settings send nothing to Honcho"
    if _key_for(destination, settings) is None:
        return "the address and the key have changed since"
    return ""


def link_to(destination: Destination, settings: Settings, links: Links) -> Link:
    return links.get(destination.url, destination.workspace, _key_for(destination, settings) or "")


def pause_reason(db: sqlite3.Connection, destination: Destination) -> str:
    """Return what Honcho last answered there, if that was to wait."""
    return str(state.get(db, _PAUSED + destination.place) or "")


def _key_for(destination: Destination, settings: Settings) -> str | None:
    """Return the key to send, or None. It goes only to its own address, or to one it was used with."""
    if destination.url == CLOUD_URL != settings.address and not settings.has_cloud_key:
        # Earlier versions queued for the cloud with any key that had no address.
        return None
    if destination.url == settings.address or destination.key_mark == key_mark(settings.api_key):
        return settings.api_key
    return None if destination.key_mark else ""


@dataclass(eq=False)
class Delivery:
    """Sends what waits in the outbox, one turn of each lane at a time."""

    store: Store
    source: SettingsSource
    links: Links
    notices: Notices
    failures: Failures
    log: EventLog
    clock: Callable[[], float]

    def __post_init__(self) -> None:
        self._bisections: dict[Lane, Bisection] = {}
        self._stopped = False

    def step(self) -> float | None:
        """Give each lane one turn. Returns the seconds until one can go on, or None if none can."""
        addresses.recognise_new_address(self.store, self.source, self.links)
        if self.store.read(erasures.unfinished):
            self.store.write(erasures.queue_unfinished)
        if not self.store.read(outbox.heads):
            self._note_failures([])
            return None
        # Held for a round only, so that the host and the command line take turns.
        with exclusively(self.store.folder / "delivery.lock") as held:
            if not held:
                return _LOCK_RETRY
            addresses.move(self.store, self.source, unused_only=True)
            waits = [self._serve(head) for head in self.store.read(outbox.heads) if not self._stopped]
        heads = self.store.read(outbox.heads)
        self._note_failures(heads)
        if not heads:
            # Another round would send the next request without its answer.
            return None
        return min((wait for wait in waits if wait is not None), default=None)

    def drain(self, seconds: float, pause: Callable[[float], None] = time.sleep) -> None:
        """Deliver until nothing waits, or nothing more can be done within `seconds`."""
        end = self.clock() + seconds
        while (wait := self.step()) is not None and self.clock() + wait <= end:
            if not self.store.read(outbox.counts).waiting:
                return
            pause(wait)

    def stop(self) -> None:
        self._stopped = True

    def _note_failures(self, heads: list[Row]) -> None:
        """Record that delivery keeps failing, or clear that once no waiting lane has a fault."""
        has_fault = False
        for head in heads:
            if hold_reason(to := head.destination, self.source):
                continue
            link = link_to(to, self.source.get(to.project, to.profile), self.links)
            circuit = link.writes if link.writes.error else link.stalled.get(head.session, link.writes)
            has_fault = has_fault or circuit.error is not None
            if circuit.keeps_failing:
                # A fault of the whole server has had its notice.
                fault = Problem(f"{circuit.error} What waits is kept, and is sent again.")
                self.failures.record("delivery", fault, notify=circuit is not link.writes)
                return
        if not has_fault:
            self.failures.clear("delivery")

    def _serve(self, head: Row) -> float | None:
        """Give one lane its turn. Return the seconds until its next, or None if the settings hold it."""
        destination, lane = head.destination, head.lane
        if hold_reason(destination, self.source):
            return None
        settings = self.source.get(destination.project, destination.profile)
        link = link_to(destination, settings, self.links)
        stalled = link.stalled.get(head.session, Circuit())
        times = (head.due, link.writes.retry_at, link.rate_limit.free_at, stalled.retry_at)
        if wait := max(seconds_until(time, self.clock()) for time in times):
            return wait
        try:
            addresses.identify(self.store, destination, link.writer())
            if addresses.unmerged(self.store, self.source):
                # What waits under the old address goes first.
                return _LOCK_RETRY
            job = (self.store, self.notices, self.log, self.clock, head, link, settings)
            is_healthy = (Upload(*job, self._bisections) if head.key else Erasure(*job)).run()
        except CapReached as cap:
            self.notices.show_once("cap", "reached", f"{cap} {self._waiting(link)}")
            # Deleting is free, and what the cap holds back has not arrived.
            order = next((row for row in self.store.read(outbox.orders) if row.lane == lane), None)
            return self._serve(order) if order else _CAP_RETRY
        except RemoteError as error:
            if not self._stopped:
                self._failed(head, link, error)
            return 0
        if is_healthy or (link.writes.error and not self._count_waiting(link)):
            link.stalled.pop(head.session, None)
            self._recovered(link)
        return 0

    def _failed(self, head: Row, link: Link, error: RemoteError) -> None:
        action, session = head.action, head.session
        self.log.write("failed", action=action, session=session, kind=error.kind, status=error.status)
        # A session that is being deleted answers 404, and a conclusion needs Honcho's model provider.
        is_refused = error.kind == errors.REFUSED
        if error.kind == errors.MISSING or (is_refused and action != outbox.ADD_MESSAGE):
            link.stalled.setdefault(session, Circuit()).failed(error, self.clock())
            return
        link.writes.failed(error, self.clock())
        if error.kind == errors.RATE_LIMITED and link.writes.failures < 3:
            return
        what = f"Honcho is down (HTTP {error.status})." if is_refused else str(error)
        destination, topic = head.destination, link.url
        is_isolated = link.workspace != self.source.get(destination.project, destination.profile).workspace
        is_in_use = addresses.is_current(destination, self.source)
        if error.kind == errors.KEY_REFUSED and is_isolated and is_in_use:
            topic = _PAUSED + link.place
            what = (
                f"The key does not cover {link.workspace}, the workspace of the isolated project "
                f"“{destination.project}”. Give that project a HONCHO_API_KEY for it in its own secrets, or "
                "set its endpoint to embedded."
            )
        if error.kind in (*errors.NEED_THE_USER, errors.RATE_LIMITED):
            self.store.write(state.put, _PAUSED + link.place, what)
        kind = "down" if error.kind in _SAME_OUTAGE else error.kind
        waiting = self._waiting(link, link.workspace if topic != link.url else "")
        self.notices.show_once(topic, kind, f"{what} {waiting} Embedded memory goes on.")

    def _recovered(self, link: Link) -> None:
        self.notices.resolve("cap")
        self.notices.resolve(paused := _PAUSED + link.place)
        if self.store.read(state.get, paused):
            self.store.write(state.put, paused, "")
        if link.writes.error:
            link.reads.reset()
        link.writes.reset()
        is_mended = not self.links.any_failing(link.url, besides=link.workspace)
        if is_mended and self.notices.is_open(link.url):
            left = self._count_waiting(link)
            rest = f"Delivering the {left:,} still waiting." if left else "Nothing is waiting any more."
            self.notices.resolve(link.url, f"Honcho works again. {rest}")

    def _waiting(self, link: Link, workspace: str = "") -> str:
        return f"Waiting, and not lost: {counted(self._count_waiting(link, workspace), 'message')}."

    def _count_waiting(self, link: Link, workspace: str = "") -> int:
        waiting = self.store.read(outbox.waiting_by_destination).items()
        return sum(count for to, count in waiting if to.url == link.url and workspace in ("", to.workspace))
