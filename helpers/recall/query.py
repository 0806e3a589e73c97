"""Reads a message for what it asks of memory."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from string import punctuation

from ..store.english import STOP_WORDS, word_set
from ..store.terms import WHOLE, every_word, is_piece, terms
from ..text import clip, storable
from .dates import Period, periods

# What is asked stands before or after a paste, hardly ever inside it.
_END_LENGTH = 1000
_MOST_TERMS = 32
_FOLLOW_UP_TERMS = 3
_CONTEXT_TERMS = 10
_PREVIOUS_LENGTH = 300
_IDENTIFIER_WEIGHT = 1.5
_PIECE_WEIGHT = 0.6
_WEAK_WEIGHT = 0.35

_ACKNOWLEDGING = word_set(
    """
    ok okay k kk yes yeah yep yup nope nah sure right alright fine good great nice cool perfect awesome
    excellent wonderful correct exactly agreed understood thanks thank thx ty cheers lot sorry hi hello
    hey bye goodbye morning evening night lol haha hmm oh ah wow lgtm continue proceed go ahead carry
    keep going next stop wait cancel retry try run fix sounds looks seems works worked makes sense got
    let lets now well really job work appreciate appreciated worries problem never mind helpful
    danke vielen dank ja nein bitte weiter gut merci beaucoup oui non accord gracias muchas si vale
    bueno grazie obrigado obrigada sim да нет спасибо хорошо ок продолжаи
    好 好的 谢谢 謝謝 继续 是的 可以 嗯 はい ありがとう ありがとうございます 了解 네 감사합니다 고마워
    """
)
# These say how something is asked, and little of what about.
_WEAK = frozenset(
    terms(
        """
        remember remind recall mention say tell talk discuss ask happen work know think want need like use
        get go make take give show help let thing stuff kind type sort way one two something anything
        now still already really recent earlier last time first new look try call name
        """
    )
)
_POINTING = word_set("it its that this those these they them their there he him his she her and also about")
_OURS = word_set("my mine our ours we us i")
_PAST = word_set("did was were had remember remind recall earlier ago told said mentioned decided agreed")
_ADVICE = re.compile(r"(?i)\b(?:how (?:do|can|would)|should) (?:i|we)\b")
_ASKING = word_set("what which when where who whose how")


@dataclass(frozen=True, slots=True)
class Query:
    """`terms` carry their weight, before rarity. `context` holds those of the turn before a follow-up."""

    #: The text for an embedding model: without dates and speakers, with the turn that it follows.
    topic: str = ""
    terms: Mapping[str, float] = field(default_factory=dict)
    context: tuple[str, ...] = ()
    #: Words that named a date or a speaker. They help an entry's rank, and are never required.
    hints: tuple[str, ...] = ()
    periods: tuple[Period, ...] = ()
    speakers: frozenset[str] = frozenset()
    #: It asks about the user's own affairs or past, so memory is likely to hold the answer.
    personal: bool = False
    #: It cannot be understood without the turn before.
    follows: bool = False
    #: The words as they were typed, each with its terms, to say why an entry was chosen.
    words: tuple[tuple[str, frozenset[str]], ...] = ()

    @property
    def is_empty(self) -> bool:
        return not (self.terms or self.periods)


def parse(
    text: str, now: float, previous: str = "", names: Iterable[str] = (), *, explicit: bool = False
) -> Query:
    """`names` are those of the known speakers. An `explicit` search is never taken for small talk."""
    text = ends(text)
    named, rest = periods(text, now)
    said = set(every_word(rest))
    if not explicit and is_small_talk(text):
        return Query()
    speakers = frozenset(name for name in names if _is_named(name, said))
    name_terms = {term for name in speakers for term in terms(name)}
    own = [term for term in dict.fromkeys(terms(rest)) if term not in name_terms]
    asking = bool(said & _ASKING) or "?" in text
    if named and all(term in _WEAK for term in own) and (explicit or said & _PAST or not said):
        return Query(periods=named, speakers=speakers, personal=True)
    own = _both_ends(own or sorted(name_terms), _MOST_TERMS)
    if not own:
        return Query()
    short = sum(_weight(term) for term in own) <= _FOLLOW_UP_TERMS
    context = (
        [t for t in dict.fromkeys(terms(ends(previous))) if t not in own and t not in _WEAK] if short else []
    )
    follows = bool(context and said & _POINTING)
    topic = " ".join(word for word in rest.split() if name_terms.isdisjoint(terms(word))) or rest
    return Query(
        topic=f"{ends(previous)[:_PREVIOUS_LENGTH]}\n{topic}" if follows else topic,
        terms={term: _weight(term) for term in own},
        context=tuple(context[:_CONTEXT_TERMS]),
        hints=tuple(t for t in dict.fromkeys(terms(text)) if t not in own and t not in name_terms)[:4]
        if named
        else (),
        periods=named,
        speakers=speakers,
        personal=bool(speakers) or (asking and bool(said & (_OURS | _PAST)) and not _ADVICE.search(rest)),
        follows=follows,
        words=_typed(rest, own),
    )


def is_small_talk(text: str) -> bool:
    said = every_word(text)
    plain = [word for word in said if word not in STOP_WORDS]
    return all(word in _ACKNOWLEDGING for word in plain) and not (plain and _ASKING.intersection(said))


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
    return _WEAK_WEIGHT if term in _WEAK else 1.0
