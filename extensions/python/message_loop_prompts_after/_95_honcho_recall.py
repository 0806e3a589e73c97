"""Adds the turn's recall, and the lines about work, after the history."""

from pathlib import Path
from typing import Any

from helpers.extension import Extension
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[3] / "guard.py"))


class HonchoRecall(Extension):
    async def execute(self, **kwargs: Any) -> None:
        await guard.afire(
            self.agent,
            kwargs,
            "builtin.on_prompt",
            "work.on_prompt",
            "companion_tools.on_prompt",
            "recall.on_prompt",
            "additions.on_prompt",
        )
