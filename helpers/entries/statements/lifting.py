"""Lifts a person's lasting statements out of a message: by cues and, where none fits, by a classifier."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from ...base import cues
from ...base.model import RULE
from ...store.terms import WEAK, terms
from . import chatter, cued, uncued
from .own_words import own_sentences
from .spans import LONGEST as LONGEST
from .spans import TYPES as TYPES
from .spans import Span

_MOST = 8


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


def rules(message: str) -> list[Statement]:
    """Those of `lift`, found sooner where the classifier could not add one."""
    may_hold = cues.has("general", message) or any(
        span.type == RULE for sentence in own_sentences(message) for span in cued.statements(sentence)
    )
    return [each for each in lift(message) if each.type == RULE] if may_hold else []


def changes(message: str) -> list[Statement]:
    """Sentences that are no statement by themselves, but are one if they change what a note says."""
    if not uncued.is_typed(message) or not cues.has("change", message):
        return []
    told = (text for sentence in own_sentences(message) for text in chatter.changes(sentence))
    return [
        Statement(text, "") for text in told if not cues.has("momentary", text) and uncued.is_possible(text)
    ]


def type_of(text: str) -> str:
    """For a note that someone saves without naming its type; empty if no cue tells."""
    return next((span.type for span in cued.statements(text[:LONGEST])), "")


def _statements(message: str, before: str, sentence: str) -> Iterator[Statement]:
    spans = list(cued.statements(sentence))
    if uncued.is_typed(message):
        spans = uncued.beside(spans, sentence, message)
    for span in spans:
        text = span.of(sentence).strip(" ,;-–—")
        if cues.opens("points_back", text):
            text = _with_what_it_means(message, before, sentence, span)
        if len(text) <= LONGEST and len(text.split()) > 1 and set(terms(text)) - WEAK:
            yield Statement(text, span.type)


def _with_what_it_means(message: str, before: str, sentence: str, span: Span) -> str:
    if len(sentence[: span.start].split()) > 1:
        return sentence[: span.end]
    found = before and re.search(rf"{re.escape(before)}\s+{re.escape(sentence[: span.end])}", message)
    return found[0] if found else ""
