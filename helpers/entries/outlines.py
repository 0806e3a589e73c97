"""Says what a chat was about, how it ended and what is open, from its note or else from its messages."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, pairwise

from ..base import cues
from ..base.data import get_text
from ..base.model import ASSISTANT, CHAT_NOTE, MESSAGE, OUTDATED_BY, TITLE, USER, Entry
from ..base.prompts import phrase
from ..base.text import clip, sentences
from ..store import queries, written
from ..store.scope import View
from ..store.terms import WEAK, terms
from . import chatter

TRIVIAL, REAL, WEIGHTY = 0, 1, 2
_ENDS = 8
_READ = 1_500
_LENGTH = 150
_NOTE_LENGTH = 240
_WEIGHTY_TURNS = 3
_AT_WORK = 90.0


@dataclass(frozen=True, slots=True)
class Outline:
    """What one chat was about, how it ended and what is open."""

    #: The chat's note, or else the request that opened it.
    entry: Entry
    #: When it was last spoken in.
    time: float
    subject: str
    outcome: str
    next_step: str
    weight: int

    def __str__(self) -> str:
        parts = {"outcome": self.outcome, "next": self.next_step}
        return " | ".join(
            [self.subject, *(phrase(f"briefing.{n}", text=text) for n, text in parts.items() if text)]
        )


def of_chat(db: sqlite3.Connection, view: View, chat: str) -> Outline | None:
    read = partial(queries.select, db, view, chat=chat)
    last = read(kind=MESSAGE, order="last_stored", limit=_ENDS)
    notes = read(kind=CHAT_NOTE, order="latest", limit=1)
    first = read(kind=MESSAGE, limit=_ENDS) if len(last) == _ENDS else []
    told = of_messages(list({message.key: message for message in (*first, *last[::-1])}.values()))
    # A write-up gives a note to each chat that matters beyond what its other notes say.
    if told and not notes and written.noted(db, [last[0].key]):
        return replace(told, weight=TRIVIAL)
    if not notes:
        return told and replace(told, subject=title_of(db, view, chat) or told.subject)
    note = notes[0]
    done, follow_ups = (_field(note, name) for name in ("outcome", "open"))
    # The chat may have gone on since.
    next_step = told.next_step if told and told.time > note.time and told.next_step else follow_ups
    subject = clip(note.text.partition("\n")[0], _NOTE_LENGTH)
    return Outline(note, told.time if told else note.time, subject, done, next_step, WEIGHTY)


def title_of(db: sqlite3.Connection, view: View, chat: str) -> str:
    """Return what the program that a chat was imported from called it."""
    titles = queries.select(db, view, chat=chat, kind=TITLE, archived=None)
    return titles[-1].text if titles else ""


def of_messages(messages: Sequence[Entry]) -> Outline | None:
    """Return the outline of a chat's messages, oldest first. Its first and its last few are enough."""
    requests = [
        each for each in messages if each.role == USER and not chatter.is_small_talk(each.text[:_READ])
    ]
    if not requests:
        return None
    answers = [
        each.text[:_READ]
        for each in messages
        if each.role == ASSISTANT and not chatter.tells_nothing(each.text)
    ]
    # What they have corrected since must not stand for the chat.
    requests.sort(key=lambda each: OUTDATED_BY in each.data)
    opening = next((each for each in requests if _is_telling(each.text[:_READ])), requests[0])
    ending = (s for each in messages[:-4:-1] if each is not opening for s in _open_ends(each))
    next_step = next(ending, "")
    orders = sum(not chatter.is_question(each.text) for each in requests) + len(requests) // 4
    # One request can set an agent to work for long.
    has_worked = any(
        (one.role, other.role) == (USER, ASSISTANT) and other.time - one.time > _AT_WORK
        for one, other in pairwise(messages[-_ENDS:])
    )
    weight = WEIGHTY if next_step or orders + has_worked >= _WEIGHTY_TURNS else min(REAL, orders + has_worked)
    outcome = next(iter(sentences(answers[-1])), "") if answers else ""
    return Outline(
        opening,
        messages[-1].time,
        clip(opening.text, _LENGTH),
        "" if outcome == next_step else clip(outcome, _LENGTH),
        clip(next_step, _LENGTH),
        weight,
    )


def of_chats(
    db: sqlite3.Connection, view: View, chats: Iterable[str], most: int | None = None
) -> Iterator[Outline]:
    """Yield the outlines of the first few chats that are not the view's own chat."""
    others = (chat for chat in dict.fromkeys(chats) if chat != view.scope.chat)
    return (outline for chat in islice(others, most) if (outline := of_chat(db, view, chat)))


def _open_ends(message: Entry) -> Iterator[str]:
    """Yield each sentence that names what comes next, or stops the work, with the one after it."""
    said = sentences(message.text[-_READ:])
    # An answer that explains something has "next steps" too.
    if message.role == USER or len(said) <= 4:
        for at, sentence in enumerate(said):
            if cues.has("next_step", sentence) and not sentence.endswith("?"):
                yield " ".join(said[at : at + 2])


def _is_telling(text: str) -> bool:
    return len(set(terms(text)) - WEAK) > 1


def _field(note: Entry, name: str) -> str:
    """Return a field of a chat's note. One from 0.2.0 has it as a list in its text."""
    items = note.text.partition(f"\n{phrase(f'written.{name}')}:\n- ")[2].partition("\n\n")[0]
    return clip(get_text(note, name) or items.replace("\n- ", "; "), _NOTE_LENGTH)
