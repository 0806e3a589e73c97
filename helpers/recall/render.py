"""Words notes and quotations as the model reads them, and fits them into the recall block."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from ..base import kinds, tokens
from ..base.model import ASSISTANT, DOCUMENT, MESSAGE, PLAYED, Block, Entry, Item, Scope
from ..base.prompts import phrase, template
from ..base.sanitising import neutralise
from ..base.step import origin
from ..base.text import clip, day, digest, one_line
from ..notes import notes
from ..notes.note import EVENT, QUOTE, TASK, field_of
from ..store.search import Passage
from ..store.terms import fold, terms
from .dates import is_named
from .message_ranking import Hit, Weights
from .query import Query

# After so many groups that do not fit, the rest of the budget is not worth the counting.
_MOST_MISFITS = 6
#: Hardly a line has fewer tokens, so less room than this is not worth the counting.
SHORTEST_LINE = 8
# Cut short, so that a correction cannot push its note out of the budget.
_CORRECTION_LENGTH = 160
_PASSAGE_LENGTH = 400
_NAME_LENGTH = 40
# A sentence, or as much of one as has that many characters.
_SENTENCE = r"\S.{{0,{0}}}?(?:[.!?](?=\s)|[。！？\n]|$)|\S.{{0,{0}}}(?=\s)|\S.{{0,{0}}}"


class Line(NamedTuple):
    """One item of the recall block, with its place there."""

    item: Item
    #: The heading that it stands under. A quotation has none, and stands under its date.
    heading: str = ""
    opening: str = "- "
    #: Its place under its heading.
    order: tuple[float, ...] = ()
    #: It belongs to a list that must be whole, or else say that it is cut.
    is_listed: bool = False

    @property
    def text(self) -> str:
        return self.opening + self.item.line

    @property
    def names(self) -> set[str]:
        """Return the key and the wording, neither of which may stand in a block twice."""
        return {self.item.entry.key, wording(self.item.text)}

    @property
    def place(self) -> tuple[str, str]:
        """Return the line that it stands under, and for a quotation its chat."""
        entry = self.item.entry
        if self.heading:
            return f"## {self.heading}", ""
        return f"[{day(entry.time)}]" if entry.time else phrase("recall.undated"), entry.scope.chat


#: These lines stand in the block together, or not at all.
Group = Sequence[Line]


def compose(groups: Iterable[Group], listed: Sequence[Line], budget: int) -> Block:
    """Return the block of the best groups that fit within `budget` tokens. It takes no more than it needs.

    The block says how many of the `listed` lines it leaves out.
    """
    # Without a line, nothing is counted, and so the tokenizer need not be loaded.
    groups = iter(groups)
    if (first := next(filter(None, groups), None)) is None:
        return Block()
    frame = count(template("recall", entries="\0").replace("\0\n", ""))
    room = budget - frame
    chosen: list[list[Line]] = []
    seen: set[object] = set()
    misfits = 0
    for group in chain([first], groups):
        names = [line.names for line in group]
        fresh = [_plain(line) for line, own in zip(group, names, strict=True) if seen.isdisjoint(own)]
        places = {line.place for line in fresh} - seen
        texts = [*(place for place, _ in places), *(line.text for line in fresh)]
        # Each word is at least one token, which often saves the counting.
        if fresh and sum(text.count(" ") for text in texts) < room and (cost := _cost(texts)) <= room:
            room -= cost
            chosen.append(fresh)
            seen.update(places, *names, (each.entry.key for line in group for each in line.item.along))
        else:
            misfits += bool(fresh)
        if misfits == _MOST_MISFITS or room < SHORTEST_LINE:
            break
    while chosen:
        lines = in_order([line for group in chosen for line in group])
        shown = {name for line in lines for name in line.names} if listed else set()
        cut = Counter(neutralise(line.heading) for line in listed if shown.isdisjoint(line.names))
        rows = list(_under_headings(lines, cut))
        if (size := frame + _cost(rows)) <= budget:
            text = template("recall", entries="\n".join(rows))
            return Block(text, size, tuple(each for line in lines for each in (line.item, *line.item.along)))
        chosen.pop()
    return Block()


@lru_cache(2_000)
def count(text: str) -> int:
    """Return a text's tokens. Headings, and the notes that matter, come up in block after block."""
    return tokens.count(text)


def _cost(lines: Iterable[str]) -> int:
    # No token reaches across the start of a line, so each line is counted once.
    return sum(count(line + "\n") for line in lines)


def whole(lines: Sequence[Line]) -> Iterator[str]:
    """Yield the text of all these lines and their headings, whatever their size."""
    return _under_headings(map(_plain, lines), Counter())


def wording(text: str) -> str:
    """Return a form that is equal for a text and its copy from Honcho."""
    return one_line(fold(text)).rstrip(".。")


def plain(item: Item) -> Item:
    """Return the item with its text unable to be anything but text."""
    if (text := neutralise(item.text)) == item.text and not item.along:
        return item
    return Item(item.entry, text, item.reason, tuple(map(plain, item.along)))


def _plain(line: Line) -> Line:
    return Line(plain(line.item), neutralise(line.heading), *line[2:])


def in_order(lines: Sequence[Line]) -> list[Line]:
    """Return the lines by heading, the best heading first and the quotations last."""
    headings = list(dict.fromkeys(line.heading for line in lines))
    return sorted(lines, key=lambda line: (not line.heading, headings.index(line.heading), line.order))


def _under_headings(lines: Iterable[Line], cut: Counter[str]) -> Iterator[str]:
    before, heading = None, ""
    for line in lines:
        if heading and not line.heading:
            yield f"## {phrase('recall.quotations')}"
        if (place := line.place) != before:
            more = cut.pop(line.heading, 0)
            yield f"{place[0]} {phrase('recall.cut', count=more)}" if more else place[0]
        yield line.text
        before, heading = place, line.heading
    if cut:
        yield phrase("recall.cut", count=cut.total())


def note_item(
    entry: Entry,
    today: date,
    corrections: Sequence[Entry] = (),
    *,
    dated: bool = False,
    reason: str = "",
    marks_task: bool = True,
) -> Item:
    """Return a note's line, with the latest correction that waits beside it."""
    on, text, file = field_of(entry, "on") if "on" in entry.data else "", entry.text, notes.file_of(entry)
    marks = {
        "past": is_past(entry, today),
        "guess": notes.is_guess(entry),
        "agents": notes.is_agents(entry) and not file,
        "from_file": file,
        "task": marks_task and field_of(entry, "type") == TASK,
    }
    for name in (name for name, holds in marks.items() if holds):
        text = phrase(f"briefing.{name}", text=text, file=file)
    # Most notes with a day name it themselves.
    if on and not is_named(on, text):
        text = f"{short_day(date.fromisoformat(on), today)}: {text}"
    elif dated and entry.time:
        text = f"[{day(entry.time)}] {text}"
    return Item(entry, text, reason, tuple(_correction(new, reason) for new in corrections[:1]))


def _correction(new: Entry, reason: str) -> Item:
    name = "briefing.proposed" if notes.is_agents(new) else "briefing.later"
    return Item(new, phrase(name, text=clip(new.text, _CORRECTION_LENGTH)), reason)


def is_past(entry: Entry, today: date) -> bool:
    """Return whether a note's last day has passed, or the day that it looked forward to. A task never has."""
    if "on" not in entry.data and "until" not in entry.data:
        return False
    kind, on = field_of(entry, "type"), field_of(entry, "on")
    awaited = on if kind == EVENT or (not field_of(entry, QUOTE) and on > day(entry.time)) else ""
    return kind != TASK and "" < (field_of(entry, "until") or awaited) < today.isoformat()


def is_document(entry: Entry) -> bool:
    """Return whether it is a section of a file such as AGENTS.md, which anybody may have written."""
    return entry.data.get("type") == DOCUMENT


def short_day(when: date, today: date) -> str:
    return f"{when.day} {when:%b}" + f" {when.year}" * (when.year != today.year)


def computed_item(kind: str, text: str, scope: Scope, reason: str = "") -> Item:
    """Return an item for a line that is no stored entry."""
    return Item(Entry(f"{kind}-{digest(text, length=12)}", kind, text, 0, scope), text, reason)


def quoted(weights: Weights, hit: Hit, length: int) -> Item:
    """Return the hit, cut to about `length` characters around its matches, with the reason for it."""
    why = reason(weights.query, hit.terms, hit.closeness) + ("" if hit.passage.id else "; from Honcho")
    return Item(hit.entry, _excerpt(weights, hit.passage, length), why)


def reason(query: Query, held: Collection[str], closeness: float = 0) -> str:
    """Return, in words for a person, why an entry with these terms was chosen."""
    if shared := query.shared(held)[:4]:
        return "shares " + ", ".join(f"“{word}”" for word in shared)
    return "close in meaning" if closeness > 0 else "bears on what was asked"


def quotation(weights: Weights, hit: Hit, budget: int, label: str = "") -> Line:
    """Return a quotation's line. `label` names the phrase that opens it, if not that of its kind."""
    entry = hit.entry
    length = _PASSAGE_LENGTH if entry.kind == MESSAGE and not entry.name else len(hit.passage.text)
    # A small budget must hold the best line and the block's frame.
    while (
        len((found := quoted(weights, hit, length)).text.encode()) > max(budget / 3, budget - 50)
        and tokens.count(found.text) > budget - 50
        and length > _NAME_LENGTH
    ):
        length //= 2
    return Line(found, "", f"{_speaker(entry, label)}: ", (entry.time, hit.passage.row))


def _excerpt(weights: Weights, passage: Passage, length: int) -> str:
    """Return the run of sentences that holds most of what was asked."""
    text, start, stop = passage.entry.text, passage.start, passage.stop
    if stop - start > length:
        found = re.compile(_SENTENCE.format(length), re.DOTALL).finditer(text, start, stop)
        spans = [(*each.span(), set(terms(each[0]))) for each in found]
        runs = [
            [span, *(each for each in spans[at + 1 :] if each[1] - span[0] <= length)]
            for at, span in enumerate(spans)
        ]

        def worth(run: list[tuple[int, int, set[str]]]) -> tuple[float, float]:
            return weights.cover(set().union(*(each[2] for each in run))), weights.cover(run[0][2])

        best = max(runs, key=worth, default=[(start, start, set[str]())])
        start, stop = best[0][0], best[-1][1]
    return f"{'… ' * bool(text[:start].strip())}{text[start:stop].strip()}{' …' * bool(text[stop:].strip())}"


def _speaker(entry: Entry, label: str) -> str:
    if entry.drawn:
        return neutralise(phrase("work.recalled_drawn", id=entry.data.get("id"), origin=origin(entry)))
    # A name opens its line, where a bracket would make it a heading.
    name = clip(entry.speaker, _NAME_LENGTH).translate(str.maketrans("[]:#", "()  "))
    name = name or phrase("recall.agent" if entry.role == ASSISTANT else "recall.user")
    label = "recall.document" if is_document(entry) else label
    opening = label or (
        "recall.played" if PLAYED in entry.data else kinds.of(entry.kind).shown_as[entry.role == ASSISTANT]
    )
    title = clip(entry.text[:200].partition("\n")[0], _NAME_LENGTH).replace(":", " ")
    return neutralise(
        phrase(opening, name=name, kind=entry.kind, id=entry.data.get("id") or entry.key, title=title)
    )
