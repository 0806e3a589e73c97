"""Records the final answer, by tool or in prose, and closes the turn's work."""

from pathlib import Path
from typing import Any

from helpers.extension import Extension
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[7] / "guard.py"))


class HonchoAnswer(Extension):
    async def execute(self, **kwargs: Any) -> None:
        await guard.afire(
            self.agent, kwargs, "capture.on_answer", "work.on_answer", "companion_tools.on_answer"
        )
