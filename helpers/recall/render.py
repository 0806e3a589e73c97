"""Fits the chosen lines into the recall block. Everything here is pure."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from ..base import tokens
from ..base.model import Block, Item
from ..base.prompts import phrase, template
from ..base.sanitising import neutralise
from ..base.text import day, one_line
from ..store.terms import fold

# After so many groups that do not fit, the rest of the budget is not worth the counting.
_MOST_MISFITS = 6
#: Hardly a line has fewer tokens, so less room than this is not worth the counting.
SHORTEST_LINE = 8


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
    listed = list({line.item.entry.key: line for line in listed}.values())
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
