"""Finds notes by their wording."""

import sqlite3
from collections.abc import Callable

from ..base.model import NOTE, Entry
from . import queries
from .note_index import wording_term
from .scope import View


def worded(db: sqlite3.Connection, view: View, text: str) -> list[Entry]:
    """Return the live notes that differ from the text only in case and punctuation, the latest first."""
    rows = db.execute(
        "SELECT key FROM note_terms CROSS JOIN note_cards USING (passage) WHERE term = ?",
        (wording_term(text),),
    )
    return queries.select(db, view, key=[key for (key,) in rows], order="latest")


def passing(
    db: sqlite3.Connection, view: View, test: Callable[[str], bool], *, archived: bool
) -> list[Entry]:
    """Return the live or the archived notes whose text passes a test, the latest first."""
    index, state = ("archived_entries", "archived") if archived else ("notes_by_subject", "NOT archived")
    rows = db.execute(
        f"SELECT key, text FROM entries AS e INDEXED BY {index}"
        f" WHERE {view.sql} AND kind = '{NOTE}' AND {state}",
        view.parameters,
    )
    keys = [key for key, text in rows if test(text)]
    return queries.select(db, view, key=keys, archived=archived, order="latest")
