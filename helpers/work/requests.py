"""Changes that come from the host's loop, which must not wait for the store.

Each is first an entry in the spill file, already redacted. Carrying it out and deleting it is one
transaction, so a crash or a locked store delays it, and never loses or doubles it.
"""

import sqlite3
from contextlib import suppress
from dataclasses import dataclass

from ..base.data import names, word
from ..base.errors import BadInput, Problem
from ..base.model import REQUEST, Entry, Row
from ..base.plain import neutralise
from ..base.prompts import phrase
from ..base.text import clip, one_line
from ..entries.transaction import Transaction, drop
from ..store import entries, forgotten, inventory
from . import activity, citations, handoffs, lessons, lines, reports
from .handoff_text import Change
from .lesson_rating import Lesson

#: The text is the typed lines.
TYPED = "typed"
#: The text is the answer's lines that name lessons. Data: shown (ids and keys), and turn.
CITED = "cited"
#: The text is the objective, and on a second line the note. Data: status, and is_new.
GOAL = "goal"


@dataclass(frozen=True, slots=True)
class Report:
    """What came of one line, in words for the user. The model is told the same."""

    text: str
    failed: bool = False
    #: The handoff that this completed.
    completed: str = ""

    @property
    def for_the_model(self) -> str:
        if self.completed:
            return phrase("work.ask_lesson", id=neutralise(self.completed))
        return phrase(
            "work.refused" if self.failed else "work.handled", text=neutralise(clip(self.text, 400))
        )


def waiting(db: sqlite3.Connection) -> list[Entry]:
    """Everyone's, oldest first."""
    return [entries.from_row(row) for row in inventory.of_kind(db, REQUEST)]


def carry_out(tx: Transaction, request: Entry) -> list[Report]:
    drop(tx.db, [Row(request)])
    # The spill file may hand over one record twice.
    forgotten.add(tx.db, [request.key])
    action = word(request, "action")
    if action == CITED:
        return _count(tx, request)
    if action == GOAL:
        return _follow_goal(tx, request)
    return [_obey(tx, line) for line in request.text.split("\n")]


def _obey(tx: Transaction, line: str) -> Report:
    try:
        match lines.parse(line):
            case lines.NewLesson(text, system):
                learned = lessons.add(tx, text, "", system=system, by_agent=False)
                return Report(reports.learned(learned, wanted_everywhere=system))
            case lines.NewHandoff(title, planning):
                return Report(reports.begun(*activity.begin_handoff(tx, Change(title), planning=planning)))
            case lines.Update(name, change):
                old = handoffs.find(tx, name)
                new = handoffs.apply(tx, old, change)
                is_completed = new.status == "done" and not old.archived
                return Report(reports.changed(new), completed=new.id if is_completed else "")
    except Problem as problem:
        return Report(str(problem), failed=True)


def _count(tx: Transaction, request: Entry) -> list[Report]:
    cited, shown = request.text.split("\n"), set(names(request, "shown"))
    known: dict[str, Lesson] = {}
    for name in {name for line in cited for name in citations.named(line)}:
        with suppress(BadInput):
            lesson = lessons.cited(tx, name, shown)
            if not shown.isdisjoint((name, lesson.id, lesson.entry.key)):
                known[name] = lesson
    promoted = []
    for name in sorted(citations.applied(cited, known)):
        # Read again, as an old and a new id may name one lesson.
        before = lessons.find(tx, known[name].entry.key)
        after = lessons.use(tx, before, word(request, "turn"))
        if after.id != before.id:
            promoted.append(Report(reports.promoted(before, after)))
    return promoted


def _follow_goal(tx: Transaction, request: Entry) -> list[Report]:
    objective, _, note = request.text.partition("\n")
    try:
        is_new = request.data.get("is_new") is True
        handoff = handoffs.mirror(tx, objective, word(request, "status"), one_line(note), is_new=is_new)
    except Problem as problem:
        return [Report(str(problem), failed=True)]
    if handoff is None:
        return []
    return [Report(reports.mirrored(handoff), completed=handoff.id if handoff.status == "done" else "")]
