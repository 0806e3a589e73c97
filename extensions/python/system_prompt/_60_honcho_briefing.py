"""Adds the briefing after the host's own parts, and brings a companion's role up to date."""

from pathlib import Path
from typing import Any

from helpers.extension import Extension
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[3] / "guard.py"))


class HonchoBriefing(Extension):
    async def execute(self, **kwargs: Any) -> None:
        await guard.afire(
            self.agent,
            kwargs,
            "capture.until_recorded",
            "tools.on_system_prompt",
            "briefing.on_system_prompt",
            "companion_prompt.on_system_prompt",
        )
