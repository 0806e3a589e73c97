"""After a run of failures, asks a companion for simple steps."""

from pathlib import Path
from typing import Any

from helpers.extension import Extension
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[3] / "guard.py"))


class HonchoAdvice(Extension):
    async def execute(self, **kwargs: Any) -> None:
        await guard.acall("companion_tools.on_prompt", self.agent, **kwargs)
