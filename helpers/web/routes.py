"""Serves every view behind one address: `?view=NAME`. Whoever serves it checks the login and the origin."""

from collections.abc import Callable
from functools import partial

from flask import Request, Response
from werkzeug.exceptions import ClientDisconnected

from ..base.errors import BadInput, Problem
from ..honcho_helper import Memory
from ..work.work import Work
from . import (
    about_views,
    entry_views,
    memory_views,
    overview_views,
    preview_views,
    settings_views,
    transfer_views,
    work_views,
)
from .page_request import PageRequest

Views = dict[str, Callable[[PageRequest], Response]]

SETTINGS: Views = {
    "settings": settings_views.form,
    "settings-field": settings_views.check_field,
    "settings-check": settings_views.check_all,
    "settings-connection": settings_views.try_connection,
}
DASHBOARD: Views = {
    "start": overview_views.start,
    "overview": overview_views.overview,
    "flow": overview_views.flow,
    "retry": overview_views.retry,
    "sync": overview_views.sync,
    "stop": overview_views.stop,
    "backlog-upload": overview_views.upload_backlog,
    "write-up": overview_views.write_up,
    "welcome-accept": overview_views.accept_welcome,
    "welcome-decline": overview_views.decline_welcome,
    "memory": about_views.memory,
    "profile": memory_views.profile,
    "notes": about_views.more_notes,
    "history": about_views.history,
    "subject-rename": about_views.rename,
    "note-act": about_views.act,
    "note-line": about_views.act_in_chat,
    "note-add": about_views.add_note,
    "search": memory_views.search,
    "results": memory_views.results,
    "chat": memory_views.chat,
    "entry": entry_views.show,
    "entry-whole": partial(entry_views.show, length=entry_views.LONGEST_SHOWN),
    "entry-sources": entry_views.sources,
    "entry-edit": entry_views.edit,
    "entry-save": entry_views.save,
    "entry-pin": entry_views.pin,
    "forget-ask": entry_views.ask_to_forget,
    "forget": entry_views.forget,
    "lessons": work_views.lessons,
    "lesson": work_views.lesson,
    "lesson-add": work_views.add_lesson,
    "lesson-edit": partial(work_views.lesson, template="lesson-edit"),
    "lesson-save": work_views.save_lesson,
    "lesson-pin": work_views.mark_lesson,
    "lesson-confirm": partial(work_views.mark_lesson, verb="confirm"),
    "handoffs": work_views.handoffs,
    "handoff": work_views.handoff,
    "handoff-add": work_views.add_handoff,
    "handoff-edit": partial(work_views.handoff, template="handoff-edit"),
    "handoff-save": work_views.save_handoff,
    "handoff-complete": partial(work_views.handoff, act=Work.complete_handoff),
    "handoff-resume": partial(work_views.handoff, act=Work.resume_handoff),
    "companions": work_views.companions,
    "companion-primary": work_views.choose_primary,
    "preview": preview_views.preview,
    "blocks": partial(preview_views.blocks, ask_honcho=False),
    "blocks-honcho": partial(preview_views.blocks, ask_honcho=True),
    "transfer": transfer_views.transfer,
    "job": transfer_views.job,
    "job-stop": transfer_views.stop,
    "import-check": transfer_views.check,
    "import-confirm": transfer_views.confirm,
    "import-undo": transfer_views.undo,
    "take-over": transfer_views.take_over,
    "pull": transfer_views.pull,
    "export": transfer_views.export,
    "snapshots": transfer_views.snapshots,
    "snapshot-make": transfer_views.make_snapshot,
    "snapshot-restore": transfer_views.restore_snapshot,
    "vault": transfer_views.sync_vault,
}
VIEWS = SETTINGS | DASHBOARD


def respond(memory: Memory, request: Request, views: Views = VIEWS) -> Response:
    """Answer one request. It may block on the disk or on Honcho."""
    # The host checks the method only on a handler's first use, and a link must never change anything.
    if request.method != "POST":
        response = Response("Views are asked for with POST.", 405, mimetype="text/plain")
    elif (view := views.get(request.args.get("view", ""))) is None:
        response = Response("No such view.", 404, mimetype="text/plain")
    else:
        try:
            response = view(PageRequest(memory, request))
        except Problem as problem:
            response = Response(
                str(problem), 400 if isinstance(problem, BadInput) else 503, mimetype="text/plain"
            )
        except ClientDisconnected:
            # The user has left the page, which is no fault to tell them of.
            response = Response(status=400)
    response.headers["Cache-Control"] = "no-store"
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response
