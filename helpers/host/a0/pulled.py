"""Has the host load the code that a `git pull` brought.

The host watches few of a plugin's files, and none in a folder that its own installer moved into place.
"""

from ...base.paths import PLUGIN_DIR, PLUGIN_NAME, signature
from ...base.worker import spawn
from .runtime import host_module

# Git appends to it once the files are in place.
_REFLOG = str(PLUGIN_DIR / ".git" / "logs" / "HEAD")
_seen = {"reflog": signature(_REFLOG)}


def reload_if_changed() -> None:
    if (now := signature(_REFLOG)) != _seen["reflog"]:
        _seen["reflog"] = now
        spawn("reload", lambda: host_module("helpers.plugins").after_plugin_change([PLUGIN_NAME], True))
