"""Serves the pages inside the host, and answers its questions about the plugin's settings."""

import asyncio
from collections.abc import Mapping

from flask import Request, Response

from ...base.errors import Problem
from ...settings import saving
from ...web import routes, settings_views
from ..a0 import runtime
from . import events


async def serve(request: Request) -> Response:
    return await asyncio.to_thread(_respond, request)


def _respond(request: Request) -> Response:
    with events.serving_request() as memory:
        return routes.respond(memory, request)


def config(project: str, profile: str) -> dict[str, object]:
    """Return the saved settings over their starting values. The host alone would not merge the two."""
    source = runtime.memory().settings
    return {**saving.starting_values(source, project, profile), **source.saved(project, profile).raw}


def default_config() -> Mapping[str, object]:
    return saving.starting_values(runtime.memory().settings)


def save_config(project: str, profile: str, settings: Mapping[str, object]) -> str:
    """Return why the settings were refused, or nothing once they are saved and in effect."""
    try:
        # Written here, because the host would write only after the worker had been woken.
        settings_views.save(runtime.memory(), project, profile, settings)
    except Problem as refusal:
        return str(refusal)
    return ""
