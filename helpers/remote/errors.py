"""Defines `RemoteError`, and the kinds of failure that a request to Honcho can have."""

from ..base.errors import Problem

#: The server was not reached, so nothing was stored.
UNREACHABLE = "unreachable"
TIMEOUT = "timeout"
#: The connection broke, or the answer was not Honcho's.
GARBLED = "garbled"
OVERLOADED = "overloaded"
RATE_LIMITED = "rate-limited"
KEY_REFUSED = "key-refused"
UNPAID = "unpaid"
#: The cloud has put an idle account into cold storage.
ASLEEP = "asleep"
WRONG_ADDRESS = "wrong-address"
#: Honcho answered that a peer or a session does not exist.
MISSING = "missing"
#: Either the server or what was sent is at fault; the answer does not tell which.
REFUSED = "refused"
NO_PACKAGE = "no-package"

#: Waiting does not mend these.
NEED_THE_USER = (KEY_REFUSED, UNPAID, ASLEEP)

_TEXTS = {
    UNREACHABLE: "Honcho is down: nothing answers at its address",
    TIMEOUT: "Honcho is down: it does not answer in time",
    GARBLED: "Honcho is down: its answer was cut off, or came from something else",
    OVERLOADED: "Honcho is down",
    RATE_LIMITED: "Honcho asks for fewer requests",
    KEY_REFUSED: "Honcho refused the key; check HONCHO_API_KEY",
    UNPAID: "Honcho asks for payment; check the account's credit",
    ASLEEP: "Honcho has put the account into cold storage; resume it at app.honcho.dev",
    WRONG_ADDRESS: "Honcho was not found at its address; check the url setting",
    MISSING: "Honcho does not know that peer or session",
    REFUSED: "Honcho did not accept the request",
    NO_PACKAGE: "Honcho cannot be used until the packages honcho-ai and cachetools are installed",
}


class RemoteError(Problem):
    """A failed request. Its message never holds the server's answer, which may repeat the user's text."""

    def __init__(self, kind: str, status: int = 0, retry_after: float = 0, bad_index: int | None = None):
        super().__init__(_TEXTS[kind] + (f" (HTTP {status})." if status else "."))
        self.kind = kind
        self.status = status
        self.retry_after = retry_after
        #: The message of the batch that the server named as invalid.
        self.bad_index = bad_index

    @property
    def is_doubtful(self) -> bool:
        """Return whether a write that ended so may have been stored all the same."""
        return self.kind in (TIMEOUT, GARBLED) or self.status >= 500


class CapReached(Problem):
    """A request would pass the monthly cap on spending."""

    def __init__(self, cap: float) -> None:
        super().__init__(
            f"The monthly cap of ${cap:g} is reached. Raise monthly_cap, or wait for next month."
        )
