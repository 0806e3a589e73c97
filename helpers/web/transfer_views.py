"""The views for import, pull, export, the vault and snapshots."""

import io
import tempfile
from contextlib import ExitStack
from datetime import datetime
from functools import partial
from pathlib import Path

from flask import Response
from werkzeug.datastructures import FileStorage

from ..base.errors import BadInput, Problem
from ..transfer.times import ORDERS
from .jobs import Job, Pending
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
    visit.background.jobs.stop()
    return job(visit)


def check(visit: Visit) -> Response:
    with ExitStack() as unless_begun:
        visit.background.jobs.check(_chosen(visit, unless_begun))
        unless_begun.pop_all()
    return transfer(visit)


def confirm(visit: Visit) -> Response:
    visit.background.jobs.confirm(visit.field("check"))
    return job(visit)


def undo(visit: Visit) -> Response:
    if visit.field("confirmed") != "yes":
        number = visit.number("number")
        return visit.part("undo", number=number, preview=visit.memory.transfer.preview_undo(number))
    visit.background.jobs.undo(visit.number("number"))
    return job(visit)


def pull(visit: Visit) -> Response:
    visit.background.jobs.start(
        Job("The Honcho workspace"), partial(visit.memory.transfer.pull, visit.caller)
    )
    return transfer(visit)


def _jobs(visit: Visit) -> dict[str, object]:
    memory, latest = visit.memory, visit.background.jobs.latest
    is_running = bool(latest and latest.is_running)
    imports = [] if is_running else memory.transfer.imports()
    return {"job": latest, "is_running": is_running, "imports": imports, "snapshots": memory.backups.listed()}


def _chosen(visit: Visit, cleaning: ExitStack) -> Pending:
    """Return the import that the form describes."""
    transfer, caller, what = visit.memory.transfer, visit.caller, visit.field("what")
    if what == "saved":
        return Pending("Agent Zero's saved chats", partial(transfer.import_saved_chats, caller), caller)
    if what == "builtin":
        return Pending(
            "Agent Zero's built-in memory", partial(transfer.import_builtin_memory, caller), caller
        )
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
    work = partial(
        transfer.import_paths, caller, [path], name=name, day_first=ORDERS.get(visit.field("date-order"))
    )
    return Pending("The pasted list" if what == "paste" else name, work, caller, folder.cleanup)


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


def snapshots(visit: Visit, said: str = "") -> Response:
    backups, asked = visit.memory.backups, visit.field("ask")
    preview = backups.preview(asked) if asked else None
    return visit.part("snapshots", snapshots=backups.listed(), said=said, asked=asked, preview=preview)


def make_snapshot(visit: Visit) -> Response:
    visit.memory.backups.make()
    return snapshots(visit, "Made a snapshot.")


def restore_snapshot(visit: Visit) -> Response:
    return snapshots(visit, visit.memory.backups.restore(visit.field("name")))
