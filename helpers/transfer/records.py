"""Streams the records of a file of JSON Lines, of one JSON array, or of OpenCode's database.

The standard library parses each record. ijson is no faster, and stops for good at a bad record, a comment,
a last comma or half an emoji, so that every record after it would be lost.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TextIO, TypeVar

from ..base.errors import BadInput, Problem
from ..store import opencode
from . import sources
from .sources import Source

T = TypeVar("T")

LONGEST_RECORD = 32_000_000
_CHUNK = 1 << 16
_MOST_BAD_IN_A_ROW = 1_000
_CUT_OFF = f"the file {sources.INCOMPLETE}; what precedes this place was read"
# Comment lines and Markdown's fences too, which come along when a file is pasted or kept by hand.
_BETWEEN = re.compile(r"(?:[\s,\ufeff\x1a]++|(?:#|//|```)[^\n]*+)*+")
_LAST_COMMA = re.compile(r",\s*\}")
_UNDECODED = re.compile("[\udc80-\udcff]")
_SPANS_LINES = re.compile(r'\[\s*([{\[\]]|$)|\{[ \t]*\n|\{\s*"[^\n]*[^}\s],[ \t]*\n\s*"')
_OPENING = re.compile(r"\{|\[\s*(\[\s*)?([{\]]|\Z)")
_NEXT_LINE = re.compile(r"\n")
# The rest of a word, a number or an escape.
_STUB = re.compile(r"[\w\\.+-]{0,12}\s*")
_DECODER = json.JSONDecoder(strict=False)


class Record(NamedTuple):
    """One JSON value of a file, or the reason why it cannot be read."""

    line: int
    value: object = None
    #: Why there is no value.
    fault: str = ""

    @property
    def is_cut_off(self) -> bool:
        return self.fault == _CUT_OFF


def cut_off(line: int) -> Record:
    return Record(line, fault=_CUT_OFF)


def read(source: Source, reached: Callable[[int], None] = lambda offset: None) -> Iterator[Record]:
    """Yield the file's records. `reached` is told now and then how many bytes have been read."""
    if source.signature == opencode.SIGNATURE:
        for number, session in enumerate(opencode.sessions(source.path), 1):
            reached(0)
            yield Record(number, session)
        return
    with source.text() as text:
        yield from _Stream(text, lambda: reached(min(source.size, text.buffer.tell()))).records()


def taken(
    stream: Iterable[Record], take: Callable[[Any], Iterable[T]], source: Source, fault: Callable[[str], None]
) -> Iterator[T]:
    """Yield what `take` makes of each record. `fault` is given the place and reason of each bad one."""
    bad = 0
    for number, record in enumerate(stream, 1):
        try:
            if record.fault:
                raise BadInput(record.fault)
            yield from take(record.value)
            bad = 0
        except Problem as problem:
            # An export may be one line.
            which = f", in record {number:,}" if record.line == 1 < number and not record.is_cut_off else ""
            fault(f"{source.name}:{record.line}: {problem}{which}")
            if (bad := bad + 1) == _MOST_BAD_IN_A_ROW:
                raise BadInput(f"has {bad:,} bad records in a row, so the rest was not read") from None


def starts_with_one(head: str) -> bool:
    return _OPENING.match(head, _skip(head, 0)) is not None


def is_blank(head: str) -> bool:
    return _skip(head, 0) == len(head)


class _Stream:
    """Reads values, whether one a line or across lines, bare or in arrays."""

    def __init__(self, text: TextIO, tell_progress: Callable[[], None]) -> None:
        self._text = text
        self._tell_progress = tell_progress
        self._buffer, self._position, self._line = "", 0, 1

    def records(self) -> Iterator[Record]:
        in_array, brackets = False, 0
        spans_lines = self._at_value() and _SPANS_LINES.match(self._buffer, self._position)
        while self._buffer.startswith("{", self._position) or self._at_value():
            if spans_lines and self._buffer[self._position] == "[]"[in_array]:
                in_array = not in_array
                self._position += 1
                if (brackets := brackets + 1) > 2 * _MOST_BAD_IN_A_ROW:
                    raise BadInput(
                        f"has {_MOST_BAD_IN_A_ROW:,} empty lists in a row, so the rest was not read"
                    )
                continue
            brackets = 0
            try:
                value, end = _decode(self._buffer, self._position)
            except (ValueError, RecursionError) as error:
                fault = _reason(error)
                if len(self._buffer) - self._position >= LONGEST_RECORD:
                    fault = f"longer than {LONGEST_RECORD:,} characters"
                elif _is_unfinished(error, self._buffer):
                    if self._read_more():
                        continue
                    if spans_lines or "\n" not in self._buffer[self._position :].rstrip():
                        yield cut_off(self._line)
                        return
            else:
                if spans_lines or isinstance(value, dict):
                    yield Record(self._line, value)
                    self._move_to(_skip(self._buffer, end))
                    continue
                fault = "not a JSON object"
            yield Record(self._line, fault=fault)
            if not self._find(self._next_record() if spans_lines else _NEXT_LINE):
                return
        if in_array:
            yield cut_off(self._line)

    def _at_value(self) -> bool:
        while True:
            self._move_to(_skip(self._buffer, self._position))
            if self._position < len(self._buffer):
                return True
            if not self._read_more():
                return False

    def _next_record(self) -> re.Pattern[str]:
        """Return a pattern for the next object that starts a line, or begins as this one did."""
        before = self._buffer[max(0, self._position - 16) : self._position]
        if indent := re.search(r"\n([ \t]*)\Z", before):
            return re.compile(rf"(?<=\n)[ \t]{{0,{len(indent[1])}}}\{{")
        opening = re.compile(r'\{\s*"\w{1,40}"').match(self._buffer, self._position)
        return re.compile(re.escape(opening[0]) if opening else r'\{\s*"')

    def _find(self, start: re.Pattern[str]) -> bool:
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
        self._tell_progress()
        # Up to the end of a line, if one is near, so that no comment is cut in two.
        more = self._text.read(max(_CHUNK, len(self._buffer) - self._position)) + self._text.readline(_CHUNK)
        # A little of what was read stays, to tell the indentation by.
        start = max(0, self._position - 16)
        self._buffer, self._position = self._buffer[start:] + more, self._position - start
        return bool(more)


def _decode(text: str, position: int) -> tuple[object, int]:
    """Return the value at `position`, and its end. A comma may follow a record's last field."""
    try:
        value, end = _DECODER.raw_decode(text, position)
    except json.JSONDecodeError as error:
        comma = text.rfind(",", position, error.pos + 1)
        if comma < 0 or not (ending := _LAST_COMMA.match(text, comma)):
            raise
        try:
            value, end = _DECODER.decode(text[position:comma] + "}"), ending.end()
        except json.JSONDecodeError:
            raise error from None
    if not text.isascii() and _UNDECODED.search(text, position, end):
        raise UnicodeError
    return value, end


def _skip(text: str, position: int) -> int:
    gap = _BETWEEN.match(text, position)
    return gap.end() if gap else position


def _is_unfinished(error: Exception, buffer: str) -> bool:
    return isinstance(error, json.JSONDecodeError) and (
        error.msg.startswith("Unterminated") or _STUB.fullmatch(buffer, error.pos) is not None
    )


def _reason(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "nested too deeply"
    if isinstance(error, UnicodeError):
        return "not in the encoding of the rest of the file; save it as UTF-8"
    return f"not JSON ({getattr(error, 'msg', 'a number is too long').removesuffix(' at')})"
