"""Logs a command as it starts. It sorts before the host puts secrets into the arguments."""

from pathlib import Path
from typing import Any

from helpers.extension import Extension
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[3] / "guard.py"))


class HonchoActivityStart(Extension):
    async def execute(self, **kwargs: Any) -> None:
        await guard.acall("work_activity.before_tool", self.agent, **kwargs)
