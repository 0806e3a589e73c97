"""Decides when Honcho may be asked: the back-off after failures, and the rate limit."""

import random
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from . import errors
from .errors import RemoteError

_LONGEST_BACK_OFF = 60.0
_LONGEST_RETRY_AFTER = 3600.0
#: A refused key or an empty account is not mended by waiting, so it is probed rarely.
_SLOW_PROBE = 300.0
# Backing off, this many attempts take about a minute. A session that is being deleted needs less.
_LASTING_FAILURES = 7
# The cloud allows 600 a minute. The rest is left for the look-ups of turns.
_REQUESTS_A_MINUTE = 540


def back_off(error: RemoteError, failures: int, chance: float) -> float:
    """Return the seconds to wait after so many failures in a row. `chance` lies in [0, 1)."""
    if error.kind in errors.NEED_THE_USER:
        return _SLOW_PROBE * (1 + chance / 5)
    ceiling = min(_LONGEST_BACK_OFF, 2.0 ** min(failures - 1, 16))
    return min(error.retry_after, _LONGEST_RETRY_AFTER) + ceiling * (1 + chance) / 2


def seconds_until(due: float, now: float) -> float:
    """Return the seconds until `due`. A time later than any server may ask for is a wrong clock's."""
    return due - now if 0 < due - now <= 2 * _LONGEST_RETRY_AFTER else 0


@dataclass(slots=True)
class Circuit:
    """A circuit breaker: the latest error, the failures in a row, and when to try again."""

    error: RemoteError | None = None
    failures: int = 0
    retry_at: float = 0

    @property
    def keeps_failing(self) -> bool:
        """Return whether the fault has lasted, or is one that waiting does not mend."""
        needs_user = self.error is not None and self.error.kind in errors.NEED_THE_USER
        return needs_user or self.failures >= _LASTING_FAILURES

    def failed(self, error: RemoteError, now: float) -> None:
        self.error = error
        self.failures += 1
        self.retry_at = now + back_off(error, self.failures, random.random())

    def reset(self) -> None:
        self.error, self.failures, self.retry_at = None, 0, 0


class RateLimit:
    """Counts the requests to one server, for the work that can wait."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._times: deque[float] = deque(maxlen=_REQUESTS_A_MINUTE)

    def count(self) -> None:
        self._times.append(self._clock())

    @property
    def free_at(self) -> float:
        return self._times[0] + 60 if len(self._times) == _REQUESTS_A_MINUTE else 0
