"""Keeps the corrections that wait for the user. An agent or a model proposes one, and the user settles it.

A correction is an ordinary note whose data names, under `corrects`, the note that it would replace.
It waits for as long as both are live. A rule from a file such as AGENTS.md waits too, and replaces nothing.
"""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..base.data import get_text, with_data, without_data
from ..base.errors import BadInput
from ..base.model import AUTHOR, NOTE, RULE, SOURCES, Entry
from ..base.text import clip, day
from ..entries import editing, rewording
from ..store import entries, queries
from ..store.scope import View
from . import notes
from .about import author_of
from .note import EVENT, QUOTE, TASK, Note
from .notes import BY_AGENT, CORRECTS


@dataclass(frozen=True, slots=True)
class Correction:
    """A note that would replace an older one, once the user accepts it."""

    note: Entry
    old: Entry

    def __str__(self) -> str:
        by = f"{author_of(self.note)}, {day(self.note.time)}"
        return f"“{clip(self.note.text, 300)}” ({by}) in place of “{clip(self.old.text, 300)}”"


@dataclass(frozen=True, slots=True)
class WaitingRule:
    """A rule from an agent's file that becomes the user's once they accept it."""

    note: Entry
    old: None = None

    def __str__(self) -> str:
        where = self.note.scope.project or "every project"
        return f"“{clip(self.note.text, 800)}” ({author_of(self.note)}) as your rule in {where}"


Waiting = Correction | WaitingRule


def for_the_user(db: sqlite3.Connection, view: View) -> list[Waiting]:
    """Return all that the user is asked about: the corrections, and then the rules from files."""
    rules = queries.select(db, view, rules=True)
    return [*waiting(db, view), *(WaitingRule(rule) for rule in rules if notes.file_of(rule))]


def waiting(db: sqlite3.Connection, view: View) -> list[Correction]:
    """Return the corrections that wait, the oldest first."""
    return [
        Correction(note, old)
        for note in queries.select(db, view, kind=NOTE, link=(CORRECTS, None))
        for old in queries.select(db, view, key=get_text(note, CORRECTS))
        if old.key != note.key
    ]


def beside(every: Sequence[Correction], entry: Entry) -> list[Entry]:
    """Return what must be read with an entry: the note that it corrects, or its latest correction.

    A message stands for the note that was made of it.
    """
    olds = [each.old for each in every if each.note.key == entry.key]
    return olds or [each.note for each in every if entry.key in (each.old.key, *each.old.sources)][-1:]


def settle(db: sqlite3.Connection, view: View, key: str, *, accept: bool) -> Waiting:
    """Make a note that waits the user's own, in the old one's place if there is one, or else archive it."""
    every = for_the_user(db, view)
    if (found := next((each for each in every if each.note.key == key), None)) is None:
        raise BadInput("Nothing was changed: no correction with that id waits for you.")
    note, old = found.note, found.old
    if not accept:
        editing.archive(db, note)
        return found
    if old and note.data.get(notes.ENDS):
        editing.archive(db, note)
        editing.archive(db, old, ended=day(note.time))
        return found
    own = without_data(note, CORRECTS, BY_AGENT, AUTHOR, SOURCES, QUOTE)
    if old is None:
        editing.update(db, note, own)
        return found
    data = {**Note.of(old, "subject", "names", "always").data, **own.data}
    if QUOTE not in note.data:
        # The agent gives only words, so the old note's fields follow those as in an edit.
        fields = Note.of(old, "on", "until", "value", "unit", "labels", "per").data
        data = {**rewording.with_new_fields(old, replace(own, data=fields | data)).data}
    # The user has seen the words and not the type. It is the old note's, unless a task has become a fact.
    if notes.is_agents(note) or notes.type_of(old) not in (TASK, EVENT):
        data["type"] = "fact" if notes.type_of(old) == RULE and not notes.is_rule(old) else notes.type_of(old)
    data |= {"pinned": True} if notes.is_pinned(old) else {}
    editing.update(db, note, accepted := replace(note, data=data))
    editing.supersede(db, view, old, accepted)
    for rival in (each.note for each in every if each.old and each.old.key == old.key and each is not found):
        entries.set_data(db, rival.key, with_data(rival, **{CORRECTS: note.key}).data)
    return found
