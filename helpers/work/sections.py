"""Lessons, handoffs, activity and git as the model reads them. Everything here is pure."""

from collections.abc import Sequence
from dataclasses import replace

from ..base.model import Entry, Item
from ..base.plain import day
from ..base.prompts import phrase
from ..base.text import clip, counted
from ..recall.sections import Section
from .activity import Deed
from .git import MOST_COMMITS, Head, State
from .handoff_text import Handoff
from .lesson_rating import Lesson

_MOST_DEEDS = 12
_MOST_PATHS = 8
_MOST_SUBJECTS = 5
# A handoff is one item. At this many characters per token of budget, the first always fits its share.
_HANDOFF_CHARACTERS = 0.8
# From full to terse: the characters of a part, and how many of each kind of part.
_DETAIL = ((300, 8), (200, 5), (140, 3), (90, 2), (60, 1))


def lessons(found: Sequence[Lesson], top: int) -> list[Section]:
    pinned = [lesson for lesson in found if lesson.pinned]
    best = [lesson for lesson in found if not (lesson.pinned or lesson.is_untried)][:top]
    items = [Item(lesson.entry, lesson_line(lesson)) for lesson in (*pinned, *best)]
    return [Section(phrase("work.lessons"), 0.3, items, firm=len(pinned))]


def lesson_line(lesson: Lesson) -> str:
    marks = [lesson.category]
    marks += [phrase("work.own")] if lesson.by_agent else []
    marks += [phrase("work.unconfirmed", day=day(lesson.confirmed))] if lesson.needs_review else []
    return f"[{lesson.id}] ({', '.join(marks)}) {lesson.text}"


def handoffs(found: Sequence[Handoff], budget: int) -> list[Section]:
    """The first gets the most room."""
    room = budget * _HANDOFF_CHARACTERS
    items = [
        Item(handoff.entry, handoff_line(handoff, room / 2 if position else room))
        for position, handoff in enumerate(found)
    ]
    return [Section(phrase("work.handoffs"), 0.35, items)]


def handoff_line(handoff: Handoff, room: float) -> str:
    """As much as fits `room` characters, and at the least the latest failure and the next step."""
    for length, most in _DETAIL:
        if len(line := " | ".join(handoff_parts(handoff, length, most))) <= room:
            break
    return line


def handoff_parts(handoff: Handoff, length: int, most: int) -> list[str]:
    body = handoff.body
    failed = [step.text for step in body.tried if step.outcome == "fail"]
    others = [step for step in body.tried if step.outcome != "fail"]
    shown = [*failed[-most:], *others[len(others) - min(len(others), most - 1) :]]
    parts = [
        *(("fail", text) for text in failed[-most:]),
        *((step.outcome or "tried", step.text) for step in others if step in shown),
        ("checkpoint", body.checkpoint),
        *(("next", text) for text in body.next_steps[:most]),
        ("files", ", ".join(body.files[-2 * most :]) if most > 1 else ""),
        *(("note", text) for text in body.notes[-most:] if most > 1),
    ]
    state = phrase("work.state", status=handoff.status, phase=handoff.phase, day=day(handoff.entry.time))
    earlier = len(body.tried) - len(shown)
    return [
        f"{handoff.id} {clip(body.title, length)} {state}",
        *(phrase(f"work.{name}", text=clip(text, length)) for name, text in parts if text),
        *([phrase("work.earlier", count=earlier)] if earlier else []),
    ]


def activity(deeds: Sequence[Deed]) -> list[Section]:
    def line(deed: Deed) -> str:
        return phrase(f"work.{deed.action}", text=deed.text, outcome=phrase(f"work.{deed.outcome}"))

    latest = {deed.text: deed for deed in reversed(deeds)}
    items = [Item(deed.entry, line(deed)) for deed in deeds if latest[deed.text] is deed]
    return [Section(phrase("work.activity"), 0.15, items[:_MOST_DEEDS])]


def git_lines(state: State, before: Head | None) -> list[str]:
    """Not yet redacted, and so not yet cut: a cut secret would no longer be recognised."""
    head = state.head
    branch = head.branch or phrase("work.detached")
    lines = [
        phrase("work.head", branch=branch, commit=head.commit[:7], subject=state.subject)
        if head.commit
        else phrase("work.no_commit", branch=branch)
    ]
    if before and before.branch != head.branch:
        lines.append(phrase("work.switched", branch=before.branch or phrase("work.detached")))
    if commits := state.new_commits:
        count = counted(len(commits), "new commit") if len(commits) < MOST_COMMITS else phrase("work.many")
        lines.append(phrase("work.commits", count=count, commits="; ".join(commits[:_MOST_SUBJECTS])))
    elif before and before.branch == head.branch and before.commit not in ("", head.commit):
        lines.append(phrase("work.moved", commit=before.commit[:7]))
    if paths := state.uncommitted:
        listed = ", ".join(paths[:_MOST_PATHS]) + (", …" if len(paths) > _MOST_PATHS else "")
        lines.append(phrase("work.uncommitted", count=counted(len(paths), "file"), paths=listed))
    elif paths is not None:
        lines.append(phrase("work.clean"))
    return lines


def git(mark: Entry, lines: Sequence[str]) -> list[Section]:
    items = [Item(replace(mark, text=line), clip(line, 320)) for line in lines]
    return [Section(phrase("work.git"), 0.15, items)]
