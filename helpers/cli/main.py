"""The command line. Results go to standard output, messages to standard error, and no traceback anywhere."""

import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from ..base.errors import Problem
from . import coding, maintenance, mcp, notes, reading, serve, transfer, work, writing
from .app import App, say

_MODULES = (coding, maintenance, mcp, notes, reading, serve, transfer, work, writing)


@click.group(
    commands=[command for module in _MODULES for command in module.COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The data folder. Give Agent Zero's folder to use its memory and settings.",
)
@click.option("--project", default="", metavar="NAME", help="Act inside this project.")
@click.option(
    "--person", default="", metavar="ID", help="Act on this person's memory, such as telegram:1001."
)
@click.pass_context
def cli(context: click.Context, data: Path | None, project: str, person: str) -> None:
    """Long-term memory for Agent Zero."""
    context.obj = context.with_resource(App(data, project, person))


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return 0 if it is done, 1 if it failed or is incomplete, and 2 for bad usage."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        return int(cli.main(arguments, "honcho-memory", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        say("Stopped.")
    except Problem as problem:
        say(str(problem))
    except Exception as error:
        if os.environ.get("HONCHO_MEMORY_STRICT") == "1":
            raise
        say(f"Failed ({type(error).__name__}: {error}). honcho-memory doctor checks the installation.")
    return 1


if __name__ == "__main__":
    sys.exit(main())
