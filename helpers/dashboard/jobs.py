"""An import, a pull or a sync on a thread of its own, for a page that asks how it stands."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field

from ..base.errors import BadInput, Problem
from ..base.worker import spawn
from ..sync.sync import Sync
from ..transfer.run import Progress, Report, Stopped, Tally, Watch

_MOST_FAULTS = 50


@dataclass(slots=True)
class Job:
    title: str
    percent: int = 0
    #: The first few; the tally counts them all.
    faults: list[str] = field(default_factory=list)
    is_stopping: bool = False
    is_sync: bool = False
    outcome: Future[Tally] = field(default_factory=Future)

    @property
    def is_running(self) -> bool:
        return not self.outcome.done()

    @property
    def tally(self) -> Tally | None:
        return None if self.is_running or self.outcome.exception() else self.outcome.result()

    @property
    def failure(self) -> str:
        return "" if self.is_running else in_words(self.outcome.exception())

    @property
    def result(self) -> str:
        tally = self.tally
        return self.failure if tally is None else tally.taken if self.is_sync else str(tally)

    def report(self, fault: str) -> None:
        if len(self.faults) < _MOST_FAULTS:
            self.faults.append(fault)

    def watch(self, progress: Progress) -> None:
        self.percent = progress.percent
        if self.is_stopping:
            again = "sync" if self.is_sync else "import the same"
            raise Stopped(f"Stopped. What was imported so far is kept; {again} again to go on.")


class Jobs:
    def __init__(self) -> None:
        self.latest: Job | None = None
        self._lock = threading.Lock()

    def start(self, title: str, work: Callable[[Report, Watch], Tally], *, is_sync: bool = False) -> Job:
        with self._lock:
            if self.latest and self.latest.is_running:
                if is_sync and self.latest.is_sync:
                    return self.latest
                raise BadInput("Another import is under way. Wait for it to end, or stop it.")
            job = Job(title, is_sync=is_sync)
            job.outcome = spawn("import", lambda: work(job.report, job.watch))
            self.latest = job
            return job

    def sync(self, sharing: Sync) -> Job:
        return self.start(
            "Your other machines", lambda report, watch: sharing.now(report, watch, time.sleep), is_sync=True
        )

    def stop(self) -> None:
        if self.latest:
            self.latest.is_stopping = True


def in_words(error: BaseException | None) -> str:
    if error is None or isinstance(error, Problem):
        return str(error or "")
    return f"Failed ({type(error).__name__}: {error}). What was done so far is kept."
