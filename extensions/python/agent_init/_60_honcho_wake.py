"""Wakes the workers and warms the cache in the background, and looks for an update."""

from pathlib import Path
from typing import Any

from helpers.extension import Extension
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[3] / "guard.py"))


class HonchoWake(Extension):
    def execute(self, **kwargs: Any) -> None:
        guard.fire(self.agent, kwargs, "events.on_agent_init")
        guard.follow_update()
