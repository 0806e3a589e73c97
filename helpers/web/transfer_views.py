"""Import, pull, export and the vault."""

import io
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from datetime import datetime
from functools import partial
from pathlib import Path

from flask import Response
from werkzeug.datastructures import FileStorage

from ..base.errors import BadInput, Problem
from ..dashboard.jobs import Job, Pending
from ..transfer.run import Tally
from ..transfer.times import ORDERS
from .visit import Visit

_CHUNK = 1 << 16


def transfer(visit: Visit) -> Response:
    memory = visit.memory
    return visit.page(
        "transfer",
        **_jobs(visit),
        has_builtin=memory.transfer.has_builtin_memory(),
        is_in_host=memory.settings.usr is not None,
        saved_chats=memory.transfer.count_saved_chats(),
        is_alone=False,
        said="",
        asked="",
        vaults=memory.vaults.paths(),
    )


def job(visit: Visit) -> Response:
    return visit.part("job", **_jobs(visit), is_alone=True, said="", asked="")


def stop(visit: Visit) -> Response:
    visit.memory.dashboard.jobs.stop()
    return job(visit)


def check(visit: Visit) -> Response:
    with ExitStack() as unless_begun:
        title, work, discard = _chosen(visit, visit.field("what"), unless_begun)
        visit.memory.importing.check(title, visit.caller, work, discard)
        unless_begun.pop_all()
    return transfer(visit)


def confirm(visit: Visit) -> Response:
    visit.memory.importing.confirm(visit.field("check"))
    return job(visit)


def undo(visit: Visit) -> Response:
    if visit.field("confirmed") != "yes":
        number = visit.number("number")
        return visit.part("undo", number=number, preview=visit.memory.transfer.preview_undo(number))
    visit.memory.importing.undo(visit.number("number"))
    return job(visit)


def import_unchecked(what: str, visit: Visit) -> Response:
    with ExitStack() as unless_begun:
        title, work, discard = _chosen(visit, what, unless_begun)
        visit.memory.importing.store(title, Pending(work, visit.caller, discard))
        unless_begun.pop_all()
    return transfer(visit)


def pull(visit: Visit) -> Response:
    visit.memory.dashboard.jobs.start(
        Job("The Honcho workspace"), partial(visit.memory.transfer.pull, visit.caller)
    )
    return transfer(visit)


def _jobs(visit: Visit) -> dict[str, object]:
    memory, latest = visit.memory, visit.memory.dashboard.jobs.latest
    is_running = bool(latest and latest.is_running)
    imports = [] if is_running else memory.transfer.imports()
    return {"job": latest, "is_running": is_running, "imports": imports, "snapshots": memory.backups.listed()}


def _chosen(
    visit: Visit, what: str, cleaning: ExitStack
) -> tuple[str, Callable[..., Tally], Callable[[], None]]:
    """A title, the import, and what clears up after it."""
    transfer, caller = visit.memory.transfer, visit.caller
    if what == "saved":
        return "Agent Zero's saved chats", partial(transfer.import_saved_chats, caller), lambda: None
    if what == "builtin":
        return "Agent Zero's built-in memory", partial(transfer.import_builtin_memory, caller), lambda: None
    upload = visit.request.files.get("file")
    if what == "paste" and visit.field("text").strip():
        upload = FileStorage(io.BytesIO(visit.field("text").encode()), "memories.txt")
    if upload is None or not (name := upload.filename):
        raise BadInput("Paste the list first." if what == "paste" else "Choose a file to import.")
    # Not in the data folder: the file is not redacted yet.
    folder = tempfile.TemporaryDirectory(prefix="honcho-memory-")
    cleaning.callback(folder.cleanup)
    try:
        upload.save(path := Path(folder.name, "upload"))
    except OSError as error:
        raise Problem(f"Nothing was imported: {name} could not be put down ({error.strerror}).") from None
    work = partial(transfer.import_file, caller, path, name, day_first=ORDERS.get(visit.field("date-order")))
    return "The pasted list" if what == "paste" else name, work, folder.cleanup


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
