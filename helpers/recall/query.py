"""Reads a message for what it asks of memory."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from string import punctuation

from ..base import cues
from ..base.text import clip, storable
from ..entries import chatter
from ..notes import days
from ..store.english import STOP_WORDS
from ..store.terms import WEAK, WHOLE, every_word, is_piece, listed, terms
from .dates import Period, periods

# What is asked stands before or after a paste, hardly ever inside it.
_END_LENGTH = 1000
_SHORT = 200
_MOST_TERMS = 32
_MOST_HINTS = 4
# Sizes are sums of weights, so about a number of words.
_FOLLOW_UP_SIZE = 3
_QUESTION_SIZE = 20
_CONTEXT_TERMS = 10
_PREVIOUS_LENGTH = 300
_IDENTIFIER_WEIGHT = 1.5
_PIECE_WEIGHT = 0.6
_WEAK_WEIGHT = 0.35

ABOUT_ME, RESUMING = "about_me", "resuming"

_REVIEWING = listed("reviewing", "writing")
_FILLING = listed("acknowledging", "filling")
_WRITING = listed("writing")
_POINTING, _OURS, _PAST = map(chatter.said, ("pointing", "ours", "past"))
_OURS_UNSPACED = re.compile("[我私僕]|우리|ของ(?:ฉัน|เรา|ผม)")
_ADVICE = re.compile(r"(?i)\b(?:how (?:do|would)|can|could|should) (?:i|we)\b")
_ASKING, _RECALLING = chatter.said("asking"), chatter.said("recalling")
_CLAUSE_END = re.compile(r"(?<=[,.;:!?])\s|\n")


@dataclass(frozen=True, slots=True)
class Query:
    """`terms` carry their weight, before rarity. `context` holds those of the turn before a follow-up."""

    #: The text for an embedding model: without dates and speakers, with the turn that it follows.
    topic: str = ""
    terms: Mapping[str, float] = field(default_factory=dict)
    context: tuple[str, ...] = ()
    #: Words that named a date. They help an entry's rank, and are never required.
    hints: tuple[str, ...] = ()
    periods: tuple[Period, ...] = ()
    speakers: frozenset[str] = frozenset()
    #: It asks about the user's own affairs or past, so memory is likely to hold the answer.
    personal: bool = False
    #: It asks what happened in its periods, so what was said then is relevant whatever its words.
    looks_back: bool = False
    #: ABOUT_ME or RESUMING, which no search for words answers.
    intent: str = ""
    is_question: bool = False
    #: The first and the last day that it asks about, for the notes that have a day.
    days: tuple[str, str] | None = None
    now: float = 0
    #: It asks who or how the person is.
    is_of_self: bool = False
    #: The things that it calls the person's own.
    owned: frozenset[str] = frozenset()
    #: It asks for a suggestion, which the person's likes should shape.
    is_seeking: bool = False
    #: It cannot be understood without the turn before.
    follows: bool = False
    #: The words as they were typed, each with its terms, to say why an entry was chosen.
    words: tuple[tuple[str, frozenset[str]], ...] = ()

    def seeks(self, term: str) -> bool:
        """Whether the term alone makes a hit: one of its own, or a date spelt as an entry may spell it."""
        return term in self.terms or (term.startswith(WHOLE) and term in self.hints)

    @property
    def is_empty(self) -> bool:
        return not (self.terms or self.periods or self.intent or self.days)


def parse(
    text: str, now: float, previous: str = "", names: Iterable[str] = (), *, explicit: bool = False
) -> Query:
    """`names` are those of the known speakers. An `explicit` search is never taken for small talk."""
    text = ends(text)
    asked = days.named(text, now) if chatter.is_question(text) or cues.has("agenda", text) else None
    return replace(_parse(text, now, previous, names, explicit=explicit), days=asked, now=now)


def _parse(text: str, now: float, previous: str, names: Iterable[str], *, explicit: bool) -> Query:
    if not explicit and len(text) < _SHORT and cues.has(ABOUT_ME, text):
        return Query(intent=ABOUT_ME, personal=True)
    if not explicit and len(text) < _SHORT and cues.has(RESUMING, text):
        other = parse(cues.pattern(RESUMING).sub(" ", text), now, explicit=True)
        subject = {term: weight for term, weight in other.terms.items() if term not in WEAK | _FILLING}
        return replace(other, terms=subject, intent=RESUMING, personal=True, periods=(), hints=())
    if not explicit and chatter.is_small_talk(text):
        return Query()
    named, rest = periods(text, now)
    said = set(every_word(rest))
    speakers = frozenset(name for name in names if _is_named(name, said))
    name_terms = {term for name in speakers for term in terms(name)}
    every_term = dict.fromkeys(terms(rest))
    hints = [term for term in dict.fromkeys(terms(text)) if term not in every_term] if named else []
    own = _both_ends([term for term in every_term if term not in name_terms], _MOST_TERMS)
    dated = Query(hints=tuple(hints[:_MOST_HINTS]), periods=named, speakers=speakers)
    reviewing = explicit or not said or said & _PAST or _REVIEWING.intersection(own) - _WRITING
    if named and reviewing and WEAK.issuperset(set(own) - _REVIEWING):
        return dated
    own = own or sorted(name_terms)
    question = _question(rest)
    asked = set(every_word(question))
    ours = bool(question and (speakers or asked & _OURS or _OURS_UNSPACED.search(question)))
    if not own or (WEAK.issuperset(own) and not (explicit or ours)):
        return Query()
    size = sum(map(_weight, own))
    personal = ours or bool(asked & _PAST)
    context = _context(previous, own) if size <= _FOLLOW_UP_SIZE else ()
    follows = bool(context and said & _POINTING)
    topic = " ".join(word for word in rest.split() if name_terms.isdisjoint(terms(word))) or rest
    return replace(
        dated,
        topic=f"{ends(previous)[:_PREVIOUS_LENGTH]}\n{topic}" if follows else topic,
        terms={term: _weight(term) for term in own},
        context=context,
        personal=personal and size <= _QUESTION_SIZE,
        looks_back=ours and bool(asked & _PAST) and size <= _FOLLOW_UP_SIZE,
        is_question=bool(question),
        is_of_self=bool(cues.opens("of_self", question)),
        owned=_owned(rest),
        is_seeking=size <= _QUESTION_SIZE and len(rest) <= 2 * _SHORT and cues.has("seeking", rest),
        follows=follows,
        words=_typed(rest, own),
    )


def _owned(text: str) -> frozenset[str]:
    """Return what the text may mean by "my …", each as its joined terms."""
    after = (terms(text[found.end() :][:80]) for found in cues.pattern("possessive").finditer(text))
    return frozenset(" ".join(each[:count]) for each in after for count in (1, 2, 3)) - WEAK - {""}


def _question(text: str) -> str:
    """The clauses that ask for a fact, and not for advice."""
    return " ".join(
        clause
        for clause in _CLAUSE_END.split(text)
        if ("?" in clause or "？" in clause or _asks(clause)) and not _ADVICE.search(clause)
    )


def _asks(clause: str) -> bool:
    """Without a question mark, "commit what we have" asks nothing."""
    words = every_word(clause)
    is_indirect = cues.opens("lead_in", clause.strip()) or cues.opens("question", clause.strip())
    return not (_RECALLING.isdisjoint(words) and _ASKING.isdisjoint(words[:3] if is_indirect else words[:1]))


def _context(previous: str, own: list[str]) -> tuple[str, ...]:
    found = (term for term in dict.fromkeys(terms(ends(previous))) if term not in own and term not in WEAK)
    return tuple(islice(found, _CONTEXT_TERMS))


def ends(text: str) -> str:
    if len(text) > 2 * _END_LENGTH:
        text = f"{text[:_END_LENGTH]}\n{text[-_END_LENGTH:]}"
    return storable(text)


def _is_named(name: str, said: set[str]) -> bool:
    first = every_word(name[:100])[:1]
    return bool(first) and first[0] in said and first[0] not in STOP_WORDS


def _typed(text: str, own: list[str]) -> tuple[tuple[str, frozenset[str]], ...]:
    typed = {frozenset(terms(word)).intersection(own): word for word in text.split()}
    return tuple((clip(word.strip(punctuation), 30), found) for found, word in typed.items() if found)


def _both_ends(found: list[str], most: int) -> list[str]:
    return found if len(found) <= most else found[: most // 2] + found[-most // 2 :]


def _weight(term: str) -> float:
    if term.startswith(WHOLE):
        return _IDENTIFIER_WEIGHT
    if is_piece(term):
        return _PIECE_WEIGHT
    return _WEAK_WEIGHT if term in WEAK else 1.0
