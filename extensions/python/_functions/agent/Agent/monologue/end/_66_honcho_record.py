"""Adds a companion's turn to its record."""

from pathlib import Path
from typing import Any

from helpers.extension import Extension
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[7] / "guard.py"))


class HonchoRecord(Extension):
    async def execute(self, **kwargs: Any) -> None:
        await guard.acall("companion_tools.on_answer", self.agent, **kwargs)
