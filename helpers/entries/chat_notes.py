"""A chat's note, and its typed notes: written by a model, from what is stored of the chat."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from ..base.model import ASSISTANT, CHAT_NOTE, MESSAGE, NOTE, USER, Entry, Row, Scope
from ..base.prompts import phrase, template
from ..base.text import clip, digest
from ..base.writer import NoAnswer, Writer, cut, transcript
from ..intake import intake
from ..intake.caller import Caller
from ..settings.source import SettingsSource
from ..store import entries, inventory, state
from ..store.store import Store
from . import notes
from .transaction import Transaction

_LISTS = ("problems", "done", "follow_ups")
_MOST_NOTES = 5
_MOST_ITEMS = 8
_LONGEST_ITEM = 400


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
        hidden = self._source.isolated_projects()
        parts: dict[Scope, list[Entry]] = defaultdict(list)
        for entry in stored:
            isolated = entry.scope.isolated or entry.scope.project in hidden
            parts[replace(entry.scope, profile="", isolated=isolated)].append(entry)
        return sum(self._write_one(scope, part, writer, epoch) for scope, part in parts.items())

    def _write_one(self, scope: Scope, part: Sequence[Entry], writer: Writer, epoch: str) -> bool:
        old = next((entry for entry in reversed(part) if entry.kind == CHAT_NOTE), None)
        # It outlasts the note, so that what was forgotten is not drawn from the same messages again.
        read_until = f"chat-notes:{digest(scope.person, scope.project, scope.chat, str(scope.isolated))}"
        with self._store.reading() as db:
            until = max(state.get(db, read_until) or 0, old.time if old else 0)
        messages = [entry for entry in part if entry.kind == MESSAGE and entry.time > until]
        if not messages:
            return False
        caller = replace(intake.maker_of(messages[-1], self._source), companion="")
        if not (caller.settings.enabled and caller.settings.chat_notes and caller.settings.save_messages):
            return False
        answer, shown = _ask(writer, old, messages)
        sources = [*(old.sources if old else ()), *(message.key for message in shown.values())]
        text, until = _text(caller, answer), messages[-1].time
        note = intake.entry(caller, CHAT_NOTE, ASSISTANT, text, until, sources=sources)
        view = self._store.view(caller.scope)
        typed = _typed_notes(caller, answer.get("notes"), shown)
        with self._store.writing() as db:
            if self._store.epoch() != epoch or (old and inventory.by_keys(db, [old.key]) != [old]):
                raise NoAnswer("Memory was changed while the note was being written.")
            if old:
                tx = Transaction(self._store, db, caller, self._source, self._clock())
                tx.rewrite(Row(old), Row(replace(note, key=old.key, scope=old.scope)))
            else:
                entries.add(db, note)
            for each in typed:
                notes.put_drawn(db, view, caller, each)
            state.put(db, read_until, until)
        return True


def _ask(
    writer: Writer, old: Entry | None, messages: Sequence[Entry]
) -> tuple[dict[str, object], dict[int, Entry]]:
    """The answer, and the messages that the model was shown, by their numbers."""
    instructions = template("chat_note", types=", ".join(notes.TYPES))
    data = {"note_so_far": cut(old.text, writer.room(instructions, {}) // 3)} if old else {}
    lines = transcript(messages, writer.room(instructions, {**data, "messages": []}))
    if not lines:
        raise NoAnswer("The model's context window is too small for this.")
    answer = writer.fill(instructions, {**data, "messages": list(lines.values())})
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


def _typed_notes(caller: Caller, given: object, shown: dict[int, Entry]) -> list[Entry]:
    """One that cites none of the person's own messages is dropped: the agent's words are no facts."""
    found = []
    for draft in given if isinstance(given, list) else ():
        match draft:
            case {"type": str(kind), "text": text, "messages": list(numbers)}:
                cited = [message for at, message in shown.items() if at in numbers or str(at) in numbers]
                kind, line = kind.strip().lower(), _line(caller, text)
                said = [message for message in cited if message.role == USER]
                if line and kind in notes.TYPES and said:
                    keeper, keys = replace(caller, companion=said[-1].companion), [each.key for each in cited]
                    found.append(
                        intake.entry(keeper, NOTE, USER, line, said[-1].time, type=kind, sources=keys)
                    )
    return found[:_MOST_NOTES]


def _line(caller: Caller, value: object) -> str:
    return clip(intake.clean(caller, value), _LONGEST_ITEM) if isinstance(value, str) else ""
