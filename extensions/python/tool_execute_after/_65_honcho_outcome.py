"""Logs how a tool call went, and adds the solution of its error."""

from pathlib import Path
from typing import Any

from helpers.extension import Extension
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[3] / "guard.py"))


class HonchoOutcome(Extension):
    async def execute(self, **kwargs: Any) -> None:
        await guard.afire(
            self.agent, kwargs, "work.after_tool", "companion_tools.after_tool", "solutions.after_tool"
        )
