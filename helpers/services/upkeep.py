"""Runs the background work: housework in the store, delivery, indexing and sync.

Each has a thread of its own, so that a hung server or a slow model delays nothing else.
"""

import time
from collections.abc import Callable
from contextlib import suppress

from ..base.model import REQUEST
from ..base.worker import Worker
from ..intake import origins
from ..store import boundary, queries, state
from ..store.errors import CORRUPT, StoreError
from .parts import Parts

# A request waits this long for its answer, so that the two leave in one upload.
_LINGER = 20.0
_FOLD_AFTER = 1.0
# After an answer the host still saves its chat, and is not to share the interpreter for that.
_TURN_ENDS = 0.1
_STORE_RETRY = 15.0
_EXPIRE_EVERY = 3600.0
_INDEX_REST = 1.0
_LOOK_EVERY = 30.0
# Changes that follow one another leave together.
_SYNC_AFTER = 1.0
_STOP_WITHIN = 5.0


class Upkeep:
    """Owns the background workers and the chores, and wakes them when there is work."""

    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self.store, self.source, self.indexing = parts.store, parts.settings, parts.indexing
        self.notices, self.failures, self.log, self.clock = (
            parts.notices,
            parts.failures,
            parts.log,
            parts.clock,
        )
        self._housework = self._worker("housework", self._do_housework)
        self._sender = self._worker("sender", self._deliver)
        self._indexer = self._worker("indexer", self._index)
        self._syncer = self._worker("sync", lambda: parts.syncing.step())
        #: What the housework runs after each fold, by the name that the user sees if it fails.
        self.chores: dict[str, Callable[[], object]] = {
            "work": self._settle_work,
            "vault": lambda: parts.vaults.tend() if parts.settings.vault_paths() else None,
            "snapshots": lambda: parts.backups.tend(),
            "scheduling": lambda: self.schedule("writer", lambda: parts.scheduler.step(), 0),
            "counts": lambda: parts.digest.save(),
        }
        if parts.host:
            owner = origins.Origin(), parts.settings, parts.notices
            self.chores |= {
                "boundary": lambda: boundary.mark(parts.store.folder),
                "rules": lambda: parts.news.tell_rules(),
                "digest": lambda: parts.digest.tell_weekly(origins.identify(*owner)),
                "built-in memory": lambda: parts.forgetting.delete_copies(),
            }
        self._extra: dict[str, Worker] = {}
        self._is_stopped = False
        self._is_checked = False
        self._expired_at = 0.0
        if not parts.has_workers:
            self.stop_workers()

    def wake(self, *, settings_changed: bool = False) -> None:
        if settings_changed:
            self._expired_at = 0
            self._parts.syncing.look()
        self._housework.wake()
        self._sender.wake()

    def check_for_changes(self, unless_within: float = 0) -> None:
        """Take in what other machines have changed, in the background."""
        if self._parts.syncing.look(unless_within):
            self._syncer.wake()

    def on_recorded(self, *, is_answer: bool, is_queued: bool) -> None:
        if is_queued:
            self.check_for_changes(_LOOK_EVERY)
        if is_answer:
            self._housework.wake(_TURN_ENDS)
        else:
            # What the turn before has left to do is not to slow this one.
            self._housework.put_off(_FOLD_AFTER)
        if is_queued and is_answer:
            self._sender.wake(0.02)

    def schedule(self, name: str, step: Callable[[], float | None], delay: float) -> None:
        """Have a worker of that name run `step` within `delay` seconds. It stops with the others."""
        if not self._is_stopped:
            self._extra.setdefault(name, self._worker(name, step)).wake(delay)

    def run_now(self) -> None:
        """Do the housework on this thread, for a process that runs no workers."""
        try:
            self.store.fold()
            with self.store.reading():
                pass
        except StoreError as fault:
            if fault.kind != CORRUPT:
                raise
            self.store.mend()
            self.store.fold()
        if self.source.isolated_projects():
            self.failures.attempt("isolation", self._parts.forgetting.notice_isolation, StoreError)
        if self.source.get().retention_days:
            self.failures.attempt("expiry", self._parts.forgetting.expire, StoreError)
        with suppress(StoreError):
            self.failures.attempt("indexing", self.indexing.by_words, StoreError)
            self.store.scrub()
            self.do_chores()

    def do_chores(self) -> None:
        for name in self.chores:
            self.do_chore(name)

    def do_chore(self, name: str) -> None:
        """Run one chore. Its failure holds up no other, unless it is the store that fails."""
        self.failures.attempt(name, self.chores[name], StoreError)

    def embed_all(self) -> None:
        while self.indexing.by_words() or self.indexing.by_meaning():
            pass

    def stop_workers(self) -> None:
        """Stop them, and wait a little for steps under way, as the caller may move or delete the folder."""
        self._is_stopped = True
        workers = (self._housework, self._sender, self._indexer, self._syncer, *self._extra.values())
        for worker in workers:
            worker.stop()
        deadline = time.monotonic() + _STOP_WITHIN
        for worker in workers:
            worker.join(deadline)

    def stop(self) -> None:
        if self._parts.has_workers:
            self._parts.delivery.stop()
            self._parts.syncing.stop()
        self.stop_workers()
        # The last chance for what a full disk made wait in memory.
        with suppress(StoreError):
            self.store.spill_held()

    def _do_housework(self) -> None:
        self._sender.wake(_LINGER)
        # Once per start the whole file is checked, as it may be a backup that was copied mid-write.
        self.store.mend(thorough=not self._is_checked)
        self._is_checked = True
        if stored := self.store.fold():
            self.log.write("stored", entries=stored)
        self._parts.forgetting.notice_isolation()
        self._announce_upgrade()
        if abs(self.clock() - self._expired_at) >= _EXPIRE_EVERY:
            self.failures.attempt("expiry", self._expire, StoreError)
        self.store.scrub()
        self._indexer.wake()
        self.do_chores()

    def _settle_work(self) -> None:
        """Carry out the waiting changes to lessons and handoffs. A command loads that part only for them."""
        if not (self._parts.has_workers or "work" in vars(self._parts)):
            self.store.fold()
            with self.store.reading() as db:
                if not queries.exists(db, queries.EVERYONE, kind=REQUEST, archived=None):
                    return
        self._parts.work.pending.settle()

    def _expire(self) -> None:
        from . import import_offer

        self._expired_at = self.clock()
        import_offer.remove_leftovers(self.store)
        if expired := self._parts.forgetting.expire():
            self.log.write("expired", entries=expired)
            self._sender.wake()

    def _announce_upgrade(self) -> None:
        """Tell once what has changed, to whoever had a store of an earlier release."""
        if self.store.read(state.get, "upgraded") and (settings := self.source.get()).enabled:
            self.store.write(state.drop, "upgraded")
            text = "New: /about shows your notes as pages by subject."
            calls = (
                " Your utility model now keeps them: it reviews your earlier notes, and reads each quiet"
                f" chat, in at most {settings.chat_notes_per_day} calls a day. To stop that, switch off"
                " “Write up finished chats” in the settings."
            )
            shares = " Machines on one Honcho workspace share their memory, so update them all."
            text += calls * settings.chat_notes + shares * bool(settings.address and settings.sync)
            self.notices.show_once("news", "told", text, "info")

    def _deliver(self) -> float | None:
        self.store.fold()
        wait = self._parts.delivery.step()
        self._syncer.wake(_SYNC_AFTER)
        return wait

    def _index(self) -> float | None:
        # It rests as long as it has worked, so that chats keep their share of the interpreter.
        has_more = self.indexing.by_words() or self.indexing.by_meaning()
        self._syncer.wake(_SYNC_AFTER)
        return _INDEX_REST if has_more else None

    def _worker(self, name: str, step: Callable[[], float | None]) -> Worker:
        """Return a worker for the step, whose failures and recoveries are recorded under `name`."""

        def run_step() -> float | None:
            try:
                again = step()
            except StoreError as fault:
                self.log.write("store-fault", kind=fault.kind)
                # The store gives the one notice, however many jobs it holds up.
                self.store.report(fault)
                if not self._is_stopped:
                    self.failures.record(name, fault, notify=False)
                if fault.kind == CORRUPT and step != self._do_housework:
                    self._housework.wake()
                return 1.0 if fault.kind == CORRUPT else _STORE_RETRY
            self.failures.clear(name)
            return again

        def failed(error: Exception) -> None:
            self.log.write("error", kind=type(error).__name__)
            self.failures.record(name, error)

        return Worker(name, run_step, failed)
