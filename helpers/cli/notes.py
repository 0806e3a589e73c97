"""about, write-up and index."""

import sys

import click

from ..base import completions
from ..base.errors import Problem
from ..base.model import Entry
from ..base.text import counted, day
from ..base.writer import NoAnswer
from ..honcho_helper import Memory
from ..notes import days, notes, trial
from ..notes.about import SUBJECTS, Known, author_of
from ..notes.scheduling import IN_HOST, JOB
from ..notes.write_ups import WrittenUp, told
from .app import App, agrees, say, show, show_json


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--accept", metavar="ID", help="Let this correction replace your note.")
@click.option("--reject", metavar="ID", help="Drop this correction, and keep your note.")
@click.pass_obj
def about(app: App, as_json: bool, accept: str | None, reject: str | None) -> None:
    """List the current notes about you, each with its date, its author and its source."""
    if accept and reject:
        raise click.UsageError("Give either --accept or --reject.")
    if key := accept or reject:
        show(app.memory.edits.settle(app.caller, key, accept=bool(accept)))
        return
    found = app.memory.about(app.caller)
    if app.memory.noticing.left():
        say("Some messages are still to be read; index finishes that.")
    if as_json:
        show_json({"items": [_described(known) for every in found.values() for known in every]})
        return
    for subject, every in found.items():
        show("\n  ".join([SUBJECTS[subject], *map(str, every)]))
    if not found:
        say("Nothing is noted yet.")
    if app.memory.edits.waiting(app.caller):
        say("about --accept ID or about --reject ID settles a correction.")


@click.command()
@click.pass_obj
def index(app: App) -> int:
    """Finish the background work: noticing and embedding. Exits 0 when none is left."""
    if not app.caller.settings.enabled:
        say("Memory is switched off in the settings.")
        return 1
    indexing = app.memory.indexing
    total = indexing.left()
    with click.progressbar(length=total, label="Indexing", file=sys.stderr) as bar:
        for left in indexing.finish():
            bar.update(max(0, total - left - bar.pos))
        bar.update(total - bar.pos)
    for line in app.memory.failures.listed():
        say(line)
    show("Nothing is left to index.")
    return 0


@click.command("write-up")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@click.pass_obj
def write_up(app: App, yes: bool) -> int:
    """Have a model read the unread chats and keep the notes. Exits 0 when none is left."""
    if not app.caller.settings.enabled:
        raise Problem("Memory is switched off in the settings.")
    if (writer := completions.configured()) is None:
        raise Problem(IN_HOST if app.memory.settings.usr else completions.MISSING)
    write_ups = app.memory.write_ups
    if (estimate := write_ups.estimate(lambda scope: writer)).calls:
        say(f"{estimate} They go to {writer.name}.")
        if not (yes or agrees("Go on?")):
            say("Nothing was written up.")
            return 1
    every: list[WrittenUp] = []
    try:
        with click.progressbar(length=estimate.messages, label="Writing up", file=sys.stderr) as bar:
            for done in write_ups.write_all(writer):
                every.append(done)
                bar.update(done.messages)
    except NoAnswer as fault:
        raise Problem(f"{fault} Nothing is lost, and write-up goes on where it stopped.") from None
    finally:
        show(told(every))
    app.memory.failures.clear(JOB)
    if weakness := write_ups.weakness(writer):
        say(trial.told(writer.name, weakness))
    if refused := sum(done.refused for done in every):
        raise Problem(f"The model failed on {counted(refused, 'message')}. write-up tries those again.")
    return 0


def advise(memory: Memory) -> None:
    """Say, once, that no model is set."""
    if advice := memory.scheduler.advice():
        say(advice)


def _described(known: Known) -> dict[str, object]:
    note = known.note
    return _briefly(note) | {
        "kind": note.kind,
        "type": note.data.get("type"),
        "subject": known.subject,
        "author": note.author,
        "project": note.scope.project or None,
        "chat": note.scope.chat or None,
        "pinned": known.is_pinned,
        "times_said": known.times_said,
        "source_id": note.source_id or None,
        "source": _briefly(known.source) | {"text": known.words} if known.source else None,
        "replaced": [_briefly(old) for old in known.replaced],
        "corrections": [_briefly(new) | {"author": author_of(new)} for new in known.corrections],
        "by_agent": notes.is_agents(note),
        "on": note.data.get(days.ON),
        "until": note.data.get(days.UNTIL),
    }


def _briefly(entry: Entry) -> dict[str, object]:
    return {"id": entry.key, "text": entry.text, "date": day(entry.time)}


COMMANDS = [about, index, write_up]
