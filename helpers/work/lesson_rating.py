"""Reads a lesson from its entry, rates it, and compares its words with another's.

The entry's text is "title - content", or the content alone. Its data:
  id         L001 in a project, S001 everywhere; was is the project's id of a promoted one, as "L001 project"
  formerly   the id that it gave up because another lesson had it too
  category   one of CATEGORIES
  pinned     always in the briefing
  uses       citations so far; velocity is their decaying sum as it stood at the time used
  confirmed  when a person last wrote, edited or confirmed it
  chats      the chats that reworded it, besides the one that it was made in
  drawn      solution or finding, if a write-up made it from the steps of the messages in sources
  error      the line that identifies a solution's error; cues are words that describe its symptom
  failures   how often in a row the error came back after the solution was given
Its role says who proposed it. Words that it has lost are an archived lesson, with its key in replaced_by.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from ..base.data import get_number, get_text
from ..base.model import ASSISTANT, DAY, FROM, REPLACED_BY, Entry, Row
from ..base.patterns import lazy, lazy_regex
from ..entries.lesson_ids import usual_id
from ..settings.resolve import Settings
from ..store.terms import every_word, terms

CATEGORIES = ("pattern", "correction", "decision", "gotcha", "preference")
#: From so many uses on, a lesson does harm if it is no longer true.
MUCH_USED = 10

_LONGEST_TITLE = 100
# A hyphen needs spaces around it, and an en dash between digits is a range.
_DASH = lazy_regex(r"\s[\p{Pd}−]+\s|[—―]+|(?<!\d)–|–(?!\d)")
# A new lesson ranks as if just used twice, so that it gets the chance to be cited.
_FRESHNESS = 3.0
_STARS = (1, 3, 8, 20, 45)
_FILLER = frozenset(every_word("a an the to of you your we our i it is are be do please always should must"))
_TURNING = frozenset(
    every_word(
        """
        no not never t cannot avoid without unless except only instead stop nor neither none nothing rarely
        seldom hardly dont doesnt didnt cant wont isnt arent shouldnt mustnt
        nicht nie niemals kein keine keinen ohne ne pas jamais sans nunca sin não sem non mai senza
        niet nooit geen zonder inte ikke aldrig не нет никогда нельзя без
        """
    )
)
# Operators, options and the like, which are no words: C++ is not C#, nor -d the same as -D.
_SIGNS = lazy(r"!?[<>=+#~^&|/\\%$@]+|(?<!\S)--?\w+|(?<![\w*])\*(?![\w*])")
_SHARED = 0.75


@dataclass(frozen=True, slots=True)
class Lesson:
    """A lesson, read from its entry and rated."""

    entry: Entry
    archived: bool
    id: str
    text: str
    category: str
    pinned: bool
    uses: int
    #: As it stands now.
    velocity: float
    confirmed: float
    #: Much used, and not confirmed for long.
    needs_review: bool
    #: What decides the briefing's top lessons, and the weakest of a level.
    strength: float

    @property
    def title(self) -> str:
        return split(self.text)[0]

    @property
    def content(self) -> str:
        return split(self.text)[1]

    @property
    def is_system(self) -> bool:
        return not self.entry.scope.project

    @property
    def by_agent(self) -> bool:
        return self.entry.role == ASSISTANT

    @property
    def is_briefed(self) -> bool:
        """Return False for what comes from steps, and for a model's imported lesson that has not helped."""
        return not (self.entry.drawn or (FROM in self.entry.data and self.by_agent and not self.uses))

    @property
    def is_replaced(self) -> bool:
        return self.archived and REPLACED_BY in self.entry.data

    @property
    def error(self) -> str:
        return get_text(self.entry, "error")

    @property
    def failures(self) -> int:
        return int(get_number(self.entry, "failures"))

    @property
    def stars(self) -> int:
        """Return 0 to 5. Recent uses count three times, and each recent failure takes a star."""
        return max(0, sum(self.uses + 2 * self.velocity >= least for least in _STARS) - self.failures)

    @property
    def rating(self) -> str:
        return ("★" * self.stars).ljust(len(_STARS), "☆")


def read(row: Row, settings: Settings, now: float) -> Lesson:
    entry = row.entry

    def decay(since: float) -> float:
        return math.pow(0.5, max(0, now - since) / DAY / settings.lesson_half_life_days)

    uses, confirmed = int(get_number(entry, "uses")), get_number(entry, "confirmed", entry.time)
    velocity = get_number(entry, "velocity") * decay(get_number(entry, "used", entry.time))
    freshness = _FRESHNESS * decay(confirmed) * (0.5 if entry.role == ASSISTANT else 1)
    review_after = settings.lesson_review_days * DAY
    return Lesson(
        entry,
        row.archived,
        usual_id(get_text(entry, "id")),
        entry.text,
        category=get_text(entry, "category", CATEGORIES),
        pinned=entry.data.get("pinned") is True,
        uses=uses,
        velocity=velocity,
        confirmed=confirmed,
        needs_review=uses >= MUCH_USED and 0 < review_after <= now - confirmed and not row.archived,
        strength=(math.log1p(uses) + velocity + freshness) / (1 + get_number(entry, "failures")),
    )


def best_first(lesson: Lesson) -> tuple[bool, bool, float, float]:
    return lesson.archived, not lesson.pinned, -lesson.strength, -lesson.entry.time


def split(text: str) -> tuple[str, str]:
    """Return the title, which may be empty, and the content."""
    dash = _DASH.search(text[: _LONGEST_TITLE + 4])
    if dash and (title := text[: dash.start()].strip()) and (content := text[dash.end() :].strip()):
        return title, content
    return "", text


def without_category(text: str) -> tuple[str, str]:
    """Return the category that the text opens with, if any, and the rest."""
    found = re.match(rf"(?i)\[?({'|'.join(CATEGORIES)})\s*(?:[:：]\]?|\]\s*:?)\s*", text, re.ASCII)
    return (found[1].lower(), text[found.end() :]) if found else ("", text)


@lru_cache(maxsize=8)
def gist(text: str) -> tuple[str, ...]:
    """Return the meaningful words, in order. Search's own list would drop "not" and "before"."""
    kept = (item for item in every_word(text) if item not in _FILLER)
    return tuple(item if item in _TURNING else "".join(terms(item)) or item for item in kept)


def near(text: str) -> Callable[[str], bool]:
    """Return a test for lessons that say the same, where one adds only a few harmless words to the other.

    A changed or moved word never merges, as "Tuesdays, not Fridays" is not "Fridays, not Tuesdays".
    """
    title, content = split(text)
    searched = set(terms(content))

    def is_near(other: str) -> bool:
        # Most lessons are about something else, which their search terms tell much faster.
        if 3 * len(searched.intersection(terms(other))) < len(searched):
            return False
        other_title, other_content = split(other)
        # Under two titles, one content is two lessons: "Staging - port 80" and "Production - port 80".
        if bool(title) != bool(other_title) and _extends(content, other_content):
            return True
        return text == other or _extends(text, other)

    return is_near


def _extends(one: str, other: str) -> bool:
    if _SIGNS.findall(one) != _SIGNS.findall(other):
        return False
    short, long = sorted((gist(one), gist(other)), key=len)
    if not short or len(short) < _SHARED * len(long):
        return False
    matched = 0
    for item in long:
        if matched < len(short) and item == short[matched]:
            matched += 1
        elif item in _TURNING or not item.isalpha():
            return False
    return matched == len(short)
