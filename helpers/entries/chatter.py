"""Recognises the messages that tell nothing: small talk, bare questions, refusals and pleasantries."""

from ..base import cues
from ..base.text import sentences
from ..store.stemming import STOP_WORDS
from ..store.terms import every_word

_LONGEST = 400
# In words. A longer sentence says something on its way to the question mark.
_SHORT, _LONGEST_QUESTION = 12, 25
_ACKNOWLEDGING = frozenset(every_word(cues.lists("words")["acknowledging"]))
_ASKING = frozenset(
    ("what", "which", "when", "where", "who", "whose", "how", "welche", "wann", "wo", "wer", "wie")
)


def is_small_talk(text: str) -> bool:
    words = every_word(text)
    plain = [word for word in words if word not in STOP_WORDS]
    return all(word in _ACKNOWLEDGING for word in plain) and not (plain and _ASKING.intersection(words))


def is_question(text: str) -> bool:
    """Return whether a message only asks."""
    asked = [each for each in sentences(text) if not is_small_talk(each)] if len(text) <= _LONGEST else []
    return bool(asked) and all(map(_asks, asked))


def tells_nothing(answer: str) -> bool:
    """Return whether an answer is small talk, an offer of help, or says that the agent does not know."""
    if len(answer) > _LONGEST:
        return False
    rest = [each for each in sentences(answer) if not is_small_talk(each)]
    is_refusal = any(cues.has("refusal", each) for each in rest[:2]) and not any(map(str.isdigit, answer))
    return is_refusal or all(cues.opens("pleasantry", each) and len(each.split()) < _SHORT for each in rest)


def _asks(sentence: str) -> bool:
    size, opens = len(sentence.split()), cues.opens("question", sentence)
    if sentence.endswith(("?", "？")):
        return size <= (_LONGEST_QUESTION if opens else _SHORT // 2)
    return opens and size <= _SHORT and "," not in sentence and sentence[-1] not in ".!"
