"""Drops the note of a message that never reached the history, such as a command."""

from pathlib import Path
from typing import Any

from helpers.extension import Extension
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[7] / "guard.py"))


class HonchoChainEnd(Extension):
    def execute(self, **kwargs: Any) -> None:
        guard.fire(self.agent, kwargs, "events.on_chain_end", "companion_mention.on_chain_end")
