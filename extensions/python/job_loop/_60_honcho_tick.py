"""Once a minute, wakes the workers and looks for changed goals and for an update."""

from pathlib import Path
from typing import Any

from helpers.extension import Extension
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[3] / "guard.py"))


class HonchoTick(Extension):
    async def execute(self, **kwargs: Any) -> None:
        await guard.afire(self.agent, kwargs, "events.on_tick", "work.on_tick")
        guard.follow_update()
