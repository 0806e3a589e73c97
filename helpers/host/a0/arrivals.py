"""Notes which part of the host handed each message to a chat. The message itself does not say."""

import inspect
import os
from typing import Any

from ...base.paths import PLUGIN_DIR
from ...intake.speakers import Door, door_of
from .runtime import host_module

_KEY = "_honcho_arrivals"
_HOST = f"{PLUGIN_DIR.parents[2]}{os.sep}"
_RELAYS = (f"usr/plugins/{PLUGIN_DIR.name}/", "helpers/extension.py")


def note(context: Any, message: Any) -> None:
    # As plain values, which outlive a purge of the plugin's modules. While the agent is busy the
    # message becomes an intervention, and must not be mistaken for the one that started the turn.
    context.data.setdefault(_KEY, {})[bool(context.is_running())] = (
        _calling_door().value,
        str(message.message),
    )


def is_pending(context: Any) -> bool:
    return False in context.data.get(_KEY, {})


def take(context: Any, *, is_intervention: bool) -> Door:
    door, _ = context.data.get(_KEY, {}).pop(is_intervention, (Door.UNSEEN.value, ""))
    return Door(door)


def take_command(context: Any, text: str) -> Door | None:
    """The door of a command that came as a message; None for one that was picked in the browser."""
    door, arrived = context.data.get(_KEY, {}).get(False, ("", ""))
    if not door or arrived.strip() != text.strip() or not context.is_running():
        return None
    return Door(door)


def is_scheduled(context: Any) -> bool:
    scheduler = host_module("helpers.task_scheduler").TaskScheduler.get()
    return bool(scheduler.get_tasks_by_context_id(context.id, only_running=True))


def _calling_door() -> Door:
    frame = inspect.currentframe()
    while frame:
        # The host's own files may be named relative to its folder, or through a symbolic link.
        name = frame.f_code.co_filename
        name = name if name.startswith(_HOST) else os.path.realpath(name)
        path = name.removeprefix(_HOST).replace(os.sep, "/")
        if not path.startswith(_RELAYS):
            return door_of(path, frame.f_code.co_name)
        frame = frame.f_back
    return Door.UNSEEN
