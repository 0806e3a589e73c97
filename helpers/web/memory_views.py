"""What is known about a person, the search over everything, and a stored chat."""

import json
from concurrent.futures import wait
from dataclasses import astuple
from datetime import date, timedelta

from flask import Response

from ..base.errors import BadInput
from ..base.model import CARD, CONCLUSION
from ..notes.about import SUBJECTS, author_of
from ..notes.notes import TYPES
from ..services.reading import PATIENCE
from ..store import listing
from ..store.counts import start_of
from ..store.listing import Cursor, Filters
from ..store.terms import holding
from . import reads
from .jobs import in_words
from .reads import KINDS, PAGE
from .visit import EVERYONE, Visit

_LONGEST_SEARCH = 500


def memory(visit: Visit, said: str = "") -> Response:
    profile = reads.profile(visit.memory, visit.caller)
    return visit.page(
        "memory",
        profile=profile,
        trouble=None,
        types=TYPES,
        said=said,
        subjects=SUBJECTS,
        pages=_notes(visit),
        waiting=[(each, author_of(each.note)) for each in visit.memory.edits.waiting(visit.caller)],
    )


def settle(visit: Visit) -> Response:
    """Accept or reject a correction that waits."""
    accept = visit.field("verdict") == "accept"
    return memory(visit, visit.memory.edits.settle(visit.caller, visit.field("key"), accept=accept))


def profile(visit: Visit) -> Response:
    trouble = _refresh(visit)
    return visit.part(
        "profile",
        profile=reads.profile(visit.memory, visit.caller),
        trouble=trouble,
        scope=visit.caller.scope,
    )


def more_notes(visit: Visit) -> Response:
    return visit.part(
        "notes", page=_notes(visit).get(visit.field("subject") or "fact", {"found": [], "more": None})
    )


def add_note(visit: Visit) -> Response:
    saved = visit.memory.remember(visit.caller, visit.field("text"), visit.field("type"))
    said = "That was known already; its date is renewed." if saved.is_repeat else "Saved."
    return memory(visit, f"{said} Chats that start from now on are told.")


def search(visit: Visit) -> Response:
    asked = {name: visit.field(name) for name in ("words", "kind", "from", "to")}
    kinds = (*KINDS, CARD, CONCLUSION)
    return visit.page("search", asked=asked, kinds=kinds, everyone=_is_everyone(visit), **_found(visit))


def results(visit: Visit) -> Response:
    return visit.part("more" if visit.field("after") else "results", **_found(visit))


def chat(visit: Visit) -> Response:
    name = visit.field("chat")
    title, page = reads.chat(
        visit.memory, visit.caller, name, _cursor(visit).row if visit.field("after") else 0
    )
    return visit.part(
        "more" if visit.field("after") else "chat",
        found=page.found,
        words="",
        more=_more(visit, "chat", page.following, chat=name),
        chat=name,
        title=title,
        scope=visit.caller.scope,
    )


def _refresh(visit: Visit) -> str:
    """Fetch the profile if that is due, and return what kept Honcho from answering, if anything did."""
    profiles = visit.memory.profiles
    if (fetching := profiles.warm(visit.caller)) is None:
        return "" if profiles.is_worth_waiting(visit.caller) else "Honcho cannot be reached just now."
    if not wait([fetching], PATIENCE).done:
        return "Honcho did not answer in time."
    return in_words(fetching.exception())


def _notes(visit: Visit) -> dict[str, dict[str, object]]:
    """A page of each subject."""
    project, start = visit.caller.scope.project, visit.number("skip")
    scope = {name: visit.field(name) for name in ("person", "project")}
    pages: dict[str, dict[str, object]] = {}
    for subject, every in visit.memory.about(visit.caller).items():
        found = [known for known in every if project in ("", known.note.scope.project)]
        more = {"view": "notes", "fields": {**scope, "subject": subject, "skip": start + PAGE}}
        if shown := found[start : start + PAGE]:
            pages[subject] = {"found": shown, "more": more if found[start + PAGE :] else None}
    return pages


def _found(visit: Visit) -> dict[str, object]:
    filters = _filters(visit)
    page = reads.page(visit.memory, visit.caller, filters, _cursor(visit), everyone=_is_everyone(visit))
    asked = {name: visit.field(name) for name in ("words", "kind", "from", "to")}
    return {
        "found": page.found,
        "words": filters.words,
        "more": _more(visit, "results", page.following, **asked),
        "is_by_date": page.is_by_date,
        "is_filtered": filters != Filters(),
        "is_too_common": bool(filters.words) and not listing.is_searchable(filters.words),
        "whose": visit.caller.scope,
        **_from_honcho(visit, filters),
    }


def _from_honcho(visit: Visit, filters: Filters) -> dict[str, object]:
    """The matching lines of the picked person's cached profile."""
    is_asked = filters.kind in (CARD, CONCLUSION) or (filters.words and not filters.kind)
    known = reads.profile(visit.memory, visit.caller) if is_asked else None
    if known is None:
        return {"card": [], "conclusions": []}
    holds = holding(filters.words) if filters.words else lambda text: True
    is_dated = bool(visit.field("from") or visit.field("to"))
    return {
        "card": [line for line in known.card if filters.kind != CONCLUSION and not is_dated and holds(line)],
        "conclusions": [
            each
            for each in known.conclusions
            if filters.kind != CARD and filters.start <= each.time < filters.end and holds(each.text)
        ],
    }


def _filters(visit: Visit) -> Filters:
    words, kind, anything = visit.field("words").strip(), visit.field("kind"), Filters()
    if len(words) > _LONGEST_SEARCH:
        raise BadInput(f"A search has at most {_LONGEST_SEARCH} characters.")
    if kind not in ("", *KINDS, CARD, CONCLUSION):
        raise BadInput("That is no kind of entry.")
    first, last = visit.field("from"), visit.field("to")
    try:
        start = start_of(date.fromisoformat(first)) if first else anything.start
        end = start_of(date.fromisoformat(last) + timedelta(1)) if last else anything.end
    except (ValueError, OverflowError, OSError):
        raise BadInput("A date looks like 2026-03-02.") from None
    if start >= end:
        raise BadInput("The first date lies after the second.")
    return Filters(words, kind, visit.caller.scope.project or None, start, end)


def _is_everyone(visit: Visit) -> bool:
    return visit.field("person") == EVERYONE


def _more(visit: Visit, view: str, following: Cursor | None, **fields: str) -> dict[str, object] | None:
    """What asks for the next page: the same question, whatever is typed into the filters meanwhile."""
    if following is None:
        return None
    scope = {name: visit.field(name) for name in ("person", "project")}
    return {"view": view, "fields": {**scope, **fields, "after": json.dumps(astuple(following))}}


def _cursor(visit: Visit) -> Cursor:
    if not visit.field("after"):
        return Cursor()
    try:
        time, row, passage = json.loads(visit.field("after"))
        cursor = Cursor(float(time), int(row), int(passage))
    except (ValueError, TypeError, OverflowError, RecursionError):
        cursor = None
    if cursor is None or not (0 <= cursor.row < 2**63 and 0 <= cursor.passage < 2**63):
        raise BadInput("That is no page of this list.")
    return cursor
