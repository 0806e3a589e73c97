"""Serves the Memory tab, which shows a person's notes by subject and lets the user change them."""

from flask import Response

from ..notes import about
from ..notes.about import YOU, Known
from ..notes.notes import TYPES
from . import reads
from .page_request import PageRequest

# A page has up to nine headings.
_UNDER_A_HEADING = 10


def memory(request: PageRequest, said: str = "", subject: str = "") -> Response:
    """Show a subject's page. The person's own also has everything that is coming up, open or added up."""
    memory, caller = request.memory, request.caller
    subjects = reads.subjects(memory, caller)
    wanted = (subject or request.field("subject")).casefold()
    subject = next((each for each in subjects if each.casefold() == wanted), YOU)
    page = reads.notes(memory, caller, subjects[subject])
    counted = subjects.values() if subject == YOU else [subjects[subject]]
    return request.page(
        "memory",
        profile=reads.profile(memory, caller),
        trouble=None,
        types=TYPES,
        said=said,
        subject=subject,
        is_own=subject == YOU,
        names=about.names_of(page) if subject != YOU else (),
        subjects={name: len(keys) for name, keys in subjects.items()},
        parts_of_page={
            heading: _part(request, subject, heading, known)
            for heading, known in about.under_headings(page).items()
        },
        agenda=reads.agenda_of(memory, caller, set().union(*counted)),
        subject_of=about.subject_of,
        waiting=[(each, about.author_of(each.note)) for each in memory.edits.waiting(caller)],
    )


def more_notes(request: PageRequest) -> Response:
    subject, heading = request.field("subject"), request.field("heading")
    keys = reads.subjects(request.memory, request.caller).get(subject, [])
    known = about.under_headings(reads.notes(request.memory, request.caller, keys)).get(heading, [])
    return request.part("notes", page=_part(request, subject, heading, known))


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
    """Do as `act` does for a button in a chat, and answer in plain text."""
    return Response(_act(request), mimetype="text/plain")


def history(request: PageRequest) -> Response:
    """List the changes of a subject's notes or, on the person's own page, of all."""
    subject = request.field("subject") or YOU
    found = (
        (each.note.key, each)
        for each in request.memory.edits.changes(request.caller)
        if request.caller.scope.project in ("", each.note.scope.project)
        and (subject == YOU or subject.casefold() == about.subject_of(each.note).casefold())
    )
    return request.part("history", **request.next_rows("history", found, subject=subject))


def _act(request: PageRequest) -> str:
    return request.memory.edits.act(request.caller, request.field("action"), request.field("key"))


def _part(request: PageRequest, subject: str, heading: str, known: list[Known]) -> dict[str, object]:
    found = ((each.note.key, each) for each in known)
    return request.next_rows("notes", found, _UNDER_A_HEADING, subject=subject, heading=heading)
