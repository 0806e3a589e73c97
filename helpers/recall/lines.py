"""Words a note or a quotation as the model reads it."""

import re
from collections.abc import Collection, Sequence
from datetime import date

from ..base import kinds, tokens
from ..base.model import ASSISTANT, DOCUMENT, MESSAGE, PLAYED, Entry, Item, Scope
from ..base.prompts import phrase
from ..base.sanitising import neutralise
from ..base.step import origin
from ..base.text import clip, day, digest
from ..notes import notes
from ..notes.note import EVENT, QUOTE, TASK, field_of
from ..store.search import Passage
from ..store.terms import terms
from .message_ranking import Hit, Weights
from .query import Query
from .render import Line

# Cut short, so that a correction cannot push its note out of the budget.
_CORRECTION_LENGTH = 160
_PASSAGE_LENGTH = 400
_NAME_LENGTH = 40
# A sentence, or as much of one as has that many characters.
_SENTENCE = r"\S.{{0,{0}}}?(?:[.!?](?=\s)|[。！？\n]|$)|\S.{{0,{0}}}(?=\s)|\S.{{0,{0}}}"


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
    if on and not re.search(rf"\b0?{int(on[-2:])}(?!\d)", text):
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
    why = reason(weights.query, hit.terms, hit.closeness) + "; from Honcho" * (not hit.passage.id)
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
        best = max(
            runs,
            key=lambda run: (
                weights.cover(set().union(*(each[2] for each in run))),
                weights.cover(run[0][2]),
            ),
            default=[(start, start, set[str]())],
        )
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
