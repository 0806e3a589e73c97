"""Defines the commands import, pull, export and vault."""

import os
import sys
from pathlib import Path

import click

from ..base import completions
from ..base.errors import BadInput
from ..base.text import clip, counted, day
from ..transfer import finding
from ..transfer.run import Tally
from ..transfer.times import ORDERS
from .app import App, confirm, progress_of, say, show
from .notes import advise

_LEARNED_SHOWN = 10


@click.command("import")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path), metavar="PATH...")
@click.option("--find", "finds", is_flag=True, help="List what other agents left on this machine, and pick.")
@click.option("--saved-chats", is_flag=True, help="The chats of the Agent Zero that --data lies in.")
@click.option(
    "--date-order",
    type=click.Choice(list(ORDERS), case_sensitive=False),
    help="How to read a date such as 01/02/2026.",
)
@click.option("--dry-run", is_flag=True, help="Say what would be imported, and store nothing.")
@click.option("--list", "lists", is_flag=True, help="List the imports that can be undone.")
@click.option("--undo", type=click.IntRange(1, 2**31), metavar="N", help="Take this import back.")
@click.option("--yes", is_flag=True, help="Do not ask: undo, or import all that was found.")
@click.pass_obj
def import_(
    app: App,
    paths: tuple[Path, ...],
    finds: bool,
    saved_chats: bool,
    date_order: str | None,
    dry_run: bool,
    lists: bool,
    undo: int | None,
    yes: bool,
) -> int:
    """Store chats and notes from ChatGPT, Claude, Agent Zero and others. Nothing is uploaded.

    Importing again adds nothing, so an import that was stopped is resumed by repeating it.
    """
    if sum(map(bool, (paths, finds, saved_chats, lists, undo))) != 1 or (dry_run and undo):
        raise click.UsageError(
            "Give one or more files or folders, or one of --find, --saved-chats, --list and --undo."
        )
    if finds and not (paths := _picked(yes)):
        return 0
    transfer, day_first = app.memory.transfer, ORDERS.get(date_order or "")
    if lists:
        for each in transfer.imports():
            show(f"{each.number}  {day(each.time)}  {each}")
        return 0
    if undo:
        return _undo(app, undo, yes)
    with progress_of("Checking" if dry_run else "Importing") as watch:
        if saved_chats:
            tally = transfer.import_saved_chats(app.caller, say, watch, dry_run=dry_run)
        else:
            tally = transfer.import_paths(app.caller, paths, say, watch, day_first=day_first, dry_run=dry_run)
    for label, text in tally.rows():
        (show if dry_run else say)(f"{label}: {text}")
    status = _conclude(app, tally)
    if tally.number:
        if learned := transfer.learned(app.caller, tally.number):
            say(f"It learned {counted(len(learned), 'thing')} about you; about lists them all.")
            for known in learned[:_LEARNED_SHOWN]:
                say(f"  {clip(known.note.text, 120)}")
        say(f"import --undo {tally.number} takes this import back.")
        if tally.added and completions.is_named():
            say("write-up has the model read what was imported. It shows the cost first.")
        advise(app.memory)
    return status


def _picked(takes_all: bool) -> tuple[Path, ...]:
    """List what lies on this machine, and return the files that the user picks."""
    found = dict(enumerate(finding.find(Path.home(), Path.cwd(), os.environ), 1))
    for number, each in found.items():
        show(f"{number}. {each}")
    if not found:
        say("Nothing was found in the usual places. Give import a file or a folder.")
        return ()
    if not takes_all:
        say("Type the numbers to import, such as 1 3, or all. Enter imports nothing.")
    answer = ["all"] if takes_all else sys.stdin.readline().lower().replace(",", " ").split()
    if unknown := [word for word in answer if word not in ("all", *map(str, found))]:
        raise BadInput(f"Nothing was imported: {unknown[0]} is not a number in the list.")
    picked = (each for number, each in found.items() if "all" in answer or str(number) in answer)
    return tuple(path for each in picked for path in each.paths)


def _undo(app: App, number: int, yes: bool) -> int:
    if not yes:
        preview = app.memory.transfer.preview_undo(number)
        for at, line in enumerate(preview.lines, 1):
            say(f"{at}. {line}")
        more = f"… and {preview.more:,} more.\n" if preview.more else ""
        confirm(more + preview.question, "Nothing was removed. --yes undoes the import without asking.")
    with progress_of("Removing") as watch:
        show(app.memory.transfer.undo(number, watch))
    return 0


@click.command()
@click.pass_obj
def pull(app: App) -> int:
    """Read the Honcho workspace from its start, with what other tools wrote there."""
    with progress_of("Pulling") as watch:
        tally = app.memory.transfer.pull(app.caller, say, watch)
    return _conclude(app, tally)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.pass_obj
def export(app: App, file: Path) -> None:
    """Write everything, as JSON Lines that import reads back."""
    if str(file) == "-":
        raise click.UsageError("Name a file: an export is put in place only once it is whole.")
    if app.project or app.person:
        raise click.UsageError("Leave out --project and --person: an export holds every project and person.")
    with progress_of("Exporting") as watch:
        count = app.memory.transfer.export(file, watch)
    show(f"Exported {counted(count, 'entry', 'entries')} to {file}.")


@click.command()
@click.pass_obj
def vault(app: App) -> int:
    """Write the vault's pages, and take in what was edited there."""
    # Not `app.memory`, which would do the same first, and keep the outcome to itself.
    synced = progress_of("Writing the vault")(app.unopened.vaults.sync)()
    show(str(synced))
    for line in (*synced.conflicts, *synced.faults):
        say(line)
    return 1 if synced.faults else 0


def _conclude(app: App, tally: Tally) -> int:
    with progress_of("Reading for notes") as watch:
        app.memory.indexing.read_all(watch)
    show(str(tally))
    for remark in tally.remarks:
        say(remark)
    return 1 if tally.faults else 0
