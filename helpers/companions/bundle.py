"""Writes and reads one companion as a file: its role, notes, revisions and turns."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from types import UnionType

from ..base.data import with_data
from ..base.decoding import decode
from ..base.errors import BadInput
from ..base.files import replacing
from ..base.model import ASSISTANT, NOTE, REVISION, SOURCES, TURN, USER, WORDED, Entry, Scope
from ..notes import notes
from ..notes.note import cleaned
from ..notes.wordings import LOCAL
from .role import Companion, key_of, read_companion

FORMAT = "honcho-memory-companion"
VERSION = 1
KINDS = (NOTE, REVISION, TURN)
SUFFIX = ".companion.json"

_MOST_BYTES = 50_000_000
_LAST_TIME = 4e9
_LONGEST_TEXT = 10_000
_KEY = re.compile(r"[\w-]{1,64}", re.ASCII)
#: The fields of an entry's data that travel, with their types.
_DATA: dict[str, type | UnionType] = {
    **dict.fromkeys(("type", "author", "base", "on", "until", "per", "subject", "unit", "quote"), str),
    **dict.fromkeys(("pinned", "scheduled", "always", notes.BY_AGENT, notes.PLAIN, LOCAL), bool),
    **dict.fromkeys(("names", "cues", "labels", SOURCES), list),
    **dict.fromkeys(("calls", "failed"), int),
    "value": int | float,
}


def write(path: Path, companion: Companion, entries: Sequence[Entry]) -> None:
    kept = [
        {"key": each.key, "kind": each.kind, "time": each.time, "text": each.text}
        | {name: each.data[name] for name in _DATA if name in each.data}
        for each in entries
    ]
    whole: dict[str, object] = {"format": FORMAT, "version": VERSION, "profile": companion.key}
    whole |= {"companion": companion.values(), "entries": kept}
    text = json.dumps(whole, indent=1, ensure_ascii=False)
    with replacing(path) as file:
        file.write(text.encode(errors="replace") + b"\n")


def read(path: Path) -> tuple[Companion, list[Entry]]:
    """Return the companion and its entries, which are not yet redacted and have no scope."""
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


def redacted(entry: Entry, clean: Callable[[str], str]) -> Entry:
    """Return an entry of the file with what may be kept of its text, and of the words in its data."""
    words = {name: cleaned(entry.data[name], clean) for name in WORDED if name in entry.data}
    return with_data(replace(entry, text=clean(entry.text)), **words)


def _parse(whole: object) -> tuple[Companion, list[Entry]]:
    if not isinstance(whole, dict) or whole.get("format") != FORMAT:
        raise BadInput("it is not a file that /companions export wrote")
    if str(whole.get("version")) != str(VERSION):
        raise BadInput("its version is unknown here. Update the plugin")
    named = read_companion("", whole.get("companion"))
    companion = read_companion(key_of(str(whole.get("profile") or named.name)), whole.get("companion"))
    listed = whole.get("entries", [])
    if not isinstance(listed, list):
        raise BadInput("its entries are not a list")
    return companion, [_entry(number, each) for number, each in enumerate(listed, 1)]


def _entry(number: int, given: object) -> Entry:
    match given:
        case {"key": str(key), "kind": str(kind), "time": int(time) | float(time), "text": str(text), **rest}:
            data = {name: rest[name] for name in _DATA if name in rest}
            is_typed = all(isinstance(value, _DATA[name]) for name, value in data.items())
            fits = _KEY.fullmatch(key) and 0 <= time < _LAST_TIME and len(text) <= _LONGEST_TEXT
            if is_typed and fits and kind in KINDS and data.get("type", "fact") in notes.TYPES:
                return Entry(key, kind, text, time, Scope(), USER if kind == NOTE else ASSISTANT, data=data)
    raise BadInput(f"its entry number {number} is damaged")
