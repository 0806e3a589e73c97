"""The Memory tab: a person's notes as pages by subject, and the ways to steer them."""

from collections.abc import Sequence

from flask import Response

from ..notes import about
from ..notes.about import YOU, Known
from ..notes.notes import TYPES
from . import reads
from .page_request import PageRequest
from .reads import PAGE


def memory(request: PageRequest, said: str = "", subject: str = "") -> Response:
    """Show a subject's page. The person's own also has everything that is coming up, open or added up."""
    pages, edits = _pages(request), request.memory.edits
    subject = subject or request.field("subject")
    subject = next((each for each in pages if each.casefold() == subject.casefold()), YOU)
    page = pages.get(subject, [])
    return request.page(
        "memory",
        profile=reads.profile(request.memory, request.caller),
        trouble=None,
        types=TYPES,
        said=said,
        subject=subject,
        is_own=subject == YOU,
        names=about.names_of(page),
        subjects={YOU: 0} | {name: len(each) for name, each in pages.items()},
        parts_of_page={
            heading: _part(request, subject, heading, known, 0)
            for heading, known in about.under_headings(page).items()
        },
        agenda=request.memory.reader.agenda(request.caller, pages.values() if subject == YOU else [page]),
        subject_of=about.subject_of,
        waiting=[(each, about.author_of(each.note)) for each in edits.waiting(request.caller)],
    )


def more_notes(request: PageRequest) -> Response:
    subject, heading = request.field("subject"), request.field("heading")
    known = about.under_headings(_pages(request).get(subject, [])).get(heading, [])
    return request.part("notes", page=_part(request, subject, heading, known, request.number("skip")))


def add_note(request: PageRequest) -> Response:
    saved = request.memory.remember(request.caller, request.field("text"), request.field("type"))
    if request.field("subject") not in ("", YOU):
        request.memory.edits.move(request.caller, saved.note.key, request.field("subject"))
    said = "That was known already; its date is renewed." if saved.is_repeat else "Saved."
    return memory(request, f"{said} Chats that start from now on are told.")


def rename(request: PageRequest) -> Response:
    name = request.memory.edits.rename(request.caller, request.field("subject"), request.field("name"))
    return memory(request, f"The notes of {request.field('subject')} are now under {name}.", name)


def act(request: PageRequest) -> Response:
    """Accept or reject a correction, undo a note, or bring one back."""
    return memory(request, _act(request))


def act_in_chat(request: PageRequest) -> Response:
    return Response(_act(request), mimetype="text/plain")


def history(request: PageRequest) -> Response:
    """List the changes of a subject's notes or, on the person's own page, of all."""
    subject, start = request.field("subject") or YOU, request.number("skip")
    found = [
        each
        for each in request.memory.edits.changes(request.caller)
        if subject.casefold() in (YOU.casefold(), about.subject_of(each.note).casefold())
        and request.caller.scope.project in ("", each.note.scope.project)
    ]
    more = _more(request, "history", found, start, subject=subject)
    return request.part("history", found=found[start : start + PAGE], more=more)


def _act(request: PageRequest) -> str:
    return request.memory.edits.act(request.caller, request.field("action"), request.field("key"))


def _pages(request: PageRequest) -> dict[str, list[Known]]:
    project = request.caller.scope.project
    pages = {
        subject: [known for known in page if project in ("", known.note.scope.project)]
        for subject, page in request.memory.about(request.caller).items()
    }
    return {subject: page for subject, page in pages.items() if page}


def _part(request: PageRequest, subject: str, heading: str, known: Sequence[Known], start: int) -> object:
    more = _more(request, "notes", known, start, subject=subject, heading=heading)
    return {"found": known[start : start + PAGE], "more": more}


def _more(request: PageRequest, view: str, every: Sequence[object], start: int, **fields: str) -> object:
    scope = {name: request.field(name) for name in ("person", "project")}
    return (
        {"view": view, "fields": {**scope, **fields, "skip": start + PAGE}} if every[start + PAGE :] else None
    )
