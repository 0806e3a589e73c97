"""A card for each companion."""

from flask import Response

from .visit import Visit


def companions(visit: Visit) -> Response:
    return visit.page("companions", cards=visit.memory.companions.cards(visit.caller))


def choose_primary(visit: Visit) -> Response:
    known, key = visit.memory.companions, visit.field("companion")
    known.set_primary(known.roster.find(key) if key else None)
    return companions(visit)
