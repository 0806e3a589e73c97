"""Edits JSON as text, so that its comments and layout stay. Removing an item undoes adding it exactly."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

#: The text of a file that does not exist. A container that `add` makes also closes on a line of its own.
EMPTY = "{\n}\n"
Keys = Sequence[str | int]

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*.*?\*/|\A\ufeff", re.DOTALL)
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*[\]}}])", re.DOTALL)
_BETWEEN = re.compile(r"[\s,:]*+")
_DECODER = json.JSONDecoder()


class _Item(NamedTuple):
    key: str | int
    start: int
    value_start: int
    end: int


def loads(text: str) -> Any:
    return json.loads(_blanked(_LAST_COMMA, _blanked(_COMMENT, text)))


def add(text: str, keys: Keys, value: object) -> str:
    """Return the text with the value last in its container, which is made if it is missing.

    A number as the last key stands for a list.
    """
    bare = _blanked(_COMMENT, text)
    if (holder := _find(bare, keys[:-1])) is None:
        return add(text, keys[:-1], [value] if isinstance(keys[-1], int) else {keys[-1]: value})
    step = found[1] if (found := re.search(r'\n([ \t]+)"', bare)) else "  "
    written = json.dumps(value, indent=step, ensure_ascii=False)
    written = f"\n{json.dumps(keys[-1])}: {written}" if isinstance(keys[-1], str) else f"\n{written}"
    written = written.replace("\n", ("\r\n" if "\r\n" in text else "\n") + step * len(keys))
    last, at = (len(each[: holder.end - 1].rstrip()) for each in (bare, text))
    if bare[last - 1] in "[{,":
        return text[:at] + written + "," * (bare[last - 1] == ",") + text[at:]
    return f"{text[:last]},{text[last:at]}{written}{text[at:]}"


def remove(text: str, keys: Keys) -> str:
    """Return the text without that item, and without the containers that `add` made for it."""
    bare = _blanked(_COMMENT, text)
    if (item := _find(bare, keys)) is None:
        return text
    start, before = (len(each[: item.start].rstrip()) for each in (text, bare))
    after = len(bare) - len(bare[item.end :].lstrip())
    # What follows must not end up on the line of a comment.
    if re.search(r"//.*\Z", text[before:start]) and not re.match(r"[, \t]*[\r\n]", text[item.end :]):
        start = item.start
    if bare[after] == ",":
        text = text[:start] + text[item.end : after] + text[after + 1 :]
    else:
        text = text[: before - (bare[before - 1] == ",")] + text[before:start] + text[item.end :]
    holder = _find(_blanked(_COMMENT, text), keys[:-1])
    inside = text[holder.value_start + 1 : holder.end - 1] if holder else ""
    return remove(text, keys[:-1]) if keys[1:] and inside.isspace() and "\n" in inside else text


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: found[1] or " " * len(found[0]), text)


def _find(bare: str, keys: Keys) -> _Item | None:
    plain = _blanked(_LAST_COMMA, bare)
    start = len(plain) - len(plain.lstrip())
    item: _Item | None = _Item("", start, start, len(plain.rstrip()))
    for key in keys:
        item = {each.key: each for each in _items(plain, item.value_start)}.get(key) if item else None
    return item


def _items(plain: str, opening: int) -> Iterator[_Item]:
    def skip(at: int) -> int:
        return found.end() if (found := _BETWEEN.match(plain, at)) else at

    end, number = opening + 1, 0
    while plain[start := skip(end)] not in "]}":
        key, at = _DECODER.raw_decode(plain, start) if plain[opening] == "{" else (number, start)
        end, number = _DECODER.raw_decode(plain, skip(at))[1], number + 1
        yield _Item(key, start, skip(at), end)
