"""Every view, behind one address: `?view=NAME`. Whoever serves it checks the login and the origin."""

from collections.abc import Callable
from functools import partial

from flask import Request, Response

from ..base.errors import BadInput, Problem
from ..honcho_helper import Memory
from . import (
    companion_views,
    entry_views,
    memory_views,
    overview_views,
    preview_views,
    settings_views,
    snapshot_views,
    transfer_views,
    work_views,
)
from .visit import Visit

VIEWS: dict[str, Callable[[Memory, Request], Response]] = {
    "settings": settings_views.form,
    "settings-field": settings_views.check_field,
    "settings-check": settings_views.check_all,
    "settings-connection": settings_views.try_connection,
}
DASHBOARD: dict[str, Callable[[Visit], Response]] = {
    "start": overview_views.start,
    "overview": overview_views.overview,
    **dict.fromkeys(("flow", "connection", "queue", "backlog"), overview_views.flow),
    "retry": overview_views.retry,
    "sync": overview_views.sync,
    "stop": overview_views.stop,
    "backlog-upload": overview_views.upload_backlog,
    "welcome-decline": overview_views.decline_welcome,
    "memory": memory_views.memory,
    "profile": memory_views.profile,
    "notes": memory_views.more_notes,
    "note-settle": memory_views.settle,
    "note-add": memory_views.add_note,
    "search": memory_views.search,
    "results": memory_views.results,
    "chat": memory_views.chat,
    "entry": entry_views.show,
    "entry-whole": entry_views.show_whole,
    "entry-sources": entry_views.sources,
    "entry-edit": entry_views.edit,
    "entry-save": entry_views.save,
    "entry-pin": entry_views.pin,
    "forget-ask": entry_views.ask_to_forget,
    "forget": entry_views.forget,
    "lessons": work_views.lessons,
    "lesson": work_views.lesson,
    "lesson-add": work_views.add_lesson,
    "lesson-edit": work_views.edit_lesson,
    "lesson-save": work_views.save_lesson,
    "lesson-pin": work_views.pin_lesson,
    "lesson-confirm": work_views.confirm_lesson,
    "handoffs": work_views.handoffs,
    "handoff": work_views.handoff,
    "handoff-add": work_views.add_handoff,
    "handoff-edit": work_views.edit_handoff,
    "handoff-save": work_views.save_handoff,
    "handoff-complete": work_views.complete_handoff,
    "handoff-resume": work_views.resume_handoff,
    "companions": companion_views.companions,
    "companion-primary": companion_views.choose_primary,
    "preview": preview_views.preview,
    "blocks": preview_views.at_once,
    "blocks-honcho": preview_views.with_honcho,
    "transfer": transfer_views.transfer,
    "job": transfer_views.job,
    "job-stop": transfer_views.stop,
    "import-saved": partial(transfer_views.import_unchecked, "saved"),
    "import-file": partial(transfer_views.import_unchecked, "file"),
    "import-check": transfer_views.check,
    "import-confirm": transfer_views.confirm,
    "import-undo": transfer_views.undo,
    "pull": transfer_views.pull,
    "export": transfer_views.export,
    "snapshots": snapshot_views.snapshots,
    "snapshot-make": snapshot_views.make,
    "snapshot-restore": snapshot_views.restore,
    "vault": transfer_views.sync_vault,
}


def respond(memory: Memory, request: Request) -> Response:
    """May block on the disk or on Honcho."""
    try:
        response = _answer(memory, request)
    except BadInput as problem:
        response = Response(str(problem), 400, mimetype="text/plain")
    except Problem as problem:
        response = Response(str(problem), 503, mimetype="text/plain")
    response.headers["Cache-Control"] = "no-store"
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response


def _answer(memory: Memory, request: Request) -> Response:
    name = request.args.get("view", "")
    # The host checks the method only on a handler's first use, and a link must never change anything.
    if request.method != "POST":
        return Response("Views are asked for with POST.", 405, mimetype="text/plain")
    if name in VIEWS:
        return VIEWS[name](memory, request)
    if name in DASHBOARD:
        return DASHBOARD[name](Visit(memory, request))
    return Response("No such view.", 404, mimetype="text/plain")
