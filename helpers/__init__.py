"""The plugin's code; honcho_helper.py is the way in."""

from pathlib import Path

__path__.insert(0, str(Path(__file__).parents[1] / "compat"))
