"""Serves the views of helpers/web/, behind the host's login and CSRF check."""

from pathlib import Path
from typing import Any

from helpers.api import ApiHandler, Request, Response
from helpers.modules import import_module

guard = import_module(str(Path(__file__).parents[1] / "guard.py"))


class HonchoPage(ApiHandler):
    async def process(self, input: dict[str, Any], request: Request) -> Any:
        failed = Response("Honcho Memory failed; see the notifications.", 500, mimetype="text/plain")
        return await guard.acall("hooks.pages.serve", request, fallback=failed)
