"""Answers the tool honcho_handoff, and honcho_remember for a lesson. It also reads any tool's arguments."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from ..base.errors import BadInput
from ..base.prompts import phrase, results
from ..base.sanitising import neutralise
from ..intake.caller import Caller
from . import sections
from .handoffs import Change, Handoff, Step, outcome_of
from .work import Work

_ACTIONS = ("start", "update", "complete", "show", "list")
_SPELLINGS = {"create": "start", "new": "start", "begin": "start", "done": "complete", "get": "show"}
_MOST_LISTED = 20
_LISTED_LENGTH = 300
_WHOLE = 2_000


def learn(work: Work, caller: Caller, text: str, category: str, replaces: str) -> str:
    """Save or edit the agent's lesson. It starts in the project, and only use or the user promotes it."""
    if replaces:
        edited = work.edit_lesson(caller, replaces, text, category, by_agent=True)
        return phrase("work.edited", id=edited.lesson.id)
    learned = work.add_lesson(caller, text, category, by_agent=True)
    return phrase("work.merged" if learned.is_merged else "work.learned", id=learned.lesson.id)


def handoff(work: Work, caller: Caller, arguments: Mapping[str, object]) -> str:
    name, change = text_argument(arguments, "id"), _change(arguments)
    is_new = bool(change.title and not name)
    action = text_argument(arguments, "action").lower() or ("start" if is_new else "update")
    match _SPELLINGS.get(action, action):
        case "start":
            begun, is_new = work.begin_handoff(caller, change)
            return phrase("work.begun" if is_new else "work.continued", id=begun.id)
        case "update" if change == Change():
            raise BadInput(phrase("work.no_change"))
        case "update":
            return _changed(work.update_handoff(caller, name, change))
        case "complete" if change == Change():
            return _changed(work.complete_handoff(caller, name))
        case "complete":
            return _changed(work.update_handoff(caller, name, replace(change, status="done")))
        case "show":
            return listed("work.shown", sections.handoff_parts(work.handoff(caller, name), _WHOLE, _WHOLE))
        case "list":
            found = work.handoffs(caller)[:_MOST_LISTED]
            lines = [sections.handoff_line(each, _LISTED_LENGTH) for each in found]
            return listed("work.listed", lines) if found else phrase("work.none_open")
    raise BadInput(phrase("tools.one_of", name="action", choices=", ".join(_ACTIONS)))


def _changed(handoff: Handoff) -> str:
    if handoff.status == "done":
        return phrase("work.ask_lesson", id=handoff.id)
    return phrase("work.updated", id=handoff.id, status=handoff.status, phase=handoff.phase)


def _change(arguments: Mapping[str, object]) -> Change:
    tried, outcome = _many(arguments, "tried"), outcome_of(text_argument(arguments, "outcome"))
    if tried and not outcome:
        raise BadInput(phrase("work.no_outcome"))
    # Models fill unused arguments with "" or null; only an empty list says that no step is left.
    steps = _many(arguments, "next")
    return Change(
        title=text_argument(arguments, "title"),
        status=text_argument(arguments, "status").lower(),
        phase=text_argument(arguments, "phase").lower(),
        tried=tuple(Step(outcome, text) for text in tried),
        checkpoint=text_argument(arguments, "checkpoint"),
        next_steps=steps if steps or arguments.get("next") == [] else None,
        files=_many(arguments, "files"),
        notes=_many(arguments, "note"),
        by_agent=True,
    )


def text_argument(arguments: Mapping[str, object], name: str) -> str:
    return _text(arguments.get(name), name)


def listed(source: str, lines: Iterable[str]) -> str:
    """Return a tool's result with these lines as a list. `source` names the phrase that opens it."""
    return results(phrase(source), (f"- {neutralise(line)}" for line in lines))


def _many(arguments: Mapping[str, object], name: str) -> tuple[str, ...]:
    given = arguments.get(name)
    values = given if isinstance(given, list) else [given]
    return tuple(text for each in values if (text := _text(each, name)))


def _text(value: object, name: str) -> str:
    if isinstance(value, dict | list):
        raise BadInput(phrase("tools.not_text", name=name))
    return "" if value is None else str(value).strip()
