"""Reports what is stored, what waits for Honcho and what was spent, in figures and in words."""

from dataclasses import dataclass

from ..base.model import MESSAGE, NOTE
from ..base.text import counted, dollars
from ..intake.caller import Caller
from ..notes.scheduling import WriteUpStatus
from ..remote import addresses, probe
from ..remote.backlog import Estimate
from ..remote.delivery import hold_reason, pause_reason
from ..store import counts, erasures, outbox, usage
from ..sync.status import SyncStatus
from . import expiry
from .parts import Parts

_PROBE_SECONDS = 3.0
_MOST_LISTED = 20


@dataclass(frozen=True, slots=True)
class SetAside:
    """An upload that Honcho has refused."""

    id: str
    session: str
    reason: str


@dataclass(frozen=True)
class Flow:
    """What has gone to Honcho and come from it. This part of the status needs no request to Honcho."""

    queued: int
    uploaded: int
    #: Those that lie in a workspace which the settings no longer name. `uploaded` leaves them out.
    uploaded_elsewhere: int
    rejected: int
    deletions: int
    #: Entries that came from Honcho.
    taken: int
    set_aside: list[SetAside]
    held: list[str]
    can_move: bool
    #: What Honcho could not delete.
    remains: list[str]
    usage: list[usage.Day]
    sync: SyncStatus
    #: A line for each background job that is failing.
    failing: list[str]


@dataclass(frozen=True)
class Status(Flow):
    """All that the status shows of one memory."""

    enabled: bool
    endpoint: str
    address: str
    connection: str
    workspace: str
    user_peer: str
    agent_peer: str
    mode: str
    data: str
    messages: int
    notes: int
    #: Honcho's units of work, done and still to do; None when it could not be asked.
    processed: int | None
    processing: int | None
    cache_age: float | None
    backlog: Estimate
    monthly_cap: float
    warnings: list[str]
    write_ups: WriteUpStatus

    def rows(self) -> list[tuple[str, str]]:
        """Return labelled lines for people, without those that have nothing to say."""
        elsewhere = self.uploaded_elsewhere
        rows = [
            ("Memory", "" if self.enabled else "switched off"),
            *(("Failing", line) for line in self.failing),
            ("Endpoint", f"{self.endpoint} {self.address}".strip()),
            ("Connection", self.connection),
            ("Ids", f"workspace {self.workspace}, you {self.user_peer}, agent {self.agent_peer}"),
            ("Mode", self.mode),
            ("Stored", f"{counted(self.messages, 'message')}, {counted(self.notes, 'note')}, in {self.data}"),
            ("Queue", f"{self.queued:,} queued, {self.uploaded:,} uploaded, {self.rejected:,} set aside"),
            ("Elsewhere", f"{elsewhere:,} uploaded to an earlier workspace" if elsewhere else ""),
            ("Sync", str(self.sync) if self.address else ""),
            *(("Machine", str(machine)) for machine in self.sync.machines),
            ("Taken in", f"{counted(self.taken, 'entry', 'entries')} from Honcho" if self.taken else ""),
            ("Earlier", self.sync.offer and f"{self.sync.offer} /honcho-sync, or sync, brings them in."),
            *(("Passed by", line) for line in self.sync.aside),
            ("Processed", self._processed()),
            ("Cache", self._cache()),
            ("Deletions", f"{self.deletions:,} waiting for Honcho" if self.deletions else ""),
            ("Backlog", self.backlog.offer),
            ("Write-ups", str(self.write_ups)),
            ("This month", self._spent()),
            *(("Held", line) for line in self.held),
            *(("Set aside", f"{it.id} in {it.session or 'notes'}: {it.reason}") for it in self.set_aside),
            *(("Remains", line) for line in self.remains),
            *(("Warning", line) for line in self.warnings),
        ]
        return [(label, text) for label, text in rows if text]

    def _processed(self) -> str:
        if self.processed is None:
            return ""
        return f"Honcho has finished {counted(self.processed, 'task')}; {self.processing:,} still to do"

    def _cache(self) -> str:
        if self.cache_age is None:
            return "nothing fetched from Honcho"
        return f"fetched {counted(round(self.cache_age), 'second')} ago"

    def _spent(self) -> str:
        if not self.usage:
            return ""
        cap = f" of the {dollars(self.monthly_cap)} cap" if self.monthly_cap else ""
        changes = sum(day.change_tokens for day in self.usage)
        return (
            f"{counted(sum(day.tokens for day in self.usage), 'token')} uploaded, "
            f"{f'{changes:,} more in the log of changes, which Honcho does not count, ' if changes else ''}"
            f"{counted(sum(day.reasoning_calls for day in self.usage), 'reasoning call')}, "
            f"an estimated {dollars(sum(day.cost for day in self.usage))}{cap}"
        )


def status_of(memory: Parts, caller: Caller) -> Status:
    """Gather the status from the store, the queue and Honcho."""
    settings, destination = caller.settings, caller.destination
    verdict = None
    if destination:
        verdict = probe.check(destination.url, destination.workspace, settings.api_key, _PROBE_SECONDS)
    is_connected = verdict is not None and verdict.kind == "ok"
    profile = memory.profiles.last_good(caller, _PROBE_SECONDS)
    # The estimate comes first, as it finds out whether a new address leads to a known workspace.
    backlog, flow = memory.backlog.estimate(), flow_of(memory)
    with memory.store.reading() as db:
        kinds, due = counts.by_kind(db), expiry.due(db, memory.settings, memory.clock())
    return Status(
        **vars(flow),
        enabled=settings.enabled,
        endpoint=settings.active_endpoint,
        address=settings.address,
        connection=verdict.text if verdict else "",
        workspace=destination.workspace if destination else settings.workspace,
        user_peer=caller.peer,
        agent_peer=caller.agent_peer,
        mode=settings.mode,
        data=str(memory.store.folder),
        messages=kinds.get(MESSAGE, 0),
        notes=kinds.get(NOTE, 0),
        processed=verdict.processed if verdict and is_connected else None,
        processing=verdict.processing if verdict and is_connected else None,
        cache_age=max(0, memory.clock() - profile.fetched) if profile else None,
        # An address that does not answer may be a typing error for the one that has everything.
        backlog=Estimate() if flow.uploaded_elsewhere and not is_connected else backlog,
        monthly_cap=settings.monthly_cap,
        warnings=[*settings.warnings, *filter(None, [due.warning])],
        write_ups=memory.scheduler.status(settings),
    )


def flow_of(memory: Parts) -> Flow:
    held, sync = held_lines(memory), memory.syncing.status()
    with memory.store.reading() as db:
        elsewhere = sum(
            outbox.count(db, to, outbox.SENT)
            for to in outbox.destinations(db)
            if memory.settings.get(to.project, to.profile).address
            and not addresses.is_current(to, memory.settings)
        )
        totals = outbox.counts(db)
        return Flow(
            queued=totals.queued,
            uploaded=totals.uploaded - elsewhere,
            uploaded_elsewhere=elsewhere,
            rejected=totals.rejected,
            deletions=totals.erasures,
            taken=totals.taken,
            set_aside=[SetAside(r.key, r.session, r.detail) for r in outbox.rejected(db, _MOST_LISTED)],
            held=held,
            can_move=bool(addresses.held(db, memory.settings)),
            remains=erasures.reports(db),
            usage=usage.this_month(db, memory.clock()),
            sync=sync,
            failing=memory.failures.listed(),
        )


def held_lines(memory: Parts) -> list[str]:
    """Return a line for each queue that waits for something other than the server's return."""
    with memory.store.reading() as db:
        waiting, earlier = outbox.waiting_by_destination(db), addresses.held(db, memory.settings)
        changes = addresses.count_held_changes(db, memory.settings)
        waiting |= {old: changes[old.place] for old in earlier if old not in waiting}
        pauses = {destination: pause_reason(db, destination) for destination in waiting}
    lines = []
    for destination, count in waiting.items():
        reason = hold_reason(destination, memory.settings)
        if destination in earlier:
            reason = reason or "the settings now name another place"
            reason += "; /honcho-sync move, or sync --move, sends them there"
        place = f"{count:,} for {destination.url}, workspace {destination.workspace}"
        if reason:
            lines.append(f"{place}, as {reason}")
        elif pauses[destination]:
            lines.append(f"{place}: {pauses[destination].rstrip('.')}")
    return lines
