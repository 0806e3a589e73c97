import runpy
from pathlib import Path
from typing import Any

from helpers.api import ApiHandler, Request, Response

acall = runpy.run_path(str(Path(__file__).parents[1] / "guard.py"))["acall"]


class HonchoPage(ApiHandler):
    async def process(self, input: dict[str, Any], request: Request) -> Any:
        failed = Response("Honcho Memory failed; see the notifications.", 500, mimetype="text/plain")
        return await acall("pages.serve", request, fallback=failed)
