"""Every view, behind one address: `?view=NAME`. Whoever serves it checks the login and the origin."""

from collections.abc import Callable

from flask import Request, Response

from ..errors import BadInput
from ..honcho_helper import Memory
from . import settings_views

VIEWS: dict[str, Callable[[Memory, Request], Response]] = {
    "settings": settings_views.form,
    "settings-field": settings_views.check_field,
    "settings-check": settings_views.check_all,
    "settings-connection": settings_views.try_connection,
}


def respond(memory: Memory, request: Request) -> Response:
    """May block on the disk or on Honcho."""
    view = VIEWS.get(request.args.get("view", ""))
    try:
        response = view(memory, request) if view else Response("No such view.", 404, mimetype="text/plain")
    except BadInput as problem:
        response = Response(str(problem), 400, mimetype="text/plain")
    response.headers["Cache-Control"] = "no-store"
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response
