"""Defines the tool honcho_search, which prompts/agent.system.tool.honcho_search.md describes."""

from pathlib import Path
from typing import Any

from helpers.modules import import_module
from helpers.tool import Response, Tool

guard = import_module(str(Path(__file__).parents[1] / "guard.py"))


class HonchoSearch(Tool):
    async def execute(self, /, **kwargs: Any) -> Response:
        return Response(message=await guard.tool("honcho_search", self.agent, kwargs), break_loop=False)
