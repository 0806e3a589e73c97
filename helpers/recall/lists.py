"""Answers what no search for words can: what is coming up, what is open, and where the work stopped."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta

from ..base.data import get_text
from ..base.model import Entry
from ..base.prompts import phrase
from ..entries import outlines
from ..entries.outlines import Outline
from ..notes.note import AMOUNT, EVENT, TASK
from ..store import note_search, queries, search
from ..store.scope import View
from .dates import Period
from .message_ranking import Hit
from .note_ranking import Holders
from .query import AGENDA, AMOUNTS, QUESTION, RESUMING, TASKS, Query

MOST_LISTED = 300
_MONTH = timedelta(31)
_CHATS_READ = 60
# An open end that so many chats that mattered have followed is no longer where the work stopped.
_STILL_OPEN = 2


def notes(holders: Holders) -> Iterator[tuple[str, list[Entry]]]:
    """Yield the open tasks and the agenda, each with its heading, if the query asks for them."""
    db, view, query, today = holders.db, holders.view, holders.query, holders.query.today
    if TASKS in query.asks or _asks_for_all(holders, TASK):
        tasks = queries.select(db, view, key=[card.key for card in holders.cards.of_type(TASK)])
        tasks = sorted(tasks, key=lambda task: -task.time)[:MOST_LISTED]
        # What is due comes first, and what has long been overdue has no day worth sorting by.
        tasks.sort(key=lambda task: on if (on := get_text(task, "on")) > str(today - _MONTH) else "later")
        # A subject that is only a list of tasks narrows nothing down.
        named = (card for page in holders.named(query.terms) for card in holders.cards.by_page[page])
        pages = {card.page for card in named if card.type != TASK}
        own = [task for task in tasks if get_text(task, "subject").casefold() in pages]
        heading = phrase("recall.open_tasks" if holders.has_unread else "recall.tasks")
        yield (phrase("recall.own_tasks"), own) if own else (heading, tasks)
    # An order to put something into the calendar does not ask for the calendar.
    is_asked = AGENDA in query.asks and (QUESTION in query.asks or len(query.telling) < 3)
    is_asked = is_asked or _asks_for_all(holders, EVENT)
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
        found = _stopped_at(db, view, search.latest_chats(db, view, _CHATS_READ, *span))
    elif RESUMING in query.asks:
        least = max((hit.cover for hit in hits), default=0) / 2
        matched = [*best[:3], *(hit.entry for hit in hits if hit.cover > least)]
        matching = outlines.of_chats(db, view, (entry.scope.chat for entry in matched), 5)
        found = sorted(matching, key=lambda chat: (chat.weight, chat.time))[-1:]
    elif query.is_review and not query.speakers:
        spoken = outlines.of_chats(db, view, search.latest_chats(db, view, 2 * _CHATS_READ, *span))
        found = sorted((chat for chat in spoken if chat.weight), key=lambda chat: -chat.weight)
    return [replace(chat.entry, text=str(chat), time=chat.time) for chat in found]


def general_terms(holders: Holders, kind: str) -> set[str]:
    """Return the query's terms that many notes of a type have as a cue, and few others.

    They are the words with which one asks for all such notes, in whichever language the user writes.
    """
    kin, found = (AMOUNT,) if kind == AMOUNT else (TASK, EVENT), {}
    for term in holders.query.telling - holders.naming.keys():
        own = [card for card in holders.cued[term] if card.type == kind]
        # What the notes of one subject or label share is its topic, and no general word.
        is_spread = len(own) > 1 and len({card.labels or card.page or card for card in own}) > 1
        if is_spread and len(own) >= sum(card.type not in kin for card in holders.of[term]):
            found[term] = len(own)
    every = len(holders.cards.of_type(kind)) if found else 0
    return {term for term, count in found.items() if 3 * count >= every}


def _asks_for_all(holders: Holders, kind: str) -> bool:
    """Return whether the query is general terms of a type, and at most a few words that no other note has."""
    general, telling = general_terms(holders, kind), holders.query.telling
    others = (card for term in telling - general for card in holders.cued[term])
    return 3 * len(general) >= len(telling) > 0 and all(card.type in (TASK, EVENT) for card in others)


def _stopped_at(db: sqlite3.Connection, view: View, projects: Mapping[str, str]) -> list[Outline]:
    """Return the latest chat that mattered and, if that was finished, a recent one that was not."""
    project = view.scope.project
    here = [chat for chat, its in projects.items() if project and its == project]
    # Another project's work is never where this one stopped.
    others = [chat for chat, its in projects.items() if not (project and its)]
    own: list[Outline] = []
    for chats in (here, others):
        for outline in outlines.of_chats(db, view, () if own else chats):
            own.append(outline)
            if sum(chat.weight == outlines.WEIGHTY for chat in own) > _STILL_OPEN:
                break
    weight = max((chat.weight for chat in own), default=0)
    best = [chat for chat in own if chat.weight == weight]
    unfinished = [chat for chat in best[: _STILL_OPEN + 1] if chat.next_step]
    return list({chat.entry.key: chat for chat in (*unfinished[:1], *best[:1])}.values())
