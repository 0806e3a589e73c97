"""Serves tools over standard input and output, with version 1 or 2 of the `mcp` package."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from ..base.errors import Problem

Run = Callable[[str, Mapping[str, object]], str]


async def serve(
    own_version: str, instructions: str, descriptions: Sequence[dict[str, Any]], run: Run
) -> None:
    """Serve until the client closes its end. `run` may block."""
    tools = [types.Tool.model_validate(description) for description in descriptions]

    async def call(name: str, arguments: Mapping[str, object] | None) -> types.CallToolResult:
        try:
            text, is_error = await asyncio.to_thread(run, name, arguments or {}), False
        except Problem as problem:
            text, is_error = str(problem), True
        return types.CallToolResult.model_validate(
            {"content": [{"type": "text", "text": text}], "isError": is_error}
        )

    async def listed(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    about: dict[str, Any] = {"name": "honcho-memory", "version": own_version, "instructions": instructions}
    if version("mcp").startswith("1."):
        server: Any = Server(**about)
        server.list_tools()(listed)
        # The tools check their arguments themselves, in words that a model can act on.
        server.call_tool(validate_input=False)(call)
    else:
        server = Server(
            **about, on_list_tools=listed, on_call_tool=lambda _, asked: call(asked.name, asked.arguments)
        )
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())
