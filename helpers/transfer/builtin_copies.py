"""Finds what Agent Zero's built-in memory holds of something forgotten, and queues its deletion.

Any process can read its files. Only the running host may change them, as it keeps them loaded.
"""

import sqlite3
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import BadInput
from ..base.model import MESSAGE, NOTE, OWNER, USER, Entry, Scope
from ..entries import mentions
from ..store import state
from ..store.scope import View
from .formats import builtin

_QUEUED = "builtin-deletion:"


@dataclass(frozen=True, slots=True)
class Copy:
    """One memory in Agent Zero's built-in memory."""

    #: The host's name for the index, such as `default` or `projects/shop`.
    index: str
    id: str
    text: str

    @property
    def says_more(self) -> bool:
        """Return whether it holds several statements. It can only go whole, so it then needs a preview."""
        return len(mentions.pieces(self.text)) > 1


def find(
    usr: Path | None, is_wanted: Callable[[Scope], bool], test: Callable[[str], bool]
) -> tuple[list[Copy], list[str]]:
    """Return the memories that pass the test, and a warning for each index that could not be read."""
    found, warnings = [], []
    for path, project in (builtin.indexes(usr) if usr else {}).items():
        if not is_wanted(Scope(OWNER, project)):
            continue
        index = f"projects/{project}" if project else path.parent.name
        try:
            with path.open("rb") as file:
                found += [Copy(index, name, text) for name, text in builtin.texts(file).items() if test(text)]
        except (BadInput, OSError):
            warnings.append(
                f"Agent Zero's built-in memory “{index}” could not be read, and may hold this too. "
                "Try again, or search it under Memory, in the menu at the top of the sidebar."
            )
    return found, warnings


def retelling(statements: Iterable[str]) -> Callable[[str], bool]:
    """Return a test for the memories that retell one of these statements."""
    known = [(each, mentions.key_terms(each)) for each in statements]

    def retells(text: str) -> bool:
        held = mentions.key_terms(text)
        near = [each for each, own in known if own and own <= held]
        return any(mentions.restates(each, piece) for each in near for piece in mentions.pieces(text))

    return retells


def queue_retellings(db: sqlite3.Connection, usr: Path | None, view: View, gone: Iterable[Entry]) -> None:
    """Queue the retellings of what another machine has forgotten. A longer message may only have been cut."""
    statements = [
        entry.text
        for entry in gone
        if entry.scope.person == OWNER
        and (
            entry.kind == NOTE
            or ((entry.kind, entry.role) == (MESSAGE, USER) and len(mentions.pieces(entry.text)) == 1)
        )
    ]
    copies, _ = find(usr if statements else None, view.allows, retelling(statements))
    queue(db, (copy for copy in copies if not copy.says_more))


def queue(db: sqlite3.Connection, copies: Iterable[Copy]) -> None:
    for copy in copies:
        state.put(db, f"{_QUEUED}{copy.index} {copy.id} ", [copy.index, copy.id])


def queued(db: sqlite3.Connection) -> dict[str, list[str]]:
    """Return the ids that wait, by index."""
    found: dict[str, list[str]] = {}
    for index, name in state.under(db, _QUEUED):
        found.setdefault(index, []).append(name)
    return found


def unqueue(db: sqlite3.Connection, index: str, ids: Iterable[str]) -> None:
    """Take ids out of the queue, as they are gone from the index."""
    for name in ids:
        state.drop(db, f"{_QUEUED}{index} {name} ")
