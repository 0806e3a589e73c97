"""Finds the lessons that an answer cites, which is more than listing them, and counts their uses."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from ..base.errors import BadInput
from ..base.patterns import lazy
from ..entries.lesson_ids import usual_id
from ..entries.transaction import Transaction
from . import lessons
from .lesson_rating import Lesson, gist
from .typed_lines import unquoted

_CITATION = lazy(r"\[([LS][0-9]{3,9}(?:, ?[LS][0-9]{3,9})*)\]")
_OPENING = lazy(r"[\s>|*_`#•+-]*(?:[0-9]+[.)][\s*_`]*)?\[[LS][0-9]")
_SHOWN = lazy(r"^- \[([LS][0-9]{3,9})\]", re.MULTILINE)
_ASKS_FOR_THEM = lazy(
    r"(?i)\b(?:list|show|print|repeat|summari[sz]e|tell me|what|which|how many)\b"
    r"(?:(?!\b(?:appl|us|follow))[^.?!\n]){0,40}\blessons\b"
)
_LONGEST_LINE = 2_000
_MOST_LINES = 100
# More ids than this on one line are an enumeration.
_MOST_IN_A_LINE = 4
_REPEATED = 0.8
_FEW_WORDS = 3


def shown_in(block: str) -> list[str]:
    """Return the ids of the lessons that a briefing or a tool's result lists."""
    return _SHOWN.findall(block)


def may_cite(answer: str) -> bool:
    return _CITATION.search(answer) is not None


def citing_lines(answer: str, question: str) -> list[str]:
    """Return the lines of an answer that name a lesson, unless the question asked what the lessons are."""
    if not may_cite(answer) or _ASKS_FOR_THEM.search(question[:_LONGEST_LINE]):
        return []
    return [line for line in unquoted(answer) if _CITATION.search(line)][:_MOST_LINES]


def count(tx: Transaction, lines: Sequence[str], shown: set[str], turn: str) -> list[tuple[str, Lesson]]:
    """Count a use of each shown lesson that the lines cite. Return the promoted ones, with their old ids."""
    known: dict[str, Lesson] = {}
    for name in {name for line in lines for name in _named(line)}:
        with suppress(BadInput):
            lesson = lessons.cited(tx, name, shown)
            if not shown.isdisjoint((name, lesson.id, lesson.entry.key)):
                known[name] = lesson
    # Each is read again, as an old and a new id may name one lesson.
    cited = (lessons.find(tx, known[name].entry.key) for name in sorted(_applied(lines, known)))
    return [(old.id, new) for old in cited if (new := lessons.use(tx, old, turn)).id != old.id]


def _named(line: str) -> list[str]:
    ids = (usual_id(name) for group in _CITATION.findall(line) for name in group.split(","))
    return list(dict.fromkeys(ids))


def _applied(lines: Iterable[str], known: Mapping[str, Lesson]) -> set[str]:
    """Return the ids, of those that are known, that the lines cite."""
    cited: set[str] = set()
    repeated: set[str] = set()
    listed = 0
    for line in lines:
        names = _named(line)
        if len(names) > _MOST_IN_A_LINE or "★" in line or "☆" in line:
            continue
        said = set(gist(_CITATION.sub(" ", line)[:_LONGEST_LINE]))
        for name in filter(known.__contains__, names):
            lesson = known[name]
            heading = set(gist(lesson.title or lesson.text))
            if not _OPENING.match(line) or len(heading & said) < _REPEATED * len(heading):
                cited.add(name)
                continue
            listed += 1
            if len(said - set(gist(f"{lesson.category} {lesson.text}"))) > _FEW_WORDS:
                repeated.add(name)
    # One line that repeats a lesson and goes on to say more applies it. Several such lines are a list.
    return cited | (repeated if listed == 1 else set())
