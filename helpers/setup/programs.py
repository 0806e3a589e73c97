"""Runs an installer, and turns its failure into one readable line."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ..base.errors import Problem
from ..base.text import one_line

_TIMEOUT = 300


def run(command: Sequence[str], folder: str | Path) -> str:
    """Return the program's output. It runs in `folder`, away from any project's settings and modules."""
    name = command[2] if command[1] == "-m" else os.path.basename(command[0])
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_TIMEOUT,
        )
    except subprocess.TimeoutExpired:
        raise Problem(f"{name} did not finish within {_TIMEOUT} s") from None
    except OSError as error:
        raise Problem(f"{name} could not be run ({error.strerror})") from None
    if done.returncode:
        raise Problem(f"{name} failed ({_reason(done.stderr) or f'status {done.returncode}'})")
    return done.stdout


def _reason(output: str) -> str:
    # pip's warnings come before its error, and npm ends with the place of its log.
    lines = output.splitlines()
    start = next((number for number, line in enumerate(lines) if "error" in line.lower()), 0)
    return one_line(" ".join(lines[start : start + 4]))[:240]
