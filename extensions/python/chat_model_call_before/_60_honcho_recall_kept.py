"""Gets what the turn adds to a provider that keeps the conversation."""

from pathlib import Path
from typing import Any

from helpers.extension import Extension
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[3] / "guard.py"))


class HonchoRecallKept(Extension):
    async def execute(self, **kwargs: Any) -> None:
        await guard.afire(self.agent, kwargs, "additions.on_model_call", "tools.on_model_call")
