"""Installs, updates and uninstalls the plugin inside the host.

During an update the host still holds the hooks.py of the version before, which calls this module by its
name, and may have that version's modules loaded. So it imports none of the plugin's until they are unloaded.
"""

import importlib
import sys
from contextlib import suppress
from types import ModuleType

_NAMESPACE = __name__.removesuffix(".helpers.host.lifecycle")
_RETRIES = 3


def unload() -> None:
    """Stop the workers and forget the plugin's modules, which the host keeps across a git update."""
    try:
        if memory := getattr(sys.modules.get("_honcho_memory_process"), "__dict__", {}).pop("memory", None):
            memory.close()
    finally:
        for name in [name for name in list(sys.modules) if f"{name}.".startswith(f"{_NAMESPACE}.")]:
            sys.modules.pop(name, None)
        importlib.invalidate_caches()


def install() -> None:
    # Before anything slow, since the old entry points cannot call the new modules.
    importlib.import_module("helpers.plugins").clear_plugin_cache([_NAMESPACE.rpartition(".")[2]])
    ensure, packages = _load("setup.ensure"), _load("setup.packages")
    try:
        runtime = _load("host.a0.runtime")
    except ModuleNotFoundError:
        # The core itself needs a package that this host lacks.
        packages.install()
        runtime = _load("host.a0.runtime")
    memory = runtime.memory()
    _load("host.hooks.events").follow_older_plugin(memory.settings)
    # The files are read the same way without this, and the next save tries again.
    with suppress(OSError):
        _load("settings.saving").drop_copies(memory.settings)
    ensure.now(memory.notices)
    # What was queued before an update does not wait for the next chat.
    memory.wake()


def uninstall() -> None:
    from ..base.errors import BadInput
    from ..base.notices import Notice
    from ..base.paths import PLUGIN_DIR, PLUGIN_NAME
    from ..settings import keeping
    from .a0 import runtime

    runtime.shut_down()
    usr = PLUGIN_DIR.parents[1]
    data = usr / PLUGIN_NAME
    try:
        kept = "memory and settings are" if keeping.keep(usr) else "memory is"
    except (OSError, BadInput) as error:
        kept = "memory is"
        text = f"The settings could not be kept ({error}). Check them if you install it again."
        runtime.notify(Notice("warning", text))
    if data.is_dir():
        text = f"Your {kept} kept in {data}. Delete that folder to erase it here; Honcho keeps its own copy."
        runtime.notify(Notice("info", text))


def _load(name: str) -> ModuleType:
    """Import a module. The host's watchdog sees the new files, and may purge it halfway through."""
    for _ in range(_RETRIES):
        with suppress(KeyError, ImportError, AttributeError):
            return importlib.import_module(f"{_NAMESPACE}.helpers.{name}")
    return importlib.import_module(f"{_NAMESPACE}.helpers.{name}")
