"""Tests the connection that unsaved settings describe."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..honcho_helper import Memory
from ..settings import saving
from ..settings.resolve import CLOUD_URL, address_of
from ..settings.schema import FIELDS

_NEEDED = ("endpoint", "url", "workspace")


@dataclass(frozen=True, slots=True)
class Result:
    #: The kind of Honcho's verdict, or embedded, or invalid.
    kind: str
    text: str
    key_withheld: bool = False


def attempt(memory: Memory, project: str, profile: str, raw: Mapping[str, object]) -> Result:
    review = saving.review(memory.settings, project, profile, {key: raw.get(key) for key in _NEEDED})
    wanted = review.outcome
    for key in _NEEDED:
        if key in review.errors:
            return Result("invalid", f"{FIELDS[key].title}: {review.errors[key]}")
        if key in wanted.faulty:
            return Result(
                "invalid", f"{FIELDS[key].title}: the value from {wanted.sources[key]} is not valid."
            )
    address, fault = address_of(wanted.endpoint, wanted.url, wanted.api_key, wanted.has_cloud_key)
    if fault:
        return Result("invalid", fault)
    if not address:
        return Result("embedded", "Nothing to connect to: memory stays in the embedded store.")

    withheld = bool(wanted.api_key) and address not in _saved_addresses(memory, project, profile)
    verdict = memory.test_connection(address, wanted.workspace, "" if withheld else wanted.api_key)
    if withheld and verdict.kind == "refused":
        return Result("needs-key", f"{address} answers, and wants a key.", key_withheld=True)
    return Result(verdict.kind, verdict.text, withheld)


def _saved_addresses(memory: Memory, project: str, profile: str) -> set[str]:
    """Return the addresses that the key may go to under the saved settings."""
    saved = memory.settings.get(project, profile)
    is_cloud = saved.endpoint == "cloud" or saved.has_cloud_key
    return {saved.url, CLOUD_URL} if is_cloud else {saved.url} - {CLOUD_URL}
