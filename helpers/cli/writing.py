"""remember and sync."""

import click

from ..base.errors import Problem
from ..notes.notes import TYPES
from .progress import progress_of
from .shell import Shell, say, show


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option(
    "--type", "note_type", type=click.Choice(TYPES, case_sensitive=False), help="Else its words tell."
)
@click.option(
    "--replaces", default="", metavar="NOTE", help="The id, or some words, of the note that this corrects."
)
@click.pass_obj
def remember(shell: Shell, text: tuple[str, ...], note_type: str | None, replaces: str) -> None:
    """Save a note."""
    saved = _switched_on(shell).memory.remember(shell.caller, " ".join(text), note_type or "", replaces)
    show(f"{'Already noted' if saved.is_repeat else 'Saved'} as {saved.note.key}.")
    if shell.caller.destination and not saved.is_repeat:
        say("It is queued for Honcho; sync, or a running Agent Zero, delivers it.")


@click.command()
@click.option(
    "--backlog", is_flag=True, help="First queue what was stored without Honcho. This may cost money."
)
@click.option("--move", is_flag=True, help="Send what waits for an earlier address or workspace to today's.")
@click.option("--retry", is_flag=True, help="Also send what was set aside.")
@click.option("--rewrite", default="", metavar="SESSION", help="Upload it anew, without what was forgotten.")
@click.option("--timeout", type=click.FloatRange(min=0), default=60, metavar="S", show_default=True)
@click.pass_obj
def sync(shell: Shell, backlog: bool, move: bool, retry: bool, rewrite: str, timeout: float) -> int:
    """Deliver what is queued, and take in what other machines changed. Exits 0 only when nothing waits."""
    memory, settings = shell.memory, shell.caller.settings
    memory.forgetting.expire()
    if backlog:
        estimate = memory.backlog.estimate()
        if not (settings.address or estimate.entries):
            raise Problem("Honcho is not in use, so nothing was queued. Set HONCHO_URL or HONCHO_API_KEY.")
        say(f"Backlog: {estimate}.")
        memory.backlog.queue()
    if move:
        memory.backlog.move()
    if rewrite:
        memory.forgetting.rewrite(rewrite)
    memory.retry(set_aside=retry)
    before = memory.reporter.counts()
    with progress_of("Taking in") as watch:
        tally = memory.sync(timeout, caller=shell.caller, report=say, watch=watch)
    after = memory.reporter.counts()
    uploaded = max(0, after.uploaded - before.uploaded)
    show(f"Uploaded {uploaded:,}; {after.waiting:,} waiting, {after.rejected:,} set aside.")
    if tally.has_news:
        show(tally.taken)
    for line in memory.reporter.held():
        say(f"Held: {line}.")
    if after.rejected:
        say("status lists what is set aside, and sync --retry sends it again.")
    is_misconfigured = (
        settings.enabled and settings.endpoint != "embedded" and not settings.address and settings.warnings
    )
    return 1 if after.waiting or after.rejected or tally.faults or is_misconfigured else 0


def _switched_on(shell: Shell) -> Shell:
    if not shell.caller.settings.enabled:
        raise Problem("Nothing was stored: memory is switched off in the settings.")
    return shell


COMMANDS = [remember, sync]
