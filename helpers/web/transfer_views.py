"""Import, pull, export and the vault."""

import tempfile
from contextlib import ExitStack
from datetime import datetime
from functools import partial
from pathlib import Path

from flask import Response

from ..base.errors import BadInput, Problem
from ..transfer.run import Report, Tally, Watch
from ..transfer.times import ORDERS
from .visit import Visit

_CHUNK = 1 << 16


def transfer(visit: Visit) -> Response:
    memory = visit.memory
    return visit.page(
        "transfer",
        job=memory.dashboard.jobs.latest,
        is_in_host=memory.settings.usr is not None,
        saved_chats=memory.transfer.count_saved_chats(),
        snapshots=memory.backups.listed(),
        said="",
        asked="",
        vaults=memory.vaults.paths(),
    )


def job(visit: Visit) -> Response:
    return visit.part("job", job=visit.memory.dashboard.jobs.latest)


def stop(visit: Visit) -> Response:
    visit.memory.dashboard.jobs.stop()
    return job(visit)


def import_saved_chats(visit: Visit) -> Response:
    work = partial(visit.memory.transfer.import_saved_chats, visit.caller)
    visit.memory.dashboard.jobs.start("Agent Zero's saved chats", work)
    return transfer(visit)


def pull(visit: Visit) -> Response:
    visit.memory.dashboard.jobs.start(
        "The Honcho workspace", partial(visit.memory.transfer.pull, visit.caller)
    )
    return transfer(visit)


def import_file(visit: Visit) -> Response:
    upload, memory, caller = visit.request.files.get("file"), visit.memory, visit.caller
    if upload is None or not upload.filename:
        raise BadInput("Choose a file to import.")
    name, day_first = upload.filename, ORDERS.get(visit.field("date-order"))
    # Not in the data folder: the file is not redacted yet.
    folder = tempfile.TemporaryDirectory(prefix="honcho-memory-")
    path = Path(folder.name, "upload")

    def work(report: Report, watch: Watch) -> Tally:
        with folder:
            return memory.transfer.import_file(caller, path, name, report, watch, day_first=day_first)

    with ExitStack() as unless_begun:
        unless_begun.callback(folder.cleanup)
        try:
            upload.save(path)
        except OSError as error:
            raise Problem(f"Nothing was imported: {name} could not be put down ({error.strerror}).") from None
        memory.dashboard.jobs.start(name, work)
        unless_begun.pop_all()
    return transfer(visit)


def export(visit: Visit) -> Response:
    with ExitStack() as cleaning:
        path = Path(cleaning.enter_context(tempfile.TemporaryDirectory(prefix="honcho-memory-")), "export")
        visit.memory.transfer.export(path)
        file = cleaning.enter_context(path.open("rb"))
        response = Response(iter(partial(file.read, _CHUNK), b""), mimetype="application/jsonl")
        response.content_length = path.stat().st_size
        response.call_on_close(cleaning.pop_all().close)
    day = datetime.fromtimestamp(visit.memory.clock()).astimezone().date()
    response.headers["Content-Disposition"] = f'attachment; filename="honcho-memory-{day}.jsonl"'
    return response


def sync_vault(visit: Visit) -> Response:
    return visit.part("vault", synced=visit.memory.vaults.sync())
