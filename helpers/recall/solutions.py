"""Chooses the solutions for an error, and for a request that quotes an error or describes its symptom."""

import re
import sqlite3
from collections.abc import Callable, Iterable, Sequence

from ..base import cues
from ..base.data import get_number, get_text
from ..base.error_lines import KnownError, Output, known, quoted_in
from ..base.model import LESSON, SOLUTION, Entry, Item
from ..base.prompts import phrase
from ..base.step import origin
from ..store import queries
from ..store.scope import View
from .message_ranking import Hit
from .query import SAID
from .render import Group, Line

SAME_ERROR = "has the same error"
_MOST = 2
# The cover or the closeness that a description needs, tuned with benchmarks/solutions.py.
_COMPLAINT, _OTHER_REQUEST = (0.72, 0.5), (1.1, 0.6)
# A second solution needs this share of the best one's score.
_TAIL = 0.8
_LONGEST_ASKING = 1_000
# A short request may quote a part of an error. A longer one has pasted all of it.
_LONGEST_RETELLING = 150
# In a sentence, a quoted error ends with a quotation mark.
_QUOTE_END = re.compile(r"`|(?<=['\"”])[ ,.]")


def every(db: sqlite3.Connection, view: View) -> list[Entry]:
    """Return the lessons in view that solve an error, the latest first."""
    return [each for each in queries.select(db, view, kind=LESSON, order="latest") if get_text(each, "error")]


def for_errors(among: Iterable[Entry], output: Output, project: str) -> list[Entry]:
    """Return the best solutions of the errors in an output. Another project's counts only if it is alone."""
    found = [each for each in among if known(each).is_in(output)]
    own = [each for each in found if each.scope.project in ("", project)]
    return sorted(own or found[:1], key=lambda each: (get_number(each, "failures"), not each.scope.project))[
        :_MOST
    ]


def for_request(
    db: sqlite3.Connection, view: View, text: str, hits: Sequence[Hit], in_prompt: Callable[[Entry], bool]
) -> tuple[Sequence[Group], list[Hit]]:
    """Return the lines of a request's solutions, and the other hits, less the complaints that these ended."""
    project, start, quoted = view.scope.project, text[:_LONGEST_ASKING], quoted_in(text)
    if not ((near := [hit for hit in hits if hit.entry.drawn == SOLUTION]) or quoted or "\n" in text):
        return (), list(hits)
    is_complaint = cues.has("trouble", start)
    among = every(db, view) if quoted or (is_complaint and "\n" in text) else [hit.entry for hit in near]
    output = Output("\n".join([*_QUOTE_END.split(start), *quoted, text]) if among else "")
    chosen, reason = for_errors(among, output, project), SAME_ERROR
    if not (chosen or (quoted and (len(text) > _LONGEST_RETELLING or text.count("\n") > 1))):
        chosen, reason = _described(near, hits, quoted, is_complaint), "solves what is described"
    heading = phrase("work.solutions")
    groups = [[Line(item(each, project, reason), heading)] for each in chosen if not in_prompt(each)]
    ended = {key for each in chosen for key in (each.key, *(() if cues.has(SAID, start) else each.sources))}
    return groups, [hit for hit in hits if hit.entry.drawn != SOLUTION and hit.entry.key not in ended]


def item(entry: Entry, project: str, reason: str) -> Item:
    """Return a solution as the model reads it. Another project's has no id, as that names another here."""
    is_own = entry.scope.project in ("", project)
    marks = [origin(entry) if entry.drawn else LESSON]
    marks += [] if is_own else [phrase("work.foreign_lesson", project=entry.scope.project)]
    marks += [phrase("work.unhelpful", count=int(count))] if (count := get_number(entry, "failures")) else []
    return Item(entry, f"[{get_text(entry, 'id')}] " * is_own + f"({'; '.join(marks)}) {entry.text}", reason)


def _described(
    near: Sequence[Hit], hits: Sequence[Hit], quoted: Sequence[str], is_complaint: bool
) -> list[Entry]:
    """Return the solutions that fit by their words. A quoted error must be a part of theirs."""
    parts = [KnownError(each) for each in quoted] if near else []
    cover, closeness = _COMPLAINT if is_complaint else _OTHER_REQUEST
    # The user may complain in the words that they used the first time.
    said = {hit.entry.key for hit in hits if is_complaint and hit.cover >= _OTHER_REQUEST[0]}
    fitting = [
        hit
        for hit in near
        if (hit.cover >= cover or hit.closeness >= closeness or not said.isdisjoint(hit.entry.sources))
        and all(part.is_in(get_text(hit.entry, "error") or hit.entry.text) for part in parts)
    ]
    return [hit.entry for hit in fitting[:_MOST] if hit.score >= _TAIL * fitting[0].score]
