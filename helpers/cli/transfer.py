"""import, pull, export and vault."""

from pathlib import Path

import click

from ..base.text import counted
from ..transfer.run import Tally
from ..transfer.times import ORDERS
from .progress import progress_of
from .shell import Shell, say, show


@click.command("import")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path), metavar="PATH...")
@click.option("--saved-chats", is_flag=True, help="The chats of the Agent Zero that --data lies in.")
@click.option(
    "--date-order",
    type=click.Choice(list(ORDERS), case_sensitive=False),
    help="How to read a date such as 01/02/2026.",
)
@click.pass_obj
def import_(shell: Shell, paths: tuple[Path, ...], saved_chats: bool, date_order: str | None) -> int:
    """Store transcripts, saved chats, backup ZIPs and exports locally.

    Importing again adds nothing, so an import that was stopped is resumed by repeating it.
    """
    if bool(paths) == saved_chats:
        raise click.UsageError("Give one or more files or folders, or --saved-chats.")
    transfer, day_first = shell.memory.transfer, ORDERS.get(date_order or "")
    with progress_of("Importing") as watch:
        if saved_chats:
            tally = transfer.import_saved_chats(shell.caller, say, watch)
        else:
            tally = transfer.import_paths(shell.caller, paths, say, watch, day_first=day_first)
    return _conclude(shell, tally)


@click.command()
@click.pass_obj
def pull(shell: Shell) -> int:
    """Read the Honcho workspace from its start, with what other tools wrote there."""
    with progress_of("Pulling") as watch:
        tally = shell.memory.transfer.pull(shell.caller, say, watch)
    return _conclude(shell, tally)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.pass_obj
def export(shell: Shell, file: Path) -> None:
    """Write everything, as JSON Lines that import reads back."""
    if str(file) == "-":
        raise click.UsageError("Name a file: an export is put in place only once it is whole.")
    with progress_of("Exporting") as watch:
        count = shell.memory.transfer.export(file, watch)
    show(f"Exported {counted(count, 'entry', 'entries')} to {file}.")


@click.command()
@click.pass_obj
def vault(shell: Shell) -> int:
    """Write the vault's pages, and take in what was edited there."""
    # Not `shell.memory`, which would do the same first, and keep the outcome to itself.
    synced = shell.unchecked.vaults.sync()
    show(str(synced))
    for line in (*synced.conflicts, *synced.faults):
        say(line)
    return 1 if synced.faults else 0


def _conclude(shell: Shell, tally: Tally) -> int:
    while shell.memory.indexing.by_words():
        pass
    show(str(tally))
    for remark in tally.remarks:
        say(remark)
    return 1 if tally.faults else 0


COMMANDS = [import_, pull, export, vault]
