"""Counts a companion's tool call for its record."""

from pathlib import Path
from typing import Any

from helpers.extension import Extension
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[3] / "guard.py"))


class HonchoTally(Extension):
    async def execute(self, **kwargs: Any) -> None:
        await guard.acall("companion_tools.after_tool", self.agent, **kwargs)
