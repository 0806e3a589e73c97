"""Tells whether Agent Zero started a coding agent, whose prompt is then its brief and not the user's words.

The host's orchestrator only runs `claude -p`, `codex exec` or `gemini -p` in a shell, and marks neither the
prompt nor the environment. That shell is a child of the host, or of its `a0` command on the user's computer.
"""

from contextlib import suppress
from pathlib import PureWindowsPath

import psutil

_PROGRAMS = ("run_ui.py", "a0", "a0.exe")


def is_started_by_host(process: int) -> bool:
    """Return whether Agent Zero is among the ancestors of a hook's process."""
    with suppress(psutil.Error):
        return any(map(_is_host, psutil.Process(process).parents()))
    return False


def _is_host(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        # It reads both kinds of separator.
        names = [PureWindowsPath(word).name.lower() for word in process.cmdline() if not word.startswith("-")]
        program = names[1:2] if names and names[0].startswith("python") else names[:1]
        return any(name in _PROGRAMS for name in program)
    return False
