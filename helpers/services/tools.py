"""Answers the agent's tools. They take arguments as a model gives them, and return text for the model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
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
from ..notes.notes import CORRECTS, TYPES, Saved, file_of, is_agents
from ..recall import render
from ..remote.lookups import LEVELS, Lookups
from ..store import queries
from ..store.store import Store
from ..store.terms import words
from ..work import tools as work_tools
from ..work.lesson_rating import CATEGORIES
from ..work.tools import text_argument
from ..work.work import Work
from .reading import Reader

Arguments = Mapping[str, object]

_LONGEST_PROSE = 6_000
_DIGEST_MESSAGES = 8
_DIGEST_NOTES = 3
_YES, _NO = ("true", "yes", "1"), ("false", "no", "0")


@dataclass(frozen=True)
class Tools:
    """Runs the agent's tools for a caller."""

    _store: Store
    _reader: Reader
    _lookups: Lookups
    _remember: Callable[[Caller, str, str, str], Saved]
    _work: Work

    def run(self, name: str, caller: Caller, arguments: Arguments) -> str:
        """Return the tool's answer, or else its error in words for the model."""
        try:
            return self.answer(name, caller, arguments) if caller.settings.enabled else phrase("tools.off")
        except Problem as problem:
            return phrase("tools.error", reason=neutralise(str(problem)))

    def answer(self, name: str, caller: Caller, arguments: Arguments) -> str:
        """Return the tool's answer, or raise `Problem`."""
        tool = {
            "honcho_search": self._search,
            "honcho_chat": self._chat,
            "honcho_session_summary": self._summary,
            "honcho_remember": self._note,
            "honcho_handoff": self._handoff,
        }[name]
        return tool(caller, arguments)

    def _search(self, caller: Caller, arguments: Arguments) -> str:
        query, session = _required(arguments, "query"), _session(caller, arguments)
        return self._found(
            on_behalf(caller, text_argument(arguments, "person")), query, session, _limit(caller, arguments)
        )

    def _chat(self, caller: Caller, arguments: Arguments) -> str:
        query, session = _required(arguments, "query"), _session(caller, arguments)
        level = text_argument(arguments, "reasoning_level").lower() or "low"
        if level not in LEVELS:
            raise BadInput(phrase("tools.one_of", name="reasoning_level", choices=", ".join(LEVELS)))
        reader, why_not = on_behalf(caller, text_argument(arguments, "person")), ""
        try:
            # Only the owner spends money.
            question = intake.clean(caller, query) if caller.is_owner else ""
            if question and (answer := self._lookups.reason(reader, question, level, session)):
                return prompts.results(
                    phrase("tools.reasoned"), [neutralise(preview(answer, _LONGEST_PROSE))]
                )
        except Problem as problem:
            why_not = f" {problem}"
        found = self._found(reader, query, session, caller.settings.search_limit)
        return f"{phrase('tools.not_reasoned')}{why_not}\n{found}"

    def _summary(self, caller: Caller, arguments: Arguments) -> str:
        session = _session(caller, {**arguments, "global": False})
        caller = on_behalf(caller, text_argument(arguments, "person"))
        try:
            if summary := self._lookups.summary(caller, session):
                return prompts.results(
                    phrase("tools.summary", session=session), [neutralise(preview(summary, _LONGEST_PROSE))]
                )
        except Problem as problem:
            return f"{problem}\n{self._digest(caller, session)}"
        return self._digest(caller, session)

    def _note(self, caller: Caller, arguments: Arguments) -> str:
        text = text_argument(arguments, "content") or _required(arguments, "text")
        kind, replaces = text_argument(arguments, "type").lower(), text_argument(arguments, "replaces")
        category = text_argument(arguments, "category") or (kind if kind in CATEGORIES else "")
        if kind == LESSON or usual_id(replaces) or (kind in CATEGORIES and kind not in TYPES):
            text = " - ".join(filter(None, [text_argument(arguments, "title"), text]))
            return work_tools.learn(self._work, caller, text, category, replaces)
        saved = self._remember(caller, text, kind, replaces)
        parts = [phrase("tools.merged" if saved.is_repeat else "tools.saved", id=saved.note.key)]
        if saved.replaced:
            parts.append(phrase("tools.replaced", text=neutralise(clip(saved.replaced.text, 120))))
        if saved.corrected:
            text = neutralise(clip(saved.corrected.text, 120))
            parts.append(phrase("tools.corrected", text=text, id=saved.note.key))
        return " ".join([*parts, *([] if caller.settings.address else [phrase("tools.saved_embedded")])])

    def _handoff(self, caller: Caller, arguments: Arguments) -> str:
        return work_tools.handoff(self._work, caller, arguments)

    def _found(self, caller: Caller, query: str, session: str, limit: int) -> str:
        results = self._reader.search(caller, query, limit, session)
        source = phrase(f"tools.source_{results.without_honcho or 'both'}")
        if not (results.items or results.pages):
            return phrase("tools.nothing", source=source)
        length = caller.settings.tool_preview_length
        project = caller.scope.project
        lines = [_line(item, _excerpt(item, query, length), project) for item in results.items]
        return prompts.results(source, [*render.whole(results.pages), *lines])

    def _digest(self, caller: Caller, session: str) -> str:
        self._store.fold()
        view = self._store.view(caller.scope)
        with self._store.reading() as db:
            read = partial(queries.select, db, view, session=session)
            notes = read(kind=CHAT_NOTE, order="last_stored", limit=_DIGEST_NOTES)[::-1]
            first = [] if notes else read(kind=MESSAGE, limit=1)
            latest = read(kind=MESSAGE, order="last_stored", limit=_DIGEST_MESSAGES)[::-1]
        noted = {note.scope.chat: note.time for note in notes}
        found = [*first, *(entry for entry in latest if entry.time > noted.get(entry.scope.chat, -1))]
        if not (found or notes):
            return phrase("tools.no_session", session=session)
        length = caller.settings.tool_preview_length
        lines = {note.key: _line(Item(note, ""), preview(note.text, _LONGEST_PROSE)) for note in notes}
        lines |= {entry.key: _line(Item(entry, ""), preview(entry.text, length)) for entry in found}
        return prompts.results(
            phrase("tools.noted" if notes else "tools.digest", session=session), list(lines.values())
        )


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
    elif file := file_of(entry):
        label = phrase("tools.from_file", file=file)
    elif is_agents(entry):
        label = phrase("tools.proposed" if CORRECTS in entry.data else "tools.agents")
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
