"""Tells citing a lesson from listing it. Everything here is pure."""

import re
from collections.abc import Iterable, Mapping

from .lesson_rating import Lesson, gist, usual_id
from .lines import unquoted

_CITATION = re.compile(r"\[([LS][0-9]{3,9}(?:, ?[LS][0-9]{3,9})*)\]")
_OPENING = re.compile(r"[\s>|*_`#•+-]*(?:[0-9]+[.)][\s*_`]*)?\[[LS][0-9]")
_SHOWN = re.compile(r"^- \[([LS][0-9]{3,9})\]", re.MULTILINE)
_ASKS_FOR_THEM = re.compile(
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
    """The lessons that a briefing or a tool's result lists. Stored text cannot open a line."""
    return _SHOWN.findall(block)


def may_cite(answer: str) -> bool:
    return _CITATION.search(answer) is not None


def citing_lines(answer: str, question: str) -> list[str]:
    """The lines of an answer that name a lesson; none if the question asked what the lessons are."""
    if not may_cite(answer) or _ASKS_FOR_THEM.search(question[:_LONGEST_LINE]):
        return []
    return [line for line in unquoted(answer) if _CITATION.search(line)][:_MOST_LINES]


def named(line: str) -> list[str]:
    ids = (usual_id(name) for group in _CITATION.findall(line) for name in group.split(","))
    return list(dict.fromkeys(ids))


def applied(lines: Iterable[str], lessons: Mapping[str, Lesson]) -> set[str]:
    """Which of these lessons, given by the ids that name them, the lines cite."""
    cited: set[str] = set()
    repeated: set[str] = set()
    listed = 0
    for line in lines:
        names = named(line)
        if len(names) > _MOST_IN_A_LINE or "★" in line or "☆" in line:
            continue
        said = set(gist(_CITATION.sub(" ", line)[:_LONGEST_LINE]))
        for name in filter(lessons.__contains__, names):
            lesson = lessons[name]
            heading = set(gist(lesson.title or lesson.text))
            if not _OPENING.match(line) or len(heading & said) < _REPEATED * len(heading):
                cited.add(name)
                continue
            listed += 1
            if len(said - set(gist(f"{lesson.category} {lesson.text}"))) > _FEW_WORDS:
                repeated.add(name)
    # One line that repeats a lesson and goes on to say more applies it. Several such lines are a list.
    return cited | (repeated if listed == 1 else set())
