"""Finds the messages that have outlived `retention_days`, and whether they may go unasked."""

import sqlite3
from dataclasses import dataclass
from functools import partial

from ..base.model import DAY, MESSAGE
from ..base.text import counted
from ..settings.source import SettingsSource
from ..store import queries

# Day by day, messages expire within days of being due. A clock that jumps, or a mistyped period, makes them
# long overdue at once. These are the days by which one message may be so, and by which many may.
_ONE_OVERDUE = 180
_MANY_OVERDUE = 14
_MANY = 50


@dataclass(frozen=True, slots=True)
class Expired:
    """The messages that have outlived their retention, and whether the user must agree before they go."""

    keys: list[str]
    is_unusual: bool

    @property
    def warning(self) -> str:
        return (
            f"{counted(len(self.keys), 'message')} would expire at once, some long overdue, so none does. "
            "Check this machine's date and retention_days. If both are right, /forget expired, or "
            "forget --expired, lets them go."
            if self.is_unusual
            else ""
        )


def due(db: sqlite3.Connection, source: SettingsSource, now: float) -> Expired:
    # Whole days, so that this changes the briefings of open chats at most once a day.
    today = now // DAY * DAY
    keys: list[str] = []
    is_unusual, late = False, 0
    for project, profile in {(scope.project, scope.profile) for scope in queries.scopes(db)}:
        if days := source.get(project, profile).retention_days:
            where: queries.Filter = {"kind": MESSAGE, "project": project, "profile": profile}
            where["archived"] = None
            limits = (today - (days + overdue) * DAY for overdue in (0, _MANY_OVERDUE, _ONE_OVERDUE))
            older = partial(queries.keys, db, queries.EVERYTHING, **where)
            found, many, one = (older(before=limit) for limit in limits)
            keys, late, is_unusual = keys + found, late + len(many), is_unusual or bool(one)
    return Expired(keys, is_unusual or (late > 0 and len(keys) > _MANY))
