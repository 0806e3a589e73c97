"""Defines the commands hook, connect and disconnect, which give coding agents the memory."""

from pathlib import Path
from urllib.parse import urlsplit

import click

from ..base import completions
from ..coding import client, connecting, relay
from ..coding.agents import AGENTS
from ..store import boundary
from . import remote
from .app import App, confirm, say, show, url_option, yes_option

_AGENTS = click.Choice(list(AGENTS))
_UNENCRYPTED = "Over http the key and your words are not encrypted, so use a network that you trust."
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_in_option = click.option(
    "--in", "project", type=_FOLDER, metavar="DIR", help="In this project's settings, not yours."
)


@click.command()
@click.option("--agent", type=_AGENTS, default="claude-code", help="Whose payload it is.")
@click.option("--wait", is_flag=True, hidden=True)
@click.pass_obj
def hook(app: App, agent: str, wait: bool) -> None:
    """Read one coding agent's hook payload from standard input. It always exits 0."""
    client.run(str(app.folder), app.project, agent, is_patient=wait)


@click.command()
@click.argument("agent", type=_AGENTS)
@url_option
@_in_option
@yes_option
@click.pass_obj
def connect(app: App, agent: str, url: str, project: Path | None, yes: bool) -> None:
    """Add the hooks and the MCP server to a coding agent's settings. It shows the change first."""
    if app.project or app.person:
        raise click.UsageError(
            "Leave out --project and --person: a session is yours, in its folder's project."
        )
    app, advice = App(app.data, url=url or app.url), [AGENTS[agent].advice]
    if app.url:
        remote.sign_in(app.url, app.folder)
    if app.is_remote:
        address = urlsplit(target := relay.Link.load(app.folder).url)
        if address.scheme == "http" and address.hostname not in ("localhost", "127.0.0.1", "::1"):
            advice.append(_UNENCRYPTED)
    else:
        boundary.require_inside(app.folder, for_good=True)
        target = str(app.folder)
        advice += [] if completions.is_named() or app.unopened.settings.usr else [completions.MISSING]
    _edit_settings(agent, project, app.folder, yes)
    checked = connecting.check(agent, app.folder)
    say("\n".join([f"Connected to {target}, from the next session on. {checked}", *advice]))


@click.command()
@click.argument("agent", type=_AGENTS)
@_in_option
@yes_option
def disconnect(agent: str, project: Path | None, yes: bool) -> None:
    """Take them out again. What was remembered stays."""
    _edit_settings(agent, project, None, yes)
    say("Disconnected.")


def _edit_settings(agent: str, project: Path | None, data: Path | None, yes: bool) -> None:
    for edit in (edits := connecting.plan(agent, project, data)):
        show(str(edit))
    if not edits:
        say("The settings are like that already.")
    elif not yes:
        confirm("Make this change?", "Nothing was changed.")
    connecting.apply(edits)
