"""Notes which part of the host handed each message to a chat. The message itself does not say."""

import inspect
import os
from typing import Any

from ...base.paths import PLUGIN_DIR
from ...base.worker import spawn
from ...intake.speakers import MessageSource, source_of
from ...services.doctor import note_unknown_source, unknown_source_advice
from .runtime import host_module, memory

_KEY = "_honcho_arrivals"
_HOST = f"{PLUGIN_DIR.parents[2]}{os.sep}"
_RELAYS = (f"usr/plugins/{PLUGIN_DIR.name}/", "helpers/extension.py", "plugins/_commands/helpers/")
# It runs the commands that arrive as messages, whoever sent them.
_SENT_COMMANDS = "plugins/_commands/extensions/"


def note(context: Any, message: Any) -> None:
    """Note which part of the host is handing this message to the chat."""
    # As plain values, which outlive a purge of the plugin's modules. While the agent is busy the
    # message becomes an intervention, and must not be mistaken for the one that started the turn.
    context.data.setdefault(_KEY, {})[bool(context.is_running())] = (
        _source(*_calling_file()).value,
        str(message.message),
    )


def is_pending(context: Any) -> bool:
    return False in context.data.get(_KEY, {})


def pending(context: Any) -> MessageSource:
    return MessageSource(context.data.get(_KEY, {}).get(False, (MessageSource.UNSEEN.value, ""))[0])


def take(context: Any, *, is_intervention: bool) -> MessageSource:
    """Return where the chat's latest message came from, and drop the note of it."""
    via, _ = context.data.get(_KEY, {}).pop(is_intervention, (MessageSource.UNSEEN.value, ""))
    return MessageSource(via)


def of_command(context: Any) -> tuple[MessageSource, bool]:
    """Return where the running command came from, and whether it arrived as a message."""
    path, function = _calling_file()
    if not path.startswith(_SENT_COMMANDS):
        return _source(path, function), False
    return pending(context) if context else MessageSource.UNSEEN, True


def is_scheduled(context: Any) -> bool:
    scheduler = host_module("helpers.task_scheduler").TaskScheduler.get()
    return bool(scheduler.get_tasks_by_context_id(context.id, only_running=True))


def _source(path: str, function: str) -> MessageSource:
    via = source_of(path, function, memory().settings.get().owner_senders)
    if via in (MessageSource.UNSEEN, MessageSource.PLUGIN):
        memory().notices.show_once(f"door:{path}", "unknown", unknown_source_advice(path))
        spawn("source", lambda: note_unknown_source(memory(), path))
    return via


def _calling_file() -> tuple[str, str]:
    """Return the host's file that is calling the plugin, and its function."""
    frame = inspect.currentframe()
    while frame:
        # The host's own files may be named relative to its folder, or through a symbolic link.
        name = frame.f_code.co_filename
        name = name if name.startswith(_HOST) else os.path.realpath(name)
        path = name.removeprefix(_HOST).replace(os.sep, "/")
        if not path.startswith(_RELAYS):
            return path, frame.f_code.co_name
        frame = frame.f_back
    return "", ""
