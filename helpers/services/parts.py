"""Builds the parts of one data folder's memory, each when it is first used.

A part that a recall does not need is also imported only then, so that a short-lived process starts fast.
"""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ..base.eventlog import EventLog
from ..base.notices import Notice, Notices
from ..base.worker import Failures, spawn
from ..intake.caller import key_mark
from ..intake.told_secrets import ToldSecrets
from ..notes.noticing import Noticing
from ..recall.embedding import EmbedderFor
from ..recall.recaller import Recaller
from ..remote.links import Links, Timeouts
from ..remote.lookups import Lookups
from ..remote.profiles import Profiles
from ..settings.resolve import CLOUD_URL
from ..settings.source import SettingsSource
from ..store import database, outbox, state
from ..store.errors import StoreError
from ..store.store import Store
from .indexing import Indexing
from .reading import Reader

if TYPE_CHECKING:
    from ..companions.companions import Companions
    from ..entries.transaction import Transactions
    from ..intake.caller import Caller
    from ..notes.editor import Editor
    from ..notes.history import NoteChange
    from ..notes.news import News
    from ..notes.scheduling import Scheduler
    from ..notes.steps import Steps
    from ..notes.write_ups import WriteUps
    from ..recall.sections import Section
    from ..remote.backlog import Backlog
    from ..remote.delivery import Delivery
    from ..sync.sync import Sync
    from ..transfer.transfer import Transfer
    from ..vault.vaults import Vaults
    from ..work.projects import Projects
    from ..work.work import Work
    from .backups import Backups
    from .digest import Digest
    from .forgetting import Forgetting

T = TypeVar("T")


class part(Generic[T]):
    """A cached property that gives every thread the same value, which `cached_property` does not promise."""

    def __init__(self, build: Callable[[Any], T]) -> None:
        self._build = build

    def __get__(self, parts: object, owner: type) -> T:
        built: T = vars(parts).setdefault(self._build.__name__, self._build(parts))
        return built


@dataclass(frozen=True)
class Host:
    """What Agent Zero does for the plugin."""

    #: Shows a change in the chat of that id, and returns whether there is such a chat.
    show_change: Callable[[str, NoteChange], bool] = lambda chat, change: False
    #: Deletes ids from an index of its built-in memory, and returns how many were there.
    delete_copies: Callable[[str, Sequence[str]], int] | None = None
    #: Shows on a note's lines, in place of their buttons, that this action was taken on it.
    show_action: Callable[[str, str], None] = lambda action, key: None


class Parts:
    """Building a part touches no disk or network, and starts no thread."""

    def __init__(
        self,
        data_dir: Path | str,
        show: Callable[[Notice], None],
        *,
        embedder_for: EmbedderFor = lambda settings: None,
        directory_of: Callable[[str], str] = lambda project: "",
        background: bool = True,
        clock: Callable[[], float] = time.time,
        timeouts: Timeouts | None = None,
        host: Host | None = None,
    ) -> None:
        def count_and_show(notice: Notice) -> None:
            self.digest.count_notice(notice)
            show(notice)

        data_dir = Path(data_dir).expanduser()
        self.clock, self.has_workers, self.host, self._directory_of = clock, background, host, directory_of
        self.notices = Notices(count_and_show)
        self._told = ToldSecrets()
        self.failures = Failures(data_dir, self.notices)
        self.settings = source = SettingsSource(data_dir, partial(cloud_has_accepted, data_dir))
        self.log = EventLog(data_dir, lambda: source.get().debug)
        self.store = store = Store(data_dir, self.notices, source.isolated_projects)
        self.links = Links(timeouts or Timeouts(), clock)
        self.profiles = Profiles(store, self.links, self.log, clock)
        self.lookups = Lookups(store, self.links, self.log, clock)
        self.recaller = recaller = Recaller(store)
        self.noticing = Noticing(store, source, lambda made: self.news.noticed(made))
        self.indexing = Indexing(
            store, source, self.noticing, recaller, embedder_for, self.failures, host is not None
        )
        self.reader = Reader(
            store,
            recaller,
            self.profiles,
            self.lookups,
            embedder_for,
            clock,
            catch_up=self._catch_up,
            work_sections=lambda *asked: self.work.sections(*asked),
            companion_sections=self._companion_sections,
            summary_of=lambda caller: self.lookups.summary(caller, caller.session),
        )

    def tick(self) -> None:
        """Have the workers look for work. The parts alone have none."""

    def _catch_up(self, seconds: float, besides: str = "", is_turn: bool = False) -> None:
        """Store and notice what was just said. Workers have nearly always done that before a turn."""

        def store_and_notice() -> None:
            # What is stored can still be read, and the housework reports the fault.
            with suppress(StoreError):
                self.store.fold(seconds, besides)
                self.noticing.catch_up(seconds / 2)

        if not self.has_workers:
            store_and_notice()
        elif not is_turn or self.store.has_unfolded(besides):
            for done in wait([spawn("catch-up", store_and_notice)], seconds).done:
                done.result()

    @part
    def digest(self) -> Digest:
        from .digest import Digest

        return Digest(self.store, self.notices, self.clock)

    @part
    def delivery(self) -> Delivery:
        from ..remote.delivery import Delivery

        return Delivery(
            self.store, self.settings, self.links, self.notices, self.failures, self.log, self.clock
        )

    @part
    def backlog(self) -> Backlog:
        from ..remote.backlog import Backlog

        return Backlog(self.store, self.settings, self.links)

    @part
    def news(self) -> News:
        from ..notes.news import News

        return News(self.store, self.notices, self.clock, self.tick, (self.host or Host()).show_change)

    @part
    def write_ups(self) -> WriteUps:
        from ..notes.write_ups import WriteUps

        return WriteUps(self.store, self.settings, self.steps, self.news.written_up)

    @part
    def steps(self) -> Steps:
        from ..notes.steps import Steps
        from ..transfer.steps import read

        return Steps(self.store, self.settings, read, self.clock, self._told)

    @part
    def scheduler(self) -> Scheduler:
        from ..notes.scheduling import Scheduler

        return Scheduler(self.store, self.settings, self.write_ups, self.notices, self.failures, self.clock)

    @part
    def transactions(self) -> Transactions:
        from ..entries.transaction import Transactions

        return Transactions(self.store, self.settings, self.clock, self.tick)

    @part
    def edits(self) -> Editor:
        from ..notes.editor import Editor

        return Editor(self.transactions, self.noticing, (self.host or Host()).show_action)

    @part
    def work(self) -> Work:
        from ..work.work import Work

        return Work(self.transactions, self.recaller, self.notices, self._directory_of)

    @part
    def projects(self) -> Projects:
        from ..work.projects import Projects

        return Projects(self.store, self.settings, self.clock)

    @part
    def companions(self) -> Companions:
        from ..companions.companions import Companions

        return Companions(self.store, self.settings.usr, self.clock)

    def _companion_sections(self, caller: Caller, wait: float) -> list[Section]:
        # The host's event loop uses the companions too, so there a briefing's thread always loads them.
        if not (self.host or caller.companion):
            with self.store.reading(wait) as db:
                if not state.get(db, state.PRIMARY_COMPANION):
                    return []
        return self.companions.sections(caller, wait)

    def _is_companion(self, profile: str) -> bool:
        return bool(self.companions.roster.get(profile))

    @part
    def syncing(self) -> Sync:
        from ..sync.sync import Sync

        reaching = self.store, self.settings, self.links
        return Sync(*reaching, self.notices, self.failures, self.clock, self.tick, self._is_companion)

    @part
    def transfer(self) -> Transfer:
        from ..transfer.transfer import Transfer

        telling = self.notices, self.clock, self.tick
        return Transfer(
            self.store, self.settings, self.syncing.pull, *telling, self._is_companion, self.host is not None
        )

    @part
    def vaults(self) -> Vaults:
        from ..vault.vaults import Vaults

        return Vaults(self.store, self.settings, self.notices, self.clock, self.tick)

    @part
    def backups(self) -> Backups:
        from .backups import Backups

        return Backups(self.store, self.clock)

    @part
    def forgetting(self) -> Forgetting:
        from .forgetting import Forgetting
        from .paraphrases import Paraphrases

        return Forgetting(
            self.store,
            self.settings,
            self.profiles,
            self.notices,
            self.clock,
            Paraphrases(self.store, self.reader, self.write_ups, self.scheduler),
            self.work.take_back,
            self.host.delete_copies if self.host else None,
        )


def cloud_has_accepted(data_dir: Path, api_key: str) -> bool:
    """Return whether this installation has delivered to Honcho's cloud with the key.

    A yes is kept in a file, because forgetting removes the outbox's rows.
    """
    mark = key_mark(api_key)
    proof = data_dir / f"cloud-key-{mark}"
    if proof.exists():
        return True
    accepted = False
    with suppress(StoreError, sqlite3.OperationalError), database.connection(data_dir / "memory.db") as db:
        if accepted := outbox.has_accepted(db, CLOUD_URL, mark):
            proof.touch()
    return accepted
