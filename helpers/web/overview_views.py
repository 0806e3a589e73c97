"""The overview. Whatever waits for Honcho, or counts tokens, is a fragment of its own."""

from flask import Response

from ..base.model import OWNER
from ..setup import assets, packages
from . import htmx
from .visit import Visit


def start(visit: Visit) -> Response:
    """Asked without htmx: it says where htmx is, or how to get it."""
    lacking = [advice for advice in (packages.advice(), assets.advice()) if advice]
    return visit.part("start", htmx=htmx.script(), lacking=lacking)


def overview(visit: Visit) -> Response:
    memory = visit.memory
    return visit.page(
        "overview",
        totals=memory.dashboard.totals(),
        unknown_chats=0 if memory.transfer.has_imported_saved_chats() else memory.dashboard.welcome(),
        job=memory.dashboard.jobs.latest,
        owner=memory.settings.get(),
    )


def connection(visit: Visit) -> Response:
    settings = visit.memory.settings.get()
    verdict = None
    if settings.address:
        verdict = visit.memory.test_connection(settings.address, settings.workspace, settings.api_key)
    return visit.part("connection", verdict=verdict)


def queue(visit: Visit) -> Response:
    dashboard = visit.memory.dashboard
    found = dashboard.queue()
    return visit.part(
        "queue",
        queue=found,
        held=visit.memory.reporter.held() if found.counts.waiting else [],
        has_strays=visit.memory.reporter.has_strays(),
        refused=dashboard.in_view(visit.caller_in(OWNER, ""), [row.key for row in found.set_aside]),
    )


def retry(visit: Visit) -> Response:
    if visit.field("move"):
        visit.memory.backlog.move()
    visit.memory.retry(set_aside=bool(visit.field("set_aside")))
    return queue(visit)


def backlog(visit: Visit) -> Response:
    # A poll takes the count that it waited for, or a busy chat would keep it counting for ever.
    standing = visit.memory.dashboard.upload.standing(recount=not visit.field("polled"))
    return visit.part("backlog", standing=standing, owner=visit.memory.settings.get())


def upload_backlog(visit: Visit) -> Response:
    visit.memory.dashboard.upload.begin(visit.field("quote"))
    return backlog(visit)


def decline_welcome(visit: Visit) -> Response:
    visit.memory.dashboard.decline_welcome()
    return overview(visit)
