"""The dashboard's pages of lessons and handoffs."""

from collections.abc import Sequence

from flask import Response

from ..base.handoff import CLOSED_STATUSES, OPEN_STATUSES, OUTCOMES, PHASES
from ..base.model import HANDOFF, LESSON
from ..intake.caller import Caller
from ..work.handoffs import Change, Step
from ..work.lesson_rating import CATEGORIES, best_first
from .reads import PAGE, projects_with
from .visit import Visit


def lessons(visit: Visit, said: str = "") -> Response:
    archived = bool(visit.field("archived"))
    found = {
        lesson.entry.key: lesson
        for caller in _callers(visit, LESSON)
        for lesson in visit.memory.work.lessons(caller, archived=archived)
    }
    return _list(visit, "lessons", sorted(found.values(), key=best_first), categories=CATEGORIES, said=said)


def add_lesson(visit: Visit) -> Response:
    learned = visit.memory.work.add_lesson(visit.caller, visit.field("text"), visit.field("category"))
    said = f"{'Merged into' if learned.is_merged else 'Saved as'} {learned.lesson.id}."
    if learned.archived:
        said += f" Archived to make room: {', '.join(lesson.id for lesson in learned.archived)}."
    return lessons(visit, said)


def lesson(visit: Visit) -> Response:
    return visit.part("lesson", lesson=visit.memory.work.lesson(visit.caller, visit.field("key")))


def edit_lesson(visit: Visit) -> Response:
    found = visit.memory.work.lesson(visit.caller, visit.field("key"))
    return visit.part("lesson-edit", lesson=found, categories=CATEGORIES)


def save_lesson(visit: Visit) -> Response:
    work, key = visit.memory.work, visit.field("key")
    after = work.edit_lesson(visit.caller, key, visit.field("text"), visit.field("category")).lesson
    return visit.part("lesson", lesson=after)


def pin_lesson(visit: Visit) -> Response:
    return _mark(visit, "pin" if visit.field("pin") else "unpin")


def confirm_lesson(visit: Visit) -> Response:
    return _mark(visit, "confirm")


def _mark(visit: Visit, verb: str) -> Response:
    learned = visit.memory.work.mark_lesson(visit.caller, visit.field("key"), verb)
    return visit.part("lesson", lesson=learned.lesson)


def handoffs(visit: Visit, said: str = "") -> Response:
    archived = bool(visit.field("archived"))
    found = [
        handoff
        for caller in _callers(visit, HANDOFF)
        for handoff in visit.memory.work.handoffs(caller, archived=archived)
    ]
    found.sort(key=lambda handoff: (handoff.archived, -handoff.entry.time))
    return _list(visit, "handoffs", found, said=said)


def add_handoff(visit: Visit) -> Response:
    begun, is_new = visit.memory.work.begin_handoff(visit.caller, Change(visit.field("text")))
    return handoffs(visit, f"Saved as {begun.id}." if is_new else f"{begun.id} has that title already.")


def handoff(visit: Visit) -> Response:
    return visit.part("handoff", handoff=visit.memory.work.handoff(visit.caller, visit.field("key")))


def edit_handoff(visit: Visit) -> Response:
    return visit.part(
        "handoff-edit",
        handoff=visit.memory.work.handoff(visit.caller, visit.field("key")),
        statuses=OPEN_STATUSES + CLOSED_STATUSES,
        phases=PHASES,
        outcomes=OUTCOMES,
    )


def save_handoff(visit: Visit) -> Response:
    work, field = visit.memory.work, visit.field
    before = work.handoff(visit.caller, field("key"))

    def changed(name: str) -> str:
        """A chat may have changed the handoff since the form was shown, so what was left alone is no edit."""
        return "" if field(name) == field(f"shown-{name}") else field(name)

    change = Change(
        changed("title"),
        changed("status"),
        # A phase that is named stops following the activity.
        "" if field("phase") == before.phase else changed("phase"),
        (Step(field("outcome") if field("outcome") in OUTCOMES else "", field("tried")),),
        changed("checkpoint"),
        None if field("next") == field("shown-next") else tuple(field("next").splitlines()),
    )
    after = work.update_handoff(visit.caller, before.id, change, is_correction=True)
    return visit.part("handoff", handoff=after)


def complete_handoff(visit: Visit) -> Response:
    return visit.part("handoff", handoff=visit.memory.work.complete_handoff(visit.caller, visit.field("key")))


def resume_handoff(visit: Visit) -> Response:
    return visit.part("handoff", handoff=visit.memory.work.resume_handoff(visit.caller, visit.field("key")))


def _callers(visit: Visit, kind: str) -> list[Caller]:
    """Return a caller for the picked project or, with none picked, for every project in view."""
    scope = visit.caller.scope
    projects = [] if scope.project else projects_with(visit.memory, visit.caller, kind)
    return [visit.caller, *(visit.caller_in(scope.person, project) for project in projects if project)]


def _list(visit: Visit, view: str, found: Sequence[object], **values: object) -> Response:
    """Return the page with the first of what was found or, when it is scrolled, only the next rows."""
    start = visit.number("skip")
    fields = {name: visit.field(name) for name in ("person", "project", "archived")}
    more = {"view": view, "fields": {**fields, "skip": start + PAGE}} if len(found) > start + PAGE else None
    values |= {"found": found[start : start + PAGE], "more": more, "listing": view}
    if visit.field("skip"):
        return visit.part("more-work", **values)
    return visit.page(view, archived=bool(fields["archived"]), **values)
