"""Serves the views that show, edit, pin and forget one entry, in its place in a list."""

from collections.abc import Callable, Iterable
from sqlite3 import Connection

from ..base import kinds
from ..base.errors import BadInput
from ..base.model import MESSAGE, OWNER, Entry
from ..intake.caller import Caller
from ..notes import about
from ..notes.notes import TYPES
from ..services.forgetting import Plan, Target
from ..store import queries
from ..store.listing import Listed
from ..store.scope import View
from .page_request import PageRequest

LONGEST_SHOWN = 200_000
_MOST_NAMED = 2_000
_CONCLUSION_GONE = "Forgotten here. Its deletion is queued for Honcho."


def show(request: PageRequest, length: int = 0) -> str:
    return _card(request, _entry(request), length)


def sources(request: PageRequest) -> str:
    return request.part("sources", found=list(request.read(in_view, _entry(request).sources).values()))


def edit(request: PageRequest) -> str:
    entry = _entry(request)
    if len(entry.text) > (longest := kinds.of(MESSAGE).longest):
        raise BadInput(f"An entry of over {longest:,} characters can be forgotten, but not edited.")
    return request.part("entry-edit", entry=entry, types=TYPES, subject=about.subject_of(entry))


def save(request: PageRequest) -> str:
    entry = request.memory.edits.reword(
        request.caller, request.field("key"), request.field("text"), request.field("type")
    )
    if "filed_under" in request.http.form:
        entry = request.memory.edits.move(request.caller, entry.key, request.field("filed_under"))
    echoes = request.memory.forgetting.plan(_owner(request), Target("echoes", entry.key), seen_as=entry.scope)
    return _card(request, entry, echoes=echoes)


def pin(request: PageRequest) -> str:
    edits = request.memory.edits
    return _card(request, edits.pin(request.caller, request.field("key"), bool(request.field("pin"))))


def ask_to_forget(request: PageRequest) -> str:
    """Say what would go, and delete nothing."""
    what = request.field("what")
    if what == "person":
        plan = request.background.forgetting.get(_planning(request), request.caller.scope)
    else:
        plan = None if what == "conclusion" else _planning(request)()
    fields = request.fields("what", "key", "chat", "person", "project", "conclusion", "subject")
    count = len(plan.keys) if plan else 1
    return request.part(
        "forget", what=what, count=count, plan=plan, fields=fields, scope=request.caller.scope
    )


def forget(request: PageRequest) -> str:
    if request.field("confirmed") != "yes":
        raise BadInput("Nothing was forgotten: it was not confirmed.")
    if request.field("what") == "conclusion":
        request.memory.edits.forget_conclusion(request.caller, request.field("conclusion"))
        return request.part("forgotten", outcome=_CONCLUSION_GONE, gone=())
    plan = _planning(request)()
    request.background.forgetting.clear()
    if request.field("listed"):
        # What was unticked stays, and so does what has been found since the list was shown.
        ticked = set(request.http.form.getlist("take"))
        plan = plan.sparing({item.id for item in plan.items if item.id not in ticked})
    gone = [key for key in plan.keys[:_MOST_NAMED] if key not in plan.cuts]
    return request.part("forgotten", outcome=str(request.memory.forget(plan)), gone=gone)


def in_view(db: Connection, view: View, keys: Iterable[str]) -> dict[str, Entry]:
    """Return the entries with these keys that are still stored, and that the view allows."""
    return {key: found for key in keys for found in queries.select(db, view, key=key)}


def _planning(request: PageRequest) -> Callable[[], Plan]:
    """Return what works out the plan, which may outlive the request."""
    match request.field("what"):
        case "entry" | "echoes" as kind:
            target = Target(kind, request.field("key"))
        case "chat":
            target = Target("chat", request.field("chat"))
        case "subject":
            target = Target("match", request.field("subject"))
        case "person":
            target = Target("person", request.caller.scope.person)
        case _:
            raise BadInput("Say what to forget.")
    caller = request.caller if target.kind == "match" else _owner(request)
    # Also when it is confirmed, as only what was listed and ticked goes then.
    is_previewed = request.field("confirmed") != "yes" or bool(request.field("listed"))
    forgetting, scope = request.memory.forgetting, request.caller.scope

    def plan() -> Plan:
        if not (found := forgetting.plan(caller, target, seen_as=scope, is_previewed=is_previewed)).keys:
            raise BadInput("There is nothing to forget: that is no longer in memory.")
        return found

    return plan


def _owner(request: PageRequest) -> Caller:
    return request.caller_in(OWNER, request.caller.scope.project)


def _entry(request: PageRequest) -> Entry:
    return request.memory.edits.find(request.caller, request.field("key"))


def _card(request: PageRequest, entry: Entry, length: int = 0, echoes: Plan | None = None) -> str:
    known = next(iter(request.read(about.page, [entry.key])), None)
    return request.part("entry", listed=Listed(entry), length=length, echoes=echoes, known=known)
