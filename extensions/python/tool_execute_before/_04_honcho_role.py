"""Holds a companion to its role's tools. It sorts before every hook that reads the arguments."""

from pathlib import Path
from typing import Any

from helpers.extension import Extension
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[3] / "guard.py"))


class HonchoRole(Extension):
    async def execute(self, **kwargs: Any) -> None:
        if refusal := await guard.acall("companion_tools.before_tool", self.agent, **kwargs):
            raise refusal
