"""Turns the bytes of a file that a person saved into text, or refuses them.

Unicode and Windows-1252 are read. The library is not left to guess among more: on short texts its best
match misreads valid UTF-8, and takes Windows-1252 and Windows-1251 for each other.
"""

import io
import json
import math
import re
from typing import IO, TextIO

from charset_normalizer import CharsetMatch, from_bytes

from .errors import BadInput

_WESTERN = "cp1252"
_NOT_WESTERN = re.compile(
    rb"(?<![A-Za-z\xc0-\xff])[\xc0-\xff]{2,}+(?![A-Za-z])|[\x80-\xff]{5}"  # a word of another script
    rb"|[\xc2\xc3\xd0\xd1][\x80-\xbf]|\xe2\x80|\xef\xbb|\x00"  # damaged UTF-8 or UTF-16
)
_BLOCK = 1 << 16


def decode(data: bytes, name: str = "it") -> str:
    """Return the text of a whole file. `name` is what the error calls the file."""
    return str(_read(data, name))


def peek(data: bytes) -> str:
    """Return the start of any file as text that is good enough to tell its kind by."""
    return data.decode(json.detect_encoding(data), "replace")


def open_text(file: IO[bytes]) -> TextIO:
    """Return a large JSON file as a text stream, in which a byte that cannot be read is a lone surrogate."""
    sample = file.read(_BLOCK)
    while sample.isascii() and (block := file.read(_BLOCK)):
        sample = block
    # The sample must not end inside a character, and four ASCII bytes end one in each of the encodings.
    while len(sample) < 2 * _BLOCK and not sample[-4:].isascii() and (more := file.read(4)):
        sample += more
    encoding = _read(sample.rstrip(bytes(range(128, 256))), "it").encoding
    file.seek(0)
    return io.TextIOWrapper(file, "utf-8-sig" if encoding == "utf_8" else encoding, "surrogateescape")


def _read(data: bytes, name: str) -> CharsetMatch:
    encodings = [json.detect_encoding(data).removesuffix("-sig"), _WESTERN]
    matches = from_bytes(data, cp_isolation=encodings, threshold=math.inf, preemptive_behaviour=False)
    # Not the library's best match, which takes valid UTF-8 with many symbols for Windows-1252.
    match = min(matches, key=lambda each: each.encoding == _WESTERN, default=None)
    if match is None or (match.encoding == _WESTERN and _NOT_WESTERN.search(data)):
        raise BadInput(f"{name} is not text in UTF-8, UTF-16, UTF-32 or Windows-1252; save it as UTF-8")
    return match
