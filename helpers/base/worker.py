"""Runs background threads, and records the jobs that are failing.

The threads are daemons, so that a hung server never holds up a shutdown.
"""

import os
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from .errors import Problem
from .model import DAY
from .notices import Notices
from .paths import open_private

T = TypeVar("T")

_MOST_PUT_OFF = 10
_IDLE_SECONDS = 150.0
_RETRY_AFTER_ERROR = 60.0


class Failures:
    """The background jobs whose last run failed. Each has a file, so that every process sees it."""

    def __init__(self, data_dir: Path, notices: Notices) -> None:
        self._folder = data_dir / "failing"
        self._notices = notices

    def record(self, job: str, error: Exception, *, notify: bool = True) -> None:
        """Mark the job as failing. The user gets one notice, until the job has worked again."""
        reason, topic = str(error), f"job:{job}"
        if not isinstance(error, Problem):
            # The text of an unforeseen error may quote what the user wrote.
            reason = f"It met an error ({type(error).__name__}). The console has the details."
            if not self._notices.is_open(topic):
                traceback.print_exception(error)
        with suppress(OSError):
            self._folder.parent.mkdir(mode=0o700, exist_ok=True)
            with open(
                self._folder / job, "w", encoding="utf-8", errors="replace", opener=open_private
            ) as file:
                file.write(reason)
        if notify:
            self._notices.show_once(topic, "failing", _described(job, reason), "error")

    def clear(self, job: str) -> None:
        self._notices.resolve(f"job:{job}")
        with suppress(OSError):
            (self._folder / job).unlink()

    def attempt(self, job: str, work: Callable[[], object], passing: type[Exception]) -> None:
        """Do the work here, and record or clear the job's failure. A `passing` error is raised."""
        try:
            work()
        except passing:
            raise
        except Exception as error:
            self.record(job, error)
            if os.environ.get("HONCHO_MEMORY_STRICT") == "1" and not isinstance(error, Problem):
                raise
        else:
            self.clear(job)

    def listed(self, pattern: str = "[!.]*") -> list[str]:
        """Return a line for each failing job. One that has not been tried for a day is no longer in use."""
        lines = []
        for path in sorted(self._folder.glob(pattern)):
            with suppress(OSError):
                if path.stat().st_mtime > time.time() - DAY:
                    lines.append(_described(path.name, path.read_text("utf-8", "replace")))
        return lines


def _described(job: str, reason: str) -> str:
    return f"The background job “{job}” is failing. {reason}".strip()


class Worker:
    """Runs `step` when woken. The step returns the seconds until it is due again, or None."""

    def __init__(self, name: str, step: Callable[[], float | None], failed: Callable[[Exception], None]):
        self._name = f"honcho-memory-{name}"
        self._step = step
        self._failed = failed
        self._changed = threading.Condition()
        self._due: float | None = None
        self._times_put_off = 0
        self._thread: threading.Thread | None = None
        self._stopped = False

    def wake(self, delay: float = 0) -> None:
        """Run the step within `delay` seconds. The thread starts on demand, and ends when left idle."""
        due = time.monotonic() + delay
        with self._changed:
            if self._stopped or (self._due is not None and self._due <= due):
                return
            self._due = due
            if self._thread is None:
                self._thread = threading.Thread(target=self._loop, name=self._name, daemon=True)
                self._thread.start()
            self._changed.notify()

    def put_off(self, delay: float) -> None:
        """Run the step in `delay` seconds and no sooner, unless it has been put off many times in a row."""
        with self._changed:
            if self._times_put_off < _MOST_PUT_OFF:
                self._times_put_off, self._due = self._times_put_off + 1, None
            self.wake(delay)

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify()

    def join(self, deadline: float) -> None:
        """Wait for a stopped worker's last step, but not beyond that monotonic time."""
        if (thread := self._thread) and thread is not threading.current_thread():
            thread.join(max(0, deadline - time.monotonic()))

    def _loop(self) -> None:
        while self._wait_until_due():
            try:
                again = self._step()
            except Exception as error:  # noqa: BLE001
                again = _RETRY_AFTER_ERROR
                # Once stopped, its files and its host may be gone, and its successor does the work.
                if not self._stopped:
                    self._failed(error)
            if again is not None:
                self.wake(again)

    def _wait_until_due(self) -> bool:
        with self._changed:
            while not self._stopped:
                if self._due is None:
                    if not self._changed.wait(_IDLE_SECONDS) and self._due is None:
                        break
                elif (left := self._due - time.monotonic()) > 0:
                    self._changed.wait(left)
                else:
                    self._due, self._times_put_off = None, 0
                    return True
            self._thread = None
            return False


def spawn(name: str, work: Callable[[], T]) -> Future[T]:
    """Do one piece of work on a thread of its own. An error is raised by the future's `result`."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:  # noqa: BLE001
            future.set_exception(error)

    threading.Thread(target=run, name=f"honcho-memory-{name}", daemon=True).start()
    return future
