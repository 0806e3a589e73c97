"""Answers the agent's tools. They take arguments as a model gives them, and return text for the model."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

from ..base import ids, prompts
from ..base.data import get_text
from ..base.errors import BadInput, Problem
from ..base.model import ASSISTANT, CHAT_NOTE, HANDOFF, LESSON, MESSAGE, OUTDATED_BY, Item
from ..base.prompts import phrase
from ..base.sanitising import neutralise
from ..base.step import origin
from ..base.text import clip, day, one_line, preview
from ..entries.lesson_ids import usual_id
from ..intake import intake
from ..intake.caller import Caller
from ..intake.origins import on_behalf
from ..notes import notes
from ..recall import render
from ..remote.lookups import LEVELS
from ..store import queries
from ..store.terms import words
from ..work import sections
from ..work.handoffs import Change, Step, outcome_of
from ..work.lesson_rating import CATEGORIES
from .parts import Parts

Arguments = Mapping[str, object]

SAVING = ("honcho_remember", "honcho_handoff")
#: The arguments that take one of a few fixed words.
_CHOICES = ("action", "type", "category", "status", "phase", "outcome")
_LONGEST_PROSE = 6_000
_DIGEST_MESSAGES, _DIGEST_NOTES = 8, 3
_YES, _NO = ("true", "yes", "1"), ("false", "no", "0")
_ACTIONS = ("start", "update", "complete", "show", "list")
_SPELLINGS = {"create": "start", "new": "start", "begin": "start", "done": "complete", "get": "show"}
_MOST_HANDOFFS, _LISTED_LENGTH, _WHOLE = 20, 300, 2_000


def run(memory: Parts, name: str, caller: Caller, arguments: Arguments) -> str:
    """Return the tool's answer, or else its error in words for the model."""
    try:
        return TOOLS[name](memory, caller, arguments) if caller.settings.enabled else phrase("tools.off")
    except Problem as problem:
        return error(problem)


def error(reason: object) -> str:
    return phrase("tools.error", reason=neutralise(str(reason)))


def asks_to_forget(name: str, arguments: Arguments) -> bool:
    """Return whether the call is for a forget's preview, which each host shows in its own way."""
    return name == "honcho_remember" and bool(arguments.get("forget"))


def is_saving(name: str, arguments: Arguments) -> bool:
    is_reading = name == "honcho_handoff" and arguments.get("action") in ("show", "get", "list")
    return name in SAVING and not (is_reading or asks_to_forget(name, arguments))


def words_in(arguments: Arguments) -> str:
    """Return the words that a call would store or send, which must not repeat what was said in private."""
    return " ".join(str(value) for key, value in arguments.items() if key not in _CHOICES)


def _search(memory: Parts, caller: Caller, arguments: Arguments) -> str:
    query, session = _required(arguments, "query"), _session(caller, arguments)
    reader = on_behalf(caller, text_argument(arguments, "person"))
    return _found(memory, reader, query, session, _limit(caller, arguments))


def _chat(memory: Parts, caller: Caller, arguments: Arguments) -> str:
    query, session = _required(arguments, "query"), _session(caller, arguments)
    level = text_argument(arguments, "reasoning_level").lower() or "low"
    if level not in LEVELS:
        raise BadInput(phrase("tools.one_of", name="reasoning_level", choices=", ".join(LEVELS)))
    reader, why_not = on_behalf(caller, text_argument(arguments, "person")), ""
    try:
        # Only the owner spends money.
        question = intake.clean(caller, query) if caller.is_owner else ""
        if question and (answer := memory.lookups.reason(reader, question, level, session)):
            return _prose(phrase("tools.reasoned"), answer)
    except Problem as problem:
        why_not = f" {problem}"
    found = _found(memory, reader, query, session, caller.settings.search_limit)
    return f"{phrase('tools.not_reasoned')}{why_not}\n{found}"


def _summary(memory: Parts, caller: Caller, arguments: Arguments) -> str:
    session = _session(caller, {**arguments, "global": False})
    caller = on_behalf(caller, text_argument(arguments, "person"))
    try:
        if summary := memory.lookups.summary(caller, session):
            return _prose(phrase("tools.summary", session=session), summary)
    except Problem as problem:
        return f"{problem}\n{_digest(memory, caller, session)}"
    return _digest(memory, caller, session)


def _remember(memory: Parts, caller: Caller, arguments: Arguments) -> str:
    text = text_argument(arguments, "content") or _required(arguments, "text")
    kind, replaces = text_argument(arguments, "type").lower(), text_argument(arguments, "replaces")
    category = text_argument(arguments, "category") or (kind if kind in CATEGORIES else "")
    if kind == LESSON or usual_id(replaces) or (kind in CATEGORIES and kind not in notes.TYPES):
        text = " - ".join(filter(None, [text_argument(arguments, "title"), text]))
        if replaces:
            edited = memory.work.edit_lesson(caller, replaces, text, category, by_agent=True)
            return phrase("work.edited", id=edited.lesson.id)
        # It starts in the project, and only use or the user promotes it.
        learned = memory.work.add_lesson(caller, text, category, by_agent=True)
        return phrase("work.merged" if learned.is_merged else "work.learned", id=learned.lesson.id)
    saved = notes.save(memory.store, caller, text, kind, replaces, memory.clock(), by_agent=True)
    memory.tick()
    parts = [phrase("tools.merged" if saved.is_repeat else "tools.saved", id=saved.note.key)]
    if saved.replaced:
        parts.append(phrase("tools.replaced", text=neutralise(clip(saved.replaced.text, 120))))
    if saved.corrected:
        text = neutralise(clip(saved.corrected.text, 120))
        parts.append(phrase("tools.corrected", text=text, id=saved.note.key))
    return " ".join([*parts, *([] if caller.settings.address else [phrase("tools.saved_embedded")])])


def _handoff(memory: Parts, caller: Caller, arguments: Arguments) -> str:
    work, name, change = memory.work, text_argument(arguments, "id"), _change(arguments)
    usual = "start" if change.title and not name else "update"
    action = text_argument(arguments, "action").lower() or usual
    match _SPELLINGS.get(action, action):
        case "start":
            begun, is_new = work.begin_handoff(caller, change)
            return phrase("work.begun" if is_new else "work.continued", id=begun.id)
        case "show":
            return listed("work.shown", sections.handoff_parts(work.handoff(caller, name), _WHOLE, _WHOLE))
        case "list":
            found = work.handoffs(caller)[:_MOST_HANDOFFS]
            lines = [sections.handoff_line(each, _LISTED_LENGTH) for each in found]
            return listed("work.listed", lines) if found else phrase("work.none_open")
        case "update" if change == Change():
            raise BadInput(phrase("work.no_change"))
        case "update":
            changed = work.update_handoff(caller, name, change)
        case "complete" if change == Change():
            changed = work.complete_handoff(caller, name)
        case "complete":
            changed = work.update_handoff(caller, name, replace(change, status="done"))
        case _:
            raise BadInput(phrase("tools.one_of", name="action", choices=", ".join(_ACTIONS)))
    if changed.status == "done":
        return phrase("work.ask_lesson", id=changed.id)
    return phrase("work.updated", id=changed.id, status=changed.status, phase=changed.phase)


#: Each returns its answer, or raises `Problem`.
TOOLS = {
    "honcho_search": _search,
    "honcho_chat": _chat,
    "honcho_session_summary": _summary,
    "honcho_remember": _remember,
    "honcho_handoff": _handoff,
}


def listed(source: str, lines: Iterable[str]) -> str:
    """Return a tool's result with these lines as a list. `source` names the phrase that opens it."""
    return prompts.results(phrase(source), (f"- {neutralise(line)}" for line in lines))


def _prose(source: str, text: str) -> str:
    return prompts.results(source, [neutralise(preview(text, _LONGEST_PROSE))])


def _found(memory: Parts, caller: Caller, query: str, session: str, limit: int) -> str:
    results = memory.reader.search(caller, query, limit, session)
    source = phrase(f"tools.source_{results.without_honcho or 'both'}")
    if not (results.items or results.pages):
        return phrase("tools.nothing", source=source)
    length, project = caller.settings.tool_preview_length, caller.scope.project
    lines = [_line(item, _excerpt(item, query, length), project) for item in results.items]
    return prompts.results(source, [*render.whole(results.pages), *lines])


def _digest(memory: Parts, caller: Caller, session: str) -> str:
    memory.store.fold()
    with memory.store.reading() as db:
        read = partial(queries.select, db, memory.store.view(caller.scope), session=session)
        written = read(kind=CHAT_NOTE, order="last_stored", limit=_DIGEST_NOTES)[::-1]
        first = [] if written else read(kind=MESSAGE, limit=1)
        latest = read(kind=MESSAGE, order="last_stored", limit=_DIGEST_MESSAGES)[::-1]
    noted = {note.scope.chat: note.time for note in written}
    found = [*first, *(entry for entry in latest if entry.time > noted.get(entry.scope.chat, -1))]
    if not (found or written):
        return phrase("tools.no_session", session=session)
    length = caller.settings.tool_preview_length
    lines = {note.key: _line(Item(note, ""), preview(note.text, _LONGEST_PROSE)) for note in written}
    lines |= {entry.key: _line(Item(entry, ""), preview(entry.text, length)) for entry in found}
    source = phrase("tools.noted" if written else "tools.digest", session=session)
    return prompts.results(source, lines.values())


def _line(item: Item, text: str, project: str = "") -> str:
    entry = item.entry
    if entry.kind == LESSON and entry.scope.project in ("", project):
        label = f"{LESSON}, {phrase('work.own')}" if entry.role == ASSISTANT else LESSON
        label = origin(entry) if entry.drawn else label
        return neutralise(f"- [{get_text(entry, 'id')}] ({label}) {text}")
    if entry.kind == MESSAGE:
        who = entry.speaker or phrase("tools.agent" if entry.role == ASSISTANT else "tools.user")
        label = f"{who}, {entry.session}" if entry.session else who
    elif entry.kind == LESSON:
        # Its id would name another lesson here.
        label = phrase("work.foreign_lesson", project=entry.scope.project)
    elif file := notes.file_of(entry):
        label = phrase("tools.from_file", file=file)
    elif notes.is_agents(entry):
        label = phrase("tools.proposed" if notes.CORRECTS in entry.data else "tools.agents")
    else:
        label = f"{HANDOFF} {entry.key}" if entry.kind == HANDOFF else entry.kind
    label += f", {phrase('tools.outdated')}" if OUTDATED_BY in entry.data else ""
    date = f"[{day(entry.time)}] " if entry.time else ""
    return neutralise(f"- {date}({label}) {text}")


def _excerpt(item: Item, query: str, length: int) -> str:
    """Return the entry's head and tail and, if the match lies in neither, that between them."""
    ends, passage = preview(item.entry.text, length), one_line(item.text)
    missed = [word for word in words(query) if word not in ends.casefold() and word in passage.casefold()]
    if not missed:
        return ends
    head, _, tail = preview(item.entry.text, length // 2).rpartition(" … ")
    width = length - length // 2 - 3
    start = max(0, passage.casefold().find(max(missed, key=len)) - width // 3)
    return f"{head} … {passage[start : start + width]} … {tail}"


def text_argument(arguments: Arguments, name: str) -> str:
    return _text(arguments.get(name), name)


def _text(value: object, name: str) -> str:
    if isinstance(value, dict | list):
        raise BadInput(phrase("tools.not_text", name=name))
    return "" if value is None else str(value).strip()


def _many(arguments: Arguments, name: str) -> tuple[str, ...]:
    given = arguments.get(name)
    values = given if isinstance(given, list) else [given]
    return tuple(text for each in values if (text := _text(each, name)))


def _required(arguments: Arguments, name: str) -> str:
    if not (value := text_argument(arguments, name)):
        raise BadInput(phrase("tools.required", name=name))
    return value


def _session(caller: Caller, arguments: Arguments) -> str:
    if session := text_argument(arguments, "session_id"):
        if not ids.is_valid(session):
            raise BadInput(phrase("tools.bad_session"))
        return session
    everywhere = text_argument(arguments, "global").lower() or "true"
    if everywhere not in _YES + _NO:
        raise BadInput(phrase("tools.one_of", name="global", choices="true, false"))
    if everywhere in _NO and not caller.session:
        raise BadInput(phrase("tools.required", name="session_id"))
    return "" if everywhere in _YES else caller.session


def _limit(caller: Caller, arguments: Arguments) -> int:
    given = text_argument(arguments, "search_limit") or text_argument(arguments, "limit")
    if given and not (given.isascii() and given.isdigit() and len(given) < 10 and int(given)):
        raise BadInput(phrase("tools.bad_limit"))
    return min(100, int(given)) if given else caller.settings.search_limit


def _change(arguments: Arguments) -> Change:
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
