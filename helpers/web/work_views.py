"""Serves the dashboard's pages of lessons, handoffs and companions."""

from collections.abc import Callable, Sequence

from ..base.handoff import CLOSED_STATUSES, OPEN_STATUSES, OUTCOMES, PHASES
from ..base.model import HANDOFF, LESSON
from ..base.text import storable
from ..intake.caller import Caller
from ..store import queries
from ..work.handoffs import Change, Handoff, Step
from ..work.lesson_rating import CATEGORIES, Lesson, best_first
from ..work.work import Work
from .page_request import PageRequest

Act = Callable[[Work, Caller, str], Handoff]


def lessons(request: PageRequest, said: str = "") -> str:
    archived = bool(request.field("archived"))
    found = {
        lesson.entry.key: lesson
        for caller in _callers(request, LESSON)
        for lesson in request.memory.work.lessons(caller, archived=archived)
    }
    return _list(request, "lessons", sorted(found.values(), key=best_first), categories=CATEGORIES, said=said)


def add_lesson(request: PageRequest) -> str:
    learned = request.memory.work.add_lesson(request.caller, request.field("text"), request.field("category"))
    said = f"{'Merged into' if learned.is_merged else 'Saved as'} {learned.lesson.id}."
    if learned.archived:
        said += f" Archived to make room: {', '.join(lesson.id for lesson in learned.archived)}."
    return lessons(request, said)


def lesson(request: PageRequest, template: str = "lesson") -> str:
    found = request.memory.work.lesson(request.caller, request.field("key"))
    return request.part(template, lesson=found, categories=CATEGORIES)


def save_lesson(request: PageRequest) -> str:
    work, key = request.memory.work, request.field("key")
    after = work.edit_lesson(request.caller, key, request.field("text"), request.field("category")).lesson
    return request.part("lesson", lesson=after)


def mark_lesson(request: PageRequest, verb: str = "") -> str:
    verb = verb or ("pin" if request.field("pin") else "unpin")
    learned = request.memory.work.mark_lesson(request.caller, request.field("key"), verb)
    return request.part("lesson", lesson=learned.lesson)


def handoffs(request: PageRequest, said: str = "") -> str:
    archived = bool(request.field("archived"))
    found = [
        handoff
        for caller in _callers(request, HANDOFF)
        for handoff in request.memory.work.handoffs(caller, archived=archived)
    ]
    found.sort(key=lambda handoff: (handoff.archived, -handoff.entry.time))
    return _list(request, "handoffs", found, said=said)


def add_handoff(request: PageRequest) -> str:
    begun, is_new = request.memory.work.begin_handoff(request.caller, Change(request.field("text")))
    return handoffs(request, f"Saved as {begun.id}." if is_new else f"{begun.id} has that title already.")


def handoff(request: PageRequest, act: Act = Work.handoff, template: str = "handoff") -> str:
    """Show a handoff, as it is after `act`."""
    found = act(request.memory.work, request.caller, request.field("key"))
    choices = {"statuses": OPEN_STATUSES + CLOSED_STATUSES, "phases": PHASES, "outcomes": OUTCOMES}
    return request.part(template, handoff=found, **choices)


def save_handoff(request: PageRequest) -> str:
    work, field, form = request.memory.work, request.field, request.http.form
    before = work.handoff(request.caller, field("key"))

    def changed(name: str) -> str:
        """A chat may have changed the handoff since the form was shown, so what was left alone is no edit."""
        return "" if field(name) == field(f"shown-{name}") else field(name)

    change = Change(
        changed("title"),
        changed("status"),
        # A phase that is named stops following the activity.
        "" if field("phase") == before.phase else changed("phase"),
        (Step(_outcome(field("outcome")), field("tried")),),
        changed("checkpoint"),
        None if field("next") == field("shown-next") else tuple(field("next").splitlines()),
        corrections={
            old: Step(_outcome(outcome), storable(new))
            for old, new, outcome in zip(
                *map(form.getlist, ("shown-part", "part", "part-outcome")), strict=False
            )
        },
    )
    after = work.update_handoff(request.caller, before.id, change, is_correction=True)
    return request.part("handoff", handoff=after)


def companions(request: PageRequest) -> str:
    return request.page("companions", cards=request.memory.companions.cards(request.caller))


def choose_primary(request: PageRequest) -> str:
    known, key = request.memory.companions, request.field("companion")
    known.set_primary(known.roster.find(key) if key else None)
    return companions(request)


def _outcome(text: str) -> str:
    return text if text in OUTCOMES else ""


def _callers(request: PageRequest, kind: str) -> list[Caller]:
    """Return a caller for the picked project or, with none picked, for every project in view."""
    scope = request.caller.scope
    projects = () if scope.project else request.read(queries.distinct, "project", kind=kind, archived=None)
    return [request.caller, *(request.caller_in(scope.person, each) for each in sorted(projects) if each)]


def _list(request: PageRequest, view: str, found: Sequence[Lesson | Handoff], **values: object) -> str:
    """Return the page with the first of what was found or, for “Show more”, only the next rows."""
    archived = request.field("archived")
    values |= request.next_rows(view, ((each.entry.key, each) for each in found), archived=archived)
    if request.field("shown"):
        return request.part("more-work", listing=view, **values)
    return request.page(view, listing=view, archived=bool(archived), **values)
