"""Estimates and queues the backlog: the entries that were stored without Honcho. Only the user starts it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..base import tokens
from ..base.model import Entry
from ..base.text import counted
from ..intake import intake
from ..intake.caller import Caller
from ..settings.source import SettingsSource
from ..store import outbox, queries, shared
from ..store.store import Store
from . import addresses
from .links import Links

_AT_ONCE = 2_000


@dataclass(frozen=True, slots=True)
class Estimate:
    entries: int = 0
    tokens: int = 0
    cost: float = 0

    def __str__(self) -> str:
        entries = counted(self.entries, "entry", "entries")
        return f"{entries}, {self.tokens:,} tokens, about {dollars(self.cost)}"


def dollars(amount: float) -> str:
    return f"${amount:,.4f}" if 0 < amount < 0.01 else f"${amount:,.2f}"


class Backlog:
    def __init__(self, store: Store, source: SettingsSource, links: Links) -> None:
        self._store = store
        self._source = source
        self._links = links

    def estimate(self) -> Estimate:
        addresses.follow(self._store, self._source, self._links)
        count, token_count, cost = 0, 0, 0.0
        for caller, page in self._pages():
            limit = caller.settings.max_message_length or None
            size = sum(tokens.count(entry.text[:limit]) for entry in page)
            count, token_count = count + len(page), token_count + size
            cost += caller.settings.price_of(size)
        return Estimate(count, token_count, cost)

    def queue(self) -> int:
        """Queue it for today's destinations. What still waits for an earlier address moves there too."""
        count = self.move()
        for caller, page in self._pages():
            place = caller.destination.place if caller.destination else ""
            with self._store.writing() as db:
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
        with self._store.writing() as db:
            shared.enrol_all(db)
            for entry in queries.history(db):
                if destination := intake.maker_of(entry, self._source).destination:
                    shared.enrol(db, entry.key, destination.place)
        return count

    def move(self) -> int:
        """Send what waits for an earlier address or workspace to today's."""
        addresses.follow(self._store, self._source, self._links)
        return addresses.move(self._store, self._source)

    def _pages(self) -> Iterator[tuple[Caller, list[Entry]]]:
        with self._store.reading() as db:
            scopes = queries.scopes(db)
        hidden = self._source.isolated_projects()
        for scope in scopes:
            settings = self._source.get(scope.project, scope.profile)
            caller = Caller(replace(scope, isolated=scope.isolated or scope.project in hidden), settings)
            after = 0
            while destination := caller.destination:
                with self._store.reading() as db:
                    after, page = outbox.backlog(db, scope, destination, after, _AT_ONCE)
                if not page:
                    break
                yield caller, page
