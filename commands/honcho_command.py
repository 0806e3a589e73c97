"""Runs every slash command. The command's name picks the handler."""

from pathlib import Path
from typing import Any

from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[1] / "guard.py"))


async def run(payload: dict[str, Any]) -> Any:
    return await guard.command(payload)
