"""Takes what was edited in a page into the store."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ..base.data import with_data
from ..base.handoff import CLOSED_STATUSES
from ..base.model import HANDOFF, LESSON, NOTE, Row
from ..base.text import digest, one_line
from ..entries import editing
from ..entries.transaction import Transaction
from ..notes.editor import dated_anew
from ..store import state
from ..work import lessons
from . import pages
from .front_matter import Page
from .pages import TEXT, stamp

_MOST_STAMPS = 50


@dataclass(frozen=True, slots=True)
class Merge:
    """An entry after a page's edits were taken in."""

    row: Row
    #: The page's edits to what the store has changed too, redacted. They were not taken.
    conflicts: Mapping[str, str]


def merge(tx: Transaction, row: Row, page: Page) -> Merge:
    """Store the page's edits, except those to values that the store has changed too."""
    entry, stored = row.entry, pages.values_of(row)
    edits, base = pages.edits_in(page, entry.kind), pages.base_of(page, entry.kind)
    if TEXT in edits:
        text = editing.checked(tx.caller, entry, edits[TEXT])
        edits[TEXT] = one_line(text) if entry.kind == LESSON else text
    edits = {name: value for name, value in edits.items() if stamp(value) != stamp(stored[name])}
    # An editor that saves twice without reloading repeats a revision that only its own edits have outdated.
    stamps_key = f"vault:{digest(entry.key)}"
    stamps: list[str] = state.get(tx.db, stamps_key) or []
    stamps = stamps if stamps[-1:] == [stamp(entry.text)] else [stamp(entry.text)]
    taken = {
        name: value
        for name, value in edits.items()
        if base.get(name) in (stamps if name == TEXT else [stamp(stored[name])])
    }
    if taken:
        row = tx.rewrite(row, _edited(row, taken, tx.now))
    if TEXT in taken:
        state.put(tx.db, stamps_key, [*stamps[:1], *stamps[1:][-_MOST_STAMPS:], stamp(row.entry.text)])
    return Merge(row, {name: value for name, value in edits.items() if name not in taken})


def _edited(row: Row, edits: Mapping[str, str], now: float) -> Row:
    entry, archived = replace(row.entry, text=edits.get(TEXT, row.entry.text)), row.archived
    values = {name: value == "true" if name == "pinned" else value for name, value in edits.items()}
    entry = with_data(entry, **{name: value for name, value in values.items() if name != TEXT})
    if entry.kind == NOTE:
        entry = dated_anew(row.entry, entry, now)
    elif entry.kind == LESSON:
        # A person's edit confirms a lesson, and a pinned one always loads.
        entry = lessons.confirmed(entry, now)
        archived = archived and not values.get("pinned")
    elif entry.kind == HANDOFF:
        entry = replace(
            with_data(entry, fixed=True) if "phase" in edits else entry, time=max(now, entry.time)
        )
        archived = edits["status"] in CLOSED_STATUSES if "status" in edits else archived
    return Row(entry, archived)
