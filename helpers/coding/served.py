"""Answers, inside Agent Zero, what `relay` sends from another machine. No path of the sender's is opened."""

import os
import re
import subprocess
import sys
from dataclasses import asdict, dataclass, replace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from ..base.errors import BadInput
from ..base.paths import PLUGIN_DIR
from .agents import AGENTS
from .event import CALL, CHECK, KINDS, Event
from .events import Events
from .relay import COMMANDS, PATIENCE

_KEY = re.compile(r"[0-9a-f]{20}")
_NAME = re.compile(r"[^/\\\0]{1,200}")


@dataclass(frozen=True, slots=True)
class _Command:
    name: str
    arguments: list[str]
    project: str
    person: str
    typed: str


@dataclass(frozen=True, slots=True)
class _Request:
    event: Event | None = None
    command: _Command | None = None


_REQUESTS = TypeAdapter(_Request)


def answer(events: Events, body: bytes) -> dict[str, Any]:
    """Return the answer to an event or a command. Raise `BadInput` if the body is neither."""
    try:
        request = _REQUESTS.validate_json(body)
    except ValidationError:
        request = _Request()
    if request.command:
        done = _run(request.command)
        events.memory.tick()
        return done
    if not (event := request.event) or not _is_sound(event):
        raise BadInput(
            "Agent Zero cannot read that request. Use the same release of Honcho Memory on both sides."
        )
    _check_names(event.project, event.checkout.repository.name if event.checkout.repository else "")
    # The sender's clock may be ahead of ours.
    late = event.late and min(event.late, events.memory.clock())
    return asdict(events.answer(replace(event, checkout=replace(event.checkout, is_remote=True), late=late)))


def _is_sound(event: Event) -> bool:
    if not event.session:
        return event.kind in (CALL, CHECK)
    is_dated = event.late is None or event.late > 0
    return event.kind in KINDS and event.agent in AGENTS and bool(_KEY.fullmatch(event.key)) and is_dated


def _check_names(*names: str) -> None:
    if not all(_NAME.fullmatch(name) and name.strip(". ") for name in names if name):
        raise BadInput("A project's name holds no slash, and is at most 200 characters long.")


def _run(command: _Command) -> dict[str, Any]:
    """Run a command beside the host, on its side of the file locks, and return what it printed."""
    if command.name not in COMMANDS:
        raise BadInput(f"With --url these commands work: {', '.join(COMMANDS)}.")
    _check_names(command.project)
    options = [f"--project={command.project}", f"--person={command.person}"]
    try:
        done = subprocess.run(
            [sys.executable, str(PLUGIN_DIR / "execute.py"), *options, command.name, *command.arguments],
            input=command.typed,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=os.environ | {"PYTHONUTF8": "1"},
            timeout=PATIENCE - 10,
            check=False,
        )
    except subprocess.TimeoutExpired:
        late = "That took too long, and was stopped. Run it again to go on.\n"
        return {"out": "", "err": late, "status": 1}
    except (OSError, ValueError) as error:
        raise BadInput(
            f"Nothing was done: Agent Zero could not start the command ({type(error).__name__})."
        ) from None
    return {"out": done.stdout, "err": done.stderr, "status": done.returncode}
