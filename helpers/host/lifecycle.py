"""Installing, updating and uninstalling inside the host."""

import importlib
import sys

from ..base.notices import Notice
from ..base.paths import PLUGIN_DIR, PLUGIN_NAME
from ..setup import ensure, packages

try:
    from ..settings import keeping
    from . import older_plugin, runtime
except ModuleNotFoundError:
    # The core itself needs a package that this host lacks. Only the hooks import this module.
    packages.install()
    from ..settings import keeping
    from . import older_plugin, runtime

_NAMESPACE = f"usr.plugins.{PLUGIN_NAME}"


def unload() -> None:
    """Stop the worker and forget the plugin's modules, which the host keeps across a git update."""
    try:
        runtime.shut_down()
    finally:
        for name in [name for name in list(sys.modules) if f"{name}.".startswith(f"{_NAMESPACE}.")]:
            sys.modules.pop(name, None)
        importlib.invalidate_caches()


def install() -> None:
    memory = runtime.memory()
    older_plugin.look(memory.settings)
    ensure.now(memory.notices)
    # What was queued before an update does not wait for the next chat.
    memory.wake()


def uninstall() -> None:
    runtime.shut_down()
    usr = PLUGIN_DIR.parents[1]
    data = usr / PLUGIN_NAME
    try:
        kept = "memory and settings are" if keeping.keep(usr) else "memory is"
    except OSError as error:
        kept = "memory is"
        text = f"The settings could not be kept ({error.strerror}). Check them if you install it again."
        runtime.notify(Notice("warning", text))
    if data.is_dir():
        text = f"Your {kept} kept in {data}. Delete that folder to erase it here; Honcho keeps its own copy."
        runtime.notify(Notice("info", text))
