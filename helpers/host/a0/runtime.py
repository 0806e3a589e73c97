"""Keeps one `Memory` in the host's process, whatever the host purges, and runs work off its loop."""

import asyncio
import html
import importlib
import sys
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from types import ModuleType
from typing import Any, TypeVar

from ...base.notices import Notice
from ...base.paths import PLUGIN_DIR, PLUGIN_NAME
from ...base.worker import spawn
from ...honcho_helper import Memory
from ...notes.history import NoteChange
from ...services.parts import Host
from . import builtin_memory
from .embedding import HostEmbedders

T = TypeVar("T")

TITLE = "Honcho Memory"
_LINE = "honcho_line"
# The host keeps one loop for each name, so a slow model holds up no chat and no purge leaks a thread.
MODEL_LOOP = "honcho-memory-models"

# The host drops every plugin module when any plugin is installed or removed, but not this one. Through
# it, the code that is loaded afterwards finds the threads of the code before, and stops them.
process = vars(sys.modules.setdefault("_honcho_memory_process", ModuleType("process")))
process.setdefault("lock", threading.Lock())
process.setdefault("loops_lock", threading.Lock())


def host_module(name: str) -> Any:
    return importlib.import_module(name)


def host_loop(name: str) -> Any:
    """Return the host's loop of that name. Two threads that start one at once can leave it dead."""
    loop_thread = host_module("helpers.defer").EventLoopThread
    with process["loops_lock"]:
        return loop_thread(name)


def directory_of(project: str) -> str:
    """Return the folder in which the agent works."""
    if project:
        return str(host_module("helpers.projects").get_project_folder(project))
    return str(host_module("helpers.settings").get_settings().get("workdir_path") or "")


def memory() -> Memory:
    current = process.get("memory")
    if isinstance(current, Memory):
        return current
    with process["lock"]:
        current = process.get("memory")
        # A call that was under way during a purge must not replace the newer code's memory with its own.
        is_outdated = getattr(sys.modules.get(__name__), "memory", None) is not memory
        if current is None or not (is_outdated or isinstance(current, Memory)):
            if current is not None:
                current.close()
            data_dir = PLUGIN_DIR.parents[1] / PLUGIN_NAME
            current = process["memory"] = Memory(
                data_dir,
                notify,
                embedder_for=HostEmbedders().choose,
                directory_of=directory_of,
                host=Host(_show_change, builtin_memory.delete, _show_action),
            )
            current.upkeep.wake()
        found: Memory = current
        return found


def shut_down() -> None:
    """Stop the workers and the loop for model calls. What is queued stays queued."""
    with process["lock"]:
        current = process.pop("memory", None)
    if current:
        current.close()
    if any(thread.name == MODEL_LOOP for thread in threading.enumerate()):
        host_loop(MODEL_LOOP).terminate()


def notify(notice: Notice) -> None:
    host = host_module("helpers.notification")
    is_trouble = notice.level in ("warning", "error")
    host.NotificationManager.send_notification(
        host.NotificationType(notice.level),
        host.NotificationPriority.HIGH if is_trouble else host.NotificationPriority.NORMAL,
        # The host shows it as HTML.
        html.escape(notice.text, quote=False).replace("\n", "<br>"),
        TITLE,
        display_time=12 if is_trouble else 6,
    )


def show_line(context: Any, headline: str, details: str, **fields: object) -> None:
    """Show plain text in a chat, which the model does not read. honcho-line.js draws it."""
    content = f"{headline}\n{details}".strip()
    context.log.log(type=_LINE, heading=headline, content=content, kvps=fields, update_progress="none")
    _save(context)


def _save(context: Any) -> None:
    # A running turn saves the chat itself.
    if not context.is_running():
        host_module("helpers.persist_chat").save_tmp_chat(context)


def _show_change(chat: str, change: NoteChange) -> bool:
    if context := host_module("agent").AgentContext.get(chat) if chat else None:
        note, scope = change.note, change.note.scope
        fields = {"key": note.key, "person": scope.person, "project": scope.project}
        show_line(context, change.headline, change.details, actions=list(change.actions), **fields)
    return bool(context)


def _show_action(action: str, key: str) -> None:
    for context in list(host_module("agent").AgentContext.all()):
        for item in list(context.log.logs):
            fields = dict(item.kvps or {}) if item.type == _LINE else {}
            if fields.get("key") == key and action in fields.get("actions", ()):
                item.update(kvps=fields | {"actions": [], "taken": action}, update_progress="none")
                _save(context)


async def settled(futures: Iterable[Future[Any]], seconds: float | None) -> None:
    """Wait for work on other threads without blocking the loop. Stop still stops: the wait is cancellable."""
    pending = {future for future in futures if not future.done()}
    if not pending or (seconds is not None and seconds <= 0):
        return
    loop, all_done = asyncio.get_running_loop(), asyncio.Event()

    def finished(_: Future[Any]) -> None:
        if all(future.done() for future in pending):
            # The loop may have closed since.
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(all_done.set)

    for future in pending:
        future.add_done_callback(finished)
    # Not asyncio.timeout, which needs a current task: the host's nested loops do not always have one.
    timer = None if seconds is None else loop.call_later(seconds, all_done.set)
    try:
        await all_done.wait()
    finally:
        if timer:
            timer.cancel()


async def off_loop(name: str, work: Callable[[], T]) -> T:
    future = spawn(name, work)
    await settled([future], None)
    return future.result()
