"""Puts stored values into words and pieces for a page. All of it is plain text, which the page escapes."""

import re
from datetime import datetime

from ..base.model import OWNER
from ..store.terms import terms

_EXCERPT = 500
_LEAD = 80
_SHORTEST_PREFIX = 3
_SPACES = re.compile(r"(\s+)")


def when(moment: float) -> str:
    try:
        return datetime.fromtimestamp(moment).astimezone().strftime("%Y-%m-%d %H:%M") if moment else "undated"
    except (OverflowError, OSError, ValueError):
        return "undated"


def person(name: str) -> str:
    return "You" if name == OWNER else name


def excerpt(text: str, offset: int = 0, words: str = "") -> str:
    """A few lines of the text: those around the first match at or after `offset`."""
    if len(text) <= _EXCERPT:
        return text
    at = offset
    for piece, is_match in marked(text[offset : offset + 4 * _EXCERPT], words):
        if is_match:
            offset = at
            break
        at += len(piece)
    start = 0 if offset < _EXCERPT - 2 * _LEAD else offset - _LEAD
    if start and (space := _SPACES.search(text, start, offset)):
        start = space.end()
    end = start + _EXCERPT
    return ("… " if start else "") + text[start:end].strip() + (" …" if end < len(text) else "")


def marked(text: str, words: str) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether it matches one of the words."""
    wanted = {*terms(words), *terms(words.lower())}
    if not wanted:
        return [(text, False)]
    starts = tuple(term for term in terms(words.split()[-1].lower()) if len(term) >= _SHORTEST_PREFIX)
    return [
        (piece, any(term in wanted or term.startswith(starts) for term in terms(piece)))
        for piece in _SPACES.split(text)
    ]
