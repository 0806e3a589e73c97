"""The views that show, edit, pin and forget one entry, in its place in a list."""

from flask import Response

from ..base import kinds
from ..base.errors import BadInput
from ..base.model import MESSAGE, NOTE, OWNER, Entry
from ..intake.caller import Caller
from ..notes.notes import TYPES
from ..services.forgetting import Plan, Target
from ..store.listing import Listed
from . import reads
from .visit import Visit

_LONGEST_SHOWN = 200_000
_MOST_NAMED = 2_000


def show(visit: Visit) -> Response:
    return _card(visit, _entry(visit))


def show_whole(visit: Visit) -> Response:
    return _card(visit, _entry(visit), length=_LONGEST_SHOWN)


def sources(visit: Visit) -> Response:
    return visit.part(
        "sources", found=list(reads.in_view(visit.memory, visit.caller, _entry(visit).sources).values())
    )


def edit(visit: Visit) -> Response:
    entry = _entry(visit)
    if len(entry.text) > (longest := kinds.of(MESSAGE).longest):
        raise BadInput(f"An entry of over {longest:,} characters can be forgotten, but not edited.")
    return visit.part("entry-edit", entry=entry, types=TYPES)


def save(visit: Visit) -> Response:
    entry = visit.memory.edits.reword(
        visit.caller, visit.field("key"), visit.field("text"), visit.field("type")
    )
    echoes = visit.memory.forgetting.plan(_owner(visit), Target("echoes", entry.key), seen_as=entry.scope)
    return _card(visit, entry, echoes=echoes)


def pin(visit: Visit) -> Response:
    edits = visit.memory.edits
    return _card(visit, edits.pin(visit.caller, visit.field("key"), bool(visit.field("pin"))))


def ask_to_forget(visit: Visit) -> Response:
    """Say what would go, and delete nothing."""
    what = visit.field("what")
    plan = None if what == "conclusion" else _plan(visit)
    count = len(plan.keys) if plan else 1
    fields = {name: visit.field(name) for name in ("what", "key", "chat", "person", "project", "conclusion")}
    return visit.part("forget", what=what, count=count, plan=plan, fields=fields, scope=visit.caller.scope)


def forget(visit: Visit) -> Response:
    if visit.field("confirmed") != "yes":
        raise BadInput("Nothing was forgotten: it was not confirmed.")
    if visit.field("what") == "conclusion":
        visit.memory.edits.forget_conclusion(visit.caller, visit.field("conclusion"))
        return visit.part("forgotten", outcome="Forgotten here. Its deletion is queued for Honcho.", gone=())
    plan = _plan(visit)
    if visit.field("listed"):
        # What was unticked stays, and so does what has been found since the list was shown.
        ticked = set(visit.request.form.getlist("take"))
        plan = plan.sparing({item.id for item in plan.items if item.id not in ticked})
    gone = [key for key in plan.keys[:_MOST_NAMED] if key not in plan.cuts]
    return visit.part("forgotten", outcome=str(visit.memory.forget(plan)), gone=gone)


def _plan(visit: Visit) -> Plan:
    match visit.field("what"):
        case "entry" | "echoes" as kind:
            target = Target(kind, visit.field("key"))
        case "chat":
            target = Target("chat", visit.field("chat"))
        case "person":
            target = Target("person", visit.caller.scope.person)
        case _:
            raise BadInput("Say what to forget.")
    plan = visit.memory.forgetting.plan(_owner(visit), target, seen_as=visit.caller.scope)
    if not plan.keys:
        raise BadInput("There is nothing to forget: that is no longer in memory.")
    return plan


def _owner(visit: Visit) -> Caller:
    return visit.caller_in(OWNER, visit.caller.scope.project)


def _entry(visit: Visit) -> Entry:
    return reads.entry(visit.memory, visit.caller, visit.field("key"))


def _card(visit: Visit, entry: Entry, length: int = 0, echoes: Plan | None = None) -> Response:
    every = visit.memory.about(visit.caller).values() if entry.kind == NOTE else ()
    known = next((each for found in every for each in found if each.note.key == entry.key), None)
    return visit.part("entry", listed=Listed(entry), length=length, echoes=echoes, known=known)
