"""Answers the coding agents and the command line that reach the host over its port."""

from functools import lru_cache, partial
from typing import Any

from flask import Response

from ...base.errors import BadInput
from ...coding import served
from ...coding.events import Events
from ..a0 import runtime
from . import events

_events = lru_cache(maxsize=1)(Events)


async def serve(body: bytes) -> Response | dict[str, Any]:
    return await runtime.off_loop("remote", partial(_respond, body))


def _respond(body: bytes) -> Response | dict[str, Any]:
    with events.serving_request() as memory:
        try:
            return served.answer(_events(memory), body)
        except BadInput as refusal:
            return Response(str(refusal), 422, mimetype="text/plain")
