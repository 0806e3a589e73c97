"""The views of the overview. All its figures are one fragment, so that they cannot contradict each other."""

from concurrent.futures import wait

from flask import Response
from markupsafe import Markup

from ..base.model import OWNER
from ..base.text import digest
from ..notes.write_ups import Estimate
from ..services import import_offer
from . import reads
from .rendering import installed
from .visit import Visit

_JUST_LOOKED = 5.0
_SOON = 0.5


def start(visit: Visit) -> Response:
    """Tell a page that has no htmx yet where that is, or how to get it."""
    return visit.part("start", **installed())


def overview(visit: Visit) -> Response:
    memory = visit.memory
    memory.upkeep.look(_JUST_LOOKED)
    return visit.page(
        "overview",
        unknown_chats=memory.offered_chats(),
        has_builtin=memory.transfer.has_builtin_memory(),
        is_empty=not any(reads.totals(memory).kinds.values()),
        job=visit.background.jobs.latest,
        owner=memory.settings.get(),
        flow=Markup(_flow(visit, may_ask=False)),
    )


def flow(visit: Visit) -> Response:
    """Return the figures, or nothing if the page shows them already."""
    html = _flow(visit)
    is_same = visit.field("shown") and html.endswith(f'value="{visit.field("shown")}">')
    return Response(status=204) if is_same else Response(html, mimetype="text/html")


def retry(visit: Visit) -> Response:
    visit.memory.retry(set_aside=bool(visit.field("set_aside")), move=bool(visit.field("move")))
    return flow(visit)


def sync(visit: Visit) -> Response:
    visit.memory.retry()
    wait([visit.background.jobs.sync().outcome], _SOON)
    return flow(visit)


def stop(visit: Visit) -> Response:
    (visit.background.upload if visit.field("upload") else visit.background.jobs).stop()
    return flow(visit)


def upload_backlog(visit: Visit) -> Response:
    visit.background.upload.begin(visit.field("quote"))
    return flow(visit)


def write_up(visit: Visit) -> Response:
    """Offer to write up the old chats, with the cost, or show how far that has come."""
    memory, wish = visit.memory, visit.field("wish")
    if wish == "begin":
        memory.scheduler.ask_for_all()
        memory.tick()
    elif wish == "stop":
        memory.scheduler.cancel()
    standing = memory.scheduler.standing(memory.settings.get())
    estimate = memory.scheduler.estimate() if standing.has_offer else Estimate()
    return visit.part("write-up", standing=standing, estimate=estimate, is_finished=visit.field("polled"))


def _flow(visit: Visit, *, may_ask: bool = True) -> str:
    memory, background, owner = visit.memory, visit.background, visit.memory.settings.get()
    verdict, standing, found = (
        background.connection.verdict(owner, may_ask=may_ask),
        background.upload.standing(),
        memory.reporter.flow(),
    )
    html = visit.part(
        "flow",
        owner=owner,
        verdict=verdict,
        standing=standing,
        flow=found,
        totals=reads.totals(memory),
        job=background.jobs.latest,
        refused=reads.in_view(memory, visit.caller_in(OWNER, ""), [row.key for row in found.set_aside]),
    ).get_data(as_text=True)
    return f'{html}<input type="hidden" id="hm-shown" name="shown" value="{digest(html)}">'


def decline_welcome(visit: Visit) -> Response:
    import_offer.decline(visit.memory.store)
    return overview(visit)
