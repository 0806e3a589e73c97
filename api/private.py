"""Reads and sets a chat's privacy switch."""

from pathlib import Path
from typing import Any

from helpers.api import ApiHandler
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[1] / "guard.py"))


class Private(ApiHandler):
    async def process(self, input: dict[str, Any], request: Any) -> Any:
        # The host checks the method only on a handler's first use.
        input = input if request.method == "POST" else {}
        return await guard.acall("commands.privacy_commands.on_switch", input, fallback={"enabled": False})
