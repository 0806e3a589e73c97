"""Adds the solution of an error that a tool raised. It sorts after the host's handlers that go on."""

from pathlib import Path
from typing import Any

from helpers.extension import Extension
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[7] / "guard.py"))


class HonchoRaised(Extension):
    async def execute(self, **kwargs: Any) -> None:
        await guard.afire(self.agent, kwargs, "solutions.on_exception")
