"""A chat's note, and its typed notes: written by a model, from what is stored of the chat."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from ..caller import Caller
from ..model import ASSISTANT, CHAT_NOTE, MESSAGE, NOTE, SOURCES, USER, Entry, Scope
from ..prompts import phrase, template
from ..settings.source import SettingsSource
from ..store import entries, inventory
from ..store.store import Store
from ..text import clip
from ..work.rows import Desk, Row, number
from ..writer import NoAnswer, Writer, cut, transcript
from . import intake, notes

_LISTS = ("problems", "done", "follow_ups")
_MOST_NOTES = 5
_MOST_ITEMS = 8
_LONGEST_ITEM = 400
# In a note's data: the time of the last message that it covers.
_UNTIL = "until"


class ChatNotes:
    def __init__(self, store: Store, source: SettingsSource, clock: Callable[[], float]) -> None:
        self._store = store
        self._source = source
        self._clock = clock

    def write(self, chat: str, writer: Writer) -> int:
        """Bring the chat's note up to date, and return how many were written. It may raise `NoAnswer`.

        Each person and project that has spoken in the chat has a note, made from its own messages alone.
        """
        self._store.fold()
        epoch = self._store.epoch()
        with self._store.reading() as db:
            stored = inventory.by_keys(db, inventory.keys(db, chat=chat))
        parts: dict[Scope, list[Entry]] = defaultdict(list)
        for entry in stored:
            parts[replace(entry.scope, profile="")].append(entry)
        return sum(self._write_one(part, writer, epoch) for part in parts.values())

    def _write_one(self, part: Sequence[Entry], writer: Writer, epoch: str) -> bool:
        old = next((entry for entry in part if entry.kind == CHAT_NOTE), None)
        until = number(old, _UNTIL) if old else 0
        messages = [entry for entry in part if entry.kind == MESSAGE and entry.time > until]
        if not messages:
            return False
        caller = intake.maker_of(messages[-1], self._source)
        if not (caller.settings.enabled and caller.settings.chat_notes and caller.settings.save_messages):
            return False
        instructions = template("chat_note", types=", ".join(notes.TYPES))
        data: dict[str, object] = {}
        if old:
            data["note_so_far"] = cut(old.text, writer.room(instructions, {}) // 3)
        lines = transcript(messages, writer.room(instructions, data | {"messages": []}))
        if not lines:
            raise NoAnswer("The model's context window is too small for this.")
        answer = writer.fill(instructions, data | {"messages": list(lines.values())})
        shown = {at: messages[at - 1] for at in lines}
        sources = [*(old.sources if old else ()), *(message.key for message in shown.values())]
        facts = {SOURCES: sources, _UNTIL: messages[-1].time}
        note = intake.entry(caller, CHAT_NOTE, ASSISTANT, _text(caller, answer), messages[-1].time, **facts)
        self._save(caller, old, note, _typed_notes(caller, answer.get("notes"), shown), epoch)
        return True

    def _save(self, caller: Caller, old: Entry | None, note: Entry, typed: list[Entry], epoch: str) -> None:
        view = self._store.view(caller.scope)
        with self._store.writing() as db:
            if self._store.epoch() != epoch or (old and inventory.by_keys(db, [old.key]) != [old]):
                raise NoAnswer("Memory was changed while the note was being written.")
            if old:
                desk = Desk(db, caller, view, self._source, self._clock())
                desk.rewrite(Row(old), Row(replace(note, key=old.key, scope=old.scope)))
            else:
                entries.add(db, note)
            for each in typed:
                notes.put(db, view, caller, each)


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


def _typed_notes(caller: Caller, given: object, shown: dict[int, Entry]) -> list[Entry]:
    """One that cites none of the person's own messages is dropped: the agent's words are no facts."""
    found = []
    for draft in given if isinstance(given, list) else ():
        match draft:
            case {"type": str(kind), "text": text, "messages": list(numbers)}:
                cited = [message for at, message in shown.items() if at in numbers or str(at) in numbers]
                kind, line = kind.strip().lower(), _line(caller, text)
                if line and kind in notes.TYPES and any(message.role == USER for message in cited):
                    facts = {"type": kind, SOURCES: [message.key for message in cited]}
                    found.append(intake.entry(caller, NOTE, USER, line, cited[-1].time, **facts))
    return found[:_MOST_NOTES]


def _line(caller: Caller, value: object) -> str:
    return clip(intake.clean(caller, value), _LONGEST_ITEM) if isinstance(value, str) else ""
