"""Keeps the host's built-in memory from memorising a private chat, or any once this plugin has taken over."""

from pathlib import Path
from typing import Any

from helpers.extension import Extension
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[7] / "guard.py"))


class HonchoBuiltinMemory(Extension):
    def execute(self, **kwargs: Any) -> None:
        guard.fire(self.agent, kwargs, "builtin.on_plugin_config")
