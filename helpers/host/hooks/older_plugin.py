"""Follows the older community plugin's settings while it is installed, and warns while it is on."""

import sys
import time
from types import ModuleType

from ...base.notices import Notice
from ...base.worker import spawn
from ...settings import older
from ...settings.source import SettingsSource
from ..a0 import runtime

_EVERY = 30.0
# Outlives the host's purges of plugin modules, each of which would repeat the warning.
_process = vars(sys.modules.setdefault("_honcho_memory_older", ModuleType("older")))


def look_soon() -> None:
    if time.monotonic() >= _process.get("due", 0):
        _process["due"] = time.monotonic() + _EVERY
        source = runtime.memory().settings
        spawn("older-plugin", lambda: look(source))


def look(source: SettingsSource) -> None:
    source.inherit()
    is_enabled = source.usr is not None and older.is_enabled(source.usr)
    was_enabled, _process["enabled"] = _process.get("enabled"), is_enabled
    if is_enabled and not was_enabled:
        runtime.notify(Notice("warning", older.WARNING))
