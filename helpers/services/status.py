"""What memory holds and owes, in figures and in words."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..base.model import MESSAGE, NOTE
from ..base.text import counted
from ..entries.chat_notes import ChatNotes
from ..intake.caller import Caller
from ..remote import erasure, probe, strays
from ..remote.backlog import Backlog, Estimate, dollars
from ..remote.delivery import hold_reason, pause_reason
from ..remote.profiles import Profiles
from ..settings.source import SettingsSource
from ..store import inventory, outbox, usage
from ..store.store import Store
from ..sync.sync import Standing, Sync
from . import expiry

_PROBE_SECONDS = 3.0
_MOST_LISTED = 20


@dataclass(frozen=True, slots=True)
class SetAside:
    id: str
    session: str
    reason: str


@dataclass(frozen=True, slots=True)
class Status:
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
    queued: int
    uploaded: int
    rejected: int
    deletions: int
    #: Honcho's units of work, done and still to do; None when it could not be asked.
    processed: int | None
    processing: int | None
    cache_age: float | None
    backlog: Estimate
    usage: list[usage.Day]
    monthly_cap: float
    set_aside: list[SetAside]
    held: list[str]
    remains: list[str]
    warnings: list[str]
    #: Today's calls to the utility model for chat notes, and the most allowed; 0 when they are off.
    chat_note_calls: int = 0
    chat_note_cap: int = 0
    #: Entries that came from Honcho.
    taken: int = 0
    sync: Standing = field(default_factory=Standing)

    def rows(self) -> list[tuple[str, str]]:
        """Labelled lines for people; those with nothing to say are left out."""
        rows = [
            ("Memory", "" if self.enabled else "switched off"),
            ("Endpoint", f"{self.endpoint} {self.address}".strip()),
            ("Connection", self.connection),
            ("Ids", f"workspace {self.workspace}, you {self.user_peer}, agent {self.agent_peer}"),
            ("Mode", self.mode),
            ("Stored", f"{counted(self.messages, 'message')}, {counted(self.notes, 'note')}, in {self.data}"),
            ("Queue", f"{self.queued:,} queued, {self.uploaded:,} uploaded, {self.rejected:,} set aside"),
            ("Sync", str(self.sync) if self.address else ""),
            *(("Machine", str(machine)) for machine in self.sync.machines),
            ("Taken in", f"{counted(self.taken, 'entry', 'entries')} from Honcho" if self.taken else ""),
            ("Earlier", self.sync.offer and f"{self.sync.offer} /honcho-sync, or sync, brings them in."),
            *(("Passed by", line) for line in self.sync.aside),
            ("Processed", self._processed()),
            ("Cache", self._cache()),
            ("Deletions", f"{self.deletions:,} waiting for Honcho" if self.deletions else ""),
            (
                "Backlog",
                f"stored without Honcho, and not uploaded: {self.backlog}" if self.backlog.entries else "",
            ),
            (
                "Chat notes",
                f"{self.chat_note_calls:,} of {self.chat_note_cap:,} calls today"
                if self.chat_note_cap
                else "off",
            ),
            ("This month", self._spent()),
            *(("Held", line) for line in self.held),
            *(
                ("Set aside", f"{item.id} in {item.session or 'notes'}: {item.reason}")
                for item in self.set_aside
            ),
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


class Reporter:
    def __init__(
        self,
        store: Store,
        source: SettingsSource,
        profiles: Profiles,
        backlog: Backlog,
        chat_notes: ChatNotes,
        sync: Sync,
        clock: Callable[[], float],
    ) -> None:
        self._store = store
        self._source = source
        self._profiles = profiles
        self._backlog = backlog
        self._chat_notes = chat_notes
        self._sync = sync
        self._clock = clock

    def status(self, caller: Caller) -> Status:
        settings, destination = caller.settings, caller.destination
        verdict = None
        if destination:
            verdict = probe.check(destination.url, destination.workspace, settings.api_key, _PROBE_SECONDS)
        is_connected = verdict is not None and verdict.kind == "ok"
        profile = self._profiles.last_good(caller, _PROBE_SECONDS)
        with self._store.reading() as db:
            kinds, counts = inventory.count_by_kind(db), outbox.counts(db)
            set_aside = [
                SetAside(row.key, row.session, row.detail) for row in outbox.rejected(db, _MOST_LISTED)
            ]
            due = expiry.due(db, self._source, self._clock())
            days, remains = usage.this_month(db, self._clock()), erasure.all_remains(db)
        return Status(
            enabled=settings.enabled,
            endpoint=settings.active_endpoint,
            address=settings.address,
            connection=verdict.text if verdict else "",
            workspace=destination.workspace if destination else settings.workspace,
            user_peer=caller.peer,
            agent_peer=caller.agent_peer,
            mode=settings.mode,
            data=str(self._store.folder),
            messages=kinds.get(MESSAGE, 0),
            notes=kinds.get(NOTE, 0),
            queued=counts.queued,
            uploaded=counts.uploaded,
            rejected=counts.rejected,
            deletions=counts.erasures + counts.rechecks,
            processed=verdict.processed if verdict and is_connected else None,
            processing=verdict.processing if verdict and is_connected else None,
            cache_age=max(0, self._clock() - profile.fetched) if profile else None,
            backlog=self._backlog.estimate(),
            usage=days,
            monthly_cap=settings.monthly_cap,
            set_aside=set_aside,
            held=self.held(),
            remains=remains,
            warnings=[*settings.warnings, *filter(None, [due.warning])],
            chat_note_calls=self._chat_notes.calls_today(),
            chat_note_cap=settings.chat_notes_per_day * settings.chat_notes,
            taken=counts.taken,
            sync=self._sync.standing(),
        )

    def held(self) -> list[str]:
        """What waits for something other than the server's return, and why."""
        with self._store.reading() as db:
            waiting, stray = outbox.waiting_by_destination(db), strays.places(db, self._source)
            pauses = {destination: pause_reason(db, destination) for destination in waiting}
        lines = []
        for destination, count in waiting.items():
            reason = hold_reason(destination, self._source)
            if destination in stray:
                reason = reason or "the settings now name another place"
                reason += "; /honcho-sync move, or sync --move, sends them there"
            place = f"{count:,} for {destination.url}, workspace {destination.workspace}"
            if reason or pauses[destination]:
                lines.append(
                    f"{place}, as {reason}" if reason else f"{place}: {pauses[destination].rstrip('.')}"
                )
        return lines

    def has_strays(self) -> bool:
        with self._store.reading() as db:
            return bool(strays.places(db, self._source))

    def counts(self) -> outbox.Counts:
        with self._store.reading() as db:
            return outbox.counts(db)
