"""Answers what no search for words can: who the person is, where the work stopped, what a period held."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..base.model import Entry
from ..entries import outlines
from ..entries.outlines import Outline
from ..notes import about, days, notes
from ..store import notes as stored
from ..store.search import Search
from .bearing import whole
from .query import ABOUT_ME, RESUMING, Query
from .ranking import Hit

_MOST_NOTES = 3_000
_MOST_SHOWN = 80
_CHATS_READ = 40
_CHATS_OF_A_PERIOD = 120
# An open end that so many weighty chats have followed is no longer where the work stopped.
_STILL_OPEN = 2


def find(
    search: Search, query: Query, hits: Sequence[Hit], in_prompt: Callable[[Entry], bool], companion: str
) -> list[tuple[Hit, ...]]:
    db, view = search.db, search.view

    def holds(note: Entry) -> bool:
        return notes.applies(note, view.scope.project, companion) and not notes.is_guess(note)

    if query.intent == ABOUT_ME:
        order = list(about.SUBJECTS)
        known = sorted(about.current(db, view, _MOST_NOTES), key=lambda each: order.index(each.subject))
        held = [k for k in known if holds(k.note) and not days.is_over(k.note, query.now)]
        return [
            tuple(map(whole, (k.note, *k.corrections[:1])))
            for k in held[:_MOST_SHOWN]
            if not in_prompt(k.note)
        ]
    if query.intent == RESUMING and query.terms:
        matching = (hit.passage.entry.scope.chat for hit in hits if hit.cover >= 0.5)
        chats = sorted(outlines.of_chats(db, view, matching, 3), key=lambda chat: (-chat.weight, -chat.time))[
            :1
        ]
    elif query.intent == RESUMING:
        chats = _stopped_at(list(outlines.latest(db, view, _CHATS_READ)), view.scope.project)
    elif query.periods and not (query.terms or query.speakers):
        period = max(query.periods, key=lambda each: each.start)
        spoken = outlines.latest(db, view, _CHATS_OF_A_PERIOD, period.start, period.end)
        chats = sorted((chat for chat in spoken if chat.weight), key=lambda chat: -chat.weight)
    else:
        chats = []
    agenda = stored.on_days(db, view, *query.days, _MOST_SHOWN) if query.days else ()
    return [
        *((whole(note),) for note in agenda if holds(note) and not in_prompt(note)),
        *(
            (whole(replace(chat.entry, text=str(chat), time=chat.time), label="recall.chat"),)
            for chat in chats
        ),
    ]


def _stopped_at(chats: Sequence[Outline], project: str) -> list[Outline]:
    """The latest chat that mattered and, if that was finished, a recent one that was not."""
    own = [chat for chat in chats if chat.entry.scope.project == project] if project else []
    weight = max((chat.weight for chat in own or chats), default=0)
    best = [chat for chat in own or chats if chat.weight == weight]
    unfinished = [chat for chat in best[: _STILL_OPEN + 1] if chat.next_step]
    return list({chat.entry.key: chat for chat in (*unfinished[:1], *best[:1])}.values())
