"""Lessons, handoffs, the activity log and the state of git: what lets work go on where it was left."""

from pathlib import Path

__path__.insert(0, str(Path(__file__).parents[2] / "compat/work"))
