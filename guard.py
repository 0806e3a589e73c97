"""Contains the plugin's errors, which Agent Zero would otherwise let into its chats.

Every entry point loads this file by its path and reaches the plugin only through it. It imports
nothing of the plugin's until it is called, so a broken core, a missing package, a misnamed folder or
an old host costs one notice and never a chat.
With HONCHO_MEMORY_STRICT=1, as in the tests, it re-raises.
"""

import functools
import html
import importlib
import inspect
import os
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

_NAME = "honcho_memory"
_IMPORT_RETRIES = 2
_FOLDER = Path(__file__).parent
# One of these changes with every release, every `git pull`, and whenever the plugin is switched on.
_VERSION_FILES = ("plugin.yaml", ".git/logs/HEAD", ".toggle-1")
# Outlives the host's purges of plugin modules, and the many copies of this one.
_process = vars(sys.modules.setdefault("_honcho_memory_guard", ModuleType("guard")))
_told: set[str] = _process.setdefault("told", set())


def call(target: str, /, *args: Any, fallback: Any = None, **kwargs: Any) -> Any:
    """Run `target`, which is MODULE.FUNCTION in helpers/host/; on any error return `fallback`."""
    try:
        return _find(target)(*args, **kwargs)
    except Exception as error:  # noqa: BLE001
        return _contain(error, fallback)


async def acall(target: str, /, *args: Any, fallback: Any = None, **kwargs: Any) -> Any:
    """Run `target` as `call` does, and await its result if need be."""
    try:
        result = _find(target)(*args, **kwargs)
        return await result if inspect.isawaitable(result) else result
    except Exception as error:  # noqa: BLE001
        return _contain(error, fallback)


def fire(agent: Any, values: dict[str, Any], *parts: str) -> None:
    """Run the parts of one hook point in order, each contained by itself. They lie in helpers/host/hooks/."""
    if hook := call("a0.hook_call.HookCall", agent):
        for part in parts:
            call(f"hooks.{part}", hook, **values)


async def afire(agent: Any, values: dict[str, Any], *parts: str) -> list[Any]:
    """Run the parts of one hook point as `fire` does, and return their results."""
    hook = call("a0.hook_call.HookCall", agent)
    return [await acall(f"hooks.{part}", hook, **values) for part in parts if hook]


async def command(payload: dict[str, Any]) -> Any:
    """Run a slash command, and return the host's answer to it."""
    effect = {"type": "toast", "level": "error", "message": "Honcho Memory failed; see the notifications."}
    return await acall("commands.dispatch.run", payload, fallback={"text": "", "effects": [effect]})


async def tool(name: str, agent: Any, arguments: dict[str, Any]) -> Any:
    """Run one of the agent's tools, and return the text for the model."""
    return await acall("hooks.tools.run", name, agent, arguments, fallback="error: memory is unavailable")


def follow_update() -> None:
    """Drop the plugin's entry points and modules if its files were replaced since they were loaded.

    The host keeps old modules across most updates, and watches few of a plugin's files. This runs whenever an
    entry point is loaded, so that a new one never meets old modules, and again now and then.
    """
    if _FOLDER.name != _NAME:
        return
    version = [_file_version(_FOLDER / name) for name in _VERSION_FILES]
    before, _process["version"] = _process.get("version"), version
    if before != version and f"usr.plugins.{_NAME}.helpers" in sys.modules:
        try:
            # The entry points go first, since the old ones cannot call the new modules.
            importlib.import_module("helpers.plugins").after_plugin_change([_NAME])
        except Exception as error:  # noqa: BLE001
            _contain(error, None)
        call("lifecycle.unload")


def _file_version(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ino


class _CannotLoad(Exception):
    pass


@functools.cache
def _obstacle() -> str:
    """Return why the plugin cannot run where it lies, or nothing if it can."""
    if _FOLDER.name != _NAME:
        if (_FOLDER.with_name(_NAME) / "plugin.yaml").exists():
            return f"a second copy of it lies in usr/plugins/{_FOLDER.name}. Delete that folder"
        # The host does not notice a folder that is renamed.
        return f"its folder is named {_FOLDER.name}. Rename it to {_NAME}, then switch it off and on"
    # v2.3 brought both. Either will do, so that a newer host that drops one is not taken for an old one.
    if (_FOLDER.parents[2] / "plugins" / "_commands").is_dir() or hasattr(
        importlib.import_module("helpers.history"), "clear_responses_provider_state"
    ):
        return ""
    return "it needs Agent Zero v2.3 or later. Update Agent Zero"


def _find(target: str) -> Any:
    if obstacle := _obstacle():
        raise _CannotLoad(obstacle)
    module, _, function = target.rpartition(".")
    name = f"usr.plugins.{_NAME}.helpers.host.{module}"
    retries = _IMPORT_RETRIES
    while True:
        try:
            return getattr(importlib.import_module(name), function)
        except Exception as error:
            # The host may have purged the plugin's modules, from another thread, halfway through the import.
            retries = retries - 1 if isinstance(error, KeyError | ImportError | AttributeError) else -1
            if retries < 0:
                raise _CannotLoad(
                    f"it could not load ({_describe(error)}). Reinstall or update it"
                ) from error


def _contain(error: Exception, fallback: Any) -> Any:
    if os.environ.get("HONCHO_MEMORY_STRICT") == "1":
        raise error
    if isinstance(error, _CannotLoad):
        kind, text = "load", f"Memory is off, because {error}. Chats work as usual."
    else:
        kind = type(error).__name__
        text = f"Memory met an error ({_describe(error)}). The chat goes on; the console has the details."
    if kind not in _told:
        _told.add(kind)
        try:
            traceback.print_exception(error)
            host = importlib.import_module("helpers.notification")
            host.NotificationManager.send_notification(
                host.NotificationType.ERROR,
                host.NotificationPriority.HIGH,
                html.escape(text),
                "Honcho Memory",
                display_time=15,
            )
        except Exception:  # noqa: BLE001
            return fallback
    return fallback


def _describe(error: Exception) -> str:
    return f"{type(error).__name__}: {str(error)[:200]}"


follow_update()
