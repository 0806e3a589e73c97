"""Asks Honcho for a session's summary, or to reason about a question."""

from collections.abc import Callable

from ..base.eventlog import EventLog
from ..base.model import MESSAGE
from ..base.text import storable
from ..intake.caller import Caller
from ..store import outbox, queries, usage
from ..store.store import Store
from . import errors, wire
from .errors import RemoteError
from .links import Links
from .uploads import CapReached

LEVELS = ("minimal", "low", "medium", "high", "max")
_LONGEST_QUESTION = 9_000


class Insight:
    def __init__(self, store: Store, links: Links, log: EventLog, clock: Callable[[], float]) -> None:
        self._store = store
        self._links = links
        self._log = log
        self._clock = clock

    def summary(self, caller: Caller, session: str) -> str:
        """Return Honcho's summary of a session, or "" if there is none that the caller may read."""
        link = self._links.of(caller)
        if link is None or not session or not self._may_read(caller, session):
            return ""
        with self._store.reading() as db:
            if any(order.session == session for order in outbox.orders(db)):
                return ""
        with link.reading() as gateway:
            return storable(gateway.summary(session))

    def reason(self, caller: Caller, question: str, level: str, session: str) -> str:
        """Return Honcho's paid answer to a redacted question, or "" if the caller may not ask."""
        link = self._links.of(caller)
        if link is None or (session and not self._may_read(caller, session)):
            return ""
        price = float(getattr(caller.settings, f"price_reasoning_{level}"))
        with self._store.writing() as db:
            # Honcho reads messages to answer, so even a deletion that is stuck keeps it from being asked.
            if any((o.destination.place, o.about) == (link.place, caller.peer) for o in outbox.orders(db)):
                return ""
            if usage.would_pass_cap(db, self._clock(), caller.settings.monthly_cap, price):
                raise CapReached(caller.settings.monthly_cap)
            # Counted first, so that calls side by side cannot pass the cap together.
            usage.add(db, self._clock(), usage.REASONING, 1, price)
        try:
            answer = link.reader().reason(
                caller.peer, wire.acceptable(question)[:_LONGEST_QUESTION], level, session
            )
        except RemoteError as error:
            if error.kind != errors.TIMEOUT:
                with self._store.writing() as db:
                    usage.add(db, self._clock(), usage.REASONING, -1, -price)
            raise
        self._log.write("reasoned", level=level)
        return storable(answer)

    def _may_read(self, caller: Caller, session: str) -> bool:
        view = self._store.view(caller.scope)
        with self._store.reading() as db:
            if queries.is_hidden(db, view, session):
                return False
            # A session that is unknown here is another machine's, which only the owner may ask for.
            return caller.is_owner or queries.exists(db, view, session=session, kind=MESSAGE)
