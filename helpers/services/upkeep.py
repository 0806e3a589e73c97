"""The background work: keeping the store, delivering, and indexing. Each has a thread of its own,
so that a hung server or a slow model delays nothing else.
"""

import time
from collections.abc import Callable
from contextlib import suppress

from ..base.eventlog import EventLog
from ..base.notices import Notices
from ..base.worker import Failures, Worker
from ..remote.delivery import Delivery
from ..settings.source import SettingsSource
from ..store import state
from ..store.errors import CORRUPT, StoreError
from ..store.store import Store
from ..sync.sync import Sync
from .forgetting import Forgetting
from .indexing import Indexing

# A request waits this long for its answer, so that the two leave in one upload.
_LINGER = 20.0
_FOLD_AFTER = 1.0
_STORE_RETRY = 15.0
_EXPIRE_EVERY = 3600.0
_INDEX_REST = 1.0
_LOOK_EVERY = 30.0
# Changes that follow one another leave together.
_SYNC_AFTER = 1.0
_STOP_WITHIN = 5.0


class Upkeep:
    def __init__(
        self,
        store: Store,
        source: SettingsSource,
        notices: Notices,
        failures: Failures,
        log: EventLog,
        delivery: Delivery,
        sync: Sync,
        forgetting: Forgetting,
        indexing: Indexing,
        clock: Callable[[], float],
    ) -> None:
        self._store = store
        self._source = source
        self._notices = notices
        self._failures = failures
        self._log = log
        self._delivery = delivery
        self._sync = sync
        self._forgetting = forgetting
        self._indexing = indexing
        self._clock = clock
        self._housework = self._worker("housework", self._keep)
        self._sender = self._worker("sender", self._deliver)
        self._indexer = self._worker("indexer", self._index)
        self._syncer = self._worker("sync", sync.step)
        #: What the housework runs after each fold, by the name that the user sees if it fails.
        self.chores: dict[str, Callable[[], object]] = {}
        self._extra: dict[str, Worker] = {}
        self._is_stopped = False
        self._is_checked = False
        self._expired_at = 0.0

    def wake(self, *, settings_changed: bool = False) -> None:
        if settings_changed:
            self._expired_at = 0
            self._sync.look()
        self._housework.wake()
        self._sender.wake()

    def look(self, unless_within: float = 0) -> None:
        """Take in what other machines have changed, in the background."""
        if self._sync.look(unless_within):
            self._syncer.wake()

    def recorded(self, *, is_answer: bool, is_queued: bool) -> None:
        self.look(_LOOK_EVERY)
        self._housework.wake(0.02 if is_answer else _FOLD_AFTER)
        if is_queued and is_answer:
            self._sender.wake(0.02)

    def schedule(self, name: str, step: Callable[[], float | None], delay: float) -> None:
        """Have a worker of that name run `step` within `delay` seconds. It stops with the others."""
        if not self._is_stopped:
            self._extra.setdefault(name, self._worker(name, step)).wake(delay)

    def settle(self) -> None:
        """The housework's work, here and now, for a process that runs no workers."""
        try:
            self._store.fold()
            with self._store.reading():
                pass
        except StoreError as fault:
            if fault.kind != CORRUPT:
                raise
            self._store.mend()
            self._store.fold()
        if self._source.get().retention_days:
            self._failures.attempt("expiry", self._forgetting.expire, StoreError)
        with suppress(StoreError):
            self._failures.attempt("indexing", self._indexing.by_words, StoreError)
            self._store.scrub()
            self.do_chores()

    def do_chores(self) -> None:
        for name in self.chores:
            self.do_chore(name)

    def do_chore(self, name: str) -> None:
        """Run one chore. Its failure holds up no other, unless it is the store that fails."""
        self._failures.attempt(name, self.chores[name], StoreError)

    def embed_all(self) -> None:
        while self._indexing.by_words() or self._indexing.by_meaning():
            pass

    def stop_workers(self) -> None:
        """Waits a little for steps under way, since the caller may go on to move or delete the folder."""
        self._is_stopped = True
        workers = (self._housework, self._sender, self._indexer, self._syncer, *self._extra.values())
        for worker in workers:
            worker.stop()
        deadline = time.monotonic() + _STOP_WITHIN
        for worker in workers:
            worker.join(deadline)

    def stop(self) -> None:
        self._delivery.stop()
        self._sync.stop()
        self.stop_workers()
        # The last chance for what a full disk made wait in memory.
        with suppress(StoreError):
            self._store.spill_held()

    def _keep(self) -> None:
        self._sender.wake(_LINGER)
        # Once per start the whole file is checked, as it may be a backup that was copied mid-write.
        self._store.mend(thorough=not self._is_checked)
        self._is_checked = True
        if stored := self._store.fold():
            self._log.write("stored", entries=stored)
        self._forgetting.notice_isolation()
        self._tell_news()
        if abs(self._clock() - self._expired_at) >= _EXPIRE_EVERY:
            self._failures.attempt("expiry", self._expire, StoreError)
        self._store.scrub()
        self._indexer.wake()
        self.do_chores()

    def _expire(self) -> None:
        self._expired_at = self._clock()
        if expired := self._forgetting.expire():
            self._log.write("expired", entries=expired)
            self._sender.wake()

    def _tell_news(self) -> None:
        """Once, to whoever had a store before notes made themselves."""
        with self._store.reading() as db:
            is_due = state.get(db, "upgraded")
        if is_due and (settings := self._source.get()).enabled:
            with self._store.writing() as db:
                state.drop(db, "upgraded")
            text = (
                "New: memory now notes what you say about yourself, and gives the agent your standing rules."
                " /about shows the notes."
            )
            calls = (
                " A chat that has gone quiet is written up with one call to your utility model, at most "
                f"{settings.chat_notes_per_day} a day; Chat notes in the settings switches that off."
            )
            shares = " Machines on one Honcho workspace now share their memory, unless sync is switched off."
            text += calls * settings.chat_notes + shares * bool(settings.address and settings.sync)
            self._notices.trouble("news", "told", text, "info")

    def _deliver(self) -> float | None:
        self._store.fold()
        wait = self._delivery.step()
        self._syncer.wake(_SYNC_AFTER)
        return wait

    def _index(self) -> float | None:
        # It rests as long as it has worked, so that chats keep their share of the interpreter.
        has_more = self._indexing.by_words() or self._indexing.by_meaning()
        self._syncer.wake(_SYNC_AFTER)
        return _INDEX_REST if has_more else None

    def _worker(self, name: str, step: Callable[[], float | None]) -> Worker:
        """Return a worker for the step, whose failures and recoveries are recorded under `name`."""

        def tended() -> float | None:
            try:
                again = step()
            except StoreError as fault:
                self._log.write("store-fault", kind=fault.kind)
                # The store gives the one notice, however many jobs it holds up.
                self._store.report(fault)
                if not self._is_stopped:
                    self._failures.record(name, fault, notify=False)
                if fault.kind == CORRUPT and step != self._keep:
                    self._housework.wake()
                return 1.0 if fault.kind == CORRUPT else _STORE_RETRY
            self._failures.clear(name)
            return again

        def failed(error: Exception) -> None:
            self._log.write("error", kind=type(error).__name__)
            self._failures.record(name, error)

        return Worker(name, tended, failed)
