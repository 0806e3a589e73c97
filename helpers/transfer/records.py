"""Streams the records of a file of JSON Lines, or of one JSON array.

The standard library parses each record. ijson is no faster, and stops for good at a bad record, a comment,
a last comma or half an emoji, so that every record after it would be lost.
"""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TextIO

from .sources import Source

LONGEST_RECORD = 32_000_000
_CHUNK = 1 << 18
# Comment lines and Markdown's fences too, which come along when a file is pasted or kept by hand.
_BETWEEN = re.compile(r"(?:[\s,\ufeff\x1a]++|(?:#|//|```)[^\n]*+)*+")
_LAST_COMMA = re.compile(r",\s*\}")
_UNDECODED = re.compile("[\udc80-\udcff]")
_SPANS_LINES = re.compile(r'\[\s*([{\[\]]|$)|\{[ \t]*\n|\{\s*"[^\n]*[^}\s],[ \t]*\n\s*"')
_OPENING = re.compile(r"\{|\[\s*(\[\s*)?([{\]]|\Z)")
_DECODER = json.JSONDecoder(strict=False)


@dataclass(frozen=True, slots=True)
class Record:
    line: int
    value: object = None
    #: Why there is no value.
    fault: str = ""


def read(source: Source, reached: Callable[[int], None] = lambda offset: None) -> Iterator[Record]:
    """Yield the file's records. `reached` is told now and then how many bytes have been read."""
    head = source.head().replace("\r", "\n")
    spans_lines = _SPANS_LINES.match(head, _skip(head, 0))
    with source.text() as text:
        for number, record in enumerate(_Stream(text).records() if spans_lines else _lines(text), 1):
            if not number % 100:
                reached(text.buffer.tell())
            yield record


def starts_with_one(head: str) -> bool:
    return _OPENING.match(head, _skip(head, 0)) is not None


def is_blank(head: str) -> bool:
    return _skip(head, 0) == len(head)


def _lines(text: TextIO) -> Iterator[Record]:
    number = 0
    while line := text.readline(LONGEST_RECORD):
        number += 1
        if len(line) == LONGEST_RECORD and not line.endswith("\n"):
            yield Record(number, fault=_too_long())
            while (rest := text.readline(_CHUNK)) and not rest.endswith("\n"):
                pass
            continue
        # Joining files that lack a last newline leaves two records on one line.
        position = _skip(line, 0)
        while position < len(line):
            try:
                value, end = _decode(line, position)
            except (ValueError, RecursionError) as error:
                yield Record(number, fault=_reason(error))
                break
            if not isinstance(value, dict):
                yield Record(number, fault="not a JSON object")
                break
            yield Record(number, value)
            position = _skip(line, end)


class _Stream:
    """Reads values that may span lines, whether bare or in arrays."""

    def __init__(self, text: TextIO) -> None:
        self._text = text
        self._buffer, self._position, self._line = "", 0, 1

    def records(self) -> Iterator[Record]:
        in_array = False
        while self._at_value():
            if self._buffer[self._position] == "[]"[in_array]:
                in_array = not in_array
                self._position += 1
                continue
            try:
                value, end = _decode(self._buffer, self._position)
            except (ValueError, RecursionError) as error:
                pending = len(self._buffer) - self._position
                if pending < LONGEST_RECORD and _may_be_unfinished(error, self._buffer) and self._read_more():
                    continue
                yield Record(self._line, fault=_reason(error) if pending < LONGEST_RECORD else _too_long())
                if not self._find_next_record():
                    return
            else:
                yield Record(self._line, value)
                self._move_to(end)
        if in_array:
            yield Record(self._line, fault="the file is cut off here")

    def _at_value(self) -> bool:
        while True:
            self._move_to(_skip(self._buffer, self._position))
            if self._position < len(self._buffer):
                return True
            if not self._read_more():
                return False

    def _find_next_record(self) -> bool:
        """After a syntax error, go on at the next object that starts a line, or begins as this one did."""
        before = self._buffer[max(0, self._position - 16) : self._position]
        indent = re.search(r"\n([ \t]*)\Z", before)
        opening = re.compile(r'\{\s*"\w{1,40}"').match(self._buffer, self._position)
        if indent:
            start = re.compile(rf"(?<=\n)[ \t]{{0,{len(indent[1])}}}\{{")
        else:
            start = re.compile(re.escape(opening[0]) if opening else r'\{\s*"')
        while not (found := start.search(self._buffer, self._position + 1)):
            self._move_to(max(self._position, len(self._buffer) - 128))
            if not self._read_more():
                return False
        self._move_to(found.start())
        return True

    def _move_to(self, position: int) -> None:
        self._line += self._buffer.count("\n", self._position, position)
        self._position = position

    def _read_more(self) -> bool:
        more = self._text.read(max(_CHUNK, len(self._buffer) - self._position))
        # A little of what was read stays, to tell the indentation by.
        start = max(0, self._position - 16)
        self._buffer, self._position = self._buffer[start:] + more, self._position - start
        return bool(more)


def _decode(text: str, position: int) -> tuple[object, int]:
    """Return the value at `position`, and its end."""
    value, end = _parse(text, position)
    if not text.isascii() and _UNDECODED.search(text, position, end):
        raise UnicodeError
    return value, end


def _parse(text: str, position: int) -> tuple[object, int]:
    """Parse as the standard library does, except that a comma may follow a record's last field."""
    try:
        return _DECODER.raw_decode(text, position)
    except json.JSONDecodeError as error:
        comma = text.rfind(",", position, error.pos + 1)
        if comma < 0 or not (ending := _LAST_COMMA.match(text, comma)):
            raise
        try:
            return _DECODER.decode(text[position:comma] + "}"), ending.end()
        except json.JSONDecodeError:
            raise error from None


def _skip(text: str, position: int) -> int:
    gap = _BETWEEN.match(text, position)
    return gap.end() if gap else position


def _may_be_unfinished(error: Exception, buffer: str) -> bool:
    return isinstance(error, json.JSONDecodeError) and (
        error.msg.startswith("Unterminated") or error.pos > len(buffer) - 32
    )


def _too_long() -> str:
    return f"longer than {LONGEST_RECORD:,} characters"


def _reason(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "nested too deeply"
    if isinstance(error, UnicodeError):
        return "not in the encoding of the rest of the file; save it as UTF-8"
    return f"not JSON ({getattr(error, 'msg', 'a number is too long').removesuffix(' at')})"
