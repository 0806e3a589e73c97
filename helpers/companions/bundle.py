"""One companion as a file: its role, notes, revisions and turns."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..base.decoding import decode
from ..base.errors import BadInput
from ..base.files import replacing
from ..base.model import ASSISTANT, COMPANION, NOTE, REVISION, SOURCES, TURN, USER, Entry
from ..base.text import digest
from ..intake import intake
from ..intake.caller import Caller
from ..notes import notes
from .role import Companion, key_of, read_companion

FORMAT = "honcho-memory-companion"
VERSION = 1
KINDS = (NOTE, REVISION, TURN)
SUFFIX = ".companion.json"

_MOST_BYTES = 50_000_000
_LAST_TIME = 4e9
_LONGEST_TEXT = 10_000
_KEY = re.compile(r"[\w-]{1,64}", re.ASCII)
_DATA: dict[str, type] = {
    "type": str,
    "author": str,
    "pinned": bool,
    "scheduled": bool,
    "base": str,
    "calls": int,
    "failed": int,
    SOURCES: list,
}


@dataclass(frozen=True, slots=True)
class Kept:
    key: str
    kind: str
    time: float
    text: str
    data: dict[str, object]


@dataclass(frozen=True, slots=True)
class Bundle:
    companion: Companion
    kept: Sequence[Kept]

    def entries(self, caller: Caller) -> list[tuple[str, Entry]]:
        """As the caller's and the caller's companion's, each with the key that it has in the file."""
        return [
            (each.key, entry)
            for each in self.kept
            if (entry := self._entry(caller, each)).text or each.kind == TURN
        ]

    def _entry(self, caller: Caller, kept: Kept) -> Entry:
        # Under another name it is a second companion, with notes of its own.
        key = kept.key if caller.companion == self.companion.key else digest(kept.key, caller.companion)
        text, data = intake.clean(caller, kept.text), {**kept.data, COMPANION: caller.companion}
        role = USER if kept.kind == NOTE else ASSISTANT
        return Entry(key, kept.kind, text, kept.time, caller.scope, role, data=data)


def write(path: Path, companion: Companion, entries: Sequence[Entry]) -> None:
    kept = [
        {"key": each.key, "kind": each.kind, "time": each.time, "text": each.text}
        | {name: each.data[name] for name in _DATA if name in each.data}
        for each in entries
    ]
    whole = {"format": FORMAT, "version": VERSION, "profile": companion.key}
    with replacing(path) as file:
        text = json.dumps(
            whole | {"companion": companion.values(), "entries": kept}, indent=1, ensure_ascii=False
        )
        file.write(text.encode(errors="replace") + b"\n")


def read(path: Path) -> Bundle:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise BadInput(f"it is larger than {_MOST_BYTES // 10**6} MB")
        return _parse(json.loads(decode(path.read_bytes()).rstrip("\x1a")))
    except OSError as error:
        reason = f"it cannot be read ({error.strerror})"
    except (ValueError, RecursionError):
        reason = "it is not JSON"
    except BadInput as problem:
        reason = str(problem)
    raise BadInput(f"Nothing was imported from {path.name}: {reason}.")


def _parse(whole: object) -> Bundle:
    if not isinstance(whole, dict) or whole.get("format") != FORMAT:
        raise BadInput("it is not a file that /companions export wrote")
    if str(whole.get("version")) != str(VERSION):
        raise BadInput("its version is unknown here. Update the plugin")
    named = read_companion("", whole.get("companion"))
    companion = read_companion(key_of(str(whole.get("profile") or named.name)), whole.get("companion"))
    listed = whole.get("entries", [])
    if not isinstance(listed, list):
        raise BadInput("its entries are not a list")
    return Bundle(companion, [_kept(number, each) for number, each in enumerate(listed, 1)])


def _kept(number: int, given: object) -> Kept:
    match given:
        case {"key": str(key), "kind": str(kind), "time": int(time) | float(time), "text": str(text), **rest}:
            data = {name: rest[name] for name in _DATA if name in rest}
            is_typed = all(isinstance(value, _DATA[name]) for name, value in data.items())
            fits = _KEY.fullmatch(key) and 0 <= time < _LAST_TIME and len(text) <= _LONGEST_TEXT
            if is_typed and fits and kind in KINDS and data.get("type", "fact") in notes.TYPES:
                return Kept(key, kind, time, text, data)
    raise BadInput(f"its entry number {number} is damaged")
