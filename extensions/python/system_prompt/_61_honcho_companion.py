"""Brings a companion's role up to date, and briefs it when it works for another agent."""

from pathlib import Path
from typing import Any

from helpers.extension import Extension
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[3] / "guard.py"))


class HonchoCompanion(Extension):
    async def execute(self, **kwargs: Any) -> None:
        await guard.acall("companion_prompt.on_system_prompt", self.agent, **kwargs)
