"""Takes up a person's LESSON and HANDOFF lines. It sorts after the hook that begins the turn."""

from pathlib import Path
from typing import Any

from helpers.extension import Extension
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[3] / "guard.py"))


class HonchoLines(Extension):
    def execute(self, **kwargs: Any) -> None:
        guard.call("work.on_history", self.agent, **kwargs)
