"""Finds the statements in a sentence that the cues of its language mark as lasting."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from ...base import cues
from ...base.model import RULE
from .spans import LONGEST, TYPES, Span, is_apart

_ASKED = "request"


def statements(sentence: str) -> Iterator[Span]:
    """A statement keeps the clauses around it, up to a request or a statement about something else."""
    group: list[Span] = []
    for clause in _clauses(sentence):
        text = sentence[clause.start : clause.end]
        if group and group[-1].type == RULE and cues.opens("rule_goes_on", text) and not _is_for_now(text):
            clause = replace(clause, type=RULE)
        first = next((each for each in group if each.type), None)
        if clause.type == _ASKED or (first and clause.type and is_apart(sentence, first, clause)):
            yield from _joined(sentence, group)
            group = []
        group += [clause] if clause.type != _ASKED else []
    yield from _joined(sentence, group)


def _is_for_now(clause: str) -> bool:
    return clause.endswith("?") or cues.has("momentary", clause)


def _clauses(sentence: str) -> Iterator[Span]:
    for start, end in _spans(sentence):
        body = _after_lead_in(sentence, start, end)
        if body == end:
            continue
        kind = _type(clause := sentence[body:end]) or next(
            filter(None, map(_type, _straightened(clause))), ""
        )
        if not kind and cues.has("for_keeps", sentence[start:body] + " ") and not _is_for_now(clause):
            kind = "" if cues.opens("pointer", clause) else "fact"
        if not kind and (cues.has("reported", clause) or cues.opens("supposing", clause)):
            return
        yield Span(body if start or kind else start, end, kind)


def _spans(sentence: str) -> list[tuple[int, int]]:
    # A condition or a role belongs to what follows it.
    if cues.opens("role", sentence) or (cues.opens("condition", sentence) and cues.opens(RULE, sentence)):
        return [(0, len(sentence))]
    marks, spans, start = cues.pattern("henceforth"), [], 0
    ending = cues.opens("ending", sentence)
    for joint in _joint().finditer(sentence, ending.end() if ending else 0):
        before = sentence[_after_lead_in(sentence, start, joint.start()) : joint.start()]
        if not (marks.fullmatch(before) or marks.fullmatch(sentence[joint.end() :].rstrip(".!"))):
            spans.append((start, joint.start()))
            start = joint.end()
    return [*spans, (start, len(sentence))]


def _after_lead_in(sentence: str, start: int, end: int) -> int:
    while lead := cues.opens("lead_in", sentence[start:end]):
        if cues.opens(RULE, sentence[start:end]) and not re.match(r"(?i)oh|and|also|ok|so|und|ach", lead[0]):
            break
        rest = sentence[start + lead.end() : end]
        start = end - len(rest.lstrip(" ,:;!.-–—"))
    return start


def _type(clause: str) -> str:
    is_question = clause.endswith("?")
    for kind in TYPES:
        if cues.opens(kind, clause) and (
            not is_question or (kind == RULE and re.match(r"(?i)c\w+ you", clause))
        ):
            return "" if cues.has("momentary", clause) else kind
    if cues.opens("ending", clause) and not _is_for_now(clause):
        return "decision"
    return _ASKED if is_question or cues.opens(_ASKED, clause) else ""


def _straightened(clause: str) -> Iterator[str]:
    """In a language that may open with an object or an adverb, the clause with its subject first."""
    if found := cues.opens("inverted", clause):
        (front, verb, subject), rest = found.groups(), clause[found.end() :]
        yield f"{subject} {verb} {front}{rest.lstrip()}"
        yield f"{subject} {verb}{rest.rstrip('.!')} {front}{clause[-1] * (clause[-1] == '?')}".strip()


def _joined(sentence: str, group: list[Span]) -> Iterator[Span]:
    if not (typed := [clause for clause in group if clause.type]):
        return
    lead = sentence[group[0].start : typed[0].start]
    if typed[0].type == RULE and (lead.count(",") > 1 or re.search(r"\w (and|und) $", lead)):
        # It is the rest of another clause, and addresses nobody.
        return
    # "Due to my knee," belongs to what follows. "I'm stuck, but" does not.
    opening = group[0] if cues.opens("premise", lead) else typed[0]
    for first, last in ((opening, group[-1]), (typed[0], typed[-1]), (typed[0], typed[0])):
        if last.end - first.start <= LONGEST:
            if not cues.has("momentary", lead):
                yield Span(first.start, last.end, min((clause.type for clause in typed), key=TYPES.index))
            return


@cache
def _joint() -> re.Pattern[str]:
    opening = f"{cues.pattern('clause').pattern}|{cues.pattern(_ASKED).pattern}"
    linked = r"(?:(?:and|but|so|because|since|as|und|aber|denn|also)\s+)"
    return re.compile(
        rf"(?:[,;:]|\s[-–—]|—)\s*{linked}?(?={opening})"
        rf"|\s+{linked}(?=(?:i|i'm|ich|never|always|can you|my|meine?)\b)"
        r"|,\s+(?=[^,]*\?$)",
        re.IGNORECASE,
    )
