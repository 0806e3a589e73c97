"""Turns the bytes of a file that a person saved into text.

UTF-8 is tried first, since detectors misread short texts in it. UnicodeDammit then follows a byte order mark,
or has chardet guess. The detectors that know Windows-1250 misread more English in Windows-1252.
"""

import io
import logging
from contextlib import suppress
from typing import IO

from .errors import BadInput

_BLOCK = 1 << 14
_MOST_BLOCKS = 256
# It logs a warning for what the callers report themselves.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def decode(data: bytes, name: str = "it") -> str:
    """Return the text of a whole file. `name` is what the error calls the file."""
    # Guessing takes seconds for a megabyte.
    encoding = _encoding(data) if len(data) <= _BLOCK else encoding_of(io.BytesIO(data))
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise BadInput(f"{name} is not text in a known encoding; save it as UTF-8")
    return text


def encoding_of(file: IO[bytes]) -> str:
    """Return the encoding of a large file, from its first block beyond ASCII."""
    blocks = (file.read(_BLOCK) for _ in range(_MOST_BLOCKS))
    sample = bytearray(next((block for block in blocks if not (block and block.isascii())), b""))
    # The sample must not end inside a character, and four ASCII bytes end one in every encoding.
    while len(sample) < _BLOCK * _MOST_BLOCKS and not sample[-4:].isascii() and (more := file.read(4)):
        sample += more
    return _encoding(bytes(sample).rstrip(bytes(range(128, 256))))


def _encoding(data: bytes) -> str:
    # Every start reads the settings, also while the library is missing, and importing it is slow.
    with suppress(UnicodeError):
        data.decode("utf-8")
        return "utf-8"
    from bs4 import UnicodeDammit

    return UnicodeDammit(data).original_encoding or "utf-8"
