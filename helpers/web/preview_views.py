"""The briefing and the recall that a message would get."""

from flask import Response

from .visit import Visit


def preview(visit: Visit) -> Response:
    return visit.page("preview", message=visit.field("message"))


def at_once(visit: Visit) -> Response:
    """From the store and the cache. With Honcho in use, the page then asks for `with_honcho`."""
    return visit.part("blocks", **_blocks(visit, ask_honcho=False))


def with_honcho(visit: Visit) -> Response:
    return visit.part("blocks", **_blocks(visit, ask_honcho=True))


def _blocks(visit: Visit, *, ask_honcho: bool) -> dict[str, object]:
    caller, message = visit.caller, visit.field("message")
    is_on = caller.settings.enabled
    return {
        "blocks": visit.memory.dashboard.preview(caller, message, ask_honcho=ask_honcho) if is_on else None,
        "message": message,
        "viewer": caller,
        "is_final": ask_honcho or not caller.settings.address,
    }
