"""Renders lessons, handoffs and the activity log as the model reads them."""

from collections.abc import Sequence

from ..base.model import Item
from ..base.prompts import phrase
from ..base.step import origin
from ..base.text import clip, day
from ..recall.sections import Section
from .activity import Activity
from .handoffs import Handoff
from .lesson_rating import Lesson

_MOST_ACTIVITIES = 12
# A handoff is one item. At this many characters per token of budget, the first always fits its share.
_HANDOFF_CHARACTERS = 0.8
# From full to terse: the characters of a part, and how many of each kind of part.
_DETAIL = ((300, 8), (200, 5), (140, 3), (90, 2), (60, 1))


def lessons(found: Sequence[Lesson], top: int) -> list[Section]:
    pinned = [lesson for lesson in found if lesson.pinned]
    best = [lesson for lesson in found if lesson.is_briefed and not lesson.pinned][:top]
    items = [Item(lesson.entry, lesson_line(lesson)) for lesson in (*pinned, *best)]
    return [Section(phrase("work.lessons"), 0.3, items, firm=len(pinned))]


def lesson_line(lesson: Lesson) -> str:
    marks = [origin(lesson.entry) if lesson.entry.drawn else lesson.category]
    marks += [phrase("work.own")] if lesson.by_agent and not lesson.entry.drawn else []
    marks += [phrase("work.unconfirmed", day=day(lesson.confirmed))] if lesson.needs_review else []
    return f"[{lesson.id}] ({', '.join(marks)}) {lesson.text}"


def handoffs(found: Sequence[Handoff], budget: int) -> list[Section]:
    """Return the section of open handoffs, in which the first gets the most room."""
    room = budget * _HANDOFF_CHARACTERS
    items = [
        Item(handoff.entry, handoff_line(handoff, room / 2 if position else room))
        for position, handoff in enumerate(found)
    ]
    return [Section(phrase("work.handoffs"), 0.35, items)]


def handoff_line(handoff: Handoff, room: float) -> str:
    """Return as much as fits `room` characters, and at least the latest failure and the next step."""
    for length, most in _DETAIL:
        if len(line := " | ".join(handoff_parts(handoff, length, most))) <= room:
            break
    return line


def handoff_parts(handoff: Handoff, length: int, most: int) -> list[str]:
    failed = [step.text for step in handoff.tried if step.outcome == "fail"]
    others = [step for step in handoff.tried if step.outcome != "fail"]
    shown = [*failed[-most:], *others[len(others) - min(len(others), most - 1) :]]
    parts = [
        *(("fail", text) for text in failed[-most:]),
        *((step.outcome or "tried", step.text) for step in others if step in shown),
        ("checkpoint", handoff.checkpoint),
        *(("next", text) for text in handoff.next_steps[:most]),
        ("files", ", ".join(handoff.files[-2 * most :]) if most > 1 else ""),
        *(("note", text) for text in handoff.notes[-most:] if most > 1),
    ]
    state = phrase("work.state", status=handoff.status, phase=handoff.phase, day=day(handoff.entry.time))
    earlier = len(handoff.tried) - len(shown)
    return [
        f"{handoff.id} {clip(handoff.title, length)} {state}",
        *(phrase(f"work.{name}", text=clip(text, length)) for name, text in parts if text),
        *([phrase("work.earlier", count=earlier)] if earlier else []),
    ]


def activity(log: Sequence[Activity]) -> list[Section]:
    def line(each: Activity) -> str:
        return phrase(f"work.{each.action}", text=each.text, outcome=phrase(f"work.{each.outcome}"))

    latest = {each.text: each for each in reversed(log)}
    items = [Item(each.entry, line(each)) for each in log if latest[each.text] is each]
    return [Section(phrase("work.activity"), 0.15, items[:_MOST_ACTIVITIES])]
