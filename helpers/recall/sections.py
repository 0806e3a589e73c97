"""Fits what is known about a person into the block that opens a chat."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..base.model import ASSISTANT, MESSAGE, Block, Entry, Item
from ..base.prompts import phrase, template
from ..base.text import day, one_line
from .render import SHORTEST_LINE, count, plain

# No text has so few tokens that more characters than this, per token of budget, could fit.
_CHARACTERS_PER_TOKEN = 12


class Section(NamedTuple):
    """Items under one heading, best first. `share` of the budget is theirs before any section gets more."""

    heading: str
    share: float
    items: Sequence[Item]
    #: So many of the first items come before all else.
    firm: int = 0
    #: So many more were not even listed.
    further: int = 0


def dated(entry: Entry, text: str, time: float | None = None) -> Item:
    time = entry.time if time is None else time
    speaker = phrase("briefing.agent_said") if (entry.role, entry.kind) == (ASSISTANT, MESSAGE) else ""
    speaker = f"{entry.companion}: " if speaker and entry.companion else speaker
    return Item(entry, f"[{day(time)}] {speaker}{text}" if time else text)


def compose(sections: Sequence[Section], budget: int) -> Block:
    """Return the block, within `budget` tokens. Sections come most valuable first; no item is cut."""
    seen, total, shortlists = {""}, 0, []
    for section in sections:
        # A note comes back from Honcho as a conclusion, and a topic finds notes.
        fresh = []
        for item in section.items:
            if (words := one_line(item.entry.text[:2000]).casefold()) not in seen:
                seen.add(words)
                fresh.append(item)
        total += len(fresh) + section.further
        first = fresh[: max(section.firm, budget // SHORTEST_LINE)]
        items = [_explained(plain(item), section.heading) for item in first]
        shortlists.append(section._replace(items=items))
    if len(seen) == 1:
        return Block()
    sections = shortlists
    chosen = _choose(sections, budget)
    while chosen:
        block = _render(sections, set(chosen), left_out=total - len(chosen))
        if block.tokens <= budget:
            return block
        chosen.pop()
    return Block()


def _explained(item: Item, reason: str) -> Item:
    return Item(
        item.entry, item.text, item.reason or reason, tuple(_explained(e, reason) for e in item.along)
    )


def _choose(sections: Sequence[Section], budget: int) -> list[tuple[int, int]]:
    """Return the (section, item) positions that fit the budget, the most valuable first."""
    room = budget - count(template("briefing", sections=""))
    costs = [[_cost(f"- {item.line}", budget) for item in section.items] for section in sections]
    headings = [_cost(f"## {section.heading}", budget) for section in sections]
    whole = sum(sum(row) + heading for row, heading in zip(costs, headings, strict=True) if row)
    if whole > room or any(section.further for section in sections):
        room -= _cost(phrase("briefing.left_out", count=999), budget)
    chosen: dict[tuple[int, int], None] = {}
    spent = [0] * len(sections)

    def take(at: int, most: int, allowance: float) -> None:
        for position, cost in enumerate(costs[at][:most]):
            price = cost if spent[at] else cost + headings[at]
            if (at, position) not in chosen and spent[at] + price <= allowance and sum(spent) + price <= room:
                chosen[at, position] = None
                spent[at] += price

    for at, section in enumerate(sections):
        take(at, section.firm, budget)
    for at, section in enumerate(sections):
        take(at, 1, section.share * budget)
    # The shares add up to more than the whole, so they first shrink until every section has room.
    claimed = sum(section.share for section in sections if section.items)
    for scale in (min(budget, room / (claimed or 1)), budget, math.inf):
        for at, section in enumerate(sections):
            take(at, len(section.items), section.share * scale)
    return list(chosen)


def _cost(line: str, budget: int) -> int:
    return budget + 1 if len(line) > budget * _CHARACTERS_PER_TOKEN else count(line + "\n")


def _render(sections: Sequence[Section], chosen: set[tuple[int, int]], left_out: int) -> Block:
    lines: list[str] = []
    shown: list[Item] = []
    for at, section in enumerate(sections):
        items = [item for position, item in enumerate(section.items) if (at, position) in chosen]
        if items:
            lines += [f"## {section.heading}", *(f"- {item.line}" for item in items)]
            shown += [each for item in items for each in (item, *item.along)]
    if left_out:
        lines.append(phrase("briefing.left_out", count=left_out))
    text = template("briefing", sections="\n".join(lines))
    return Block(text, count(text), tuple(shown))
