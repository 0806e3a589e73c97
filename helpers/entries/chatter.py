"""Knows the messages that tell nothing: small talk, bare questions, refusals and pleasantries."""

from ..base import cues
from ..base.text import sentences
from ..store.english import STOP_WORDS
from ..store.terms import every_word

_LONGEST = 400
_LONGEST_QUESTION = 25


def said(name: str) -> frozenset[str]:
    """One of the languages' lists of words, as `every_word` spells them."""
    return frozenset(every_word(cues.lists("words")[name]))


_ACKNOWLEDGING, _ASKING = said("acknowledging"), said("asking")


def is_small_talk(text: str) -> bool:
    words = every_word(text)
    plain = [word for word in words if word not in STOP_WORDS]
    return all(word in _ACKNOWLEDGING for word in plain) and not (plain and _ASKING.intersection(words))


def is_question(text: str) -> bool:
    """Whether it only asks."""
    asked = [each for each in sentences(text[: _LONGEST + 1]) if not is_small_talk(each)]
    return 0 < len(text) <= _LONGEST and bool(asked) and all(map(_asks, asked))


def changes(text: str) -> list[str]:
    """Its sentences that say that something is different now."""
    told = (each for each in sentences(text) if cues.has("change", each))
    return [each for each in told if not (_asks(each) or cues.opens("request", _without_lead_in(each)))]


def tells_nothing(answer: str) -> bool:
    """Whether an answer is small talk, an offer of help, or says that the agent does not know."""
    if len(answer) > _LONGEST:
        return False
    rest = [each for each in sentences(answer) if not is_small_talk(each)]
    is_refusal = any(cues.has("refusal", each) for each in rest[:2]) and not any(map(str.isdigit, answer))
    return is_refusal or all(cues.opens("pleasantry", each) and len(each.split()) < 12 for each in rest)


def _asks(sentence: str) -> bool:
    """One that is long, or opens otherwise, says something on its way to the question mark."""
    words = sentence.split()
    has_mark = sentence.endswith(("?", "？"))
    sentence = _without_lead_in(sentence) if len(words) > 1 else sentence
    if cues.opens("question", sentence):
        return len(words) <= _LONGEST_QUESTION and (
            has_mark or (len(words) <= 12 and "," not in sentence and sentence[-1] not in ".!")
        )
    return has_mark and len(words) <= 6


def _without_lead_in(sentence: str) -> str:
    while lead := cues.opens("lead_in", sentence):
        sentence = sentence[lead.end() :].lstrip(" ,")
    return sentence
