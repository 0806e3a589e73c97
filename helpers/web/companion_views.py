"""A card for each companion."""

from flask import Response

from .page_request import PageRequest


def companions(request: PageRequest) -> Response:
    return request.page("companions", cards=request.memory.companions.cards(request.caller))


def choose_primary(request: PageRequest) -> Response:
    known, key = request.memory.companions, request.field("companion")
    known.set_primary(known.roster.find(key) if key else None)
    return companions(request)
