"""Background threads. They are daemons, so that a hung server never holds up a shutdown."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")

_IDLE_SECONDS = 150.0
_RETRY_AFTER_ERROR = 60.0
# Lets the hook that asked for some work return before that competes for the interpreter.
_HEAD_START = 0.003


class Worker:
    """Runs `step` when woken. The step returns the seconds until it is due again, or None."""

    def __init__(self, name: str, step: Callable[[], float | None], failed: Callable[[Exception], None]):
        self._name = f"honcho-memory-{name}"
        self._step = step
        self._failed = failed
        self._changed = threading.Condition()
        self._due: float | None = None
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

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify()

    def _loop(self) -> None:
        _never_preempt()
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
                    self._due = None
                    return True
            self._thread = None
            return False


class Starter:
    """Starts work without making its caller wait for a new thread, which takes up to milliseconds."""

    def __init__(self) -> None:
        self._waiting: deque[Callable[[], None]] = deque()
        self._worker = Worker("starter", self._start_all, lambda error: None)

    def spawn(self, name: str, work: Callable[[], T]) -> Future[T]:
        future, start = _prepare(name, work)
        self._waiting.append(start)
        self._worker.wake(_HEAD_START)
        return future

    def stay_ready(self) -> None:
        self._worker.wake()

    def stop(self) -> None:
        self._worker.stop()

    def _start_all(self) -> None:
        while self._waiting:
            self._waiting.popleft()()


def spawn(name: str, work: Callable[[], T]) -> Future[T]:
    """Do one piece of work on a thread of its own. An error is raised by the future's `result`."""
    future, start = _prepare(name, work)
    start()
    return future


def _prepare(name: str, work: Callable[[], T]) -> tuple[Future[T], Callable[[], None]]:
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:  # noqa: BLE001
            future.set_exception(error)

    return future, lambda: threading.Thread(target=run, name=f"honcho-memory-{name}", daemon=True).start()


def _never_preempt() -> None:
    """Linux would hand a woken thread the core of the hook that woke it, which is most of a slow hook."""
    with suppress(AttributeError, OSError):
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
