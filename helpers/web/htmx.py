"""htmx and htmx-flask, either of which may be missing until the set-up has run."""

from collections.abc import Mapping
from importlib.util import find_spec

from flask import Request, Response

from ..base.errors import BadInput
from ..setup import assets


def script() -> str:
    """Where a page finds htmx, relative to webui/; empty while live updates cannot work."""
    usable = not assets.missing() and find_spec("htmx_flask") is not None
    return f"vendor/{assets.HTMX.file_name}" if usable else ""


def trigger_name(request: Request) -> str:
    """The name of the control that sent the request."""
    try:
        # Not Htmx(app), which would replace the request class of the host's application.
        from htmx_flask.requests import HtmxHeaders
    except ImportError:
        raise BadInput("The package htmx-flask is not installed.") from None
    return HtmxHeaders(request.headers).trigger_name or ""


def fragment(html: str, events: Mapping[str, object]) -> Response:
    """An answer to htmx, which fires `events` on the control that asked."""
    from htmx_flask import make_response

    response: Response = make_response(html, trigger=dict(events))
    return response
