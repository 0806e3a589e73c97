"""Counts the lessons that the answer cites, and closes the turn's activity."""

from pathlib import Path
from typing import Any

from helpers.extension import Extension
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[7] / "guard.py"))


class HonchoCitations(Extension):
    async def execute(self, **kwargs: Any) -> None:
        await guard.acall("work.on_answer", self.agent, **kwargs)
