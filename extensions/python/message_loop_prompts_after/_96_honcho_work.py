"""Adds the reminder, and what came of typed lines, after the history."""

from pathlib import Path
from typing import Any

from helpers.extension import Extension
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[3] / "guard.py"))


class HonchoWork(Extension):
    async def execute(self, **kwargs: Any) -> None:
        await guard.acall("work.on_prompt", self.agent, **kwargs)
