"""Defines the commands that look after a memory: status, doctor, watch, install, sync and snapshots."""

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import click

from ..base.errors import Problem
from ..base.text import counted
from ..services.doctor import remove_secrets
from ..services.status import held_lines, status_of
from ..setup.install import install_into
from ..store import outbox
from .app import App, confirm, json_option, progress_of, say, show, show_json, yes_option


@click.command()
@json_option
@click.option("--digest", is_flag=True, help="Tell of the last seven days instead.")
@click.pass_obj
def status(app: App, as_json: bool, digest: bool) -> None:
    """Show what is stored, queued, uploaded, processed and spent."""
    memory, caller = app.memory, app.caller
    counted_up = progress_of("Counting")(status_of)
    if digest and as_json:
        show_json({"lines": list(map(asdict, memory.digest.lines(caller)))})
    elif digest:
        for line in memory.digest.lines(caller):
            show("\n  ".join([line.text, *line.examples]))
    elif as_json:
        show_json(asdict(counted_up(memory, caller)))
    else:
        for label, text in counted_up(memory, caller).rows():
            show(f"{label:<11}{text}")


@click.command()
@click.option("--remove-secrets", "redacts", is_flag=True, help="First redact the secrets that are stored.")
@click.pass_obj
def doctor(app: App, redacts: bool) -> int:
    """Check packages, settings, store and connection, and say how to mend each."""
    if redacts:
        redacted = progress_of("Redacting")(remove_secrets)(app.memory)
        show(f"Redacted {counted(redacted, 'entry', 'entries')}.")
        if app.caller.destination:
            say("Honcho and its model provider may have read them, so change any secret that was uploaded.")
    is_well, findings = True, app.unopened.examine(app.caller)
    while finding := progress_of("Checking")(lambda: next(findings, None))():
        show(f"{'ok' if finding.is_well else 'MEND':<5}{finding.subject:<11}{finding.text}")
        is_well &= finding.is_well
    return 0 if is_well else 1


@click.command()
@click.pass_obj
def watch(app: App) -> None:
    """Follow the debug log, until Ctrl-C."""
    log, is_on = app.unopened.log, app.caller.settings.debug
    say(f"Following {log.path}." if is_on else "Nothing is logged until debug is switched on.")
    with suppress(KeyboardInterrupt):
        for line in log.follow():
            show(line.rstrip("\n"))


@click.command()
@click.argument("a0_dir", type=click.Path(path_type=Path))
@click.option(
    "--python",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Agent Zero's Python, if it is not found by itself.",
)
def install(a0_dir: Path, python: Path | None) -> int:
    """Lay the plugin into an Agent Zero folder, with its dependencies."""
    report = install_into(a0_dir, python)
    show("\n".join(report.lines))
    return 0 if report.complete else 1


@click.command()
@click.option(
    "--backlog", is_flag=True, help="First queue what was stored without Honcho. This may cost money."
)
@click.option("--move", is_flag=True, help="Send what waits for an earlier address or workspace to today's.")
@click.option("--retry", is_flag=True, help="Also send what was set aside.")
@click.option("--rewrite", default="", metavar="SESSION", help="Upload it anew, without what was forgotten.")
@click.option("--timeout", type=click.FloatRange(min=0), default=60, metavar="S", show_default=True)
@click.pass_obj
def sync(app: App, backlog: bool, move: bool, retry: bool, rewrite: str, timeout: float) -> int:
    """Deliver what is queued, and take in what other machines changed. Exits 0 only when nothing waits."""
    memory, settings = app.memory, app.caller.settings
    memory.forgetting.expire()
    if backlog:
        estimate = memory.backlog.estimate()
        if not (settings.address or estimate.entries):
            raise Problem("Honcho is not in use, so nothing was queued. Set HONCHO_URL or HONCHO_API_KEY.")
        say(estimate.offer or "There is no backlog.")
        memory.backlog.queue()
    memory.retry(set_aside=retry, move=move, rewrite=rewrite)
    before = memory.store.read(outbox.counts)
    with progress_of("Taking in") as watch:
        tally = memory.sync(timeout, caller=app.caller, report=say, watch=watch)
    after = memory.store.read(outbox.counts)
    uploaded = max(0, after.uploaded - before.uploaded)
    show(f"Uploaded {uploaded:,}; {after.waiting:,} waiting, {after.rejected:,} set aside.")
    if tally.has_news:
        show(tally.taken)
    for line in held_lines(memory):
        say(f"Held: {line}.")
    if after.rejected:
        say("status lists what is set aside, and sync --retry sends it again.")
    wants_honcho = settings.enabled and settings.endpoint != "embedded"
    is_misconfigured = wants_honcho and not settings.address and settings.warnings
    return 1 if after.waiting or after.rejected or tally.faults or is_misconfigured else 0


@click.group(invoke_without_command=True)
@click.pass_context
def snapshots(context: click.Context) -> None:
    """List, make and restore copies of the memory."""
    if context.invoked_subcommand is None:
        context.invoke(list_)


@snapshots.command("list")
@click.pass_obj
def list_(app: App) -> None:
    """List them, the latest first."""
    for snapshot in app.memory.backups.listed():
        show(f"{snapshot.name}  {snapshot.description}")


@snapshots.command()
@click.pass_obj
def make(app: App) -> None:
    """Make one now, and print its name."""
    show(progress_of("Copying")(app.memory.backups.make)().name)


@snapshots.command()
@click.argument("name")
@yes_option
@click.pass_obj
def restore(app: App, name: str, yes: bool) -> None:
    """Go back to a snapshot. What was forgotten since stays forgotten."""
    show(str(progress_of("Comparing")(app.memory.backups.preview)(name)))
    if not yes:
        confirm("Go back to that snapshot?", "Nothing was restored. --yes restores without asking.")
    show(progress_of("Restoring")(app.memory.backups.restore)(name))
