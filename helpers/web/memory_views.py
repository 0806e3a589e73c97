"""Serves the Memory tab, which shows a person's notes by subject and lets the user change them."""

from concurrent.futures import wait
from dataclasses import replace
from datetime import date

from flask import Response

from ..base.text import day, one_line
from ..notes import about
from ..notes.about import YOU, Known
from ..notes.history import changes
from ..notes.notes import TYPES
from ..recall import agenda
from ..remote.profiles import Profile
from ..services.reading import PATIENCE
from ..store import forgotten, listing, queries
from .jobs import failure_text
from .page_request import STORE_WAIT, PageRequest

# A page has up to nine headings.
_UNDER_A_HEADING = 10


def memory(request: PageRequest, said: str = "", subject: str = "") -> str:
    """Show a subject's page. The person's own also has everything that is coming up, open or added up."""
    today = date.fromisoformat(day(request.memory.clock()))
    subjects = _subjects(request)
    wanted = (subject or request.field("subject")).casefold()
    subject = next((each for each in subjects if each.casefold() == wanted), YOU)
    page = request.read(about.page, subjects[subject])
    counted = subjects.values() if subject == YOU else [subjects[subject]]
    return request.page(
        "memory",
        profile=cached_profile(request),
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
        agenda=request.read(agenda.of, today, set[str]().union(*counted)),
        subject_of=about.subject_of,
        waiting=[(each, about.author_of(each.note)) for each in request.memory.edits.waiting(request.caller)],
    )


def more_notes(request: PageRequest) -> str:
    subject, heading = request.field("subject"), request.field("heading")
    page = about.under_headings(request.read(about.page, _subjects(request).get(subject, [])))
    return request.part("notes", page=_part(request, subject, heading, page.get(heading, [])))


def add_note(request: PageRequest) -> str:
    saved = request.memory.remember(request.caller, request.field("text"), request.field("type"))
    if request.field("subject") not in ("", YOU):
        request.memory.edits.move(request.caller, saved.note.key, request.field("subject"))
    said = "That was known already; its date is renewed." if saved.is_repeat else "Saved."
    return memory(request, said)


def rename(request: PageRequest) -> str:
    name = request.memory.edits.rename(request.caller, request.field("subject"), request.field("name"))
    return memory(request, f"The notes of {request.field('subject')} are now under {name}.", name)


def act(request: PageRequest) -> str:
    """Accept or reject a correction, undo a note, or bring one back."""
    return memory(request, _act(request))


def act_in_chat(request: PageRequest) -> Response:
    """Do as `act` does for a button in a chat, and answer in plain text."""
    return Response(_act(request), mimetype="text/plain")


def history(request: PageRequest) -> str:
    """List the changes of a subject's notes or, on the person's own page, of all."""
    subject = request.field("subject") or YOU
    with request.memory.transactions.reading(request.caller) as tx:
        found = (
            (each.note.key, each)
            for each in changes(tx.db, tx.view)
            if request.caller.scope.project in ("", each.note.scope.project)
            and (subject == YOU or subject.casefold() == about.subject_of(each.note).casefold())
        )
        rows = request.next_rows("history", found, subject=subject)
    return request.part("history", **rows)


def profile(request: PageRequest) -> str:
    """Show Honcho's profile of the person, after fetching it if that is due."""
    profiles, caller = request.memory.profiles, request.caller
    if (fetching := profiles.warm(caller)) is None:
        trouble = "" if profiles.is_worth_waiting(caller) else "Honcho cannot be reached just now."
    elif wait([fetching], PATIENCE).done:
        trouble = failure_text(fetching.exception())
    else:
        trouble = "Honcho did not answer in time."
    return request.part("profile", profile=cached_profile(request), trouble=trouble, scope=caller.scope)


def cached_profile(request: PageRequest) -> Profile | None:
    """Return Honcho's cached card and conclusions, without its copies of what is stored or was forgotten."""
    if (cached := request.memory.profiles.last_good(request.caller, STORE_WAIT)) is None:
        return None
    with request.memory.store.reading() as db:
        copies = queries.wordings(db, request.caller.scope.person)
        own = [
            each
            for each in cached.conclusions
            if one_line(each.text) not in copies and not forgotten.has(db, forgotten.note_mark(each.text))
        ]
    return replace(cached, conclusions=tuple(sorted(own, key=lambda each: -each.time)))


def _subjects(request: PageRequest) -> dict[str, list[str]]:
    """Return the keys of the picked project's notes by subject, the person's own first."""
    request.memory.reader.catch_up(STORE_WAIT)
    found = request.read(listing.subjects)
    own = [key for name in list(found) if name.casefold() in ("", YOU.casefold()) for key in found.pop(name)]
    return {YOU: own} | found


def _act(request: PageRequest) -> str:
    return request.memory.edits.act(request.caller, request.field("action"), request.field("key"))


def _part(request: PageRequest, subject: str, heading: str, known: list[Known]) -> dict[str, object]:
    found = ((each.note.key, each) for each in known)
    return request.next_rows("notes", found, _UNDER_A_HEADING, subject=subject, heading=heading)
