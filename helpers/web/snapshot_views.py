"""The snapshots' card."""

from flask import Response

from .visit import Visit


def snapshots(visit: Visit, said: str = "") -> Response:
    backups, asked = visit.memory.backups, visit.field("ask")
    preview = backups.preview(asked) if asked else None
    return visit.part("snapshots", snapshots=backups.listed(), said=said, asked=asked, preview=preview)


def make(visit: Visit) -> Response:
    visit.memory.backups.make()
    return snapshots(visit, "Made a snapshot.")


def restore(visit: Visit) -> Response:
    return snapshots(visit, visit.memory.backups.restore(visit.field("name")))
