"""Turns the bytes of a file that a person saved into text. What is not Unicode is left to chardetng."""

import io
import json
import re
from contextlib import suppress
from typing import IO

from .errors import BadInput

_BLOCK = 1 << 14
_MOST_BLOCKS = 256
# Unless it is told the country, chardetng reads £5, ¥5 and 5 ± 2 as the Polish and Slovak Ł5, Ľ5 and 5 ą 2.
_SIGNS = re.compile(rb"\xa3 ?\d|(?<!\S)[\xa3\xa5\xb1][\s\d]")


def decode(data: bytes, name: str = "it") -> str:
    """Return the text of a whole file. `name` is what the error calls the file."""
    with suppress(UnicodeError):
        if "\0" not in (text := data.decode(encoding_of(io.BytesIO(data)))):
            return text.removeprefix("\ufeff")
    raise BadInput(f"{name} is not text in a known encoding; save it as UTF-8")


def encoding_of(file: IO[bytes]) -> str:
    """Return the encoding of a file, from its first block beyond ASCII."""
    blocks = (file.read(_BLOCK) for _ in range(_MOST_BLOCKS))
    sample = next((block for block in blocks if b"\0" in block or not (block and block.isascii())), b"")
    text = sample.decode(unicode := json.detect_encoding(sample), "replace")
    # Unicode that is damaged or cut short is still Unicode, and it is read while the package is missing.
    if 2 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", "ignore")):
        return unicode
    with suppress(ImportError):
        from chardetng_py import EncodingDetector

        (detector := EncodingDetector()).feed(sample, last=len(sample) < _BLOCK)
        return str(detector.guess(tld=b"uk" if _SIGNS.search(sample) else None, allow_utf8=True))
    return unicode
