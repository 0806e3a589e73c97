"""Sets up what is missing while the host runs: a plain copy or a new container never calls install()."""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from types import ModuleType

from ..base.errors import Problem
from ..base.notices import Notices
from . import assets, packages

_FIRST_PAUSE, _LONGEST_PAUSE = 300.0, 6 * 3600.0


@dataclass
class _Attempts:
    lock: threading.Lock = field(default_factory=threading.Lock)
    not_before: float = 0.0
    pause: float = _FIRST_PAUSE
    told: set[str] = field(default_factory=set)


# Outlives the host's purges of plugin modules, as an installer that is still running does.
_kept = vars(sys.modules.setdefault("_honcho_memory_setup", ModuleType("setup")))
_attempts: _Attempts = _kept.setdefault("attempts", _Attempts())
# The pause after a failure, which a host without npm always has, must not delay an update's new packages.
with suppress(OSError):
    if _kept.get("required") != (_required := [each.line for each in packages.requirements()]):
        _kept["required"], _attempts.not_before, _attempts.pause = _required, 0.0, _FIRST_PAUSE
# Does not outlive them, since an update may need more.
_complete = threading.Event()


def in_background(
    notices: Notices, done: Callable[[], None], clock: Callable[[], float] = time.monotonic
) -> None:
    """Install what is missing on another thread, and call `done` there if packages were installed."""
    if _complete.is_set() or clock() < _attempts.not_before or not _attempts.lock.acquire(blocking=False):
        return

    def attempt() -> None:
        try:
            _attempt(notices, done, clock)
        finally:
            _attempts.lock.release()

    try:
        threading.Thread(target=attempt, name="honcho-memory-setup", daemon=True).start()
    except RuntimeError:
        _attempts.lock.release()
        raise


def now(notices: Notices) -> None:
    """Install what is missing on this thread, whatever failed before."""
    with _attempts.lock:
        _attempts.told.clear()
        _attempt(notices, lambda: None, time.monotonic)


def _attempt(notices: Notices, done: Callable[[], None], clock: Callable[[], float]) -> None:
    # Set first, so that not even an unforeseen error is repeated by every new chat.
    _attempts.not_before = clock() + _attempts.pause
    _attempts.pause = min(_attempts.pause * 2, _LONGEST_PAUSE)
    faults: dict[str, str] = {}
    if lacking := packages.missing():
        try:
            packages.install()
        except (Problem, OSError) as failure:
            faults["packages"] = (
                f"Set-up failed. The embedded store still remembers, and nothing queued is lost. {failure}"
            )
        if packages.missing() != lacking:
            done()
    try:
        assets.install()
    except Problem as failure:
        faults["assets"] = f"Settings are checked when you save, but not as you type: {failure}"

    if not faults:
        _attempts.not_before, _attempts.pause = 0.0, _FIRST_PAUSE
        _attempts.told.clear()
        _complete.set()
        notices.resolve("setup", "Set-up is complete.")
    # One cause, such as no network, usually fails both: the graver is enough.
    elif (graver := next(iter(faults))) not in _attempts.told:
        _attempts.told.add(graver)
        notices.show_once("setup", graver, faults[graver], "warning" if graver == "packages" else "info")
