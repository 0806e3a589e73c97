"""The commands hook, connect and disconnect, which give coding agents the memory."""

from functools import partial
from pathlib import Path

import click

from ..base import completions
from ..coding import client, connecting, worker
from .app import App, agrees, say, show, yes_option

_AGENTS = click.Choice(list(connecting.AGENTS))
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_in_option = click.option(
    "--in", "project", type=_FOLDER, metavar="DIR", help="In this project's settings, not yours."
)


@click.command()
@click.option("--agent", type=_AGENTS, default="claude-code", help="Whose payload it is.")
@click.pass_obj
def hook(app: App, agent: str) -> None:
    """Read one coding agent's hook payload from standard input. It always exits 0."""
    client.run(str(app.folder), app.project, agent)


@click.command("hook-worker", hidden=True)
@click.pass_obj
def hook_worker(app: App) -> None:
    worker.serve(app.folder, partial(app.open, background=True))


@click.command()
@click.argument("agent", type=_AGENTS)
@_in_option
@yes_option
@click.pass_obj
def connect(app: App, agent: str, project: Path | None, yes: bool) -> int:
    """Add the hooks and the MCP server to a coding agent's settings. It shows the change first."""
    advice = f"Connected to {app.folder}, from the next session on. {connecting.AGENTS[agent].advice}"
    lack = completions.MISSING * (not (completions.is_named() or app.unchecked.settings.usr))
    return _carry_out(connecting.plan(agent, project, app.folder), yes, f"{advice.strip()} {lack}".strip())


@click.command()
@click.argument("agent", type=_AGENTS)
@_in_option
@yes_option
def disconnect(agent: str, project: Path | None, yes: bool) -> int:
    """Take them out again. What was remembered stays."""
    return _carry_out(connecting.plan(agent, project, None), yes, "Disconnected.")


def _carry_out(edits: list[connecting.Edit], yes: bool, done: str) -> int:
    for edit in edits:
        show(str(edit))
    if edits and not (yes or agrees("Make this change?")):
        say("Nothing was changed.")
        return 1
    connecting.apply(edits)
    say(done if edits else "The settings are like that already.")
    return 0


COMMANDS = [hook, hook_worker, connect, disconnect]
