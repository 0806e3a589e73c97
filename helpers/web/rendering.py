"""Renders the pages' templates. The filters return plain text, and every value is escaped."""

import os
import re
from contextlib import suppress
from datetime import datetime
from importlib.util import cache_from_source, find_spec

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket

from ..base import kinds
from ..base.model import OWNER
from ..base.paths import PLUGIN_DIR
from ..base.step import origin
from ..base.text import clip, counted, dollars, storable
from ..setup import assets, packages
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
    """Return the few lines of the text around the first match at or after `offset`."""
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
    """Return the text in pieces, each with whether it matches one of the words."""
    wanted = {*terms(words), *terms(words.lower())}
    if not wanted:
        return [(text, False)]
    starts = tuple(term for term in terms(words.split()[-1].lower()) if len(term) >= _SHORTEST_PREFIX)
    return [
        (piece, any(term in wanted or term.startswith(starts) for term in terms(piece)))
        for piece in _SPACES.split(text)
    ]


class _Compiled(FileSystemBytecodeCache):
    def dump_bytecode(self, bucket: Bucket) -> None:
        """Keep a compiled template as Python keeps a module: only where the folder can be written."""
        with suppress(OSError):
            super().dump_bytecode(bucket)


# Our own environment: the host's application is never configured or extended.
_TEMPLATES = Environment(
    loader=FileSystemLoader(PLUGIN_DIR / "webui" / "templates"),
    bytecode_cache=_Compiled(os.path.dirname(cache_from_source(__file__))),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    clip=clip,
    counted=counted,
    dollars=dollars,
    excerpt=excerpt,
    drawn_from=origin,
    grouped="{:,}".format,
    label=lambda kind: kinds.of(kind).label or kind,
    marked=marked,
    person=person,
    when=when,
)


def render(template: str, **values: object) -> str:
    return storable(_TEMPLATES.get_template(template).render(values))


def installed() -> dict[str, object]:
    """Return where a page finds htmx, which is nowhere until the set-up has run, and advice on what lacks."""
    has_htmx = not assets.missing() and find_spec("htmx_flask") is not None
    return {
        "htmx": f"vendor/{assets.HTMX.file_name}" if has_htmx else "",
        "lacking": [advice for advice in (packages.advice(), assets.advice()) if advice],
    }
