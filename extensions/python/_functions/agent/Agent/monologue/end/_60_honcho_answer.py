"""Records the final answer, whether it came by tool or in prose."""

from pathlib import Path
from typing import Any

from helpers.extension import Extension
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[7] / "guard.py"))


class HonchoAnswer(Extension):
    async def execute(self, **kwargs: Any) -> None:
        await guard.acall("capture.on_answer", self.agent, **kwargs)
