"""What leads a briefing: the goals and notes of the companion that reads it, and of the primary one."""

import sqlite3

from ..base.model import NOTE, RULE, TURN
from ..base.prompts import phrase
from ..entries import outlines
from ..recall.briefing import chat_line
from ..recall.sections import Section, dated
from ..store import entries
from ..store.scope import View
from .role import Companion

_MOST_NOTES = 200
_CHATS = 3
_TURNS_READ = 300


def own(db: sqlite3.Connection, view: View, companion: Companion) -> list[Section]:
    turns = entries.of_companion(db, view, TURN, companion.key, _TURNS_READ)
    chats = outlines.of_chats(db, view, (turn.scope.chat for turn in turns), _CHATS)
    latest = Section(phrase("companion.chats"), 0.1, [chat_line(chat) for chat in chats])
    return [*_notes(db, view, companion, "", 0.3), latest]


def primary(db: sqlite3.Connection, view: View, companion: Companion) -> list[Section]:
    return _notes(db, view, companion, "primary_", 0.2)


def _notes(
    db: sqlite3.Connection, view: View, companion: Companion, whose: str, share: float
) -> list[Section]:
    def section(name: str, condition: str, firm: int) -> Section:
        notes = entries.of_companion(db, view, NOTE, companion.key, _MOST_NOTES, condition)
        notes.sort(key=lambda note: note.data.get("pinned") is not True)
        heading = phrase(f"companion.{whose}{name}", name=companion.name)
        return Section(heading, share, [dated(note, note.text) for note in notes], firm)

    kind = "json_extract(nullif(e.data, ''), '$.type')"
    others = f"coalesce({kind}, '') NOT IN ('goal', '{RULE}')"
    return [section("goals", f"{kind} IS 'goal'", 1), section("notes", others, 0)]
