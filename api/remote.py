"""Serves coding agents and the command line on other machines, behind the host's API key."""

from pathlib import Path
from typing import Any

from helpers.api import ApiHandler, Request, Response
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[1] / "guard.py"))


class HonchoRemote(ApiHandler):
    @classmethod
    def requires_api_key(cls) -> bool:
        return True

    @classmethod
    def requires_auth(cls) -> bool:
        # The key stands in for the browser's login and its CSRF token, as in the host's own API.
        return False

    async def process(self, input: dict[str, Any], request: Request) -> Any:
        failed = Response("Honcho Memory failed; see the notifications.", 500, mimetype="text/plain")
        return await guard.acall("hooks.remote.serve", request.get_data(), fallback=failed)
