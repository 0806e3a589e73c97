"""Defines `Store`, a data folder that keeps working when its SQLite file does not."""

import os
import secrets
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from ..base.files import exclusively
from ..base.model import MESSAGE, Entry, Route, Scope
from ..base.notices import Notices
from ..base.paths import open_private
from . import entries, identity, imports, index, outbox, salvage, spill, state
from .database import LOCK_WAIT, Database
from .errors import CORRUPT, LOCKED, StoreError, translated
from .identity import Identity
from .scope import View
from .snapshot_files import Snapshot
from .snapshots import Snapshots

P = ParamSpec("P")
T = TypeVar("T")
Query = Callable[Concatenate[sqlite3.Connection, P], T]

_TOPIC = "store"
_MENDING = 600.0
# Stands for the chats whose messages are being folded just now.
_FOLDING = "\0"
# Rewriting the file shuts everybody out, so a store of more bytes waits for its daily turn.
_COMPACTED_AT_ONCE = 50 * 2**20
_UNCOMPACTED = "uncompacted"


class Store:
    """Opens transactions, folds the spill file in, mends damage and clears what was deleted."""

    def __init__(
        self,
        folder: Path,
        notices: Notices,
        isolated_projects: Callable[[], frozenset[str]] = frozenset,
    ) -> None:
        self.folder = folder
        self.path = folder / "memory.db"
        self._database = Database(self.path)
        self.snapshots = Snapshots(self.path, self.writing)
        self._stamp = folder / "forgotten.stamp"
        self._notices = notices
        self._isolated_projects = isolated_projects
        self._spill = spill.Spill(folder)
        #: Records that not even the spill file would take, in order.
        self._held: deque[spill.Record] = deque()
        self._holding = threading.Lock()
        self._folding = threading.Lock()
        self._identifying = threading.Lock()
        self._unfolded_chats: set[str] = set()
        #: Threads of this process that have the store locked.
        self._working: set[int] = set()
        #: When one of them last finished, by `time.monotonic`.
        self._worked = 0.0
        self._suspect = False
        #: The file contradicts itself, although SQLite's own check may find it sound.
        self._is_torn = False

    def view(self, scope: Scope) -> View:
        """Return what the scope may see, given the projects that are isolated now."""
        return View(scope, self._isolated_projects())

    def epoch(self) -> str:
        """Return a value that changes when any process forgets. It costs no query, so every turn can ask."""
        try:
            return self._stamp.read_text(errors="replace")
        except OSError:
            return ""

    def new_epoch(self) -> None:
        """Tell every process that something was forgotten or corrected."""
        with self._store_errors(), open(open_private(self._stamp, os.O_WRONLY), "wb") as file:
            file.write(secrets.token_hex(8).encode())

    @contextmanager
    def reading(self, wait: float = LOCK_WAIT) -> Iterator[sqlite3.Connection]:
        with self._store_errors(), self._database.transaction(write=False, wait=wait) as db:
            yield db

    @contextmanager
    def writing(self, wait: float = LOCK_WAIT) -> Iterator[sqlite3.Connection]:
        transaction = self._database.transaction(write=True, wait=wait)
        with self._store_errors(), ExitStack() as work, transaction as db:
            # It lasts through the commit, which is when readers are shut out.
            work.enter_context(self._at_work())
            yield db

    def read(self, query: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Return the result of one query, which gets a transaction of its own."""
        with self.reading() as db:
            return query(db, *args, **kwargs)

    def write(self, change: Query[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Make one change in a transaction of its own, and return its result."""
        with self.writing() as db:
            return change(db, *args, **kwargs)

    def close(self) -> None:
        """Let go of the file until it is next used."""
        self._database.close()

    def append(self, entry: Entry, route: Route | None, *, may_hold: bool = True) -> bool:
        """Put an entry on disk without waiting for anything; `fold` moves it into the store.

        Return False if the disk would not take it. If it `may_hold`, it then waits in memory, and the user
        is told.
        """
        with self._holding:
            self._held.append((entry, route))
        try:
            self.spill_held()
        except StoreError as fault:
            if may_hold:
                self.report(fault)
            else:
                with self._holding:
                    self._held = deque(each for each in self._held if each[0] is not entry)
            return False
        finally:
            self._unfolded_chats.add(entry.scope.chat if entry.kind == MESSAGE else "")
        return True

    def has_unfolded(self, besides: str) -> bool:
        """Return whether anything waits to be folded, other than messages of the chat `besides`."""
        if chats := self._unfolded_chats:
            return chats != {besides} or not besides
        return not self._spill.is_empty()

    def fold(self, wait: float = LOCK_WAIT, besides: str = "") -> int:
        """Move what was spilled into the store, in order. Return the number of new entries.

        Nothing is done if only messages of the chat `besides` wait.
        """
        if besides and self._unfolded_chats == {besides}:
            return 0
        if not self._folding.acquire(timeout=wait):
            raise StoreError(LOCKED, self.path)
        chats, self._unfolded_chats = self._unfolded_chats, {_FOLDING}
        try:
            self.spill_held()
            if self._spill.is_empty():
                return 0
            with self.writing(wait) as db:
                # Claimed under the write lock, so that no other process folds a later file first.
                claimed = self._spill.claim()
                try:
                    added = sum(add(db, *record) for path in claimed for record in spill.read(path))
                except sqlite3.IntegrityError as error:
                    # A backup that was copied during a write has pages from before it and after it.
                    self._is_torn = True
                    raise StoreError(CORRUPT, self.path, error) from error
            with self._store_errors():
                for path in claimed:
                    path.unlink(missing_ok=True)
            self._notices.resolve(_TOPIC, "The memory store works again, and holds what was waiting.")
            return added
        except StoreError:
            self._unfolded_chats |= chats
            raise
        finally:
            self._unfolded_chats.discard(_FOLDING)
            self._folding.release()

    def identity(self, now: float) -> Identity:
        with self._identifying, self._store_errors():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            return identity.of(self.folder, now)

    def adopt(self, origins: set[str], now: float) -> None:
        own = self.identity(now)
        with self._identifying, self._store_errors():
            identity.adopt(self.folder, own, origins)

    def mend(self, *, thorough: bool = False) -> None:
        """Rebuild the file if it is damaged. It looks only after a sign of damage, unless `thorough`."""
        if not (self._suspect or (thorough and (self.path.exists() or self.snapshots.best_first()))):
            return
        with self._store_errors(), exclusively(self.folder / "mend.lock", _MENDING) as held, self._at_work():
            if held and (told := salvage.mend(self.path, self.snapshots.best_first(), is_torn=self._is_torn)):
                self._notices.show_once("damage", secrets.token_hex(4), told)
                self._suspect = True
        if self._suspect:
            # It may be another file now.
            self.close()
            self.new_epoch()
        self._suspect = self._is_torn = False

    def scrub(self) -> None:
        """Clear the traces of what was deleted since the last time, also by a process that then died."""
        if not (due := self.read(state.get, entries.SCRUB_DUE)):
            return
        self.write(imports.prune)
        with self._store_errors():
            self.snapshots.forget()
            if is_small := self.path.stat().st_size <= _COMPACTED_AT_ONCE:
                self._rewrite()
        with self.writing() as db:
            if not is_small:
                state.put(db, _UNCOMPACTED, True)
            if state.get(db, entries.SCRUB_DUE) == due:
                state.drop(db, entries.SCRUB_DUE)

    def compact(self) -> None:
        """Do the slow part of clearing a large store, if something was deleted since the last time."""
        while self.write(index.merge):
            pass
        if self.read(state.get, _UNCOMPACTED):
            self._rewrite()
            self.write(state.drop, _UNCOMPACTED)

    def _rewrite(self) -> None:
        with self._store_errors(), self._at_work():
            self.snapshots.compact()

    def snapshot(self, reason: str, now: float) -> Snapshot | None:
        """Make a snapshot and return it, or None if the disk has no room for one."""
        self.fold()
        with self._store_errors():
            return self.snapshots.make(reason, now)

    def update_running_copy(self, now: float, *, whole: bool = True) -> None:
        """Bring the running copy among the snapshots up to date."""
        with self._store_errors():
            self.snapshots.update_running_copy(now, whole=whole)

    def try_writing(self) -> None:
        self.write(state.put, "checked", secrets.token_hex(4))

    def report(self, fault: StoreError) -> None:
        """Tell the user about a fault, once. Damage is reported by `mend`, with its outcome."""
        # Work of ours since the wait began either held that lock, or shows that it is gone.
        is_passing = fault.kind == LOCKED and (self._working or self._worked > fault.since)
        if fault.kind != CORRUPT and not is_passing:
            self._notices.show_once(_TOPIC, fault.kind, f"{fault} New entries wait meanwhile.", "error")

    def spill_held(self) -> None:
        with self._holding, self._store_errors():
            while self._held:
                self._spill.append(*self._held[0])
                self._held.popleft()

    @contextmanager
    def _at_work(self) -> Iterator[None]:
        self._working.add(threading.get_ident())
        try:
            yield
            self._worked = time.monotonic()
        finally:
            self._working.discard(threading.get_ident())

    @contextmanager
    def _store_errors(self) -> Iterator[None]:
        """Raise the faults of the file or the disk as `StoreError`, and remember a sign of damage."""
        since = time.monotonic()
        try:
            with translated(self.path):
                yield
        except StoreError as fault:
            self._suspect = self._suspect or fault.kind == CORRUPT
            fault.since = since
            raise


def add(db: sqlite3.Connection, entry: Entry, route: Route | None) -> bool:
    """Store an entry and, with a route, queue it for Honcho in the same transaction."""
    added = entries.add(db, entry)
    if added and route:
        outbox.queue(db, entry, route)
    return added
