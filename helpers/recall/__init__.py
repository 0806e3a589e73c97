"""Choosing what the model is told, and fitting it to a budget."""

from pathlib import Path

__path__.insert(0, str(Path(__file__).parents[2] / "compat/recall"))
