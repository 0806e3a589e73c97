"""Lifts a person's lasting statements out of a message: by cues and, where none fits, by a classifier."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise

from ...base import cues
from ...base.model import RULE
from ...store.terms import WEAK, terms
from . import chatter, classifier, cued
from .classifier import Piece
from .own_words import own_sentences
from .spans import LONGEST as LONGEST
from .spans import TYPES as TYPES
from .spans import Span, is_apart

_MOST = 8
# The longer a message, the more of it is the details of a task. Each so many characters ask for log odds
# higher by one, and beyond the longest only a cue is trusted.
_WORDY = 170
_LONGEST_TYPED = 500
_CODE = re.compile(r"\w\(|[=*`{}<>]|(?:\n.*){4}")
_LONGEST_IMPERSONAL = 20
# Log odds. A wrong note costs more than a missed one, a wrong rule most, and a cut note more than a long one.
_MORE_FOR_A_RULE = 0.3
_BELONGS = -0.5
_LEADS = -1.0
_POSSIBLE = -2.0


@dataclass(frozen=True, slots=True)
class Statement:
    #: Word for word.
    text: str
    #: One of TYPES; empty for one of `changes`.
    type: str


def lift(message: str) -> list[Statement]:
    found = (
        statement
        for before, sentence in pairwise(("", *own_sentences(message)))
        for statement in _statements(message, before, sentence)
    )
    return list(dict.fromkeys(islice(found, _MOST)))


def changes(message: str) -> list[Statement]:
    """Sentences that are no statement by themselves, but are one if they change what a note says."""
    if not _is_typed(message) or not cues.has("change", message):
        return []
    told = (text for sentence in own_sentences(message) for text in chatter.changes(sentence))
    return [
        Statement(text, "")
        for text in told
        if len(text) <= _WORDY and not cues.has("momentary", text)
        if any(piece.opens > _POSSIBLE for piece in classifier.judged(text))
    ]


def type_of(text: str) -> str:
    """For a note that someone saves without naming its type; empty if no cue tells."""
    return next((span.type for span in cued.statements(text[:LONGEST])), "")


def _statements(message: str, before: str, sentence: str) -> Iterator[Statement]:
    spans = list(cued.statements(sentence))
    if _is_typed(message):
        spans = _with_uncued(sentence, classifier.judged(sentence), spans, len(message) / _WORDY)
    for span in spans:
        text = span.of(sentence).strip(" ,;-–—")
        if cues.opens("points_back", text):
            text = _with_what_it_means(message, before, sentence, span)
        if len(text) <= LONGEST and len(text.split()) > 1 and set(terms(text)) - WEAK:
            yield Statement(text, span.type)


def _is_typed(message: str) -> bool:
    return len(message) <= _LONGEST_TYPED and not _CODE.search(message)


def _with_what_it_means(message: str, before: str, sentence: str, span: Span) -> str:
    if len(sentence[: span.start].split()) > 1:
        return sentence[: span.end]
    found = before and re.search(rf"{re.escape(before)}\s+{re.escape(sentence[: span.end])}", message)
    return found[0] if found else ""


def _with_uncued(sentence: str, pieces: list[Piece], spans: list[Span], sure: float) -> list[Span]:
    """In order. Neighbours are joined, as one often explains the other."""
    found: list[Span] = []
    is_open = False
    for at, piece in enumerate(pieces):
        span = next((each for each in spans if each.overlaps(piece)), None)
        if span and found and span.overlaps(found[-1]):
            continue
        if not span and _opens(sentence, piece, sure):
            span = Span(piece.start, piece.end, piece.type)
        is_cued = span in spans
        if is_open and not is_cued and piece.goes_on > _BELONGS:
            found[-1] = replace(found[-1], end=piece.end)
        elif span and is_open and not is_apart(sentence, found[-1], span):
            found[-1] = Span(found[-1].start, span.end, span.type if is_cued else found[-1].type)
        elif span:
            reached = found[-1].end if found else 0
            found.append(replace(span, start=min(span.start, _start(sentence, pieces[: at + 1], reached))))
        elif cues.has("reported", piece.of(sentence)):
            break
        is_open = bool(found) and found[-1].end >= piece.end - 1
    return sorted([*found, *(s for s in spans if not any(map(s.overlaps, found)))], key=lambda s: s.start)


def _start(sentence: str, pieces: list[Piece], reached: int) -> int:
    """The last piece is a statement, which may be only the end of one: "sign as Jo, never in full"."""
    for before, piece in pairwise(pieces[-2:]):
        is_part = before.start >= reached and before.opens > _LEADS and piece.goes_on > _BELONGS
        if is_part and not cues.opens("question", before.of(sentence)):
            return before.start
    return pieces[-1].start


def _opens(sentence: str, piece: Piece, sure: float) -> bool:
    """A rule or a request must say that it holds in general, and a long statement that it is theirs."""
    if piece.opens < sure:
        return False
    if piece.type == RULE or cues.opens("request", piece.of(sentence)):
        return piece.opens >= sure + _MORE_FOR_A_RULE and cues.has("general", sentence[piece.start :])
    return cues.has("first_person", sentence) or len(sentence.split()) <= _LONGEST_IMPERSONAL
