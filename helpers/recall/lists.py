"""Answers what no search for words can: what is coming up, what is open, and where the work stopped."""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta

from ..base.model import NOTE, Entry
from ..base.prompts import phrase
from ..entries import outlines
from ..entries.outlines import Outline
from ..notes.note import EVENT, TASK, Note
from ..store import note_search, queries
from ..store.scope import View
from .dates import Period
from .message_ranking import Hit
from .note_index import NoteIndex
from .query import AGENDA, AMOUNTS, QUESTION, RESUMING, TASKS, Query

MOST_LISTED = 300
_MONTH = timedelta(31)
_CHATS_READ = 60
# An open end that so many chats that mattered have followed is no longer where the work stopped.
_STILL_OPEN = 2


def notes(
    db: sqlite3.Connection, view: View, index: NoteIndex, query: Query
) -> Iterator[tuple[str, list[Entry]]]:
    """Yield the open tasks and the agenda, each with its heading, if the query asks for them."""
    today = query.today
    if TASKS in query.asks or _asks_for_all(index, query, TASK):
        tasks = queries.select(db, view, kind=NOTE, type=TASK, order="latest", limit=MOST_LISTED)
        # What is due comes first, and what has long been overdue has no day worth sorting by.
        tasks.sort(key=lambda task: on if (on := Note.of(task).on) > str(today - _MONTH) else "later")
        # A subject that is only a list of tasks narrows nothing down.
        named = {
            s
            for s, share in index.named(query.terms).items()
            if share == 1 and any(c.note.type != TASK for c in index.by_subject[s])
        }
        own = [task for task in tasks if Note.of(task).subject.casefold() in named]
        heading = phrase("recall.open_tasks" if note_search.has_unread(db, view) else "recall.tasks")
        yield (phrase("recall.own_tasks"), own) if own else (heading, tasks)
    # An order to put something into the calendar does not ask for the calendar.
    is_asked = (AGENDA in query.asks and (QUESTION in query.asks or len(query.telling) < 3)) or _asks_for_all(
        index, query, EVENT
    )
    periods = query.meant_periods
    for period in periods or [Period(today, date.max)] * (is_asked and not query.periods):
        if is_asked or query.is_review or not (query.telling or AMOUNTS in query.asks):
            found = note_search.on_days(db, view, str(period.first), str(period.last), MOST_LISTED)
            yield phrase("recall.agenda", today=f"{today:%a} {today}"), found


def chats(
    db: sqlite3.Connection, view: View, query: Query, best: Sequence[Entry], hits: Sequence[Hit]
) -> list[Entry]:
    """Return the outlines of the chats that the query resumes or reviews, each as an entry.

    `best` are the notes that match it.
    """
    found: list[Outline] = []
    span = query.past_periods[0].times if query.past_periods else ()
    if RESUMING in query.asks and (span or not query.telling):
        found = _stopped_at(list(outlines.latest(db, view, _CHATS_READ, *span)), view.scope.project)
    elif RESUMING in query.asks:
        least = max((hit.cover for hit in hits), default=0) / 2
        matched = [*best[:3], *(hit.entry for hit in hits if hit.cover > least)]
        matching = outlines.of_chats(db, view, (entry.scope.chat for entry in matched), 5)
        found = sorted(matching, key=lambda chat: (chat.weight, chat.time))[-1:]
    elif query.is_review and not query.speakers:
        spoken = outlines.latest(db, view, 2 * _CHATS_READ, *span)
        found = sorted((chat for chat in spoken if chat.weight), key=lambda chat: -chat.weight)
    return [replace(chat.entry, text=str(chat), time=chat.time) for chat in found]


def _asks_for_all(index: NoteIndex, query: Query, kind: str) -> bool:
    """Return whether a good part of the query is the cues that the notes of a type have in common."""
    shared = index.general[kind] & query.telling
    return bool(shared) and 3 * len(shared) >= sum(not index.named([term]) for term in query.telling)


def _stopped_at(latest: Sequence[Outline], project: str) -> list[Outline]:
    """Return the latest chat that mattered and, if that was finished, a recent one that was not."""
    own = [chat for chat in latest if project and chat.entry.scope.project == project] or latest
    weight = max((chat.weight for chat in own), default=0)
    best = [chat for chat in own if chat.weight == weight]
    unfinished = [chat for chat in best[: _STILL_OPEN + 1] if chat.next_step]
    return list({chat.entry.key: chat for chat in (*unfinished[:1], *best[:1])}.values())
