"""Reads a message for what it asks of memory."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, lru_cache
from itertools import islice
from string import punctuation

from ..base import cues
from ..base.text import clip, day, storable
from ..entries import chatter
from ..store.stemming import STOP_WORDS
from ..store.terms import WHOLE, every_word, is_piece, listed, terms
from .dates import Period, periods

ABOUT_ME, RESUMING, AGENDA, TASKS, AMOUNTS = "about_me", "resuming", "agenda", "tasks", "amounts"
SAID, PAST, SEEKING, OF_SELF = "said", "past", "seeking", "of_self"
#: It has a question, and one about the user's own affairs, which memory is likely to answer.
QUESTION, PERSONAL = "question", "personal"
#: It speaks of the user; or else it opens as a question.
OWN, GENERAL = "own", "general"
#: The terms that say how something is asked, and little of what about.
WEAK = listed("weak", "filler")

_REVIEWING = listed("reviewing")
# What is asked stands before or after a paste, hardly ever inside it.
_END_LENGTH = 1000
_MOST_TERMS = 32
# In a longer message, a cue is more likely part of a paste or a brief than what is asked.
_LONGEST_ASKING = 400
_FOLLOW_UP_TERMS = 3
_CONTEXT_TERMS = 10
_IDENTIFIER_WEIGHT, _PIECE_WEIGHT, _WEAK_WEIGHT = 1.5, 0.6, 0.35
_CLAUSE_END = re.compile(r"(?<=[,.;:!?])\s|\n")


@dataclass(frozen=True)
class Query:
    """A request, as its terms, its periods and the kinds of answer that it asks for."""

    today: date
    #: The text for an embedding model.
    topic: str = ""
    #: Its own terms, each with its weight before rarity.
    terms: Mapping[str, float] = field(default_factory=dict)
    #: Terms that help an entry's rank and are never required: those of its dates, and of the turn before.
    hints: Mapping[str, float] = field(default_factory=dict)
    #: The terms of the turn before, if it cannot be understood without that.
    context: tuple[str, ...] = ()
    periods: tuple[Period, ...] = ()
    #: The speakers that it names, where people have talked among themselves.
    speakers: frozenset[str] = frozenset()
    #: The names of the cues that it has.
    asks: frozenset[str] = frozenset()
    #: Its words as they were typed, and the one that each of its terms comes from.
    words: tuple[str, ...] = ()
    typed: Mapping[str, str] = field(default_factory=dict)
    #: The terms of the things that it calls the user's own, such as "my bike".
    owned: frozenset[str] = frozenset()

    @cached_property
    def telling(self) -> set[str]:
        return self.terms.keys() - WEAK

    @property
    def is_empty(self) -> bool:
        return not (self.terms or self.periods or self.asks)

    @property
    def past_periods(self) -> list[Period]:
        return [period for period in self.periods if period.first <= self.today]

    @property
    def meant_periods(self) -> list[Period]:
        """Return the periods for dated notes. "Thursday" is the next one, unless the query looks back."""
        ahead = [
            Period(max(self.today, each.first), each.last) for each in self.periods if each.last >= self.today
        ]
        return (self.past_periods or ahead) if PAST in self.asks else ahead

    @property
    def is_review(self) -> bool:
        """Return whether it asks what happened in a period, and names no topic."""
        return bool(self.past_periods) and PAST in self.asks and self.telling <= _REVIEWING

    def shared(self, held: Collection[str]) -> list[str]:
        """Return the words, as they were typed, that have one of these terms."""
        return list(dict.fromkeys(word for term, word in self.typed.items() if term in held))


def parse(
    text: str, now: float, previous: str = "", names: Iterable[str] = (), *, explicit: bool = False
) -> Query:
    """Return a message's query. `names` are the known speakers. An `explicit` search is never small talk."""
    today, text = date.fromisoformat(day(now)), _ends(text)
    asks = _asks(text) if len(text) <= _LONGEST_ASKING else set()
    if not (explicit or asks & {ABOUT_ME, RESUMING, AGENDA, TASKS}) and chatter.is_small_talk(text):
        return Query(today)
    named, rest = periods(text, today)
    for cue in sorted(asks & {ABOUT_ME, RESUMING, TASKS, AGENDA}):
        rest = cues.pattern(cue).sub(" ", rest)
    said = set(every_word(rest)) - STOP_WORDS
    speakers = frozenset(name for name in names if said.intersection(every_word(name[:100])[:1]))
    of_names = {term for name in speakers for term in terms(name)}
    own = [term for term in dict.fromkeys(terms(rest)) if term not in of_names] or sorted(of_names)
    own = own if len(own) <= _MOST_TERMS else own[: _MOST_TERMS // 2] + own[-_MOST_TERMS // 2 :]
    asks |= {PERSONAL} if speakers and QUESTION in asks else set()
    asks |= {PAST} if named and not asks & {AGENDA, TASKS} and (explicit or not every_word(rest)) else set()
    if WEAK.issuperset(own) and not (explicit or (PERSONAL in asks and not asks & {ABOUT_ME, RESUMING})):
        own = []
    # A single day is also found by its weekday, as habits name that.
    weekdays = [
        f"{each.last:%A}"
        for each in named
        if each.first == each.last >= today and not asks & {PAST, RESUMING}
    ]
    of_dates = (term for term in terms(text) if term not in own and term not in of_names)
    hints = {term: _IDENTIFIER_WEIGHT if term.startswith(WHOLE) else _WEAK_WEIGHT for term in of_dates}
    hints |= dict.fromkeys(terms(" ".join(weekdays)), 1.0)
    context: list[str] = []
    topic = (
        " ".join(word for word in rest.split() if not of_names or of_names.isdisjoint(terms(word))) or rest
    )
    if own and len(set(own) - WEAK) <= _FOLLOW_UP_TERMS and previous and cues.has("pointing", rest):
        before = (
            term for term in dict.fromkeys(terms(_ends(previous))) if term not in WEAK and term not in own
        )
        context = list(islice(before, _CONTEXT_TERMS))
        hints |= dict.fromkeys(context, min(1, (2 / max(1, len(context))) ** 0.5))
        topic = f"{clip(storable(previous), _LONGEST_ASKING)}\n{topic}"
    words = tuple(dict.fromkeys(word.strip(punctuation) for word in rest.split()))
    return Query(
        today,
        topic if own else "",
        {term: _weight(term) for term in own},
        dict(list(hints.items())[-_MOST_TERMS // 2 :]),
        tuple(context),
        named,
        speakers,
        frozenset(asks),
        words,
        {term: clip(word, 30) for word in words for term in terms(word) if term in own},
        frozenset(terms(" ".join(cues.pattern("owning").findall(rest)))) - WEAK,
    )


@lru_cache(10_000)
def telling_terms(text: str) -> frozenset[str]:
    """Return the terms of a note that say what it is about."""
    return frozenset(terms(text)) - WEAK


def _asks(text: str) -> set[str]:
    found = {
        name
        for name in (ABOUT_ME, RESUMING, AGENDA, TASKS, AMOUNTS, SAID, PAST, SEEKING)
        if cues.has(name, text)
    }
    question = " ".join(
        clause
        for clause in _CLAUSE_END.split(text)
        if ("?" in clause or "？" in clause or cues.opens(QUESTION, clause))
        and not cues.has("advice", clause)
    )
    of_question = {
        QUESTION: question,
        PERSONAL: cues.has(PERSONAL, question),
        OF_SELF: cues.opens(OF_SELF, question),
    }
    is_own = found - {AMOUNTS, PAST, SEEKING} or cues.has(PERSONAL, text) or cues.has("advice", text)
    found |= {OWN} if is_own else {GENERAL} if cues.opens(QUESTION, text) else set()
    return found | {name for name, holds in of_question.items() if holds}


def _ends(text: str) -> str:
    return storable(text if len(text) <= 2 * _END_LENGTH else f"{text[:_END_LENGTH]}\n{text[-_END_LENGTH:]}")


def _weight(term: str) -> float:
    if term.startswith(WHOLE):
        return _IDENTIFIER_WEIGHT
    return _PIECE_WEIGHT if is_piece(term) else _WEAK_WEIGHT if term in WEAK else 1.0
