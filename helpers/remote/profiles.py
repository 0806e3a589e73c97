"""Caches Honcho's card and conclusions for each person. A stale value is served while one refresh runs."""

import sqlite3
import threading
from collections import Counter
from collections.abc import Callable, Iterable, MutableMapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass

from ..base.eventlog import EventLog
from ..base.model import MESSAGE
from ..base.text import digest, storable
from ..base.worker import spawn
from ..intake.caller import Caller
from ..store import erasures, forgotten, listing, queries, state
from ..store.database import LOCK_WAIT
from ..store.errors import StoreError
from ..store.scope import View
from ..store.store import Store
from . import errors
from .errors import RemoteError
from .links import Link, Links
from .wire import Conclusion

_MOST_CONCLUSIONS = 60
_MOST_OF_AGENT = 10
_MESSAGES_PER_REFRESH = 30


@dataclass(frozen=True, slots=True)
class Profile:
    """Honcho's card and conclusions about one person."""

    card: tuple[str, ...]
    conclusions: tuple[Conclusion, ...]
    fetched: float
    #: What Honcho has concluded about the agent, from its answers.
    of_agent: tuple[Conclusion, ...] = ()


class Profiles:
    """Fetches people's profiles from Honcho, and caches them in the store."""

    def __init__(self, store: Store, links: Links, log: EventLog, clock: Callable[[], float]) -> None:
        self._store = store
        self._links = links
        self._log = log
        self._clock = clock
        self._lock = threading.Lock()
        #: When each profile was fetched, for as long as it is fresh. The values live in the store.
        self._fresh: MutableMapping[tuple[str, str], tuple[float, float]] = {}
        self._refreshing: dict[str, Future[None]] = {}
        self._messages: Counter[tuple[Link, str]] = Counter()

    def last_good(self, caller: Caller, wait: float) -> Profile | None:
        """Return the last profile that was fetched, however old, also after a restart."""
        link = self._links.of(caller)
        if link is None:
            return None
        with self._store.reading(wait) as db:
            saved = state.get(db, _key(link, caller.peer))
            if saved is None:
                return None
            conclusions = _unforgotten(db, (Conclusion(text, time) for text, time in saved["conclusions"]))
            of_agent = saved.get("of_agent", ()) if _observes_agent(caller) else ()
            of_agent = _unforgotten(db, (Conclusion(text, time) for text, time in of_agent))
        return Profile(tuple(saved["card"]), conclusions, saved["fetched"], of_agent)

    def warm(self, caller: Caller) -> Future[None] | None:
        """Refresh in the background if that is due. Returns the refresh that runs, if any. Never blocks."""
        link = self._links.of(caller)
        if link is None:
            return None
        key, epoch = _key(link, caller.peer), self._store.epoch()
        with self._lock:
            if key in self._refreshing:
                return self._refreshing[key]
            fetched, _ = self._fresh.get((key, epoch), (0, 0))
            is_fresh = self._clock() - fetched < caller.settings.cache_ttl
            if (is_fresh and self._messages[link, caller.peer] < _MESSAGES_PER_REFRESH) or not link.may_read:
                return None
            self._refreshing[key] = future = spawn("refresh", lambda: self._refresh_once(caller, key))
            return future

    def fetch(self, caller: Caller) -> None:
        """Ask Honcho now."""
        link, epoch = self._links.of(caller), self._store.epoch()
        if link is None:
            return
        key, hidden = _key(link, caller.peer), set()
        with suppress(StoreError), self._store.reading() as db:
            hidden = queries.sessions_set_aside(db) | _isolated_later(db, self._store.view(caller.scope))
            if erasures.is_under_way(db, link.place, caller.peer):
                return
        with link.reading() as gateway:
            self._start_cache()
            card, conclusions = gateway.profile(caller.peer, _MOST_CONCLUSIONS)
            if hidden:
                # A profile does not say where its conclusions came from.
                listed = gateway.conclusions(observed_id=caller.peer)
                drawn = {each.text for each in listed if each.session in hidden}
                conclusions = [each for each in conclusions if each.text not in drawn]
            agent = caller.settings.agent_peer
            of_agent = gateway.profile(agent, _MOST_OF_AGENT)[1] if _observes_agent(caller) else []
        self._log.write("refreshed", card=len(card), conclusions=len(conclusions))
        fetched = self._clock()
        with suppress(StoreError), self._store.writing() as db:
            if epoch != self._store.epoch():
                return
            saved = {
                name: [(each.text, each.time) for each in _unforgotten(db, found)]
                for name, found in (("conclusions", conclusions), ("of_agent", of_agent))
            }
            _note_card(db, _card_key(link.place, caller.peer), card, fetched)
            state.put(db, key, {**saved, "card": list(map(storable, card)), "fetched": fetched})
        with self._lock:
            self._fresh[key, epoch] = (fetched, caller.settings.cache_ttl)
            del self._messages[link, caller.peer]

    def all_lines(self, caller: Caller) -> list[str]:
        """Return the card and every conclusion that is not forgotten, from the cache if Honcho is down."""
        link, cached = self._links.of(caller), self.last_good(caller, LOCK_WAIT)
        card, conclusions = (list(cached.card), list(cached.conclusions)) if cached else ([], [])
        if link and link.is_healthy:
            with suppress(RemoteError), link.reading() as gateway:
                card = gateway.profile(caller.peer, 1)[0]
                conclusions = gateway.conclusions(observed_id=caller.peer)
        view = self._store.view(caller.scope)
        with self._store.reading() as db:
            shown = [item for item in conclusions if not queries.is_hidden(db, view, item.session, item.text)]
            return [*card, *(item.text for item in _unforgotten(db, shown))]

    def is_worth_waiting(self, caller: Caller) -> bool:
        link = self._links.of(caller)
        return link is not None and link.is_healthy

    def count_message(self, caller: Caller) -> None:
        if link := self._links.of(caller):
            self._messages[link, caller.peer] += 1

    def _refresh_once(self, caller: Caller, key: str) -> None:
        try:
            self.fetch(caller)
        finally:
            with self._lock:
                del self._refreshing[key]

    def _start_cache(self) -> None:
        # Imported late: the embedded store must work while packages are still being installed.
        try:
            from cachetools import TLRUCache
        except ImportError:
            raise RemoteError(errors.NO_PACKAGE) from None
        with self._lock:
            if not isinstance(self._fresh, TLRUCache):
                self._fresh = TLRUCache(1024, lambda _, value, now: now + value[1], timer=self._clock)


def card_before(db: sqlite3.Connection, place: str, peer: str, time: float) -> set[str]:
    """Return the marks of the card's lines that this machine had already seen at that time."""
    return {mark for mark, seen in (state.get(db, _card_key(place, peer)) or {}).items() if seen < time}


def _isolated_later(db: sqlite3.Connection, view: View) -> set[str]:
    """Return the sessions that projects left in the shared workspace before they were isolated."""
    earlier = {each.scope.project for each in listing.partitions(db) if not each.scope.isolated}
    if view.scope.isolated or not (projects := earlier & view.isolated_projects):
        return set()
    return queries.distinct(db, queries.EVERYTHING, "session", kind=MESSAGE, project=projects) - {""}


def _note_card(db: sqlite3.Connection, key: str, card: list[str], now: float) -> None:
    seen = state.get(db, key) or {}
    state.put(db, key, {mark: seen.get(mark, now) for mark in map(forgotten.note_mark, card)})


def _card_key(place: str, peer: str) -> str:
    return f"card-seen:{digest(place, peer)}"


def _observes_agent(caller: Caller) -> bool:
    """Return whether to show the agent's record. It talks to everyone, so that is the owner's alone."""
    return caller.settings.observe_agent and caller.is_owner


def _unforgotten(db: sqlite3.Connection, conclusions: Iterable[Conclusion]) -> tuple[Conclusion, ...]:
    return tuple(item for item in conclusions if not forgotten.has(db, forgotten.note_mark(item.text)))


def _key(link: Link, peer: str) -> str:
    return state.PROFILES + digest(link.url, link.workspace, peer)
