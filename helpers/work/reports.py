"""Describes lessons, handoffs and their changes in plain words for a person."""

from ..base.step import origin
from ..base.text import clip, counted, day
from .handoffs import Handoff
from .lesson_rating import Lesson
from .lessons import Learned

_QUOTED = 160


def lesson_line(lesson: Lesson) -> str:
    marks = {
        "pinned": lesson.pinned,
        origin(lesson.entry) if lesson.entry.drawn else "proposed by the agent": lesson.by_agent,
        f"did not help the last {counted(lesson.failures, 'time')}": lesson.failures,
        f"review it: unconfirmed since {day(lesson.confirmed)}": lesson.needs_review,
        "replaced" if lesson.is_replaced else "archived": lesson.archived,
    }
    facts = [lesson.category, counted(lesson.uses, "use")]
    facts += [f"velocity {lesson.velocity:.1f}"] if lesson.uses else []
    facts += [mark for mark, holds in marks.items() if holds]
    return f"{lesson.id} {lesson.rating} {lesson.text} ({', '.join(facts)})"


def learned(result: Learned, *, wanted_everywhere: bool = False) -> str:
    lesson = result.lesson
    place = "everywhere" if lesson.is_system else "this project"
    opening = "Merged with lesson" if result.is_merged else "Saved lesson"
    parts = [f"{opening} {lesson.id} ({lesson.category}, for {place}): {quoted(lesson.text)}."]
    if wanted_everywhere and not lesson.is_system:
        parts.append("It stays here, as nothing leaves an isolated project.")
    return " ".join(filter(None, [*parts, made_room(result)]))


def made_room(result: Learned) -> str:
    if not result.archived:
        return ""
    ids = ", ".join(lesson.id for lesson in result.archived)
    return f"Archived to make room: {ids}. /lessons restore {result.archived[0].id} brings it back."


def handoff_line(handoff: Handoff) -> str:
    failures = sum(step.outcome == "fail" for step in handoff.tried)
    facts = [handoff.status, handoff.phase, *([counted(failures, "failed attempt")] if failures else [])]
    facts += [f"last on {day(handoff.entry.time)}", *(["stale"] if handoff.is_stale else [])]
    return f"{handoff.id} {handoff.title} ({', '.join(facts)})"


def handoff_parts(handoff: Handoff) -> tuple[str, ...]:
    outcomes = {"fail": "Failed", "partial": "Partly worked", "success": "Worked", "": "Tried"}
    return (
        *(f"{outcomes[step.outcome]}: {step.text}" for step in handoff.tried),
        *([f"Checkpoint: {handoff.checkpoint}"] if handoff.checkpoint else []),
        *(f"Next: {step}" for step in handoff.next_steps),
        *([f"Files: {', '.join(handoff.files)}"] if handoff.files else []),
        *(f"Note: {note}" for note in handoff.notes),
    )


def begun(handoff: Handoff, is_new: bool) -> str:
    opening = "Began handoff" if is_new else "Continuing the open handoff"
    return f"{opening} {handoff.id} ({handoff.phase}): {quoted(handoff.title)}."


def changed(handoff: Handoff) -> str:
    if handoff.archived:
        return f"Handoff {handoff.id} is {handoff.status}, and archived: {quoted(handoff.title)}."
    return f"Updated handoff {handoff.id} ({handoff.status}, {handoff.phase}): {quoted(handoff.title)}."


def quoted(text: str) -> str:
    return f"“{clip(text, _QUOTED)}”"
