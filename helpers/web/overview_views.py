"""Serves the overview. All its figures are one fragment, so that they cannot contradict each other."""

import time
from concurrent.futures import wait
from functools import partial
from sqlite3 import Connection

from flask import Response
from markupsafe import Markup

from ..base.model import Scope
from ..base.text import digest
from ..notes import about
from ..notes.scheduling import WriteUpStatus
from ..notes.write_ups import Estimate
from ..remote import probe
from ..services import import_offer
from ..services.status import flow_of
from ..store import counts, listing
from ..store.scope import View
from . import welcome
from .entry_views import in_view
from .page_request import KINDS, PAGE, PageRequest
from .rendering import installed

_FRESH = 2
_SOON = 0.5
_CHART_DAYS = 30


def start(request: PageRequest) -> str:
    """Tell a page that has no htmx yet where that is, or how to get it."""
    return request.part("start", **installed())


def overview(request: PageRequest) -> str:
    memory = request.memory
    return request.page(
        "overview",
        is_awaited=request.background.is_write_up_awaited,
        waiting=len(memory.edits.waiting(request.caller)),
        unknown_chats=memory.offered_chats(),
        job=request.background.jobs.latest,
        owner=memory.settings.get(),
        flow=Markup(_flow(request, may_ask=False)),
    )


def flow(request: PageRequest) -> str | Response:
    """Return the figures, or nothing if the page shows them already."""
    html = _flow(request)
    is_same = request.field("shown") and html.endswith(f'value="{request.field("shown")}">')
    return Response(status=204) if is_same else html


def retry(request: PageRequest) -> str | Response:
    request.memory.retry(set_aside=bool(request.field("set_aside")), move=bool(request.field("move")))
    return flow(request)


def sync(request: PageRequest) -> str | Response:
    request.memory.retry()
    wait([request.background.jobs.sync().outcome], _SOON)
    return flow(request)


def stop(request: PageRequest) -> str | Response:
    (request.background.upload if request.field("upload") else request.background.jobs).stop()
    return flow(request)


def upload_backlog(request: PageRequest) -> str | Response:
    request.background.upload.begin(request.field("quote"))
    return flow(request)


def write_up(request: PageRequest) -> str:
    """Offer to write up the old chats, with the cost, or show how far that has come."""
    memory, background, caller = request.memory, request.background, request.caller
    wish, is_polled = request.field("wish"), bool(request.field("polled"))

    def unread() -> tuple[WriteUpStatus, Estimate]:
        standing = memory.scheduler.status(memory.settings.get())
        return standing, memory.scheduler.estimate() if standing.has_offer else Estimate()

    if wish == "cost":
        return request.part("welcome", estimate=welcome.cost(memory, caller))
    if wish == "import":
        welcome.begin(memory, caller)
        return overview(request)
    if wish == "begin":
        welcome.ask_for_all(memory)
    elif wish == "stop":
        memory.scheduler.cancel()
        background.write_ups.clear()
    job = background.jobs.latest if is_polled else None
    # Read first, so that an import which ends now is never taken for a finished write-up.
    is_importing = bool(job and job.is_running)
    found = background.write_ups.get(unread, is_importing)
    # A running write-up's card stays while the next figures are worked out.
    if (latest := background.write_ups.latest(is_importing)) and latest[0].is_asked_for:
        found = latest
    standing, estimate = found or (None, None)
    is_over = is_polled and standing and not standing.is_asked_for
    if is_over and not is_importing:
        background.is_write_up_awaited = False
    return request.part(
        "write-up",
        job=job,
        is_importing=is_importing,
        standing=standing,
        estimate=estimate,
        is_finished=is_polled,
        learned=request.read(about.current, PAGE) if is_over else [],
        waiting=len(memory.edits.waiting(caller)) if is_over else 0,
    )


def accept_welcome(request: PageRequest) -> str:
    welcome.begin(request.memory, request.caller)
    return ""


def decline_welcome(request: PageRequest) -> str:
    import_offer.decline(request.memory.store)
    return overview(request)


def _flow(request: PageRequest, *, may_ask: bool = True) -> str:
    memory, background, owner = request.memory, request.background, request.memory.settings.get()
    place, connection = (owner.address, owner.workspace, owner.api_key), background.connection
    if owner.address and may_ask:
        connection.get(partial(probe.check, *place), place, time.monotonic() // _FRESH)
    (stored, days), found = request.read(_totals, memory.clock()), flow_of(memory)
    refused = memory.store.read(in_view, memory.store.view(Scope()), [each.id for each in found.set_aside])
    html = request.part(
        "flow",
        owner=owner,
        verdict=connection.latest(place) if owner.address else None,
        upload=background.upload.status(),
        is_empty=not (any(stored.values()) or memory.offered_chats()),
        flow=found,
        counts=stored,
        days=days,
        job=background.jobs.latest,
        refused=refused,
    )
    return f'{html}<input type="hidden" id="hm-shown" name="shown" value="{digest(html)}">'


def _totals(db: Connection, view: View, now: float) -> tuple[dict[str, int], list[counts.Day]]:
    """Return how many entries everybody has of each kind, and the latest days' messages and costs."""
    people = listing.people(db)
    return {kind: counts.live(db, people, kind) for kind in KINDS}, counts.days(db, people, now, _CHART_DAYS)
