"""Serves Honcho's profile of a person, the search over everything, and a stored chat."""

import json
from concurrent.futures import wait
from dataclasses import astuple, replace
from datetime import date, timedelta

from flask import Response

from ..base.errors import BadInput
from ..base.model import CARD, CONCLUSION
from ..services.reading import PATIENCE
from ..store import listing
from ..store.counts import start_of
from ..store.listing import Cursor, Filters
from ..store.terms import holding
from . import reads
from .jobs import failure_text
from .page_request import PageRequest
from .reads import KINDS

_LONGEST_SEARCH = 500


def profile(request: PageRequest) -> Response:
    trouble, found = _refresh(request), reads.profile(request.memory, request.caller)
    return request.part("profile", profile=found, trouble=trouble, scope=request.caller.scope)


def search(request: PageRequest) -> Response:
    asked = request.fields("words", "kind", "from", "to")
    kinds = (*KINDS, CARD, CONCLUSION)
    return request.page("search", asked=asked, kinds=kinds, everyone=request.is_everyone, **_found(request))


def results(request: PageRequest) -> Response:
    return request.part("more" if request.field("after") else "results", **_found(request))


def chat(request: PageRequest) -> Response:
    scope, is_more = replace(request.caller.scope, chat=request.field("chat")), request.field("after")
    page = reads.chat(request.memory, request.caller, scope.chat, _cursor(request).row if is_more else 0)
    more = _more(request, "chat", page.following, chat=scope.chat)
    return request.part("more" if is_more else "chat", found=page.found, words="", more=more, scope=scope)


def _refresh(request: PageRequest) -> str:
    """Fetch the profile if that is due, and return what kept Honcho from answering, if anything did."""
    profiles = request.memory.profiles
    if (fetching := profiles.warm(request.caller)) is None:
        return "" if profiles.is_worth_waiting(request.caller) else "Honcho cannot be reached just now."
    if not wait([fetching], PATIENCE).done:
        return "Honcho did not answer in time."
    return failure_text(fetching.exception())


def _found(request: PageRequest) -> dict[str, object]:
    filters = _filters(request)
    page = reads.page(request.memory, request.caller, filters, _cursor(request), request.is_everyone)
    asked = request.fields("words", "kind", "from", "to")
    return {
        "found": page.found,
        "words": filters.words,
        "more": _more(request, "results", page.following, **asked),
        "is_by_date": page.is_by_date,
        "is_filtered": filters != Filters(),
        "is_too_common": bool(filters.words) and not listing.is_searchable(filters.words),
        "whose": request.caller.scope,
        **_from_honcho(request, filters),
    }


def _from_honcho(request: PageRequest, filters: Filters) -> dict[str, object]:
    """Return the matching lines of the picked person's cached profile."""
    is_asked = filters.kind in (CARD, CONCLUSION) or (filters.words and not filters.kind)
    known = reads.profile(request.memory, request.caller) if is_asked else None
    if known is None:
        return {"card": [], "conclusions": []}
    holds = holding(filters.words) if filters.words else lambda text: True
    is_dated = bool(request.field("from") or request.field("to"))
    return {
        "card": [line for line in known.card if filters.kind != CONCLUSION and not is_dated and holds(line)],
        "conclusions": [
            each
            for each in known.conclusions
            if filters.kind != CARD and filters.start <= each.time < filters.end and holds(each.text)
        ],
    }


def _filters(request: PageRequest) -> Filters:
    words, kind, anything = request.field("words").strip(), request.field("kind"), Filters()
    if len(words) > _LONGEST_SEARCH:
        raise BadInput(f"A search has at most {_LONGEST_SEARCH} characters.")
    if kind not in ("", *KINDS, CARD, CONCLUSION):
        raise BadInput("That is no kind of entry.")
    first, last = request.field("from"), request.field("to")
    try:
        start = start_of(date.fromisoformat(first)) if first else anything.start
        end = start_of(date.fromisoformat(last) + timedelta(1)) if last else anything.end
    except (ValueError, OverflowError, OSError):
        raise BadInput("A date looks like 2026-03-02.") from None
    if start >= end:
        raise BadInput("The first date lies after the second.")
    return Filters(words, kind, request.caller.scope.project or None, start, end)


def _more(request: PageRequest, view: str, following: Cursor | None, **fields: str) -> object:
    return following and request.more(view, after=json.dumps(astuple(following)), **fields)


def _cursor(request: PageRequest) -> Cursor:
    if not request.field("after"):
        return Cursor()
    try:
        time, row, passage = json.loads(request.field("after"))
        cursor = Cursor(float(time), int(row), int(passage))
    except (ValueError, TypeError, OverflowError, RecursionError):
        cursor = None
    if cursor is None or not (0 <= cursor.row < 2**63 and 0 <= cursor.passage < 2**63):
        raise BadInput("That is no page of this list.")
    return cursor
