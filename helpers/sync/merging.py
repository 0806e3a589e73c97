"""Gives an entry the form in which it travels, and merges two changes of it. Everything here is pure."""

import json
from collections.abc import Mapping
from typing import Any

from ..base import handoff
from ..base.data import with_words_mapped
from ..base.model import HANDOFF, MESSAGE, Row
from ..base.text import digest
from ..store.shared import MARKS

Form = Mapping[str, Any]

#: Each machine adds to these.
_COUNTS = ("uses", "velocity")


def form(row: Row) -> Form:
    """Return the entry as the log holds it. Of a message, that is only its marks."""
    entry, scope = row.entry, row.entry.scope
    if entry.kind == MESSAGE:
        return marks(entry.key, entry.data)
    names = ("key", "kind", "time", "role", "name", "session", "source_id", "text")
    fields = {name: getattr(entry, name) for name in names} | {
        name: getattr(scope, name) for name in scope.__slots__
    }
    return dict(json.loads(json.dumps(fields | {"archived": row.archived, "data": dict(entry.data)})))


def marks(key: str, data: object) -> Form:
    found = data.items() if isinstance(data, Mapping) else ()
    return {
        "key": key,
        "kind": MESSAGE,
        "data": {n: v for n, v in found if n in MARKS and isinstance(v, str | bool | list)},
    }


def outline(entry: Form) -> Form:
    """Return the form with digests for its lines and its fields' words. It may be kept once they are gone."""
    if "text" not in entry:
        return entry
    data = with_words_mapped(entry["data"], _mark)
    data.pop(handoff.PARTS, None)
    return {**entry, "text": list(map(_mark, str(entry["text"]).split("\n"))), "data": data}


def merge(base: Form, mine: Form, theirs: Form, *, is_mine_later: bool) -> tuple[Form, str]:
    """Return the merged form, and the words that lost. `base` is the outline that both began with."""
    merged = _merged("", _spelt_out(base, mine, theirs), mine, theirs, is_mine_later, counts=bool(base))
    if "text" not in mine:
        return merged, ""
    was = base.get("text", [])
    if mine["text"] == theirs["text"] or outline(mine)["text"] == was:
        return _with_words(merged, theirs["text"], theirs["data"]), ""
    if outline(theirs)["text"] == was:
        return _with_words(merged, mine["text"], mine["data"]), ""
    winner, loser = (mine, theirs) if is_mine_later else (theirs, mine)
    if mine["kind"] != HANDOFF:
        return {**merged, "text": winner["text"]}, loser["text"]
    (title, *won), (other_title, *lost) = (handoff.parts_of(e["text"], e["data"]) for e in (winner, loser))
    both = {part.line for part in won} & {part.line for part in lost}
    kept = {part.line: part for part in lost + won if part.line in both or _mark(part.line) not in was}
    text, parts = handoff.fields([other_title if [_mark(title.line)] == was[:1] else title, *kept.values()])
    return _with_words(merged, text, {handoff.PARTS: parts}), ""


def _spelt_out(base: Form, *sides: Form) -> Form:
    """Return the outline with its fields' words in place of their digests, where a side still has them."""
    words: dict[str, str] = {}
    for side in sides:
        with_words_mapped(side["data"], lambda text: words.setdefault(_mark(text), text))
    return {**base, "data": with_words_mapped(base.get("data", {}), lambda mark: words.get(mark, mark))}


def _with_words(merged: Form, text: str, data: Form) -> Form:
    """Return the form with this text and, if it is a handoff, with the parts in this data."""
    parts = (
        {handoff.PARTS: handoff.fitted_data(text, data)[handoff.PARTS]} if merged["kind"] == HANDOFF else {}
    )
    return {**merged, "text": text, "data": {**merged["data"], **parts}}


def _merged(name: str, base: Any, mine: Any, theirs: Any, is_mine_later: bool, *, counts: bool) -> Any:
    """Return the three-way merge of one value. None stands for a value that is not there."""
    if isinstance(mine, Mapping) and isinstance(theirs, Mapping):
        base = base if isinstance(base, Mapping) else {}
        values = {
            key: _merged(key, base.get(key), mine.get(key), theirs.get(key), is_mine_later, counts=counts)
            for key in {**theirs, **mine}
        }
        return {key: value for key, value in values.items() if value is not None}
    if base in (mine, theirs):
        return theirs if base == mine else mine
    if _is_number(mine) and _is_number(theirs):
        is_added = counts and name in _COUNTS
        return max(0, mine + theirs - (base if _is_number(base) else 0)) if is_added else max(mine, theirs)
    if isinstance(mine, list) and isinstance(theirs, list):
        base = base if isinstance(base, list) else []
        added = [item for item in mine if item not in base and item not in theirs]
        return [item for item in theirs if item in mine or item not in base] + added
    return mine if is_mine_later else theirs


def _is_number(value: object) -> bool:
    return type(value) in (int, float)


def _mark(line: str) -> str:
    return digest(line, length=8)
