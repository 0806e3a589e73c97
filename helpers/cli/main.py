"""Runs the command line. Results go to standard output and messages to standard error, with no traceback."""

import io
import os
import sys
from collections.abc import Sequence
from contextlib import closing
from importlib import import_module
from pathlib import Path

import click

from ..base.errors import Problem
from ..intake.origins import check_names
from .app import App, say, url_option

#: Each module with its commands. Only that of the command that runs is imported.
_COMMANDS = {
    "reading": ("briefing", "recall", "search"),
    "about": ("about",),
    "writing": ("remember", "forget"),
    "maintenance": ("status", "doctor", "watch", "install", "sync", "snapshots"),
    "notes": ("index", "write-up"),
    "transfer": ("import", "pull", "export", "vault"),
    "work": ("lessons", "handoffs"),
    "coding": ("hook", "connect", "disconnect"),
    "mcp": ("mcp",),
    "serve": ("serve", "demo"),
}
_MODULE_OF = {name: module for module, names in _COMMANDS.items() for name in names}
#: These run on this machine, also when the memory is a remote Agent Zero's.
_HERE = ("hook", "connect", "disconnect", "mcp", "demo", "install")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULE_OF)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = _MODULE_OF.get(cmd_name)
        defined = vars(import_module(f".{module}", __package__)).values() if module else ()
        return next((e for e in defined if isinstance(e, click.Command) and e.name == cmd_name), None)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if not name or name in _HERE or {"-h", "--help"} & set(rest) or not App(**ctx.params).is_remote:
            return name, command, rest
        # Imported late: it would slow the start of every other command.
        from .remote import forwarded

        return name, forwarded(name), ["--", *rest]


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--data",
    type=click.Path(file_okay=False, readable=False, path_type=Path),
    metavar="DIR",
    help="The data folder. Give Agent Zero's folder to use its memory and settings.",
)
@url_option
@click.option("--project", default="", metavar="NAME", help="Act inside this project.")
@click.option(
    "--person", default="", metavar="ID", help="Act on this person's memory, such as telegram:1001."
)
@click.pass_context
def cli(context: click.Context, data: Path | None, url: str, project: str, person: str) -> None:
    """Long-term memory for Agent Zero."""
    check_names(project, person)
    context.obj = context.with_resource(closing(App(data, project, person, url)))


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
