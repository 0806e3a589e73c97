"""Fits ranked hits into the recall block. Everything here is pure."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..base import kinds, tokens
from ..base.model import ASSISTANT, MESSAGE, NOTE, NOTICED, PLAYED, Block, Item
from ..base.plain import day, neutralise
from ..base.prompts import phrase, template
from ..base.text import clip, one_line
from ..notes import days, notes
from ..store.terms import fold, terms
from .ranking import Hit, Yardstick, timeliness

_NAME_LENGTH = 40
_SHORTEST_PASSAGE = 40
_WORDS_IN_REASON = 4
# After so many hits that do not fit, the rest of the budget is not worth the counting.
_MOST_MISFITS = 6


class _Line(NamedTuple):
    hit: Hit
    passage: str
    text: str
    #: Lines of one day and one chat share a heading.
    group: tuple[str, str]


def compose(stick: Yardstick, groups: Sequence[Sequence[Hit]], budget: int) -> Block:
    """The block, within `budget` tokens: the best groups that fit, each whole; oldest first."""
    room = budget - tokens.count(template("recall", entries=""))
    chosen: list[list[_Line]] = []
    seen: set[str] = set()
    headed: set[tuple[str, str]] = set()
    misfits = 0
    for group in groups:
        fresh = [_line(hit, passage_of(hit)) for hit in distinct(group, set(seen))]
        headings = {line.group for line in fresh} - headed
        cost = sum(tokens.count(date + "\n") for date, _ in headings)
        if not chosen and len(fresh) == 1:
            fresh = [_narrowed(stick, fresh[0], room - cost)]
        cost += sum(tokens.count(line.text + "\n") for line in fresh)
        if fresh and cost <= room:
            room -= cost
            chosen.append(fresh)
            headed |= headings
            seen.update(name for line in fresh for name in _names(line.hit))
        elif fresh and (misfits := misfits + 1) == _MOST_MISFITS:
            break
    while chosen:
        every = _without_copies([line for each in chosen for line in each])
        lines = sorted(every, key=lambda line: (line.hit.passage.entry.time, line.hit.passage.row))
        text = template("recall", entries="\n".join(_under_headings(lines)))
        if (count := tokens.count(text)) <= budget:
            return Block(text, count, tuple(item(stick, line.hit, line.passage) for line in lines))
        chosen.pop()
    return Block()


def distinct(hits: Iterable[Hit], seen: set[str]) -> Iterator[Hit]:
    """Each entry and each wording once."""
    for hit in hits:
        if wording(hit) and seen.isdisjoint(names := _names(hit)):
            seen.update(names)
            yield hit


def _names(hit: Hit) -> set[str]:
    return {hit.passage.entry.key, wording(hit)} - {""}


def _without_copies(lines: list[_Line]) -> list[_Line]:
    """A noticed note adds nothing to its message, unless it is marked as a rule or has its days."""
    said = {line.hit.passage.entry.key: line for line in lines}
    copies = set()
    for line in lines:
        note = line.hit.passage.entry
        for source in (said[key] for key in note.sources if note.author == NOTICED and key in said):
            if not note.data.keys().isdisjoint((days.ON, days.UNTIL)):
                copies.add(source.hit.passage.entry.key)
            elif line.passage in source.passage:
                copies.add(source.hit.passage.entry.key if notes.is_rule(note) else note.key)
    return [line for key, line in said.items() if key not in copies]


def wording(hit: Hit) -> str:
    """Equal for a note and the conclusion that it comes back as from Honcho."""
    return one_line(fold(hit.passage.text)).rstrip(".。")


def passage_of(hit: Hit) -> str:
    passage = hit.passage
    return _marked(passage.entry.text, passage.start, passage.stop)


def item(stick: Yardstick, hit: Hit, passage: str) -> Item:
    """The hit with the reason for it, in words for a person."""
    entry = hit.passage.entry
    held = set(hit.passage.terms.split())
    reasons = []
    if shared := [word for word, found in stick.query.words if not held.isdisjoint(found)]:
        reasons.append("shares " + ", ".join(f"“{word}”" for word in shared[:_WORDS_IN_REASON]))
    elif hit.is_close:
        reasons.append("close in meaning")
    if timeliness(stick.query, entry.time) > 1:
        reasons.append("from the time asked about")
    elif not reasons and (entry.kind == NOTE or hit.label):
        reasons.append("bears on what was asked")
    elif not reasons:
        reasons.append("next to a match" if held.isdisjoint(stick.query.hints) else "names that date")
    if not held.isdisjoint(stick.query.context):
        reasons.append("fits the turn before")
    if stick.project and entry.scope.project == stick.project:
        reasons.append("this project")
    if not hit.passage.id:
        reasons.append("from Honcho")
    return Item(entry, passage, "; ".join(reasons))


def _marked(text: str, start: int, stop: int) -> str:
    return f"{'… ' if start else ''}{text[start:stop].strip()}{' …' if stop < len(text) else ''}"


def _line(hit: Hit, passage: str) -> _Line:
    entry = hit.passage.entry
    passage = neutralise(passage)
    date = phrase("recall.day", day=day(entry.time)) if entry.time else phrase("recall.undated")
    return _Line(hit, passage, f"{_speaker(hit)}: {passage}", (date, entry.scope.chat))


def _speaker(hit: Hit) -> str:
    entry = hit.passage.entry
    if hit.label or notes.is_rule(entry):
        return phrase(hit.label or "recall.rule")
    if notes.is_guess(entry):
        return phrase("recall.guess")
    if notes.is_agents(entry) and notes.CORRECTS in entry.data:
        return phrase("recall.proposed")
    if PLAYED in entry.data:
        return phrase("recall.played")
    # A name opens its line, where a bracket would make it a heading.
    name = neutralise(clip(entry.speaker, _NAME_LENGTH)).replace("[", "(").replace("]", ")").replace(":", " ")
    name = name or phrase(
        "recall.agent" if entry.role == ASSISTANT or notes.is_agents(entry) else "recall.user"
    )
    opening = kinds.of(MESSAGE if entry.author == NOTICED else entry.kind).shown_as[entry.role == ASSISTANT]
    title = clip(entry.text[:200].partition("\n")[0], _NAME_LENGTH).replace(":", " ")
    return neutralise(
        phrase(opening, name=name, kind=entry.kind, id=entry.data.get("id") or entry.key, title=title)
    )


def _narrowed(stick: Yardstick, line: _Line, room: int) -> _Line:
    """The best hit, cut down around its matching words if a small budget would leave it out."""
    _, _, entry, start, stop, _ = line.hit.passage

    def weight(first: int, end: int) -> float:
        return sum(stick.weights.get(term, 0) for term in sorted(set(terms(entry.text[first:end]))))

    def worth(span: tuple[int, int]) -> tuple[float, float]:
        # Matches away from the edges keep the words around them, which hold the answer.
        first, end = span
        return weight(first, end), weight(first + (end - first) // 8, end - (end - first) // 3)

    while tokens.count(line.text + "\n") > room and stop - start > _SHORTEST_PASSAGE:
        cut = (stop - start) // 8
        spans = [(start + cut, stop - cut), (start, stop - 2 * cut), (start + 2 * cut, stop)]
        start, stop = max((_on_spaces(entry.text, *span) for span in spans), key=worth)
        line = _line(line.hit, _marked(entry.text, start, stop))
    return line


def _on_spaces(text: str, start: int, stop: int) -> tuple[int, int]:
    slack = (stop - start) // 4
    if start:
        start = max(start, text.find(" ", start - 1, start + slack))
    if stop < len(text) and (space := text.rfind(" ", stop - slack, stop + 1)) >= 0:
        stop = space
    return start, stop


def _under_headings(lines: Sequence[_Line]) -> Iterator[str]:
    group = None
    for line in lines:
        if line.group != group:
            group = line.group
            yield group[0]
        yield line.text
