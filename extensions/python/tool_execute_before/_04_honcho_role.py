"""Refuses what a role or a private chat forbids, and logs a command before the host puts secrets in."""

from pathlib import Path
from typing import Any

from helpers.extension import Extension
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[3] / "guard.py"))


class HonchoRole(Extension):
    async def execute(self, **kwargs: Any) -> None:
        hooks = (
            "companion_tools.before_tool",
            "builtin.before_tool",
            "work.before_tool",
            "solutions.before_tool",
        )
        for refusal in filter(None, await guard.afire(self.agent, kwargs, *hooks)):
            raise refusal
