"""Shows how far long work has come."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from ..transfer.run import Progress, Watch


@contextmanager
def progress_of(doing: str) -> Iterator[Watch]:
    """One line that a terminal redraws; in a log, a line every few seconds. Quick work shows none."""
    is_terminal = sys.stderr.isatty()
    interval = 0.2 if is_terminal else 5.0
    due = time.monotonic() + interval

    def watch(progress: Progress) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + interval
            click.echo(f"{doing}: {progress.percent}%" + ("\r" if is_terminal else "\n"), err=True, nl=False)

    try:
        yield watch
    finally:
        if is_terminal:
            click.echo(" " * (len(doing) + 6) + "\r", err=True, nl=False)
