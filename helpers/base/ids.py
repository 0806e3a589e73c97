"""Checks and makes the ids that Honcho accepts."""

import re
import unicodedata

from .text import digest

_LONGEST = 100
_VALID = re.compile(rf"[A-Za-z0-9_-]{{1,{_LONGEST}}}")


def is_valid(name: str) -> bool:
    return _VALID.fullmatch(name) is not None


def make(name: str) -> str:
    """Return `name` if Honcho accepts it, and else a readable stand-in that no other name gets."""
    if is_valid(name):
        return name
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    readable = re.sub(r"[^A-Za-z0-9_]+", "-", letters).strip("-")
    return f"{readable[: _LONGEST - 13]}-{digest(name, length=12)}".lstrip("-")
