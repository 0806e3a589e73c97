"""Serves the search, a stored chat, and the preview of what a new chat is told for a given message."""

import json
from dataclasses import astuple, replace
from datetime import date, timedelta
from sqlite3 import Connection

from ..base.errors import BadInput
from ..base.model import CARD, CONCLUSION, Block
from ..intake.caller import Caller
from ..remote.lookups import Lookup
from ..services.reading import Reader
from ..store import listing, queries
from ..store.counts import start_of
from ..store.listing import Cursor, Filters, Listed, Page
from ..store.scope import View
from ..store.terms import holding
from .memory_views import cached_profile
from .page_request import KINDS, PAGE, PageRequest

_LONGEST_SEARCH = 500


def search(request: PageRequest) -> str:
    asked = request.fields("words", "kind", "from", "to")
    kinds = (*KINDS, CARD, CONCLUSION)
    return request.page("search", asked=asked, kinds=kinds, everyone=request.is_everyone, **_found(request))


def results(request: PageRequest) -> str:
    return request.part("more" if request.field("after") else "results", **_found(request))


def chat(request: PageRequest) -> str:
    scope, is_more = replace(request.caller.scope, chat=request.field("chat")), request.field("after")
    page = request.read(listing.of_chat, scope.chat, _cursor(request).row if is_more else 0, PAGE)
    more = _more(request, "chat", page.following, chat=scope.chat)
    return request.part("more" if is_more else "chat", found=page.found, words="", more=more, scope=scope)


def _found(request: PageRequest) -> dict[str, object]:
    filters = _filters(request)
    page = request.read(_page, filters, _cursor(request), request.is_everyone)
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


def _page(db: Connection, view: View, filters: Filters, after: Cursor, everyone: bool) -> Page:
    """Return a page of the entries that pass the filters. A search for an entry's id finds that entry."""
    people = listing.people(db) if everyone else [view.scope.person]
    views = [replace(view, scope=replace(view.scope, person=person)) for person in people]
    for each in views if len(filters.words.split()) == 1 else ():
        for named in queries.select(db, each, key=filters.words.strip()):
            return Page([Listed(named)])
    return listing.page(db, views, filters, after, PAGE)


def _from_honcho(request: PageRequest, filters: Filters) -> dict[str, object]:
    """Return the matching lines of the picked person's cached profile."""
    is_asked = filters.kind in (CARD, CONCLUSION) or (filters.words and not filters.kind)
    known = cached_profile(request) if is_asked else None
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


def preview(request: PageRequest) -> str:
    return request.page("preview", message=request.field("message"))


def blocks(request: PageRequest, *, ask_honcho: bool) -> str:
    """Show both blocks. Without `ask_honcho` they come from the cache, and the page then asks again."""
    caller, text = request.caller, request.field("message")
    found = _blocks(request.memory.reader, caller, text, ask_honcho) if caller.settings.enabled else None
    is_final = ask_honcho or not caller.settings.address
    return request.part("blocks", blocks=found, message=text, viewer=caller, is_final=is_final)


def _blocks(reader: Reader, caller: Caller, text: str, ask_honcho: bool) -> dict[str, object]:
    """Return the two blocks, and what kept Honcho from answering, if anything did."""
    settings = caller.settings
    is_recalling = bool(text.strip()) and settings.mode == "auto" and settings.recall_tokens > 0
    lookup = reader.look_up(caller, text) if ask_honcho and is_recalling else Lookup()
    if ask_honcho:
        loaded = reader.load(caller)
        briefing, trouble = loaded.block, loaded.trouble
    else:
        briefing, trouble = reader.briefing(caller, patience=0), ""
    recall, shown = Block(), briefing.whole_keys
    if is_recalling:
        recall = reader.recall(
            caller, text, settings.recall_tokens, in_prompt=lambda entry: entry.key in shown, lookup=lookup
        )
        if lookup.failure or not all(answer.done() for answer in lookup.answers):
            trouble = trouble or "Honcho did not answer the search."
    return {"briefing": briefing, "recall": recall, "trouble": trouble}
