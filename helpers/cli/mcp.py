"""Defines the command mcp, which gives the user's other programs the same memory, as its owner."""

import asyncio
import os
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import replace

import click
import yaml

from ..base.errors import Problem
from ..base.paths import PLUGIN_DIR
from ..base.prompts import phrase
from ..coding.client import private_passages
from ..coding.delegation import is_started_by_host
from ..coding.event import CALL, Event, Reply
from ..coding.events import Events
from ..coding.relay import Relay
from ..coding.tools import descriptions
from ..intake.sessions import checkout_of
from .app import App
from .notes import advise


@click.command()
@click.option("--here", is_flag=True, help="Act inside the project of the present folder, as the hooks do.")
@click.pass_obj
def mcp(app: App, here: bool) -> None:
    """Serve memory to an MCP client, over standard input and output."""
    try:
        from .mcp_server import serve
    except ImportError as error:
        raise Problem(f"The MCP server cannot load ({error}). Install it: pip install 'mcp>=1.27'") from None
    version = yaml.safe_load((PLUGIN_DIR / "plugin.yaml").read_text(encoding="utf-8"))["version"]
    ask, is_delegated = _answerer(app), is_started_by_host(os.getpid())

    def run(name: str, arguments: Mapping[str, object]) -> str:
        checkout = checkout_of(os.getcwd() if here else "")
        event = Event(CALL, checkout, app.project, app.person, text=name, arguments=dict(arguments))
        reply = ask(replace(event, withheld=private_passages(str(app.folder)), is_delegated=is_delegated))
        if reply.failed:
            raise Problem(reply.message)
        return reply.context

    asyncio.run(serve(str(version), phrase("tools.mcp"), descriptions(), run))


def _answerer(app: App) -> Callable[[Event], Reply]:
    if app.is_remote:
        return Relay(app.folder).answer
    memory = click.get_current_context().with_resource(closing(app.open(background=True)))
    app.identify(memory)
    memory.wake()
    with suppress(Problem):
        advise(memory)
    return Events(memory).answer
