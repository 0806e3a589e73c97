"""The overview. All its figures are one fragment, so that they cannot contradict each other."""

from concurrent.futures import wait

from flask import Response
from markupsafe import Markup

from ..base.model import OWNER
from ..base.text import digest
from ..setup import assets, packages
from . import htmx
from .visit import Visit

_JUST_LOOKED = 5.0
_SOON = 0.5


def start(visit: Visit) -> Response:
    """Asked without htmx: it says where htmx is, or how to get it."""
    lacking = [advice for advice in (packages.advice(), assets.advice()) if advice]
    return visit.part("start", htmx=htmx.script(), lacking=lacking)


def overview(visit: Visit) -> Response:
    memory = visit.memory
    memory.upkeep.look(_JUST_LOOKED)
    return visit.page(
        "overview",
        unknown_chats=0 if memory.transfer.has_imported_saved_chats() else memory.dashboard.welcome(),
        has_builtin=memory.transfer.has_builtin_memory(),
        is_empty=not any(memory.dashboard.totals().kinds.values()),
        job=memory.dashboard.jobs.latest,
        owner=memory.settings.get(),
        flow=Markup(_flow(visit, may_ask=False)),
    )


def flow(visit: Visit) -> Response:
    """Nothing, if the page shows this already."""
    html = _flow(visit)
    is_same = visit.field("shown") and html.endswith(f'value="{visit.field("shown")}">')
    return Response(status=204) if is_same else Response(html, mimetype="text/html")


def retry(visit: Visit) -> Response:
    if visit.field("move"):
        visit.memory.backlog.move()
    visit.memory.retry(set_aside=bool(visit.field("set_aside")))
    return flow(visit)


def sync(visit: Visit) -> Response:
    visit.memory.retry()
    wait([visit.memory.dashboard.jobs.sync(visit.memory.sharing).outcome], _SOON)
    return flow(visit)


def stop(visit: Visit) -> Response:
    (visit.memory.dashboard.upload if visit.field("upload") else visit.memory.dashboard.jobs).stop()
    return flow(visit)


def upload_backlog(visit: Visit) -> Response:
    visit.memory.dashboard.upload.begin(visit.field("quote"))
    return flow(visit)


def _flow(visit: Visit, *, may_ask: bool = True) -> str:
    memory, dashboard, owner = visit.memory, visit.memory.dashboard, visit.memory.settings.get()
    verdict, standing, found = (
        dashboard.reach.verdict(owner, may_ask=may_ask),
        dashboard.upload.standing(),
        memory.reporter.flow(),
    )
    html = visit.part(
        "flow",
        owner=owner,
        verdict=verdict,
        standing=standing,
        flow=found,
        totals=dashboard.totals(),
        job=dashboard.jobs.latest,
        refused=dashboard.in_view(visit.caller_in(OWNER, ""), [row.key for row in found.set_aside]),
    ).get_data(as_text=True)
    return f'{html}<input type="hidden" id="hm-shown" name="shown" value="{digest(html)}">'


def decline_welcome(visit: Visit) -> Response:
    visit.memory.dashboard.decline_welcome()
    return overview(visit)
