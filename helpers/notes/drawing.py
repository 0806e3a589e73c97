"""Checks the solutions and findings that a model has drawn from steps, and stores them as lessons."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..base import kinds
from ..base.coerce import to_list, to_text
from ..base.data import get_number, get_text, with_data
from ..base.model import ASSISTANT, COMPANION, DRAWN, FINDING, LESSON, SOLUTION, SOURCES, Entry, Row
from ..base.step import FOUND_IN, Step
from ..base.text import clip, day, digest, one_line
from ..entries import lesson_ids
from ..entries.mentions import key_terms
from ..entries.transaction import Transaction
from ..store import forgotten, queries
from ..store.scope import View
from . import changes, notes
from .applying import KEY_LENGTH, Applied
from .batches import Batch
from .changes import Citation, Clean, Given
from .grounding import Grounds, is_retry
from .note import Note
from .steps import Turn

#: What a write-up did to a lesson.
LEARN, REVISE, RETIRE = DID = ("learn", "revise", "retire")
#: A solution that has failed so often in a row is shown to the next write-up, which may retire it.
DOUBTED = 2
_MOST_KNOWN = 12
_SHORTEST_ERROR, _LONGEST_ERROR = 8, 300
# The parts of a solution's text: how each is written, and its most characters.
_PARTS = {
    "symptom": ("{} -", 180),
    "cause": ("Cause: {}.", 200),
    "fix": ("Fixed by: {}.", 330),
    "tried": ("Did not help: {}.", 150),
    "where": ("Where: {}.", 80),
}


@dataclass(frozen=True, slots=True)
class Drawn:
    """A checked change: a new lesson, one in the place of `old`, or the end of `old`."""

    turn: Turn
    new: Entry | None
    old: Entry | None = None


def with_lessons(db: sqlite3.Connection, view: View, batch: Batch) -> Batch:
    """Return the batch with the solutions that keep failing, and the drawn lessons nearest to its steps."""
    if not batch.steps:
        return batch
    projects = {"", *(stretch.scope.project for stretch in batch.read)}
    seen = key_terms(" ".join(f"{step.command} {step.output}" for _, step in batch.steps.values()))

    def nearness(lesson: Entry) -> tuple[bool, float, str]:
        own = key_terms(get_text(lesson, "error") or lesson.text)
        return _is_doubted(lesson), len(own & seen) / (len(own) + 1), lesson.text

    every = (each for each in queries.select(db, view, kind=LESSON, project=projects) if each.drawn)
    nearest = sorted(every, key=nearness, reverse=True)[:_MOST_KNOWN]
    return replace(batch, lessons={f"K{at}": each for at, each in enumerate(nearest, 1)})


def checked(batch: Batch, answer: Given, clean: Clean) -> tuple[list[Drawn], int]:
    """Return the changes to lessons that pass the checks, and how many do not."""
    given, grounds = changes.objects(answer.get("lessons")) if batch.steps else [], Grounds(batch)
    passed = [found for each in given if (found := _checked(batch, grounds, each, clean))]
    return passed, len(given) - len(passed)


def apply(tx: Transaction, drawn: Drawn) -> Iterator[Applied]:
    """Store one change. The transaction's caller made the turn's request."""
    new, source = drawn.new, Citation(drawn.turn.messages[0], "")
    # Its rating may have changed during the call, or the user may have made it theirs.
    rows = tx.select(LESSON, key=drawn.old.key, archived=False) if drawn.old else []
    old = next((row.entry for row in rows if row.entry.drawn), None)
    if new is None:
        yield from _retire(tx, old, source)
        return
    is_local = tx.caller.scope.isolated or FOUND_IN not in new.data or (old and old.scope.project)
    project = tx.project if is_local else ""
    new = replace(new, scope=replace(tx.caller.scope, project=project))
    known = (notes.wording(row.entry.text) for row in tx.select(LESSON, project=(tx.project, "")))
    if notes.wording(new.text) in known or forgotten.has_any(tx.db, [new.key, forgotten.content_mark(new)]):
        return
    if old is None or old.scope.project != project:
        if tx.add(new := with_data(new, id=lesson_ids.next_id(tx, project))):
            yield Applied(LEARN, source, new)
            yield from _retire(tx, old, source)
    elif old.time <= new.time:
        kept = {name: old.data[name] for name in ("id", "uses", "velocity", "used") if name in old.data}
        new = with_data(
            replace(new, key=old.key), **kept, sources=[*dict.fromkeys(new.sources + old.sources)]
        )
        yield Applied(REVISE, source, tx.rewrite(Row(old), Row(new)).entry, old)


def _retire(tx: Transaction, old: Entry | None, source: Citation) -> Iterator[Applied]:
    if old and _is_doubted(old):
        tx.rewrite(Row(old), Row(with_data(old, ended=day(tx.now)), archived=True))
        yield Applied(RETIRE, source, None, old)


def _checked(batch: Batch, grounds: Grounds, given: Given, clean: Clean) -> Drawn | None:
    do, old = str(given.get("do")).strip().lower(), batch.lessons.get(str(given.get("lesson")).upper())
    if do == RETIRE:
        return Drawn(batch.steps[1][0], None, old) if old and _is_doubted(old) else None
    at = changes.cited_number(given.get("step"))
    if do not in (SOLUTION, FINDING) or at not in batch.steps:
        return None
    turn, step = batch.steps[at]
    request, turns = turn.messages[0], [turn]
    fields = {name: one_line(clean(request, to_text(value))) for name, value in given.items()}
    data: dict[str, object] = {DRAWN: do, "category": "gotcha" if do == SOLUTION else "pattern"}
    if do == FINDING:
        text = clip(fields.get("text", ""), kinds.of(LESSON).longest)
        text *= not step.failed and any(map(str.isalnum, text)) and grounds.allows_finding(text)
    else:
        error = fields.get("error", "")[:_LONGEST_ERROR].partition("…")[0].strip()
        if not (turns := _proof(batch, at, error, given)):
            return None
        text = _solution(grounds, fields, error)
        varies = [each for each in map(to_text, to_list(given.get("varies"))) if each and each in error][:3]
        data |= {name: value for name, value in (("error", error), ("varies", varies)) if value}
        data |= {FOUND_IN: request.scope.project} if given.get("general") is True else {}
    if not text:
        return None
    cues = Note.from_data({"cues": given.get("cues")}).cues
    data["cues"] = clean(request, " ".join(cues)).split()
    data[SOURCES] = list(dict.fromkeys(message.key for each in turns for message in each.messages))
    data |= {COMPANION: request.companion} if request.companion else {}
    key = digest(DRAWN, LESSON, request.key, notes.wording(text), length=KEY_LENGTH)
    new = Entry(key, LESSON, text, request.time, request.scope, ASSISTANT, "", request.session, "", data)
    return Drawn(turn, new, old if old and old.drawn == do else None)


def _proof(batch: Batch, at: int, error: str, given: Given) -> list[Turn]:
    """Return the turns that show the failure of step `at` and its fix. There are none if they do not."""
    turn, failing = batch.steps[at]
    later = {n: pair for n, pair in batch.steps.items() if n > at and pair[1].chat == failing.chat}
    fixed_at = changes.cited_number(given.get("fixed_by"))

    def has_it(step: Step) -> bool:
        return error in one_line(step.output) if error else bool(step.failed and is_retry(failing, step))

    is_named = len(error) >= _SHORTEST_ERROR and any(error in each for each in failing.output.splitlines())
    is_fixed = fixed_at in later and not later[fixed_at][1].failed
    if failing.failed is False or (error and not is_named) or not is_fixed:
        return []
    # It counts only what follows the last time that the error came back.
    last = max([at, *(n for n, (_, step) in later.items() if step.failed is not False and has_it(step))])
    after = (pair for n, pair in later.items() if n > last and n >= fixed_at)
    for worked, step in after:
        if not step.failed and any(is_retry(each, step) for each in (failing, batch.steps[last][1])):
            return [turn, later[fixed_at][0], worked]
    said = changes.citation(batch.said, given)
    fixed = later[fixed_at][0]
    if said and fixed_at > last and said.message.scope == fixed.messages[0].scope:
        return [turn, fixed, Turn([said.message], ())] if said.message.time > fixed.messages[0].time else []
    return []


def _solution(grounds: Grounds, fields: dict[str, str], error: str) -> str:
    """Return a solution's text without the parts that fail the checks. It needs its symptom and its fix."""
    parts = {
        name: form.format(text)
        for name, (form, length) in _PARTS.items()
        if (text := clip(fields.get(name, ""), length).rstrip("."))
        and grounds.allows_lesson(fields[name], error if name != "fix" else "")
    }
    return " ".join(parts.values()) if {"symptom", "fix"} <= parts.keys() else ""


def _is_doubted(lesson: Entry) -> bool:
    return get_number(lesson, "failures") >= DOUBTED
