"""A chat's note, and its typed notes: written by a model, from what is stored of the chat."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from ..base.errors import Problem
from ..base.model import ASSISTANT, CHAT_NOTE, MESSAGE, Entry, Row, Scope
from ..base.plain import day
from ..base.prompts import phrase, template
from ..base.text import clip, digest
from ..base.writer import NoAnswer, Writer, cut, transcript
from ..entries import outlines
from ..entries.transaction import Transaction
from ..intake import intake
from ..intake.caller import Caller
from ..settings.source import SettingsSource
from ..store import entries, inventory, outbox, state
from ..store.store import Store
from . import drawing
from .about import SUBJECTS

_LISTS = ("problems", "done", "follow_ups")
_CALLS = "chat-note-calls"
_ASKED_FOR = "write-up"
_ROOM_FOR_A_NOTE = 300
_MOST_ITEMS = 8
_LONGEST_ITEM = 400


class CapReached(Problem):
    """Today's calls are used up."""


class ChatNotes:
    def __init__(self, store: Store, source: SettingsSource, clock: Callable[[], float]) -> None:
        self._store = store
        self._source = source
        self._clock = clock
        #: Each is given the notes that were just drawn.
        self.listeners: list[Callable[[list[Entry]], object]] = []

    def calls_today(self) -> int:
        with self._store.reading() as db:
            return int((state.get(db, _CALLS) or {}).get(day(self._clock()), 0))

    def unwritten(self) -> list[str]:
        """The real chats that have no note, the latest first."""
        self._store.fold()
        with self._store.reading() as db:
            places = inventory.chats_without(db, CHAT_NOTE)
            wanted = [scope for scope in places if not state.get(db, _read_until(self._now(scope)))]
            found = ((scope, outlines.of_chat(db, self._store.view(scope), scope.chat)) for scope in wanted)
            return [
                scope.chat
                for scope, outline in found
                if outline and outline.weight and not outbox.is_logged(db, outline.entry.key)
            ]

    def ask_for(self, chats: Sequence[str]) -> None:
        """Have these written up, beyond the daily cap. It replaces an earlier wish."""
        with self._store.writing() as db:
            state.put(db, _ASKED_FOR, list(dict.fromkeys(chats)))

    def write_next(self, writer: Callable[[], Writer]) -> bool:
        """One of the chats that were asked for; False if none waits. Each is tried once."""
        with self._store.reading() as db:
            waiting = state.get(db, _ASKED_FOR)
        if waiting:
            self.ask_for(waiting[1:])
            self.write(waiting[0], writer(), is_asked_for=True)
        return bool(waiting)

    def write(self, chat: str, writer: Writer, *, is_asked_for: bool = False) -> int:
        """Bring the chat's note up to date, and return how many were written. It may raise a `Problem`.

        Each person and project that has spoken in the chat has a note, made from its own messages alone.
        """
        self._store.fold()
        epoch = self._store.epoch()
        with self._store.reading() as db:
            stored = inventory.by_keys(db, inventory.keys(db, chat=chat))
        parts: dict[Scope, list[Entry]] = defaultdict(list)
        for entry in stored:
            parts[self._now(entry.scope)].append(entry)
        return sum(self._write_one(scope, part, writer, epoch, is_asked_for) for scope, part in parts.items())

    def _now(self, scope: Scope) -> Scope:
        return replace(
            scope, profile="", isolated=scope.isolated or scope.project in self._source.isolated_projects()
        )

    def _count_call(self, cap: float) -> None:
        """Before the call, so that one which fails counts too."""
        if (calls := self.calls_today()) >= cap:
            raise CapReached(f"Today's {calls:,} calls for chat notes are used up.")
        with self._store.writing() as db:
            state.put(db, _CALLS, {day(self._clock()): calls + 1})

    def _write_one(
        self, scope: Scope, part: Sequence[Entry], writer: Writer, epoch: str, is_asked_for: bool
    ) -> bool:
        old = next((entry for entry in reversed(part) if entry.kind == CHAT_NOTE), None)
        read_until = _read_until(scope)
        with self._store.reading() as db:
            until = max(state.get(db, read_until) or 0, old.time if old else 0)
            messages = [entry for entry in part if entry.kind == MESSAGE and entry.time > until]
            # The machine that a chat was held on writes it up.
            if messages and outbox.is_logged(db, messages[0].key):
                return False
        outline = outlines.of_messages(messages)
        if outline is None or not (old or outline.weight):
            return False
        caller = replace(intake.maker_of(messages[-1], self._source), companion="")
        if not (
            caller.settings.enabled
            and (caller.settings.chat_notes or is_asked_for)
            and caller.settings.save_messages
        ):
            return False
        view = self._store.view(caller.scope)
        with self._store.reading() as db:
            known = drawing.known_notes(db, view, messages)
        self._count_call(math.inf if is_asked_for else caller.settings.chat_notes_per_day)
        answer, shown = _ask(writer, old, messages, known)
        sources = [*(old.sources if old else ()), *(message.key for message in shown.values())]
        text, until = _text(caller, answer), messages[-1].time
        note = intake.entry(caller, CHAT_NOTE, ASSISTANT, text, until, sources=sources)
        # Two machines that both write up an imported chat make one note.
        note = replace(note, key=digest(CHAT_NOTE, messages[0].key, length=20))
        drafts = drawing.drafts(caller, answer.get("notes"), shown, known)
        with self._store.writing() as db:
            if self._store.epoch() != epoch or (old and inventory.by_keys(db, [old.key]) != [old]):
                raise NoAnswer("Memory was changed while the note was being written.")
            if old:
                tx = Transaction(self._store, db, caller, self._source, self._clock())
                tx.rewrite(Row(old), Row(replace(note, key=old.key, scope=old.scope)))
            else:
                entries.add(db, note)
            made = [new for draft in drafts if (new := drawing.keep(db, view, caller, draft))]
            state.put(db, read_until, until)
        for listener in self.listeners if made else ():
            listener(made)
        return True


def _read_until(scope: Scope) -> str:
    """Its key in the state. It outlasts the note, so that what was forgotten is not drawn again."""
    return f"chat-notes:{digest(scope.person, scope.project, scope.chat, str(scope.isolated))}"


def _ask(
    writer: Writer, old: Entry | None, messages: Sequence[Entry], known: Mapping[str, Entry]
) -> tuple[dict[str, object], dict[int, Entry]]:
    """The answer, and the messages that the model was shown, by their numbers."""
    instructions = template("chat_note", types=", ".join(SUBJECTS))
    closing = template("chat_note_closing")
    room = writer.room(instructions + closing, {})
    data: dict[str, object] = {"note_so_far": cut(old.text, room // 3)} if old else {}
    if shown := list(known.items())[: room // _ROOM_FOR_A_NOTE]:
        data["known_notes"] = [{"id": name, "text": clip(note.text, 200)} for name, note in shown]
    lines = transcript(messages, writer.room(instructions + closing, {**data, "messages": []}))
    if not lines:
        raise NoAnswer("The model's context window is too small for this.")
    answer = writer.fill(instructions, {**data, "messages": list(lines.values())}, closing)
    return answer, {number: messages[number - 1] for number in lines}


def _text(caller: Caller, answer: dict[str, object]) -> str:
    if not (context := _line(caller, answer.get("context"))):
        raise NoAnswer("The model's note has no context.")
    parts = [context]
    for name in _LISTS:
        given = answer.get(name) or []
        listed = given if isinstance(given, list) else [given]
        if not all(isinstance(item, str) for item in listed):
            raise NoAnswer(f"The model's note has no texts under {name}.")
        if items := [f"- {line}" for item in listed[:_MOST_ITEMS] if (line := _line(caller, item))]:
            parts.append("\n".join([f"{phrase(f'written.{name}')}:", *items]))
    return "\n\n".join(parts)


def _line(caller: Caller, value: object) -> str:
    """A small model may hand the form's own blanks back."""
    has_words = isinstance(value, str) and any(map(str.isalnum, value))
    has_words = has_words and f"<{str(value).strip('<>.').lower()}>" not in template("chat_note_closing")
    return clip(intake.clean(caller, str(value)), _LONGEST_ITEM) if has_words else ""
