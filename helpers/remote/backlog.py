"""Estimates and queues the backlog: the entries that were stored without Honcho. Only the user starts it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..base import tokens
from ..base.errors import BadInput
from ..base.model import Entry, Scope
from ..base.text import counted, dollars
from ..intake import intake
from ..intake.caller import Caller
from ..settings.source import SettingsSource
from ..store import backlog, outbox, queries, shared
from ..store.store import Store
from . import addresses
from .links import Links

CHANGED = "Nothing was uploaded: the backlog or the settings have changed. Look at the new count first."
_AT_ONCE = 2_000
_TOKENS_A_BYTE = 0.25


@dataclass(frozen=True, slots=True)
class Estimate:
    """The size and the cost of uploading the backlog."""

    entries: int = 0
    tokens: int = 0
    cost: float = 0
    #: The workspaces that they would go to.
    places: tuple[str, ...] = ()

    @property
    def offer(self) -> str:
        """Return the sentence that the user is shown before an upload, or "" if there is no backlog."""
        return f"Stored here, and not yet uploaded to this workspace: {self}." if self.entries else ""

    def __str__(self) -> str:
        entries = counted(self.entries, "entry", "entries")
        return f"{entries}, {self.tokens:,} tokens, about {dollars(self.cost)}"


@dataclass(eq=False)
class Backlog:
    """Estimates, queues and moves the entries that have not gone to today's workspace."""

    store: Store
    source: SettingsSource
    links: Links

    def estimate(self) -> Estimate:
        addresses.recognise_new_address(self.store, self.source, self.links)
        count, token_count, cost, places = 0, 0, 0.0, set()
        for caller, scope, place in self._makers():
            longest = caller.settings.max_message_length
            entries, size, sample = self.store.read(backlog.measure, scope, place, longest)
            sampled = sum(len(text.encode()) for text in sample)
            own = round(size * (sum(map(tokens.count, sample)) / sampled if sampled else _TOKENS_A_BYTE))
            count += entries
            token_count += own
            cost += caller.settings.price_of(own)
            places |= {place} if entries else set()
        return Estimate(count, token_count, cost, tuple(sorted(places)))

    def queue(self, shown: Estimate | None = None) -> int:
        """Queue it for today's destinations, unless it is larger than what was `shown`, or goes elsewhere.

        What still waits for an earlier address moves there too.
        """
        if shown:
            now = self.estimate()
            if now.entries > shown.entries or now.cost > shown.cost or not {*now.places} <= {*shown.places}:
                raise BadInput(CHANGED)
        count = self.move()
        for caller, place, page in self._pages():
            with self.store.writing() as db:
                rows = outbox.for_keys(db, (entry.key for entry in page))
                # Another process may have been asked for the same a moment ago.
                done = {row.key for row in rows if row.destination.place == place}
                refused = [row for row in rows if row.state == outbox.REJECTED and row.key not in done]
                # Kept as sent, so that forgetting still looks there.
                outbox.mark(db, refused, outbox.SENT)
                for entry in page:
                    writer = replace(caller, companion=entry.companion)
                    if entry.key not in done and (route := writer.route(entry.role)):
                        outbox.queue(db, entry, route)
                        count += 1
        with self.store.writing() as db:
            shared.enrol_all(db)
            for entry in queries.history(db):
                if destination := intake.maker_of(entry, self.source).destination:
                    shared.enrol(db, entry.key, destination.place)
        return count

    def move(self) -> int:
        """Send what waits for an earlier address or workspace to today's."""
        addresses.recognise_new_address(self.store, self.source, self.links)
        return addresses.move(self.store, self.source)

    def _pages(self) -> Iterator[tuple[Caller, str, list[Entry]]]:
        """Yield the backlog a page at a time, with its maker and the workspace that it would go to."""
        for caller, scope, place in self._makers():
            after = 0
            while True:
                after, page = self.store.read(backlog.page, scope, place, after, _AT_ONCE)
                if not page:
                    break
                yield caller, place, page

    def _makers(self) -> Iterator[tuple[Caller, Scope, str]]:
        """Yield each stored scope that uses Honcho, with its caller and its workspace."""
        hidden = self.source.isolated_projects()
        for scope in self.store.read(queries.scopes):
            settings = self.source.get(scope.project, scope.profile)
            caller = Caller(replace(scope, isolated=scope.isolated or scope.project in hidden), settings)
            if destination := caller.destination:
                yield caller, scope, destination.place
