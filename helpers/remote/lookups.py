"""Asks Honcho what it holds for a query, and lets through only what the caller may see."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial

from ..base.eventlog import EventLog
from ..base.model import ASSISTANT, CONCLUSION, MESSAGE, USER, Entry, Scope
from ..base.text import one_line, preview
from ..base.worker import spawn
from ..intake.caller import Caller
from ..store import forgotten, outbox, queries
from ..store.queries import wordings
from ..store.store import Store
from ..store.terms import words
from . import wire
from .links import Link, Links
from .profiles import is_being_erased

_LONGEST_QUERY = 2_000


@dataclass(frozen=True, slots=True)
class Lookup:
    """Requests under way. `is_worth_waiting` is false while Honcho is known to be down."""

    answers: tuple[Future[list[Entry]], ...] = ()
    is_worth_waiting: bool = False

    def entries(self) -> list[Entry]:
        """Return the entries that have come back so far."""
        done = [answer for answer in self.answers if answer.done() and not answer.exception()]
        return [entry for answer in done for entry in answer.result()]

    @property
    def failure(self) -> BaseException | None:
        return next(filter(None, (answer.exception() for answer in self.answers if answer.done())), None)


class Lookups:
    def __init__(self, store: Store, links: Links, log: EventLog, clock: Callable[[], float]) -> None:
        self._store = store
        self._links = links
        self._log = log
        self._clock = clock

    def start(self, caller: Caller, redacted: Callable[[], str], limit: int, session: str = "") -> Lookup:
        """Start the requests without blocking. `redacted` gives the query, on another thread."""
        link = self._links.of(caller)
        if link is None or not link.may_read:
            return Lookup()
        is_worth_waiting = link.is_well

        def ask(kind: Callable[[Link, Caller, str, int, str], list[Entry]]) -> list[Entry]:
            begun, query = self._clock(), wire.acceptable(preview(redacted(), _LONGEST_QUERY))
            if not words(query):
                return []
            found = kind(link, caller, query, limit, session)
            self._log.write("looked-up", hits=len(found), ms=round(1000 * (self._clock() - begun)))
            return found

        answers = tuple(spawn("lookup", partial(ask, kind)) for kind in (self._conclusions, self._messages))
        return Lookup(answers, is_worth_waiting)

    def _conclusions(self, link: Link, caller: Caller, query: str, limit: int, session: str) -> list[Entry]:
        with link.reading() as gateway:
            found = gateway.query_conclusions(query, caller.peer, limit, session)
        view = self._store.view(caller.scope)
        with self._store.reading() as db:
            if is_being_erased(outbox.orders(db), link.place, caller.peer):
                return []
            copies = wordings(db, caller.scope.person) if found else set()
            return [
                # Its date is when Honcho drew it, which may be long after the words were said.
                Entry(item.id, CONCLUSION, item.text, 0, _scope(caller), session=item.session)
                for item in found
                if one_line(item.text) not in copies
                and not forgotten.has(db, forgotten.note_mark(item.text))
                and not queries.is_hidden(db, view, item.session, item.text)
            ]

    def _messages(self, link: Link, caller: Caller, query: str, limit: int, session: str) -> list[Entry]:
        identity = self._store.identity(self._clock())
        with link.reading() as gateway:
            found = gateway.search(query, caller.peer, limit, not_from=identity, session=session)
        # A resend that raced a slow server leaves two copies with one key.
        once_each = {message.name: message for message in found}.values()
        view = self._store.view(caller.scope)
        with self._store.reading() as db:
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
        self._store.adopt({message.metadata.get(wire.ORIGIN, "") for message in earlier}, self._clock())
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
