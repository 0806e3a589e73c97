"""Offers the import of saved chats on the welcome screen."""

from pathlib import Path
from typing import Any

from helpers.extension import Extension
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[3] / "guard.py"))


class HonchoWelcome(Extension):
    async def execute(self, **kwargs: Any) -> None:
        await guard.afire(self.agent, kwargs, "events.on_banners")
