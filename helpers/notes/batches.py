"""Cuts unread messages into stretches and batches, and writes the chats of a request.

A request depends only on what is stored: it holds no key and no present time.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from ..base import tokens
from ..base.model import USER, Entry, Scope
from ..base.prompts import phrase
from ..base.text import day, preview
from ..base.writer import cut
from ..entries import chatter
from ..store import queries, written
from ..store.scope import View
from ..store.store import Store
from ..store.written import Message
from .limits import LEAST_TOKENS, Limits

#: The unread messages of one chat and day.
Day = Sequence[Message]

# Characters of an answer: any, one that a short reply may refer to, and a stretch's last.
_ANSWER, _REFERRED_TO, _LAST_ANSWER = 240, 600, 900
_SHORT_REPLY = 120
_SMALL_TALK = 200
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@dataclass(frozen=True, slots=True)
class Stretch:
    """Messages of one person, chat and day, each with its text as the model is shown it."""

    messages: Sequence[Entry]
    shown: Sequence[str]
    #: The exchange before it, which the model may read and not cite.
    earlier: Sequence[Entry] = ()

    @property
    def scope(self) -> Scope:
        return self.messages[0].scope

    @property
    def is_trivial(self) -> bool:
        said = (message.text for message in self.messages if message.role == USER)
        return all(len(text) < _SMALL_TALK and chatter.is_small_talk(text) for text in said)


@dataclass(frozen=True, slots=True)
class Batch:
    """What one call reads. Its stretches belong to one person and one view."""

    stretches: Sequence[Stretch]
    #: The tokens that it counts against its limit, and whether more did not fit.
    room_taken: int = 0
    is_full: bool = False
    #: The notes that the model is shown, by their ids, and the lines that show them.
    known: Mapping[str, Entry] = field(default_factory=dict)
    known_lines: Sequence[str] = ()

    @property
    def messages(self) -> list[Entry]:
        return [message for stretch in self.stretches for message in stretch.messages]

    @property
    def said(self) -> dict[int, Entry]:
        """The user's messages by their numbers. Nothing else can be cited."""
        read = (each for stretch in self.read for each in stretch.messages if each.role == USER)
        return dict(enumerate(read, 1))

    @property
    def read(self) -> list[Stretch]:
        """The stretches that the model is shown."""
        return [stretch for stretch in self.stretches if not stretch.is_trivial]

    @property
    def size(self) -> int:
        return sum(tokens.count(text) for stretch in self.read for text in stretch.shown)

    def request(self) -> str:
        notes = [phrase("written.notes"), *self.known_lines, ""] if self.known_lines else []
        return "\n".join(
            [*notes, phrase("written.chats"), *self._chat_lines(), "", phrase("written.closing")]
        )

    def _chat_lines(self) -> Iterator[str]:
        numbers = {message.key: number for number, message in self.said.items()}
        seen: dict[str, int] = {}
        for number, stretch in enumerate(self.read, 1):
            when, scope = date.fromisoformat(day(stretch.messages[0].time)), stretch.scope
            today = f"{_WEEKDAYS[when.weekday()]} {when}"
            yield line(chat=number, day=today, project=scope.project, continues=seen.get(scope.chat))
            for message in stretch.earlier if scope.chat not in seen else ():
                yield line(**{f"earlier_{_role(message)}": preview(message.text, _REFERRED_TO)})
            for message, text in zip(stretch.messages, stretch.shown, strict=True):
                yield line(message=numbers.get(message.key), name=message.name, **{_role(message): text})
            seen[scope.chat] = number


def line(**values: object) -> str:
    """Return the values that are set as one line of JSON, in which no text can pose as another line."""
    text = json.dumps({name: value for name, value in values.items() if value}, ensure_ascii=False)
    return " ".join(text.splitlines())


def by_day(unread: Iterable[Message]) -> list[Day]:
    """Return the messages of each chat and day, the earliest first. An answer stays with its request."""
    days: dict[tuple[Scope, str], list[Message]] = {}
    latest: dict[Scope, str] = {}
    for message in unread:
        chat = replace(message.scope, profile="")
        if message.role == USER or chat not in latest:
            latest[chat] = day(message.time)
        days.setdefault((chat, latest[chat]), []).append(message)
    return list(days.values())


def batches(store: Store, view: View, days: Iterable[Day], limits: Limits) -> Iterator[Batch]:
    """Yield the chats' days in batches. A day is split only if it exceeds one."""
    taken: list[Stretch] = []
    used = 0
    for unread in filter(None, days):
        # A short transaction for each day, as writers wait for it.
        with store.reading() as db:
            messages = sorted(queries.by_keys(db, [each.key for each in unread]), key=lambda each: each.time)
            found = [(s, size, _before(db, view, s.messages[0])) for s, size in _stretches(messages, limits)]
        for stretch, tokens_taken, earlier in found:
            size = 0 if stretch.is_trivial else max(tokens_taken, LEAST_TOKENS)
            if used and used + size > limits.room:
                yield Batch(taken, used, is_full=True)
                taken, used = [], 0
            taken.append(replace(stretch, earlier=earlier))
            used += size
    if taken:
        yield Batch(taken, used)


def _stretches(messages: Sequence[Entry], limits: Limits) -> Iterator[tuple[Stretch, int]]:
    following = [*messages[1:], None]
    shown = [
        _shown(message, after, limits.longest) for message, after in zip(messages, following, strict=False)
    ]
    start = size = 0
    for at, text in enumerate(shown):
        cost = tokens.count(line(message=at + 1, user=text))
        # An answer may go a little beyond the room, to stay with its request.
        if size and size + cost > limits.room + LEAST_TOKENS * (messages[at].role != USER):
            yield Stretch(messages[start:at], shown[start:at]), size
            start, size = at, 0
        size += cost
    if messages:
        yield Stretch(messages[start:], shown[start:]), size


def _shown(message: Entry, following: Entry | None, longest: int) -> str:
    if message.role == USER:
        return cut(message.text, longest)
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
