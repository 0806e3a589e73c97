"""An import from a page: it is checked, shown, and stored once the user agrees."""

from collections.abc import Callable
from concurrent.futures import wait
from functools import partial

from ..intake.caller import Caller
from ..services.indexing import Indexing
from ..transfer.run import Report, Tally, Watch
from ..transfer.transfer import Transfer
from .jobs import CHECKING, REMOVING, Job, Jobs, Pending

# Quick work shows its outcome at once, and no bar.
_SOON = 0.3


class Importing:
    def __init__(self, jobs: Jobs, transfer: Transfer, indexing: Indexing) -> None:
        self._jobs = jobs
        self._transfer = transfer
        self._indexing = indexing

    def check(
        self, title: str, caller: Caller, work: Callable[..., Tally], discard: Callable[[], None]
    ) -> None:
        """`work` is one of Transfer's imports, short of its report and its watch."""
        job = Job(title, doing=CHECKING, pending=Pending(work, caller, discard))
        wait([self._jobs.start(job, partial(work, dry_run=True)).outcome], _SOON)

    def confirm(self, name: str) -> None:
        self.store(*self._jobs.claim(name))

    def store(self, title: str, pending: Pending) -> None:
        job = Job(title)

        def work(report: Report, watch: Watch) -> Tally:
            try:
                tally = pending.work(report, watch)
            finally:
                pending.discard()
            if tally.number:
                job.doing = "Reading for notes"
                self._indexing.read_all(watch)
                job.learned = self._transfer.learned(pending.caller, tally.number)
            return tally

        self._jobs.start(job, work)

    def undo(self, number: int) -> None:
        job = Job("Undoing an import", doing=REMOVING)

        def work(report: Report, watch: Watch) -> Tally:
            job.said = self._transfer.undo(number, watch)
            return Tally()

        wait([self._jobs.start(job, work).outcome], _SOON)
