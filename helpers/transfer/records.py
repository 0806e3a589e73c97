"""Streams the records of a file of JSON Lines, or of one JSON array, in any Unicode encoding."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from ..text import encoding_of

LONGEST_RECORD = 32_000_000
_CHUNK = 1 << 18
_BETWEEN = re.compile(r"[\s,\ufeff\x1a]*")
_UNDECODED = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True, slots=True)
class Record:
    line: int
    value: object = None
    #: Why there is no value.
    fault: str = ""


def read(path: Path) -> Iterator[Record]:
    with path.open("rb") as file:
        encoding = encoding_of(file.read(4))
    errors = "surrogateescape" if encoding == "utf-8-sig" else "replace"
    with path.open(encoding=encoding, errors=errors) as text:
        start = text.read(4096).lstrip()
        text.seek(0)
        first_line = start.partition("\n")[0].strip()
        is_stream = first_line == "{" or re.match(r"\[\s*([{\]]|$)", start)
        yield from _stream(text) if is_stream else _lines(text)


def _lines(text: TextIO) -> Iterator[Record]:
    number = 0
    while line := text.readline(LONGEST_RECORD):
        number += 1
        if len(line) == LONGEST_RECORD:
            while (rest := text.readline(_CHUNK)) and not rest.endswith("\n"):
                pass
            yield Record(number, fault=f"longer than {LONGEST_RECORD:,} characters")
        elif line := line.strip().strip("\ufeff\x1a").removesuffix(","):
            try:
                yield Record(number, json.loads(_as_meant(line), strict=False))
            except ValueError as error:
                yield Record(number, fault=f"not JSON ({getattr(error, 'msg', error)})")
            except RecursionError:
                yield Record(number, fault="nested too deeply")


def _stream(text: TextIO) -> Iterator[Record]:
    """Values that may span lines. After a syntax error the next value cannot be found, so it ends there."""
    decoder = json.JSONDecoder(strict=False)
    buffer, position, line = _as_meant(text.read(_CHUNK)), 0, 1
    if in_array := buffer.lstrip().startswith("["):
        buffer = buffer.replace("[", " ", 1)
    while True:
        start = _BETWEEN.match(buffer, position).end()  # type: ignore[union-attr]
        line, position = line + buffer.count("\n", position, start), start
        if in_array and buffer.startswith("]", position):
            in_array, position = False, position + 1
            continue
        try:
            value, end = decoder.raw_decode(buffer, position)
        except (ValueError, RecursionError) as error:
            pending = len(buffer) - position
            if pending < LONGEST_RECORD and (more := text.read(max(_CHUNK, pending))):
                buffer, position = buffer[position:] + _as_meant(more), 0
                continue
            if pending or in_array:
                reason = (
                    getattr(error, "msg", "too long or nested too deeply") if pending else "it is cut off"
                )
                yield Record(line, fault=f"not JSON ({reason}); nothing after it was read")
            return
        yield Record(line, value)
        line, position = line + buffer.count("\n", position, end), end


def _as_meant(text: str) -> str:
    """Bytes that are not UTF-8 were most likely saved by a Windows program."""
    if text.isascii():
        return text
    return _UNDECODED.sub(lambda byte: bytes([ord(byte[0]) - 0xDC00]).decode("cp1252", "replace"), text)
