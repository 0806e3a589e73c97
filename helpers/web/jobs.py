"""Runs an import, a pull or a sync on a thread of its own, for a page that asks how it stands."""

import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field, replace
from functools import partial

from ..base.errors import BadInput, Problem
from ..base.progress import Progress, Report, Watch
from ..base.worker import spawn
from ..honcho_helper import Memory
from ..intake.caller import Caller
from ..transfer.run import Stopped, Tally

CHECKING, REMOVING = "Checking", "Removing"
_MOST_FAULTS = 50
# Quick work shows its outcome at once, and no bar.
_SOON = 0.3


@dataclass(frozen=True, slots=True)
class Pending:
    """An import that has not begun."""

    title: str
    #: One of the imports of `Transfer`, short of its caller, its report and its watch.
    work: Callable[..., Tally]
    caller: Caller
    #: It goes to the person and the project that are picked when it is confirmed.
    follows_pickers: bool = False
    #: Deletes the upload, which is not redacted.
    discard: Callable[[], None] = lambda: None
    id: str = field(default_factory=lambda: secrets.token_hex(8))


@dataclass(slots=True)
class Job:
    """One import, pull or sync, with its progress and its outcome."""

    title: str
    percent: int = 0
    #: The first few; the tally counts them all.
    faults: list[str] = field(default_factory=list)
    is_stopping: bool = False
    is_sync: bool = False
    doing: str = "Importing"
    #: For a check: the import itself, which waits for the user's word.
    pending: Pending | None = None
    #: For an import: whose it is.
    caller: Caller | None = None
    #: What came of a job that imports nothing.
    said: str = ""
    outcome: Future[Tally] = field(default_factory=Future)

    @property
    def is_running(self) -> bool:
        return not self.outcome.done()

    @property
    def tally(self) -> Tally | None:
        return None if self.is_running or self.outcome.exception() else self.outcome.result()

    @property
    def failure(self) -> str:
        return "" if self.is_running else failure_text(self.outcome.exception())

    @property
    def result(self) -> str:
        tally = self.tally
        return self.failure if tally is None else tally.taken if self.is_sync else self.said or str(tally)

    def report(self, fault: str) -> None:
        if len(self.faults) < _MOST_FAULTS:
            self.faults.append(fault)

    def watch(self, progress: Progress) -> None:
        self.percent = progress.percent
        if self.is_stopping:
            again = "sync" if self.is_sync else "import the same"
            kept = f" What was imported so far is kept; {again} again to go on."
            raise Stopped("Stopped." + kept * (self.doing not in (CHECKING, REMOVING)))


class Jobs:
    """Runs one job at a time."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self.latest: Job | None = None
        self._lock = threading.Lock()

    def start(self, job: Job, work: Callable[[Report, Watch], Tally]) -> Job:
        with self._lock:
            if self.latest and self.latest.is_running:
                if job.is_sync and self.latest.is_sync:
                    return self.latest
                raise BadInput("Another import is under way. Wait for it to end, or stop it.")
            self._discard()
            job.outcome = spawn("import", lambda: work(job.report, job.watch))
            self.latest = job
            return job

    def sync(self) -> Job:
        job = Job("Your other machines", is_sync=True, doing="Taking in")
        return self.start(job, lambda report, watch: self._memory.syncing.now(report, watch, time.sleep))

    def check(self, pending: Pending) -> None:
        """Find out what the import would store. It then waits for `confirm`."""
        job = Job(pending.title, doing=CHECKING, pending=pending)
        wait([self.start(job, partial(pending.work, pending.caller, dry_run=True)).outcome], _SOON)

    def confirm(self, name: str, picked: Caller) -> None:
        """Begin the import that was checked under this id."""
        with self._lock:
            checked = self.latest
            if not (checked and checked.pending and checked.pending.id == name and checked.tally):
                raise BadInput(
                    "Nothing was imported: that check is no longer the latest. Check the file again."
                )
            pending, checked.pending = checked.pending, None
        self.begin(replace(pending, caller=picked) if pending.follows_pickers else pending)

    def begin(self, pending: Pending, then: Callable[[], object] = lambda: None) -> None:
        """Begin an import. `then` is called once it has stored everything."""
        job = Job(pending.title, caller=pending.caller)

        def work(report: Report, watch: Watch) -> Tally:
            try:
                tally = pending.work(pending.caller, report, watch)
            finally:
                pending.discard()
            if tally.number:
                job.doing = "Reading for notes"
                self._memory.indexing.read_all(watch)
            then()
            return tally

        self.start(job, work)

    def undo(self, number: int) -> None:
        job = Job("Undoing an import", doing=REMOVING)

        def work(report: Report, watch: Watch) -> Tally:
            job.said = self._memory.transfer.undo(number, watch)
            return Tally()

        wait([self.start(job, work).outcome], _SOON)

    def stop(self) -> None:
        """Stop the running job, or dismiss a check that has ended."""
        with self._lock:
            if self.latest and self.latest.is_running:
                self.latest.is_stopping = True
            elif self.latest and self.latest.pending:
                self._discard()
                self.latest = None

    def _discard(self) -> None:
        if self.latest and self.latest.pending:
            self.latest.pending.discard()


def failure_text(error: BaseException | None) -> str:
    """Return what the page says of a job's error, or nothing if there was none."""
    if error is None or isinstance(error, Problem):
        return str(error or "")
    return f"Failed ({type(error).__name__}: {error}). What was done so far is kept."
