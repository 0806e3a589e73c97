"""Runs a command in an Agent Zero that is reached over its port."""

import getpass
import os
import sys
from functools import partial
from pathlib import Path

import click

from ..base.checkout import Checkout
from ..base.errors import BadInput, Problem
from ..base.text import counted
from ..coding import relay
from ..coding.client import FAULTS, FOLDER, LINK
from ..coding.event import CHECK, Event
from .app import App, say, show

_ELSEWHERE = {
    "write-up": "Type /write-up in Agent Zero.",
    **dict.fromkeys(("import", "export", "serve"), "Use the dashboard in Agent Zero."),
}


def sign_in(url: str, folder: Path) -> None:
    """Keep the host's address and key in the folder, once the host has accepted the key."""
    url, key = relay.address(url), os.environ.get(relay.KEY_VARIABLE, "")
    if not key and (folder / LINK).exists():
        try:
            return _check(relay.Link(url, relay.Link.load(folder).key))
        except relay.KeyRefused:
            say("Agent Zero no longer accepts the saved key.")
    if not key:
        say(f"Give Agent Zero's API key, or set {relay.KEY_VARIABLE}. {relay.WHERE_THE_KEY_IS}")
        key = getpass.getpass("API key: ") if sys.stdin.isatty() else sys.stdin.readline()
    if not (key := key.strip()) or not (key.isascii() and key.isprintable()):
        raise BadInput("Nothing was changed: that is no API key.")
    _check(link := relay.Link(url, key))
    return link.save(folder)


def _check(link: relay.Link) -> None:
    if (reply := link.ask(Event(CHECK, Checkout("")), 60)).failed:
        raise Problem(reply.message)


def forwarded(name: str) -> click.Command:
    """Return a command that has the host run the one of that name."""
    return click.Command(name, params=[click.Argument(["words"], nargs=-1)], callback=partial(_run, name))


def _run(name: str, words: tuple[str, ...]) -> int:
    app: App = click.get_current_context().obj
    if name not in relay.COMMANDS:
        raise BadInput(f"{name} does not work with --url. {_ELSEWHERE.get(name, '')}".strip())
    if app.url and not (app.folder / LINK).exists():
        sign_in(app.url, app.folder)
    (queue := relay.Relay(app.folder)).deliver()
    if waiting := queue.waiting():
        say(f"{counted(len(waiting), 'event')} of coding agents still to deliver, in {waiting[0].parent}.")
    if name == "doctor" and (faults := app.folder / FOLDER / FAULTS).exists():
        say(f"The faults of this machine's hooks are listed in {faults}.")
    is_piped = name == "recall" and [w for w in words if not (w.startswith("--") or w.isdigit())] == ["-"]
    typed = sys.stdin.buffer.read().decode("utf-8", "replace") if is_piped else ""
    command = {"name": name, "arguments": words, "project": app.project, "person": app.person, "typed": typed}
    done = relay.Link.load(app.folder).post({"command": command}, relay.PATIENCE)
    for tell, text in ((show, done["out"]), (say, done["err"])):
        if text:
            tell(text.removesuffix("\n"))
    return int(done["status"])
