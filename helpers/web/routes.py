"""Serves every view behind one address: `?view=NAME`. Whoever serves it checks the login and the origin."""

from collections.abc import Callable
from functools import partial

from flask import Request, Response
from werkzeug.exceptions import ClientDisconnected

from ..base.errors import BadInput, Problem
from ..honcho_helper import Memory
from ..work.work import Work
from . import (
    entry_views,
    memory_views,
    overview_views,
    search_views,
    settings_views,
    transfer_views,
    work_views,
)
from .page_request import PageRequest

#: A view returns HTML, or a response of another kind.
Views = dict[str, Callable[[PageRequest], str | Response]]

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
    "memory": memory_views.memory,
    "profile": memory_views.profile,
    "notes": memory_views.more_notes,
    "history": memory_views.history,
    "subject-rename": memory_views.rename,
    "note-act": memory_views.act,
    "note-line": memory_views.act_in_chat,
    "note-add": memory_views.add_note,
    "search": search_views.search,
    "results": search_views.results,
    "chat": search_views.chat,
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
    "preview": search_views.preview,
    "blocks": partial(search_views.blocks, ask_honcho=False),
    "blocks-honcho": partial(search_views.blocks, ask_honcho=True),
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
    answer = _answer(PageRequest(memory, request), views)
    response = Response(answer, mimetype="text/html") if isinstance(answer, str) else answer
    response.headers.update({"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"})
    return response


def plain(text: str | None, status: int | None) -> Response:
    return Response(text, status, mimetype="text/plain")


def _answer(request: PageRequest, views: Views) -> str | Response:
    # The host checks the method only on a handler's first use, and a link must never change anything.
    if request.http.method != "POST":
        return plain("Views are asked for with POST.", 405)
    if (view := views.get(request.http.args.get("view", ""))) is None:
        return plain("No such view.", 404)
    try:
        return view(request)
    except Problem as problem:
        return plain(str(problem), 400 if isinstance(problem, BadInput) else 503)
    except ClientDisconnected:
        # The user has left the page, which is no fault to tell them of.
        return Response(status=400)
