"""Keeps the two tables by which notes are found: a card for each live note, and its terms.

A request reads only the notes that share a term with it. It parses no JSON, and loads nothing first.
"""

import sqlite3
from collections.abc import Callable

from ..base.data import get_text, get_texts
from ..base.model import NOTE, Entry
from ..base.text import digest
from . import queries
from .queries import COLUMNS, from_row
from .scope import View
from .terms import WEAK, every_word, terms

# An imported note can be a whole document, whose start says what it is about.
_LONGEST = 10_000


def wording_term(text: str) -> str:
    """Return the term that texts share if they differ only in case and punctuation. No word gives it."""
    return "=" + digest(*every_word(text), length=16)


def add(db: sqlite3.Connection, passage: int, note: Entry) -> None:
    """Index a note under the id of its first passage."""
    scope, subject, labels = note.scope, get_text(note, "subject").strip(), get_texts(note, "labels")
    cues = set(terms(note.cues))
    db.execute(
        "INSERT INTO note_cards VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            *(passage, note.key, scope.person, scope.project, scope.isolated),
            *(subject.casefold(), get_text(note, "type"), "\n".join(labels), bool(cues)),
        ),
    )
    # Each term of a name has its share of that name, so the shares of a whole name add up to 1.
    spelt = (set(terms(name)) - WEAK for name in (subject, *get_texts(note, "names")) if subject)
    shares = {term: 1 / len(name) for name in sorted(spelt, key=len, reverse=True) for term in name}
    db.executemany(
        "INSERT INTO note_terms VALUES (?, ?, ?, ?)",
        (
            (term, passage, term in cues, shares.get(term, 0))
            for term in cues.union(terms(note.text[:_LONGEST]), [wording_term(note.text)])
        ),
    )


def rebuild(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM note_cards")
    db.execute("DELETE FROM note_terms")
    rows = db.execute(
        f"SELECT p.id AS passage, {COLUMNS} FROM entries AS e INDEXED BY notes_by_subject"
        f" CROSS JOIN passages AS p ON p.entry = e.id AND p.part = 0 WHERE e.kind = '{NOTE}'"
    )
    for row in rows.fetchall():
        add(db, row["passage"], from_row(row))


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
