"""Serves the views for import, pull, export, the vault and snapshots."""

import io
import tempfile
from concurrent.futures import wait
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from flask import Response
from werkzeug.datastructures import FileStorage

from ..base.errors import BadInput, Problem
from ..base.model import OWNER
from ..base.progress import Report, Watch
from ..base.text import day
from ..intake.caller import Caller
from ..services.takeover import Takeover
from ..transfer.run import Tally
from ..transfer.times import ORDERS
from .jobs import Job, Pending
from .page_request import PageRequest

_CHUNK = 1 << 16
_PLACES = ("overview", "settings")


def transfer(request: PageRequest) -> str:
    memory = request.memory
    return request.page(
        "transfer",
        **_jobs(request),
        has_builtin=memory.transfer.has_builtin_memory(),
        is_in_host=memory.settings.usr is not None,
        saved_chats=memory.transfer.count_saved_chats(),
        is_alone=False,
        vaults=memory.settings.vault_paths(),
    )


def job(request: PageRequest) -> str:
    return request.part("job", **_jobs(request), is_alone=True)


def stop(request: PageRequest) -> str:
    request.background.jobs.stop()
    return job(request)


def check(request: PageRequest) -> str:
    with ExitStack() as unless_begun:
        request.background.jobs.check(_chosen(request, unless_begun))
        unless_begun.pop_all()
    return transfer(request)


def confirm(request: PageRequest) -> str:
    request.background.jobs.confirm(request.field("check"), request.caller)
    return job(request)


def undo(request: PageRequest) -> str:
    if request.field("confirmed") != "yes":
        number = request.number("number")
        return request.part("undo", number=number, preview=request.memory.transfer.preview_undo(number))
    request.background.jobs.undo(request.number("number"))
    return job(request)


def take_over(request: PageRequest) -> str:
    """Show whether this plugin has taken over from the built-in memory, after doing what the user wishes."""
    takeover, wish, job = Takeover(request.memory.transfer), request.field("wish"), None
    place = next((each for each in _PLACES if each == request.field("place")), "")
    if wish == "take":
        work = partial(takeover.take, request.caller_in(OWNER, ""))
        job = request.background.jobs.start(Job("Agent Zero's built-in memory"), work)
        wait([job.outcome])
    elif wish in ("undo", "decline"):
        takeover.decline()
    is_unasked = place == "overview" and wish in ("", "decline")
    if not (takeover.is_offered if is_unasked else takeover.is_possible):
        return ""
    return request.part("take-over", place=place, job=job, is_done=takeover.is_done, missed=takeover.missed())


def pull(request: PageRequest) -> str:
    work = partial(request.memory.transfer.pull, request.caller)
    request.background.jobs.start(Job("The Honcho workspace"), work)
    return transfer(request)


def _jobs(request: PageRequest) -> dict[str, object]:
    memory, latest = request.memory, request.background.jobs.latest
    is_running = bool(latest and latest.is_running)
    imports = [] if is_running else memory.transfer.imports()
    # Read each time, since the notes are corrected and written up after the import.
    caller, number = (latest.caller, latest.tally.number) if latest and latest.tally else (None, 0)
    return {
        "job": latest,
        "is_running": is_running,
        "learned": memory.transfer.learned(caller, number) if caller and number else [],
        "imports": imports,
        "snapshots": memory.backups.listed(),
    }


def _chosen(request: PageRequest, cleaning: ExitStack) -> Pending:
    """Return the import that the form describes."""
    transfer, caller, what = request.memory.transfer, request.caller, request.field("what")
    if what == "saved":
        return Pending("Agent Zero's saved chats", transfer.import_saved_chats, caller)
    if what == "builtin":
        return Pending("Agent Zero's built-in memory", transfer.import_builtin_memory, caller)
    uploads = [each for each in request.http.files.getlist("file") if each.filename]
    if what == "paste" and request.field("text").strip():
        uploads = [FileStorage(io.BytesIO(request.field("text").encode()), "memories.txt")]
    if not uploads:
        raise BadInput("Paste the list first." if what == "paste" else "Choose a file to import.")
    # Not in the data folder: the files are not redacted yet.
    folder = tempfile.TemporaryDirectory(prefix="honcho-memory-")
    cleaning.callback(folder.cleanup)
    names = {Path(folder.name, str(at)): str(each.filename) for at, each in enumerate(uploads)}
    for (path, name), upload in zip(names.items(), uploads, strict=True):
        try:
            upload.save(path)
        except OSError as error:
            raise Problem(f"Nothing was imported: {name} could not be saved ({error.strerror}).") from None
    day_first = ORDERS.get(request.field("date-order"))

    def work(to: Caller, report: Report, watch: Watch, dry_run: bool = False) -> Tally:
        return transfer.import_paths(
            to, list(names), report, watch, names=names, day_first=day_first, dry_run=dry_run
        )

    title = "The pasted list" if what == "paste" else ", ".join(names.values())
    return Pending(title, work, caller, follows_pickers=True, discard=folder.cleanup)


def export(request: PageRequest) -> Response:
    with ExitStack() as cleaning:
        path = Path(cleaning.enter_context(tempfile.TemporaryDirectory(prefix="honcho-memory-")), "export")
        request.memory.transfer.export(path)
        file = cleaning.enter_context(path.open("rb"))
        response = Response(iter(partial(file.read, _CHUNK), b""), mimetype="application/jsonl")
        response.content_length = path.stat().st_size
        response.call_on_close(cleaning.pop_all().close)
    name = f"honcho-memory-{day(request.memory.clock())}.jsonl"
    response.headers["Content-Disposition"] = f'attachment; filename="{name}"'
    return response


def sync_vault(request: PageRequest) -> str:
    return request.part("vault", synced=request.memory.vaults.sync())


def snapshots(request: PageRequest, said: str = "") -> str:
    backups, asked = request.memory.backups, request.field("ask")
    preview = backups.preview(asked) if asked else None
    return request.part("snapshots", snapshots=backups.listed(), said=said, asked=asked, preview=preview)


def make_snapshot(request: PageRequest) -> str:
    request.memory.backups.make()
    return snapshots(request, "Made a snapshot.")


def restore_snapshot(request: PageRequest) -> str:
    return snapshots(request, request.memory.backups.restore(request.field("name")))
