"""serve: the dashboard and the settings form, without Agent Zero."""

import signal
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import click

from ..base.errors import Problem
from ..honcho_helper import Memory
from ..setup import assets
from . import console_examples
from .shell import Shell, say, show

port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The port on 127.0.0.1; by default, any free one.",
)


@click.command()
@port_option
@click.pass_obj
def serve(shell: Shell, port: int) -> None:
    """Show the dashboard and the settings in a browser, on this machine only."""
    with closing(shell.open(background=True)) as memory:
        memory.upkeep.settle()
        _serve(memory, port)


def serve_demo(port: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        # Whatever the user has set up, the demo sends nothing anywhere.
        Path(folder, "config.json").write_text('{"endpoint": "embedded", "embeddings": "off"}\n')
        with closing(Memory(Path(folder), lambda notice: say(notice.text))) as memory:
            console_examples.fill(memory)
            say("The examples are in a temporary store, which is deleted when this stops.")
            _serve(memory, port)


def _serve(memory: Memory, port: int) -> None:
    # Imported late: Flask would slow the start of every other command.
    from ..web.console import Console

    try:
        assets.install()
    except Problem as problem:
        say(str(problem))
    with closing(Console(memory, port)) as console, suppress(KeyboardInterrupt):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        memory.wake()
        say("Open this link. Whoever has it, on this machine, can read and change memory. Ctrl+C stops.")
        show(console.link)
        console.run()


COMMANDS = [serve]
