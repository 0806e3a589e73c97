"""Tests a connection to Honcho, and says what the outcome means."""

import time
from contextlib import closing
from dataclasses import dataclass
from urllib.parse import urlsplit

from . import errors
from .errors import RemoteError
from .links import Links, Timeouts

_DOCKER_HINT = (
    " Inside Docker, localhost is the container itself: use host.docker.internal, or the name of "
    "Honcho's container, to reach a server on the same machine."
)


@dataclass(frozen=True, slots=True)
class Verdict:
    """The outcome of a test of the connection."""

    #: ok, refused, wrong-address, timeout, failing or missing-package
    kind: str
    text: str
    #: Honcho's units of work that are done, and that are still to do.
    processed: int = 0
    processing: int = 0


def check(address: str, workspace: str, api_key: str, timeout: float = 5.0) -> Verdict:
    """Test the connection by asking for the workspace's queue, since /health answers without a key."""
    with closing(Links(Timeouts(read=timeout), time.time)) as links:
        try:
            done, waiting, running = links.get(address, workspace, api_key).reader().queue_status()
        except RemoteError as error:
            return Verdict(*_explain(error, address, api_key, timeout))
    return Verdict("ok", f"Connected to {address}, workspace {workspace}.", done, waiting + running)


def _explain(error: RemoteError, address: str, api_key: str, timeout: float) -> tuple[str, str]:
    """Return the verdict's kind and text for a failed request."""
    match error.kind:
        case errors.NO_PACKAGE:
            return "missing-package", "The package honcho-ai is not installed, so Honcho cannot be used."
        case errors.KEY_REFUSED if api_key:
            return "refused", f"{address} refused the key. Check HONCHO_API_KEY and the workspace."
        case errors.KEY_REFUSED:
            return "refused", f"{address} wants a key. Set HONCHO_API_KEY in Agent Zero's secrets."
        case errors.UNPAID | errors.ASLEEP:
            return "refused", str(error)
        case errors.TIMEOUT:
            return "timeout", f"{address} did not answer within {timeout:g} s. Check that Honcho is well."
        case errors.UNREACHABLE | errors.WRONG_ADDRESS | errors.GARBLED | errors.MISSING:
            who = "Nothing" if error.kind == errors.UNREACHABLE else "Something other than Honcho"
            hint = _DOCKER_HINT if urlsplit(address).hostname in ("localhost", "127.0.0.1", "::1") else ""
            return "wrong-address", f"{who} answers at {address}. Check the address and the port.{hint}"
    return "failing", f"{error} Check the server's log."
