"""Encodes and decodes the log of changes that machines share. docs/reference/formats.md describes it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..base import ids
from ..base.errors import BadInput
from . import wire

VERSION = 1
PREFIX = "honcho-memory-log-"
LOG = "hm_log"
MACHINE = "hm_machine"
#: Whether the machine writes chats up, or lacks a model for it. It is empty where write-ups are off.
WRITE_UPS, CAN, CANNOT = "hm_write_ups", "can", "cannot"
ENTRY = "hm_entry"
CHANGE = "hm_change"


@dataclass(frozen=True, slots=True)
class Revision:
    """One state of an entry. `corrects` says that its earlier words may stay nowhere."""

    entry: Mapping[str, Any]
    revision: int
    edited: float
    corrects: bool

    @property
    def key(self) -> str:
        return str(self.entry["key"])


@dataclass(frozen=True, slots=True)
class Gone:
    """The keys and marks of what was forgotten."""

    gone: list[str]


@dataclass(frozen=True, slots=True)
class News:
    """The sessions that have grown, each with the key of its last message."""

    sessions: Mapping[str, str]


Change = Revision | Gone | News | None


def session_of(user_peer: str) -> str:
    return ids.make(PREFIX + user_peer)


def labels(change: Change, origin: str, machine: str, write_ups: str = "") -> dict[str, str]:
    """Return the metadata of the blank message that carries a change."""
    fields = {name: getattr(change, name) for name in getattr(change, "__slots__", ())}
    named = {ENTRY: change.key} if isinstance(change, Revision) else {}
    named |= {WRITE_UPS: write_ups} if write_ups else {}
    return {LOG: str(VERSION), wire.ORIGIN: origin, MACHINE: machine, CHANGE: json.dumps(fields), **named}


def wiped(message: wire.Message) -> dict[str, str]:
    """Return a message's metadata without its change."""
    return labels(None, *(message.metadata.get(name, "") for name in (wire.ORIGIN, MACHINE, WRITE_UPS)))


def read(message: wire.Message) -> Change:
    """Return the change that a message of the log holds, or raise `BadInput` with what is wrong."""
    version = message.metadata.get(LOG, "")
    if version != str(VERSION):
        raise BadInput(
            "it is from a newer version; update Honcho Memory" if version.isdigit() else "it is no change"
        )
    try:
        change = json.loads(message.metadata.get(CHANGE, ""))
    except (ValueError, RecursionError):
        raise BadInput("it is not JSON") from None
    match change:
        case {"entry": {"key": str()} as entry, "revision": int(number), "edited": int(time) | float(time)}:
            if 0 < number < 2**53 and 0 <= time < 2**53 and _is_key(entry["key"]):
                return Revision(entry, number, time, change.get("corrects") is True)
        case {"gone": list(keys)} if all(map(_is_key, keys)):
            return Gone(keys)
        case {"sessions": dict(news)} if all(map(_is_key, (*news, *news.values()))):
            return News(news)
        case dict() if not change:
            return None
    raise BadInput("it is malformed")


def _is_key(value: object) -> bool:
    return isinstance(value, str) and ids.is_valid(value)
