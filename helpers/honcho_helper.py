"""`Memory`, which builds the parts for one data folder and offers the verbs."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from .base.eventlog import EventLog
from .base.model import ASSISTANT, MESSAGE, SUMMARISED, Entry
from .base.notices import Notice, Notices
from .base.worker import Failures
from .base.writer import Writer
from .companions.companions import Companions
from .entries import summaries
from .entries.transaction import Transactions
from .intake import intake, origins
from .intake.caller import Caller
from .intake.origins import Origin
from .intake.told_secrets import ToldSecrets
from .notes.about import Known
from .notes.editor import Editor
from .notes.news import News
from .notes.notes import Notes, Saved
from .notes.noticing import Noticing
from .notes.scheduling import Scheduler
from .notes.write_ups import WriteUps
from .recall.embedding import EmbedderFor
from .recall.recaller import Recaller
from .remote.backlog import Backlog
from .remote.cloud_keys import cloud_has_accepted
from .remote.delivery import Delivery
from .remote.insight import Insight
from .remote.links import Links, Timeouts
from .remote.lookups import Lookups
from .remote.profiles import Profiles
from .services import import_offer
from .services.backups import Backups
from .services.digest import WARNINGS, Digest
from .services.doctor import Doctor, Finding
from .services.forgetting import Forgetting, Outcome, Plan
from .services.indexing import Indexing
from .services.paraphrases import Paraphrases
from .services.reading import Reader
from .services.status import Reporter
from .services.tools import Tools
from .services.upkeep import Upkeep
from .settings.source import SettingsSource
from .store import outbox, queries
from .store.store import Store
from .sync.sync import Sync
from .transfer.run import Report, Tally, Watch, unwatched
from .transfer.transfer import Transfer
from .vault.vaults import Vaults
from .work.projects import Projects
from .work.work import Work

_NOTICING = 5.0


class Memory:
    """This is the memory in one data folder. Building it touches no disk or network, and starts no thread.

    `caller`, `record`, `warm`, `wake`, `epoch` and `reader.look_up` never block, and
    may run on the host's event loop. With `background` off, nothing runs unless it is asked for.
    """

    def __init__(
        self,
        data_dir: Path,
        show: Callable[[Notice], None],
        *,
        embedder_for: EmbedderFor = lambda settings: None,
        directory_of: Callable[[str], str] = lambda project: "",
        background: bool = True,
        clock: Callable[[], float] = time.time,
        timeouts: Timeouts | None = None,
        is_in_host: bool = False,
    ) -> None:
        self.clock = clock
        self._told = ToldSecrets()
        self._has_workers = background

        def count_and_show(notice: Notice) -> None:
            self.digest.count(WARNINGS, notice.level in ("warning", "error"))
            show(notice)

        self.notices = notices = Notices(count_and_show)
        self.failures = failures = Failures(data_dir, notices)
        self.settings = source = SettingsSource(data_dir, partial(cloud_has_accepted, data_dir))
        self.log = log = EventLog(data_dir, lambda: source.get().debug)
        self.store = store = Store(data_dir, notices, source.isolated_projects)
        self.digest: Digest = Digest(store, notices, clock)
        self._links = links = Links(timeouts or Timeouts(), clock)
        self.profiles = profiles = Profiles(store, links, log, clock)
        self._delivery = Delivery(store, source, links, notices, failures, log, clock)
        self._recaller = recaller = Recaller(store)
        self._notes = Notes(store, clock)
        insight, lookups = Insight(store, links, log, clock), Lookups(store, links, log, clock)
        self.forgetting = Forgetting(store, source, recaller, profiles, notices, clock)
        self.backlog = Backlog(store, source, links)
        self.write_ups = WriteUps(store, source)
        self.scheduler = Scheduler(store, source, self.write_ups, notices, failures, clock)
        self.companions = companions = Companions(store, source.usr, clock)

        def is_companion(profile: str) -> bool:
            return bool(companions.roster.get(profile))

        self.sharing = sharing = Sync(store, source, links, notices, failures, clock, self.tick, is_companion)
        self.reporter = Reporter(
            store, source, profiles, self.backlog, self.scheduler, sharing, failures, clock
        )
        self.noticing = noticing = Noticing(store, source)
        self.indexing = Indexing(store, source, noticing, recaller, embedder_for, failures, is_in_host)
        self.upkeep = upkeep = Upkeep(
            store,
            source,
            notices,
            failures,
            log,
            self._delivery,
            sharing,
            self.forgetting,
            self.indexing,
            clock,
        )
        self.projects = Projects(store, source, clock)
        transactions = Transactions(store, source, clock, upkeep.wake)
        self.work = work = Work(transactions, recaller, notices, directory_of)
        upkeep.chores["work"] = work.pending.settle
        self.forgetting.takers_back.append(work.take_back)
        self.reader = Reader(
            store, recaller, noticing, profiles, lookups, insight, work, companions, embedder_for, clock
        )
        self.forgetting.paraphrases = Paraphrases(store, self.reader, self.write_ups, self.scheduler)
        self.news = News(store, notices, clock, upkeep.wake)
        noticing.listeners.append(self.news.noticed)
        self.write_ups.listeners.append(self.news.written_up)
        self.tools = Tools(store, self.reader, insight, partial(self.remember, by_agent=True), work)
        self.transfer = Transfer(
            store, source, sharing.pull, notices, clock, upkeep.wake, is_companion, is_in_host
        )
        self.vaults = Vaults(store, source, notices, clock, upkeep.wake)
        upkeep.chores["vault"] = self.vaults.tend
        self.backups = Backups(store, clock)
        upkeep.chores["snapshots"] = self.backups.tend
        upkeep.chores["scheduling"] = lambda: upkeep.schedule("writer", self.scheduler.step, 0)
        upkeep.chores["counts"] = self.digest.save
        if is_in_host:
            upkeep.chores["rules"] = self.news.tell_rules
            upkeep.chores["digest"] = lambda: self.digest.tell_weekly(self.caller(Origin()))
        self.doctor = Doctor(store, source, self.reporter, self.backups, clock)
        self.edits = Editor(transactions, noticing)
        if not background:
            self.upkeep.stop_workers()

    def caller(self, origin: Origin) -> Caller:
        return origins.identify(origin, self.settings, self.notices)

    def record(
        self, caller: Caller, role: str, text: str, shown: Iterable[str] = (), *, to_summarise: bool = False
    ) -> Entry | None:
        """Put a message on disk, unless the chat is private or nothing of it may be kept.

        With `to_summarise`, its upload waits a while for `summarise`.
        """
        if caller.private or not (caller.settings.enabled and (kept := intake.clean(caller, text, shown))):
            return None
        kept = self._told.hide(caller.scope.chat, text, kept)
        route, data = caller.route(role), {SUMMARISED: ""} if to_summarise else {}
        entry = intake.entry(caller, MESSAGE, role, kept, self.clock(), **data)
        self.store.append(entry, route)
        self.profiles.count_message(caller)
        self.upkeep.on_recorded(is_answer=role == ASSISTANT, is_queued=route is not None)
        return entry

    def summarise(self, caller: Caller, answer: Entry, writer: Writer) -> None:
        try:
            summaries.write(self.store, caller, answer, writer, self.clock)
        finally:
            self.upkeep.wake()

    def remember(
        self, caller: Caller, text: str, note_type: str = "", replaces: str = "", *, by_agent: bool = False
    ) -> Saved:
        saved = self._notes.save(caller, text, note_type, replaces, by_agent=by_agent)
        self.upkeep.wake()
        return saved

    def about(self, caller: Caller) -> dict[str, list[Known]]:
        return self.reader.about(caller)

    def warm(self, caller: Caller) -> Future[None] | None:
        return self.profiles.warm(caller)

    def sessions(self, caller: Caller, limit: int) -> list[queries.SessionSummary]:
        self.store.fold()
        with self.store.reading() as db:
            return queries.sessions(db, self.store.view(caller.scope), limit)

    def is_hidden(self, caller: Caller, session: str) -> bool:
        with self.store.reading() as db:
            return queries.is_hidden(db, self.store.view(caller.scope), session)

    def forget(self, plan: Plan) -> Outcome:
        outcome = self.forgetting.carry_out(plan)
        self.upkeep.do_chore("vault")
        self.upkeep.wake()
        return outcome

    def epoch(self) -> str:
        """Return a value that changes whenever something is forgotten, by any process."""
        return self.store.epoch()

    def retry(self, *, set_aside: bool = False, move: bool = False, rewrite: str = "") -> None:
        """Try Honcho at once, whatever the back-off.

        `set_aside` also sends what Honcho refused, `move` what waits for an earlier address or workspace,
        and `rewrite` names a session to upload anew.
        """
        if move:
            self.backlog.move()
        if rewrite:
            self.forgetting.rewrite(rewrite)
        if set_aside:
            with self.store.writing() as db:
                outbox.retry_rejected(db)
            self.notices.well("set-aside")
        self._links.retry_now()
        self.upkeep.wake()
        self.upkeep.check_for_changes()

    def sync(
        self,
        seconds: float,
        pause: Callable[[float], None] = time.sleep,
        *,
        caller: Caller | None = None,
        report: Report = lambda fault: None,
        watch: Watch = unwatched,
    ) -> Tally:
        """Deliver on this thread, waiting up to `seconds`, and exchange changes with other machines."""
        self.store.fold()
        self._delivery.drain(seconds, pause)
        self.noticing.catch_up(_NOTICING)
        tally = self.sharing.now(report, watch, pause, caller)
        if tally.changed or tally.forgotten or tally.others:
            self._delivery.drain(seconds, pause)
            self.upkeep.do_chore("vault")
        return tally

    def offered_chats(self) -> int:
        """Return how many of the host's saved chats the user should be offered to import."""
        return import_offer.offer(self.store, self.transfer, self.settings.usr, self.clock())

    def examine(self, caller: Caller) -> Iterator[Finding]:
        return self.doctor.examine(caller)

    def tick(self) -> None:
        """Have the workers look for work. A long-running process calls this now and then."""
        self.upkeep.wake()

    def wake(self) -> None:
        """Have the workers start over, since the settings or the packages may have changed."""
        self._links.retry_now()
        self.upkeep.wake(settings_changed=True)

    def close(self) -> None:
        self.upkeep.stop()
        if self._has_workers:
            self.digest.save(is_last=True)
        self._links.close()
