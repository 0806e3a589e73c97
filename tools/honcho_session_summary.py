"""Defines the tool honcho_session_summary, which its file in prompts/ describes."""

from pathlib import Path
from typing import Any

from helpers.modules import import_module
from helpers.tool import Response, Tool

guard = import_module(str(Path(__file__).parents[1] / "guard.py"))


class HonchoSessionSummary(Tool):
    async def execute(self, /, **kwargs: Any) -> Response:
        return Response(
            message=await guard.tool("honcho_session_summary", self.agent, kwargs), break_loop=False
        )
