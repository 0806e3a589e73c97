"""mcp: the same memory for the user's other tools."""

import asyncio
import os
from collections.abc import Mapping
from contextlib import closing

import click
import yaml

from ..base.errors import Problem
from ..base.paths import PLUGIN_DIR
from ..base.prompts import phrase
from . import mcp_tools
from .shell import Shell


@click.command()
@click.option("--here", is_flag=True, help="Act inside the project of the present folder, as the hooks do.")
@click.pass_obj
def mcp(shell: Shell, here: bool) -> None:
    """Serve memory to an MCP client, over standard input and output."""
    try:
        # Imported late: it would slow the start of every other command.
        from .mcp_server import serve
    except ImportError as error:
        raise Problem(f"The MCP server cannot load ({error}). Install it: pip install 'mcp>=1.27'") from None
    version = yaml.safe_load((PLUGIN_DIR / "plugin.yaml").read_text(encoding="utf-8"))["version"]
    folder = os.getcwd() if here else ""
    with closing(shell.open(background=True, directory_of=lambda project: folder)) as memory:
        shell.project = shell.project or (memory.projects.of(folder) if here else "")

        def run(name: str, arguments: Mapping[str, object]) -> str:
            try:
                # Anew for each call, as the settings may change while this runs.
                return mcp_tools.run(memory, shell.identify(memory), name, arguments)
            finally:
                memory.tick()

        shell.identify(memory)
        memory.wake()
        asyncio.run(serve(str(version), phrase("tools.mcp"), mcp_tools.descriptions(), run))


COMMANDS = [mcp]
