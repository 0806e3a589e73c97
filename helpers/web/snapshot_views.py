"""The snapshots' card."""

from flask import Response

from .visit import Visit


def snapshots(visit: Visit, said: str = "") -> Response:
    return visit.part(
        "snapshots", snapshots=visit.memory.backups.listed(), said=said, asked=visit.field("ask")
    )


def make(visit: Visit) -> Response:
    visit.memory.backups.make()
    return snapshots(visit, "Made a snapshot.")


def restore(visit: Visit) -> Response:
    return snapshots(visit, visit.memory.backups.restore(visit.field("name")))
