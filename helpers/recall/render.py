"""Fits ranked hits into the recall block. Everything here is pure."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..base import kinds, tokens
from ..base.model import ASSISTANT, Block, Entry, Item
from ..base.plain import day, neutralise
from ..base.prompts import phrase, template
from ..base.text import clip, one_line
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


def compose(stick: Yardstick, hits: Sequence[Hit], budget: int) -> Block:
    """The block, within `budget` tokens: the best hits that fit, oldest first."""
    if not hits:
        return Block()
    room = budget - tokens.count(template("recall", entries=""))
    chosen: list[_Line] = []
    headings: dict[str, int] = {}
    groups: set[tuple[str, str]] = set()
    misfits = 0
    for hit in distinct(hits):
        line = _line(hit, passage_of(hit))
        date = line.group[0]
        if date not in headings:
            headings[date] = tokens.count(date + "\n")
        heading = 0 if line.group in groups else headings[date]
        if not chosen:
            line = _narrowed(stick, line, room - heading)
        cost = heading + tokens.count(line.text + "\n")
        if cost <= room:
            room -= cost
            chosen.append(line)
            groups.add(line.group)
        elif (misfits := misfits + 1) == _MOST_MISFITS:
            break
    while chosen:
        lines = sorted(chosen, key=lambda line: (line.hit.passage.entry.time, line.hit.passage.row))
        text = template("recall", entries="\n".join(_under_headings(lines)))
        if (count := tokens.count(text)) <= budget:
            return Block(text, count, tuple(item(stick, line.hit, line.passage) for line in lines))
        chosen.pop()
    return Block()


def distinct(hits: Sequence[Hit]) -> Iterator[Hit]:
    """Each entry and each wording once."""
    keys: set[str] = set()
    wordings = {""}
    for hit in hits:
        key, text = hit.passage.entry.key, wording(hit)
        if text not in wordings and not (key and key in keys):
            keys.add(key)
            wordings.add(text)
            yield hit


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
    return _Line(hit, passage, f"{_speaker(entry)}: {passage}", (date, entry.scope.chat))


def _speaker(entry: Entry) -> str:
    # A name opens its line, where a bracket would make it a heading.
    name = neutralise(clip(entry.speaker, _NAME_LENGTH)).replace("[", "(").replace("]", ")").replace(":", " ")
    name = name or phrase("recall.agent" if entry.role == ASSISTANT else "recall.user")
    opening = kinds.of(entry.kind).shown_as[entry.role == ASSISTANT]
    return neutralise(phrase(opening, name=name, kind=entry.kind, id=entry.data.get("id") or entry.key))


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
