"""Finds the statements that fit no cue, from what the classifier says of each piece of a sentence."""

import re
from dataclasses import replace

from ...base import cues
from ...base.model import RULE
from . import classifier
from .classifier import Piece
from .spans import Span, is_apart

# The longer a message, the more of it is the details of a task. At so many characters a statement needs
# log odds of one, which grow as the square, and beyond the longest only a cue is trusted.
_WORDY = 130
_LONGEST_TYPED = 300
_CODE = re.compile(r"\w\(|[=*`{}<>]|(?:\n.*){4}")
_LONGEST_IMPERSONAL = 20
# Log odds. A wrong note costs more than a missed one, a wrong rule most, and a cut note more than a long one.
_MORE_FOR_A_RULE = 0.3
_LESS_FOR_A_LEAD = 1.2
_BELONGS = -0.5
_POSSIBLE = -1.0
_POSSIBLE_WITH_A_FIGURE = -3.0


def is_typed(message: str) -> bool:
    return len(message) <= _LONGEST_TYPED and not _CODE.search(message)


def is_possible(sentence: str) -> bool:
    """Whether it may be a statement, given some other reason to think so."""
    least = _POSSIBLE_WITH_A_FIGURE if any(map(str.isdigit, sentence)) else _POSSIBLE
    return len(sentence) <= _WORDY and any(piece.opens > least for piece in classifier.judged(sentence))


def beside(cued: list[Span], sentence: str, message: str) -> list[Span]:
    """Those and the others, in order. Neighbours are joined, as one often explains the other."""
    pieces, sure = classifier.judged(sentence), (len(message) / _WORDY) ** 2
    found: list[Span] = []
    is_open = False
    for before, piece in zip([None, *pieces], pieces, strict=False):
        known = next((span for span in cued if span.overlaps(piece)), None)
        if known and found and known.overlaps(found[-1]):
            continue
        if not known and cues.has("reported", piece.of(sentence)):
            break
        span = known or _opened(sentence, piece, sure)
        if is_open and not known and _goes_on(sentence, piece):
            found[-1] = replace(found[-1], end=piece.end)
        elif span and is_open and not is_apart(sentence, found[-1], span):
            found[-1] = Span(found[-1].start, span.end, (known or found[-1]).type)
        elif span:
            # It may be only the end of a statement: "sign as Jo, never in full".
            is_led = before and not is_open and _leads(sentence, before, piece, sure)
            found.append(replace(span, start=min(before.start, span.start)) if before and is_led else span)
        is_open = bool(found) and found[-1].end >= piece.end - 1
    return sorted([*found, *(s for s in cued if not any(map(s.overlaps, found)))], key=lambda s: s.start)


def _opened(sentence: str, piece: Piece, sure: float) -> Span | None:
    """An order must say that it holds in general, and a long statement that it is the person's."""
    if piece.opens < sure:
        return None
    text = piece.of(sentence)
    if piece.type == RULE or cues.opens("request", text):
        is_general = cues.has("general", sentence[piece.start :])
        is_for_now = cues.has("momentary", sentence[: piece.end])
        if is_for_now or not is_general or piece.opens < sure + _MORE_FOR_A_RULE:
            return None
    elif len(sentence.split()) > _LONGEST_IMPERSONAL and not cues.has("first_person", sentence):
        return None
    # What they say of themselves is no order to the agent.
    is_told = piece.type == RULE and cues.opens("told", text)
    return Span(piece.start, piece.end, "preference" if is_told else piece.type)


def _goes_on(sentence: str, piece: Piece) -> bool:
    is_asked = cues.opens("request", piece.of(sentence)) and not cues.has("general", piece.of(sentence))
    return piece.goes_on > _BELONGS and not is_asked


def _leads(sentence: str, before: Piece, piece: Piece, sure: float) -> bool:
    is_likely = before.opens > sure - _LESS_FOR_A_LEAD and piece.goes_on > _BELONGS
    return is_likely and not cues.opens("question", before.of(sentence))
