"""Lists the changes to the notes, undoes one, and restores a note that was replaced or ended."""

import heapq
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..base.data import get_text, without_data
from ..base.errors import BadInput
from ..base.model import LESSON, NOTE, OUTDATED_BY, OUTDATED_SPANS, REPLACED_BY, SAVED, USER, Entry, Row
from ..base.step import origin
from ..base.text import clip, day, one_line
from ..entries import editing
from ..entries.transaction import Transaction
from ..intake import intake
from ..store import entries, queries
from ..store.scope import View
from . import notes
from .note import ENDED, QUOTE, Note, field_of

UNDO, RESTORE, ACCEPT, REJECT = ACTIONS = ("undo", "restore", "accept", "reject")
_READ_AT_ONCE = 100


@dataclass(frozen=True, slots=True)
class NoteChange:
    """One thing that happened to a note, as the user is told of it."""

    label: str
    note: Entry
    #: Which of the ACTIONS the user can take on the note.
    actions: tuple[str, ...]
    #: The user's words that it was done for.
    quote: str = ""
    #: The note whose place it takes.
    old: Entry | None = None

    @classmethod
    def made(cls, note: Entry, olds: Sequence[Entry] = ()) -> "NoteChange":
        label = "New rule" if notes.is_rule(note) else "Updated" if olds else "Noted"
        return cls(label, note, (UNDO,), get_text(note, QUOTE), next(iter(olds), None))

    @property
    def headline(self) -> str:
        return f"{self.label}: {clip(self.note.text, 300)}"

    @property
    def details(self) -> str:
        parts = [f"In place of “{clip(self.old.text, 200)}”"] if self.old else []
        parts += [f"A {origin(self.note)}"] if self.note.drawn else []
        is_new = notes.wording(self.quote) not in ("", notes.wording(self.note.text))
        return " · ".join([*parts, *([f"You said “{clip(self.quote, 200)}”"] if is_new else [])])

    def __str__(self) -> str:
        return f"{self.headline} ({day(self.note.time)}; {self.note.key}) {self.details}".strip()


def changes(db: sqlite3.Connection, view: View) -> Iterator[NoteChange]:
    """Yield what memory noted by itself, and every replaced or ended note, the latest first."""

    def date(change: NoteChange) -> str:
        return get_text(change.note, ENDED) or day(change.note.time)

    past = list(filter(is_history, queries.select(db, view, kind=NOTE, archived=True, order="latest")))
    olds = defaultdict(list)
    for old in past:
        olds[get_text(old, REPLACED_BY)].append(old)
    # A page shows only the first few of the current notes, so they are read as they are needed.
    keys = queries.keys(db, view, kind=NOTE, order="latest")
    made = (
        NoteChange.made(new, olds[new.key])
        for at in range(0, len(keys), _READ_AT_ONCE)
        for new in queries.select(db, view, key=keys[at : at + _READ_AT_ONCE], order="latest")
        if (new.author != SAVED or olds[new.key]) and not get_text(new, notes.CORRECTS)
    )
    gone = (NoteChange("Ended" if field_of(old, ENDED) else "Replaced", old, (RESTORE,)) for old in past)
    return heapq.merge(made, sorted(gone, key=date, reverse=True), key=date, reverse=True)


def is_history(archived: Entry) -> bool:
    """Return whether it once was a current note. A write-up also archives bare quotes that were overtaken."""
    note = Note.of(archived)
    is_bare = archived.text == one_line(note.quote) and not (note.cues or note.subject)
    return bool(note.replaced_by or note.ended) and not is_bare


def replaced_by(db: sqlite3.Connection, view: View, key: str) -> list[Entry]:
    olds = queries.select(db, view, kind=NOTE, link=(REPLACED_BY, key), archived=True)
    return list(filter(is_history, olds))


def undo(tx: Transaction, key: str) -> list[Entry]:
    """Move a current note into the history, and return the notes that it had replaced, now current again."""
    if not (found := queries.select(tx.db, tx.view, kind=(NOTE, LESSON), key=key)):
        raise BadInput("Nothing was changed: no current note has that id.")
    # A revised lesson has kept its key, and a copy has its earlier words.
    for old in tx.select(LESSON, link=(REPLACED_BY, key), order="last_stored", limit=1):
        if found[0].drawn and old.entry.text != found[0].text:
            data = {**found[0].data, **without_data(old.entry, REPLACED_BY).data}
            return [tx.rewrite(Row(found[0]), Row(replace(found[0], text=old.entry.text, data=data))).entry]
    back = [revive(tx, old) for old in replaced_by(tx.db, tx.view, key)]
    if back:
        editing.supersede(tx.db, tx.view, found[0], back[0])
    else:
        editing.archive(tx.db, found[0], ended=day(tx.now))
    return back


def bring_back(tx: Transaction, key: str) -> Entry:
    """Make an archived note current again, and return it. The note that holds its place is replaced by it."""
    found = queries.select(tx.db, tx.view, kind=(NOTE, LESSON), key=key, archived=True)
    if not found:
        raise BadInput("Nothing was changed: no replaced or ended note has that id.")
    back, seen, successor = revive(tx, found[0]), {key}, Note.of(found[0]).replaced_by
    while successor not in seen and (later := queries.select(tx.db, tx.view, key=successor, archived=None)):
        seen.add(successor)
        if queries.select(tx.db, tx.view, key=successor):
            editing.supersede(tx.db, tx.view, later[0], back)
        successor = Note.of(later[0]).replaced_by
    return back


def revive(tx: Transaction, old: Entry, *, is_sent: bool = True) -> Entry:
    """Make an archived entry current again, and return it. Unless it `is_sent`, it joins the backlog."""
    back = without_data(old, REPLACED_BY, ENDED, "failures")
    route = intake.maker_of(back, tx.source).route(USER) if is_sent else None
    editing.change(tx.db, Row(old, archived=True), Row(back), route)
    # Its old words are true again, also where messages hold them.
    for message in queries.select(tx.db, tx.view, link=(OUTDATED_BY, Note.of(old).replaced_by)):
        entries.set_data(tx.db, message.key, without_data(message, OUTDATED_BY, OUTDATED_SPANS).data)
    return back
