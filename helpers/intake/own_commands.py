"""Matches the plugin's own slash commands in a message, so that they are not stored."""

import re

from ..base.paths import PLUGIN_DIR

_NAMES = "|".join(path.name.partition(".")[0] for path in (PLUGIN_DIR / "commands").glob("*.command.yaml"))
#: A command becomes a message if it is sent while the agent is busy or, before v2.5, not picked.
OWN_COMMAND = re.compile(rf"\s*/({_NAMES})(?:\s+(.*))?", re.DOTALL | re.IGNORECASE)
