"""Cuts unread messages into stretches and batches, and writes the chats of a request.

A request depends only on what is stored: it holds no key and no present time.
"""

import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache, cached_property, partial
from itertools import count

from ..base import tokens
from ..base.data import get_number
from ..base.model import PAGE, USER, Entry, Scope
from ..base.prompts import phrase, template
from ..base.step import Step
from ..base.text import day, preview
from ..base.writer import cut
from ..entries import chatter
from ..store import queries, written
from ..store.scope import View
from ..store.store import Store
from ..store.written import Message
from .steps import Turn

#: Tokens of chat in one request, and of one message.
MOST_TOKENS, LONGEST_MESSAGE = 12_000, 3_000
#: Each stretch adds to the answer, so even a short one takes this much of a batch's room.
LEAST_TOKENS = 300
# A model with a small window then fails one call in five, and one bad moment costs four small batches.
_SUCCESSES_TO_GROW = 4
#: The unread messages of one chat and day.
Day = Sequence[Message]
#: Returns the turns of some messages by the key of their last message, each cut to so many characters.
Turns = Callable[[Sequence[Entry], int], Mapping[str, Turn]]

#: More messages than a batch has room for. No more are loaded at once, however long a chat's day is.
MOST_MESSAGES = 2_000
# Characters of an answer: any, one that a short reply may refer to, and a stretch's last.
_ANSWER, _REFERRED_TO, _LAST_ANSWER = 240, 600, 900
_SHORT_REPLY = 120
# A turn's steps get so many characters for each token that one message may take.
_STEP_CHARACTERS = 4
_SMALL_TALK = 200
# A message was typed if it has at most so many characters, and a fifth of its samples have few signs.
_LONGEST_TYPED, _SAMPLE, _SIGNS_IN_PROSE = 100_000, 500, 40
_SIGN = re.compile(r"[\d\[\]{}()<>=_/\\|:;\"#$%@+]| {4}")
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@dataclass(slots=True)
class Limits:
    """The size of one model's batches, in tokens. They shrink when it fails, and grow while it works."""

    room: int = MOST_TOKENS
    longest: int = LONGEST_MESSAGE
    #: Both count what has happened in a row.
    failures: int = 0
    successes: int = 0

    def succeeded(self) -> None:
        self.failures, self.successes, self.longest = 0, self.successes + 1, LONGEST_MESSAGE
        if self.successes % _SUCCESSES_TO_GROW == 0:
            self.room = min(MOST_TOKENS, 2 * self.room)

    def failed(self, size: int, messages: int) -> bool:
        """Halve a batch of that many tokens and messages of the user's. Return whether that shrinks it."""
        self.failures, self.successes = self.failures + 1, 0
        self.room = min(self.room, size) // 2
        if messages == 1:
            self.longest = max(LEAST_TOKENS, min(self.longest, size) // 2)
        return messages > 1 or size > 3 * LEAST_TOKENS

    def slow_down(self) -> None:
        """Halve the batches for a provider that limits the tokens of a minute."""
        self.room, self.successes = min(self.room, max(LONGEST_MESSAGE, self.room // 2)), 0


@dataclass(frozen=True, slots=True)
class Stretch:
    """Messages of one person, chat and day, each with its text as the model is shown it.

    A long typed message stands once for each of its parts.
    """

    messages: Sequence[Entry]
    shown: Sequence[str]
    #: If its last message goes on in the next stretch: how many of its characters are read by then.
    stops_at: int = 0
    #: The exchange before it, which the model may read and not cite.
    earlier: Sequence[Entry] = ()
    #: The steps that are shown, by the key of their turn's last message.
    turns: Mapping[str, Turn] = field(default_factory=dict)

    @property
    def scope(self) -> Scope:
        return self.messages[0].scope

    @property
    def is_document(self) -> bool:
        """Return whether its messages are sections of agents' files, and so not the user's words."""
        return self.messages[0].kind == PAGE

    @property
    def is_trivial(self) -> bool:
        said = (message.text for message in self.messages if message.role == USER)
        return not self.turns and all(
            len(text) < _SMALL_TALK and chatter.is_small_talk(text) for text in said
        )


@dataclass(frozen=True)
class Batch:
    """What one call reads. Its stretches belong to one person and one view."""

    stretches: Sequence[Stretch]
    #: The tokens that it counts against its limit, and whether more did not fit.
    room_taken: int = 0
    is_full: bool = False
    #: The notes that the model is shown, by their ids, and the lines that show them.
    known: Mapping[str, Entry] = field(default_factory=dict)
    known_lines: Sequence[str] = ()
    #: The solutions and findings that it is shown, by their ids.
    lessons: Mapping[str, Entry] = field(default_factory=dict)

    @property
    def instructions(self) -> str:
        needed = {"write_up": True, "steps": self.steps, "documents": self.stretches[0].is_document}
        return "\n\n".join(template(name) for name, is_needed in needed.items() if is_needed)

    @cached_property
    def steps(self) -> dict[int, tuple[Turn, Step]]:
        """Return the steps by their numbers, each with its turn."""
        turns = (turn for stretch in self.stretches for turn in stretch.turns.values())
        return dict(enumerate(((turn, step) for turn in turns for step in turn.steps), 1))

    @property
    def messages(self) -> list[Entry]:
        return [message for stretch in self.stretches for message in stretch.messages]

    @property
    def said(self) -> dict[int, Entry]:
        """Return the user's messages by their numbers. Nothing else can be cited."""
        read = (each for stretch in self.read for each in stretch.messages if each.role == USER)
        return dict(enumerate(read, 1))

    @property
    def read(self) -> list[Stretch]:
        """Return the stretches that the model is shown."""
        return [stretch for stretch in self.stretches if not stretch.is_trivial]

    @cached_property
    def size(self) -> int:
        return sum(tokens.count(text) for stretch in self.read for text in stretch.shown)

    def request(self) -> str:
        notes = [phrase("written.notes"), *self.known_lines, ""] if self.known_lines else []
        lessons = [
            line(lesson=name, kind=each.drawn, text=each.text, failures=int(get_number(each, "failures")))
            for name, each in self.lessons.items()
        ]
        notes += [phrase("written.lessons"), *lessons, ""] if lessons else []
        return "\n".join(
            [*notes, phrase("written.chats"), *self._chat_lines(), "", phrase("written.closing")]
        )

    def _chat_lines(self) -> Iterator[str]:
        numbers, steps = count(1), count(1)
        seen: dict[str, int] = {}
        for at, stretch in enumerate(self.read, 1):
            when, scope = date.fromisoformat(day(stretch.messages[0].time)), stretch.scope
            today = f"{_WEEKDAYS[when.weekday()]} {when}"
            yield line(chat=at, day=today, project=scope.project, continues=seen.get(scope.chat))
            for message in stretch.earlier if scope.chat not in seen else ():
                yield line(**{f"earlier_{_role(message)}": preview(message.text, _REFERRED_TO)})
            turns = dict(stretch.turns)
            for message, text in zip(stretch.messages, stretch.shown, strict=True):
                cited_as = message.role == USER and next(numbers)
                said = line(message=cited_as, name=message.name, **{_role(message): text})
                taken = _step_lines(turns.pop(message.key, None), steps)
                yield from [said, *taken] if cited_as else [*taken, said]
            seen[scope.chat] = at


def line(**values: object) -> str:
    """Return the values that are set as one line of JSON, in which no text can pose as another line."""
    text = json.dumps({name: value for name, value in values.items() if value}, ensure_ascii=False)
    return " ".join(text.splitlines())


def _step_lines(turn: Turn | None, numbers: Iterator[int]) -> list[str]:
    return [
        line(step=number, tool=s.tool, helper=s.by_helper, input=s.command, failed=s.failed, output=s.output)
        for s, number in zip(turn.steps if turn else (), numbers, strict=False)
    ]


def by_day(unread: Iterable[Message]) -> list[Day]:
    """Return the messages of each chat and day, the earliest first. An answer stays with its request.

    Agents' files come last, and share their batches with no chat.
    """
    days: dict[tuple[Scope, str, bool], list[Message]] = {}
    latest: dict[Scope, str] = {}
    chat_of = cache(partial(replace, profile=""))
    for message in unread:
        chat = chat_of(message.scope)
        if message.role == USER or chat not in latest:
            latest[chat] = day(message.time)
        days.setdefault((chat, latest[chat], message.is_document), []).append(message)
    return sorted(days.values(), key=lambda each: each[0].is_document)


def batches(
    store: Store, view: View, days: Iterable[Day], limits: Limits, turns_of: Turns | None = None
) -> Iterator[Batch]:
    """Yield the chats' days in batches. A day is split only if it exceeds one."""
    taken: list[Stretch] = []
    used = 0
    parts = (each[at : at + MOST_MESSAGES] for each in days for at in range(0, len(each), MOST_MESSAGES))
    for unread in parts:
        # A short transaction for each day, as writers wait for it.
        with store.reading() as db:
            messages = sorted(queries.by_keys(db, [each.key for each in unread]), key=lambda each: each.time)
        turns = turns_of(messages, _STEP_CHARACTERS * limits.longest) if turns_of else {}
        with store.reading() as db:
            stretches = _stretches(list(_shown(db, messages, limits.longest)), turns, limits.room)
            found = [(each, size, _before(db, view, each.messages[0])) for each, size in stretches]
        for stretch, tokens_taken, earlier in found:
            size = 0 if stretch.is_trivial else max(tokens_taken, LEAST_TOKENS)
            is_other_kind = taken and taken[0].is_document != stretch.is_document
            if is_other_kind or (used and used + size > limits.room):
                yield Batch(taken, used, is_full=True)
                taken, used = [], 0
            taken.append(replace(stretch, earlier=earlier))
            used += size
    if taken:
        yield Batch(taken, used)


def _stretches(
    parts: Sequence[tuple[Entry, str, int]], turns: Mapping[str, Turn], room: int
) -> Iterator[tuple[Stretch, int]]:
    messages, shown = [part[0] for part in parts], [part[1] for part in parts]
    ending = [None if stops_at else turns.get(message.key) for message, _, stops_at in parts]

    def stretch(start: int, stop: int) -> Stretch:
        own = {turn.messages[-1].key: turn for turn in ending[start:stop] if turn}
        return Stretch(messages[start:stop], shown[start:stop], parts[stop - 1][2], turns=own)

    start = size = 0
    for at, text in enumerate(shown):
        cost = tokens.count("\n".join([line(message=at + 1, user=text), *_step_lines(ending[at], count(1))]))
        # An answer may go a little beyond the room, to stay with its request.
        if size and size + cost > room + LEAST_TOKENS * (messages[at].role != USER):
            yield stretch(start, at), size
            start, size = at, 0
        size += cost
    if messages:
        yield stretch(start, len(parts)), size


def _shown(
    db: sqlite3.Connection, messages: Sequence[Entry], longest: int
) -> Iterator[tuple[Entry, str, int]]:
    """Yield each message with a text that is shown of it, and where that stops if more of it follows."""
    for message, following in zip(messages, [*messages[1:], None], strict=False):
        text = message.text
        if message.role != USER:
            yield message, _clipped_answer(message, following), 0
        elif (shown := cut(text, longest)) == text or not (message.kind == PAGE or _is_typed(text)):
            yield message, shown, 0
        else:
            at = written.characters_read(db, message.key)
            while at < len(text):
                at += len(part := _first_part(text[at : at + 6 * longest + 1], longest))
                yield message, part, at % len(text)


def _is_typed(text: str) -> bool:
    """Return whether much of a long text is prose, unlike a log or data."""
    samples = [text[at : at + _SAMPLE] for at in range(0, min(len(text), _LONGEST_TYPED), _SAMPLE)]
    prose = sum(len(_SIGN.findall(each)) < _SIGNS_IN_PROSE for each in samples)
    return len(text) <= _LONGEST_TYPED and 5 * prose >= len(samples)


def _first_part(text: str, room: int) -> str:
    """Return the start of the text that fits the room, up to the end of a sentence if one is near."""
    while len(text) > _SAMPLE // 5 and cut(text, room) != text:
        text = text[: len(text) * 4 // 5]
        end = max(text.rfind(mark, len(text) * 3 // 4) for mark in ("\n", ". ", "? ", "! ", "。"))
        text = text[: end + 1] or text
    return text


def _clipped_answer(message: Entry, following: Entry | None) -> str:
    if following is None or chatter.is_small_talk(following.text[:_SMALL_TALK]):
        return preview(message.text, _LAST_ANSWER)
    is_referred_to = following.role == USER and len(following.text) < _SHORT_REPLY
    return preview(message.text, _REFERRED_TO if is_referred_to else _ANSWER)


def _before(db: sqlite3.Connection, view: View, message: Entry) -> list[Entry]:
    last = queries.neighbour(db, view, message, after=False)
    found = [last and queries.neighbour(db, view, last, after=False), last]
    live = written.texts(db, [each.key for each in found if each])
    return [each for each in found if each and each.key in live]


def _role(message: Entry) -> str:
    return "user" if message.role == USER else "assistant"
