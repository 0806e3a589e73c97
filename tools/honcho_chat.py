"""Defines the tool honcho_chat, which prompts/agent.system.tool.honcho_chat.md describes."""

from pathlib import Path
from typing import Any

from helpers.modules import import_module
from helpers.tool import Response, Tool

guard = import_module(str(Path(__file__).parents[1] / "guard.py"))


class HonchoChat(Tool):
    async def execute(self, /, **kwargs: Any) -> Response:
        return Response(message=await guard.tool("honcho_chat", self.agent, kwargs), break_loop=False)
