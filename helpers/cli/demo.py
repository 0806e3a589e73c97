"""demo: what memory makes of a few weeks of chats, in a temporary store."""

import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import click

from ..base.model import DAY, USER, Scope
from ..honcho_helper import Memory
from ..intake.caller import Caller
from ..settings.resolve import Layer, resolve
from . import console
from .shell import say, show

#: Each in a chat of its own, so many days ago.
_SAID = (
    (42, "push it. oh and don't ever force-push, also I'm on NixOS"),
    (35, "Add a nightly backup. The staging database runs on port 5432."),
    (21, "Book a table for Friday. I can't stand coriander."),
    (9, "There was a clash, so we moved the staging database to port 6543."),
)
_ASKED = (
    ("A correction wins.", "Which port does the staging database use?"),
    ("An unrelated request gets nothing.", "Write a haiku about autumn."),
)


@click.command()
@click.option("--serve", is_flag=True, help="Show examples in the dashboard instead.")
@console.port_option
def demo(serve: bool, port: int) -> None:
    """Play a few weeks of chats in a temporary store, and print what the model is then told."""
    if serve:
        console.serve_demo(port)
        return
    # The defaults alone: whatever the user has set up, the demo sends nothing anywhere.
    settings, today = resolve([Layer("demo", {"endpoint": "embedded", "embeddings": "off"})], {}), time.time()
    now, caller = today, Caller(Scope(chat="today"), settings)
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(
            Memory(Path(folder), lambda notice: say(notice.text), background=False, clock=lambda: now)
        ) as memory,
    ):
        for days, text in _SAID:
            now = today - days * DAY
            memory.record(replace(caller, scope=Scope(chat=f"day-{days}")), USER, text)
            show(f"{days:>2} days ago, you: {text}")
        now = today
        show(f"\nWhat was said in passing opens today's chat:\n\n{memory.reader.load(caller).block.text}")
        for claim, question in _ASKED:
            block = memory.reader.recall(caller, question, settings.recall_tokens)
            show(f'\n{claim} You: "{question}"\n\n{block.text or "(nothing is added)"}')


COMMANDS = [demo]
