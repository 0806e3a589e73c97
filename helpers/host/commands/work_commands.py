"""Answers /lessons and /handoffs, off the host's loop."""

from collections.abc import Sequence

from ...base.errors import BadInput
from ...base.text import counted
from ...services.forgetting import Target
from ...work import reports
from ...work.lesson_rating import CATEGORIES, Lesson
from ...work.lessons import FORM, MARKS, Learned
from ..a0 import chats
from ..a0.runtime import memory
from ..hooks import briefing, events
from .requests import Answer, Request, capped

_MOST_LISTED = 60
_LESSONS_USAGE = (
    "Use /lessons alone, or with: search WORDS, category NAME, stale, archived, add TEXT, edit ID TEXT, "
    "pin ID, unpin ID, confirm ID, restore ID, delete ID."
)
_HANDOFFS_USAGE = (
    "Use /handoffs alone, or with: all, show ID, resume ID, complete ID, new [title], delete ID."
)
_NEXT_CHAT = "New chats get this. /reload-memory brings it into this one."


def lessons(request: Request) -> Answer:
    work, caller = memory().work, request.caller
    verb, rest = request.verb()
    name, *text = rest.split(None, 1) or [""]
    match verb:
        case "" | "list" if not rest:
            return _lessons(work.lessons(caller), "", f"There are no lessons here yet. Teach one with {FORM}")
        case "search" if rest:
            return _lessons(work.lessons(caller, rest, archived=True), " found", "No lesson matches that.")
        case "category" if not rest:
            raise BadInput(f"Name the category: one of {', '.join(CATEGORIES)}.")
        case "category":
            found = work.lessons(caller, category=rest)
            return _lessons(found, f" in {rest}", "That category has no lesson.")
        case "stale":
            found = [lesson for lesson in work.lessons(caller) if lesson.needs_review]
            return _lessons(found, " to review", "No lesson is due for review.")
        case "archived":
            found = [lesson for lesson in work.lessons(caller, archived=True) if lesson.archived]
            return _lessons(found, " in the archive", "No lesson is archived.")
        case "add" if rest:
            return Answer(reports.learned(work.add_lesson(caller, rest)), closing=_NEXT_CHAT)
        case "edit" if text:
            return _changed("Changed", work.edit_lesson(caller, name, text[0]))
        case _ if verb in MARKS and name and not text:
            return _changed(MARKS[verb], work.mark_lesson(caller, name, verb))
        case "delete" if name and not text:
            lesson = work.lesson(caller, name)
            closing = "The messages that led to it are still remembered; /forget WORDS removes those."
            _forget(request, lesson.entry.key)
            return Answer(f"Deleted lesson {lesson.id}.", (lesson.text,), closing)
    raise BadInput(_LESSONS_USAGE)


def handoffs(request: Request) -> Answer:
    work, caller = memory().work, request.caller
    verb, rest = request.verb()
    if verb.startswith("hf-") and not rest:
        verb, rest = "show", verb
    match verb:
        case "" | "list" | "all" if not rest:
            found = work.handoffs(caller, archived=verb == "all")
            if not found:
                return Answer("No handoff is open here. Begin one with HANDOFF: title, or /handoffs new")
            headline = f"{counted(len(found), 'handoff' if verb == 'all' else 'open handoff')}:"
            lines = capped([reports.handoff_line(handoff) for handoff in found], _MOST_LISTED)
            return Answer(headline, lines, "/handoffs resume ID takes one up in this chat.")
        case "show":
            handoff = work.handoff(caller, rest)
            return Answer(reports.handoff_line(handoff), reports.handoff_parts(handoff))
        case "resume":
            return _resume(request, rest)
        case "complete":
            handoff = work.complete_handoff(caller, rest)
            # A command makes no model call, so the agent is asked in the chat's next turn.
            chats.update(request.context, completed=handoff.id)
            closing = "With your next message the agent is asked what it learned."
            return Answer(reports.changed(handoff), closing=closing)
        case "new":
            handoff, is_new = work.handoff_from_activity(caller, rest)
            return Answer(reports.begun(handoff, is_new), reports.handoff_parts(handoff))
        case "delete" if rest:
            handoff = work.handoff(caller, rest)
            _forget(request, handoff.id)
            return Answer(f"Deleted handoff {handoff.id}: {reports.quoted(handoff.title)}.")
    raise BadInput(_HANDOFFS_USAGE)


def _resume(request: Request, name: str) -> Answer:
    context, work = request.context, memory().work
    if not name and len(found := work.handoffs(request.caller)) == 1:
        name = found[0].id
    handoff = work.resume_handoff(request.caller, name)
    chats.update(context, loaded=True)
    briefing.drop(context)
    closing = "The agent reads it with your next message."
    return Answer(f"Resumed {reports.handoff_line(handoff)}", reports.handoff_parts(handoff), closing)


def _lessons(found: Sequence[Lesson], which: str, if_none: str) -> Answer:
    if not found:
        return Answer(if_none)
    due = sum(lesson.needs_review for lesson in found)
    closing = f"To review: {due}. Use /lessons confirm ID if one is still true, or else edit or delete it."
    lines = capped([reports.lesson_line(lesson) for lesson in found], _MOST_LISTED)
    return Answer(f"{counted(len(found), 'lesson')}{which}:", lines, closing if due else "")


def _changed(verb: str, learned: Learned) -> Answer:
    closing = f"{reports.made_room(learned)} {_NEXT_CHAT}".strip()
    return Answer(f"{verb} lesson {learned.lesson.id}.", (reports.lesson_line(learned.lesson),), closing)


def _forget(request: Request, key: str) -> None:
    memory().forget(memory().forgetting.plan(request.caller, Target("entry", key)).unseen())
    events.clear_briefings()
