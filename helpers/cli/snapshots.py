"""snapshots."""

import click

from ..base.errors import Problem
from .shell import Shell, agrees, show


@click.group(invoke_without_command=True)
@click.pass_context
def snapshots(context: click.Context) -> None:
    """List, make and restore copies of the memory."""
    if context.invoked_subcommand is None:
        context.invoke(list_)


@snapshots.command("list")
@click.pass_obj
def list_(shell: Shell) -> None:
    """The latest first."""
    for snapshot in shell.memory.backups.listed():
        show(f"{snapshot.name}  {snapshot.description}")


@snapshots.command()
@click.pass_obj
def make(shell: Shell) -> None:
    """Make one now, and print its name."""
    show(shell.memory.backups.make().name)


@snapshots.command()
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask.")
@click.pass_obj
def restore(shell: Shell, name: str, yes: bool) -> None:
    """Go back to a snapshot. What was forgotten since stays forgotten."""
    show(str(shell.memory.backups.preview(name)))
    if not (yes or agrees("Go back to that snapshot?")):
        raise Problem("Nothing was restored. --yes restores without asking.")
    show(shell.memory.backups.restore(name))


COMMANDS = [snapshots]
