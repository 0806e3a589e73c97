"""Holds what every command shares: the memory and the caller that the options name, and the ways to print."""

import difflib
import json
import os
import re
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import click

from ..base.errors import BadInput, Problem
from ..base.notices import Notice
from ..base.progress import Progress, Watch
from ..base.worker import spawn
from ..coding.client import LINK
from ..honcho_helper import Memory
from ..intake.caller import Caller
from ..intake.origins import Origin, on_behalf
from ..store import queries
from ..store.errors import StoreError
from .data_folder import data_folder
from .opening import open_memory

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
#: Seconds of work before its progress is shown.
_QUIET_FOR = 1.5
#: The commands that may start a new memory. For any other, a folder without one is a typing mistake.
_CREATING = ("remember", "import", "pull", "sync", "add", "new", "mcp", "serve", "connect")
_OWN_FILES = ("memory.db*", "config.json", "spill*", "snapshots", "hooks")

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
url_option = click.option(
    "--url", default="", metavar="ADDRESS", help="Use the memory of a running Agent Zero, over its port."
)
yes_option = click.option("--yes", is_flag=True, help="Do not ask.")


@dataclass
class App:
    """One run of the command line, with the options that stand before the command's name."""

    data: Path | None
    project: str = ""
    person: str = ""
    url: str = ""

    def close(self) -> None:
        if "memory" in vars(self):
            # The command's own outcome matters more; the next one catches up.
            with suppress(StoreError):
                with progress_of("Tidying up"):
                    self.memory.upkeep.do_chores()
                if "caller" in vars(self) and (rules := self.memory.news.rules_for(self.caller.scope)):
                    say(rules)
        if "unopened" in vars(self):
            self.unopened.close()

    @cached_property
    def unopened(self) -> Memory:
        """Return the memory, with its store not yet opened."""
        return self.open(background=False)

    def open(self, *, background: bool) -> Memory:
        memory = open_memory(self.folder, say_notice, background=background)
        # A worker's thread has no command; the one that started it has been checked.
        context = click.get_current_context(silent=True)
        must_exist = self.data and context and context.command.name not in _CREATING
        if must_exist and not (memory.settings.usr or _is_ours(self.folder)):
            raise Problem(
                f"There is no memory in {self.folder}, and nothing was created. "
                "Give --data the data folder, or Agent Zero's folder."
            )
        return memory

    @cached_property
    def memory(self) -> Memory:
        # The first time after an update, this migrates the store.
        with progress_of("Bringing the store up to date"):
            self.unopened.upkeep.run_now()
        return self.unopened

    @cached_property
    def caller(self) -> Caller:
        return self.identify(self.unopened)

    def identify(self, memory: Memory) -> Caller:
        if self.project and self.project not in memory.settings.projects():
            _refuse_near_miss(memory, self.project)
        return on_behalf(memory.caller(Origin(project=self.project)), self.person)

    @cached_property
    def folder(self) -> Path:
        """Return the data folder or, for a running Agent Zero, the folder that holds its key."""
        if not self.url:
            return Path(data_folder(None if self.data is None else str(self.data)))
        # Imported late: it would slow the start of every other command.
        from ..coding.relay import address

        return Path(data_folder(None), "host-" + re.sub(r"[^\w.]+", "-", address(self.url)))

    @property
    def is_remote(self) -> bool:
        return bool(self.url) or os.path.exists(self.folder / LINK)


def _refuse_near_miss(memory: Memory, project: str) -> None:
    """Refuse a new project whose name is nearly an isolated one's, as its memory would be shared."""
    isolated = {name.casefold(): name for name in memory.settings.isolated_projects()}
    for near in difflib.get_close_matches(project.casefold(), isolated, n=1, cutoff=0.8):
        if not memory.store.read(queries.exists, queries.EVERYONE, project=project, archived=None):
            raise BadInput(
                f"Nothing was done: there is no project “{project}”. Did you mean the isolated project "
                f"“{isolated[near]}”? If not, create the project in Agent Zero first."
            )


def _is_ours(folder: Path) -> bool:
    """Return whether the folder holds a memory or its settings, or is empty."""
    is_empty = folder.is_dir() and not any(folder.iterdir())
    return is_empty or any(any(folder.glob(name)) for name in _OWN_FILES)


def show(text: str) -> None:
    """Print a result. Stored text must not drive the terminal."""
    click.echo(_CONTROL.sub("\ufffd", text))


def say(text: str) -> None:
    """Print a message, on standard error."""
    click.echo(_CONTROL.sub("\ufffd", text), err=True)


def say_notice(notice: Notice) -> None:
    say(notice.text)


def show_json(value: object) -> None:
    click.echo(json.dumps(value))


def confirm(question: str, refusal: str) -> None:
    """Ask the user, and raise `Problem` with the refusal unless they agree."""
    say(f"{question} [y/N]")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise Problem(refusal)


@contextmanager
def progress_of(doing: str) -> Iterator[Watch]:
    """Show that slow work goes on, in one line that a terminal redraws, or in a log every few seconds.

    The line has the seconds so far, or a percentage if the work reports one.
    """
    is_terminal, begun, ended = sys.stderr.isatty(), time.monotonic(), threading.Event()
    latest: deque[Progress] = deque(maxlen=1)

    def tick() -> None:
        pause, line = _QUIET_FOR, ""
        while not ended.wait(pause):
            done = f"{latest[0].percent}%" if latest else f"{time.monotonic() - begun:.0f} s"
            line = f"{doing}: {done}"
            click.echo(line + ("\r" if is_terminal else "\n"), err=True, nl=False)
            pause = 0.2 if is_terminal else 5.0
        if line and is_terminal:
            click.echo(" " * (len(line) + 3) + "\r", err=True, nl=False)

    ticking = spawn("progress", tick)
    try:
        yield latest.append
    finally:
        ended.set()
        wait([ticking])
