"""Asks Honcho for a query's hits, a session's summary or its reasoning, as the caller may see it."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial

from ..base.eventlog import EventLog
from ..base.model import ASSISTANT, CONCLUSION, MESSAGE, USER, Entry, Scope
from ..base.text import one_line, preview, storable
from ..base.worker import spawn
from ..intake.caller import Caller
from ..store import erasures, forgotten, outbox, queries, usage
from ..store.store import Store
from ..store.terms import words
from . import errors, wire
from .errors import CapReached, RemoteError
from .links import Link, Links

LEVELS = ("minimal", "low", "medium", "high", "max")
_LONGEST_QUERY, _LONGEST_QUESTION = 2_000, 9_000


@dataclass(frozen=True, slots=True)
class Lookup:
    """The requests for one query. `is_worth_waiting` is false while Honcho is known to be down."""

    answers: tuple[Future[list[Entry]], ...] = ()
    is_worth_waiting: bool = False

    def entries(self) -> list[Entry]:
        """Return the entries that have come back so far."""
        done = [answer for answer in self.answers if answer.done() and not answer.exception()]
        return [entry for answer in done for entry in answer.result()]

    @property
    def failure(self) -> BaseException | None:
        return next(filter(None, (answer.exception() for answer in self.answers if answer.done())), None)


@dataclass(eq=False)
class Lookups:
    """Asks Honcho on a caller's behalf, and drops from the answers what that caller may not see."""

    store: Store
    links: Links
    log: EventLog
    clock: Callable[[], float]

    def start(self, caller: Caller, redacted: Callable[[], str], limit: int, session: str = "") -> Lookup:
        """Start the requests without blocking. `redacted` gives the query, on another thread."""
        link = self.links.of(caller)
        if link is None or not link.may_read:
            return Lookup()
        is_worth_waiting = link.is_healthy

        def ask(kind: Callable[[Link, Caller, str, int, str], list[Entry]]) -> list[Entry]:
            begun, query = self.clock(), wire.acceptable(preview(redacted(), _LONGEST_QUERY))
            if not words(query):
                return []
            found = kind(link, caller, query, limit, session)
            self.log.write("looked-up", hits=len(found), ms=round(1000 * (self.clock() - begun)))
            return found

        answers = tuple(spawn("lookup", partial(ask, kind)) for kind in (self._conclusions, self._messages))
        return Lookup(answers, is_worth_waiting)

    def summary(self, caller: Caller, session: str) -> str:
        """Return Honcho's summary of a session, or "" if there is none that the caller may read."""
        link = self.links.of(caller)
        if link is None or not session or not self._may_read(caller, session):
            return ""
        if any(order.session == session for order in self.store.read(outbox.orders)):
            return ""
        with link.reading() as gateway:
            return storable(gateway.summary(session))

    def reason(self, caller: Caller, question: str, level: str, session: str) -> str:
        """Return Honcho's paid answer to a redacted question, or "" if the caller may not ask."""
        link = self.links.of(caller)
        if link is None or (session and not self._may_read(caller, session)):
            return ""
        question = wire.acceptable(question)[:_LONGEST_QUESTION]
        price = float(getattr(caller.settings, f"price_reasoning_{level}"))
        with self.store.writing() as db:
            # Honcho reads messages to answer, so even a deletion that is stuck keeps it from being asked.
            if any((o.destination.place, o.about) == (link.place, caller.peer) for o in outbox.orders(db)):
                return ""
            if usage.would_pass_cap(db, self.clock(), caller.settings.monthly_cap, price):
                raise CapReached(caller.settings.monthly_cap)
            # Counted first, so that calls side by side cannot pass the cap together.
            usage.add(db, self.clock(), usage.REASONING, 1, price)
        try:
            answer = link.reader().reason(caller.peer, question, level, session)
        except RemoteError as error:
            if error.kind != errors.TIMEOUT:
                self.store.write(usage.add, self.clock(), usage.REASONING, -1, -price)
            raise
        self.log.write("reasoned", level=level)
        return storable(answer)

    def _may_read(self, caller: Caller, session: str) -> bool:
        view = self.store.view(caller.scope)
        with self.store.reading() as db:
            if queries.is_hidden(db, view, session):
                return False
            # A session that is unknown here is another machine's, which only the owner may ask for.
            return caller.is_owner or queries.exists(db, view, session=session, kind=MESSAGE)

    def _conclusions(self, link: Link, caller: Caller, query: str, limit: int, session: str) -> list[Entry]:
        with link.reading() as gateway:
            found = gateway.query_conclusions(query, caller.peer, limit, session)
        view = self.store.view(caller.scope)
        with self.store.reading() as db:
            if erasures.is_under_way(db, link.place, caller.peer):
                return []
            copies = queries.wordings(db, caller.scope.person) if found else set()
            return [
                # Its date is when Honcho drew it, which may be long after the words were said.
                Entry(item.id, CONCLUSION, item.text, 0, _scope(caller), session=item.session)
                for item in found
                if one_line(item.text) not in copies
                and not forgotten.has(db, forgotten.note_mark(item.text))
                and not queries.is_hidden(db, view, item.session, item.text)
            ]

    def _messages(self, link: Link, caller: Caller, query: str, limit: int, session: str) -> list[Entry]:
        identity = self.store.identity(self.clock())
        with link.reading() as gateway:
            found = gateway.search(query, caller.peer, limit, not_from=identity, session=session)
        # A resend that raced a slow server leaves two copies with one key.
        once_each = {message.name: message for message in found}.values()
        view = self.store.view(caller.scope)
        with self.store.reading() as db:
            own = queries.known_keys(db, (message.entry_key for message in found))
            sent = {row.key for row in outbox.for_keys(db, own) if row.state != outbox.TAKEN}
            is_forgotten = forgotten.words_filter(db, caller.peer)
            theirs = [
                _entry(message, caller)
                for message in once_each
                if caller.peer in (message.peer, message.metadata.get(wire.ABOUT))
                and message.entry_key not in own
                and not forgotten.has(db, message.entry_key)
                and not is_forgotten(message.text, message.time)
            ]
        # Under 0.1.0 each container had an origin of its own.
        earlier = (m for m in found if m.entry_key in sent and m.time <= identity.born)
        self.store.adopt({message.metadata.get(wire.ORIGIN, "") for message in earlier}, self.clock())
        return [entry for entry in theirs if view.allows(entry.scope)]


def _scope(caller: Caller, project: str = "", chat: str = "") -> Scope:
    # An isolated project's workspace holds nothing else.
    project = caller.scope.project if caller.scope.isolated else project
    return replace(caller.scope, project=project, profile="", chat=chat)


def _entry(message: wire.Message, caller: Caller) -> Entry:
    labels = message.metadata
    return Entry(
        key=message.name,
        kind=MESSAGE,
        text=message.text,
        time=message.time,
        scope=_scope(caller, labels.get(wire.PROJECT, ""), labels.get(wire.CHAT, "")),
        role=USER if message.peer == caller.peer else ASSISTANT,
        name=labels.get(wire.NAME, ""),
        session=message.session,
    )
