"""Records what a person typed. It sorts after the host's masking of secrets."""

from pathlib import Path
from typing import Any

from helpers.extension import Extension
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[3] / "guard.py"))


class HonchoMessage(Extension):
    def execute(self, **kwargs: Any) -> None:
        guard.fire(
            self.agent,
            kwargs,
            "companion_mention.on_history",
            "capture.on_history",
            "work.on_history",
            "companion_tools.on_history",
        )
