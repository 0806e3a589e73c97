"""Gives lessons their ids: L001 in a project, and S001 for everywhere."""

import re

from ..base.data import get_text
from ..base.model import LESSON
from ..base.text import digest
from ..store import queries, state
from .transaction import Transaction

_ID = re.compile(r"\[?([LS])-?0*([0-9]{1,9})\]?", re.IGNORECASE)


def usual_id(text: str) -> str:
    """Return L007 for l7 or [L007], and nothing for what is no lesson's id."""
    found = _ID.fullmatch(text.strip())
    return f"{found[1].upper()}{int(found[2]):03d}" if found else ""


def next_id(tx: Transaction, project: str) -> str:
    """Return a new id. A deleted lesson's number is not given again, as chats may still cite it."""
    counter = f"lessons:{digest(tx.caller.scope.person, project)}"
    ids = queries.column(tx.db, tx.view, "short_id", kind=LESSON, project=project, archived=None)
    promoted = tx.select(LESSON, project="") if project else []
    olds = (get_text(row.entry, "was").partition(" ") for row in promoted)
    ids += [old for old, _, of_project in olds if of_project == project]
    taken = [int(usual[1:]) for usual in map(usual_id, ids) if usual]
    number = 1 + max([state.get(tx.db, counter) or 0, *taken])
    state.put(tx.db, counter, number)
    return f"{'L' if project else 'S'}{number:03d}"
