"""Defines the commands write-up and index."""

import sys

import click

from ..base import completions
from ..base.errors import Problem
from ..base.writer import NoAnswer, Writer
from ..honcho_helper import Memory
from ..notes import trial
from ..notes.scheduling import IN_HOST, JOB
from ..notes.write_ups import WrittenUp, summary
from .app import App, confirm, say, show


@click.command()
@click.pass_obj
def index(app: App) -> None:
    """Finish the background work: noticing and embedding. Exits 0 when none is left."""
    _require_on(app)
    indexing = app.memory.indexing
    total = indexing.left()
    with click.progressbar(length=total, label="Indexing", file=sys.stderr) as bar:
        for left in indexing.finish():
            bar.update(max(0, total - left - bar.pos))
        bar.update(total - bar.pos)
    for line in app.memory.failures.listed():
        say(line)
    show("Nothing is left to index.")


@click.command("write-up")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@click.pass_obj
def write_up(app: App, yes: bool) -> None:
    """Have a model read the unread chats and keep the notes. Exits 0 when none is left."""
    _require_on(app)
    write_ups = app.memory.write_ups
    write_ups.require_settings()
    if (writer := completions.configured()) is None:
        # An estimate asks nothing, and counts no call for small talk.
        if write_ups.estimate(lambda scope: Writer(lambda instructions, request: "", sys.maxsize)).calls:
            raise Problem(IN_HOST if app.memory.settings.usr else completions.MISSING)
        show("Nothing is left to write up.")
        return
    if (estimate := write_ups.estimate(lambda scope: writer)).calls:
        say(f"{estimate} They go to {writer.name}.")
        if not yes:
            confirm("Go on?", "Nothing was written up.")
    every: list[WrittenUp] = []
    try:
        with click.progressbar(length=estimate.messages, label="Writing up", file=sys.stderr) as bar:
            for done in write_ups.write_all(writer):
                every.append(done)
                bar.update(done.messages)
    except NoAnswer as fault:
        raise Problem(f"{fault} Nothing is lost, and write-up goes on where it stopped.") from None
    finally:
        show(summary(every))
    app.memory.failures.clear(JOB)
    if weakness := write_ups.weakness(writer):
        say(trial.weakness_warning(writer.name, weakness))
    if faults := " ".join(dict.fromkeys(done.fault for done in every if done.refused)):
        raise Problem(f"The model failed on some messages, which write-up tries again. {faults}")


def _require_on(app: App) -> None:
    if not app.caller.settings.enabled:
        raise Problem("Memory is switched off in the settings.")


def advise(memory: Memory) -> None:
    """Say, once, that no model is set."""
    if advice := memory.scheduler.advice():
        say(advice)
