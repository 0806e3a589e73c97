"""Lessons, handoffs, activity and git for one data folder: all that the rest of the plugin calls."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from ..base.errors import BadInput
from ..base.model import ACTIVITY, ASSISTANT, HANDOFF, LESSON, REQUEST, USER
from ..base.notices import Notices
from ..base.text import clip, one_line
from ..entries import editing
from ..entries.transaction import Transaction
from ..intake import intake
from ..intake.caller import Caller, require_saving
from ..recall.recaller import Ask, Recaller
from ..recall.sections import Section
from ..settings.source import SettingsSource
from ..store import entries, inventory, shared
from ..store.database import LOCK_WAIT
from ..store.errors import StoreError
from ..store.store import Store
from ..store.terms import holding
from . import activity, additions, citations, git_marks, handoffs, lessons, lines, requests, sections, todos
from .activity import Deed
from .handoff_text import Change, Handoff
from .lesson_rating import CATEGORIES, Lesson
from .lessons import Learned
from .request_queue import RequestQueue
from .requests import Report

_HANDOFFS_IN_BRIEFING = 5
_SEARCH_HITS = 50
_LONGEST_DEED = 200
# More is a pasted document, and would hold the store for long.
_MOST_LINES = 100


class Work:
    """The `note_` methods never block, and may run on the host's event loop. The rest wait for the store.

    A lesson is named by its id or its entry's key. Deleting one, or a handoff, is forgetting that key.
    """

    def __init__(
        self,
        store: Store,
        source: SettingsSource,
        recaller: Recaller,
        notices: Notices,
        clock: Callable[[], float],
        wake: Callable[[], None],
        directory_of: Callable[[str], str] = lambda project: "",
    ) -> None:
        self._store = store
        self._source = source
        self._recaller = recaller
        self._clock = clock
        self._wake = wake
        self._whereabouts = git_marks.Whereabouts(store, source, directory_of, clock)
        self._requests = RequestQueue(store, source, notices, clock, wake)

    def lessons(
        self, caller: Caller, query: str = "", category: str = "", *, archived: bool = False
    ) -> list[Lesson]:
        """The project's lessons and those for everywhere: best first or, with a query, by relevance."""
        if (category := category.strip().lower()) not in ("", *CATEGORIES):
            raise BadInput(f"A lesson's category is one of {', '.join(CATEGORIES)}.")
        self._catch_up()
        found = self._numbered(caller, archived=archived)
        if query.strip():
            hits = self._recaller.search(
                caller.scope, Ask(query, self._clock(), kinds=(LESSON,)), _SEARCH_HITS
            )
            ranks, holds = {hit.entry.key: rank for rank, hit in enumerate(hits)}, holding(query)
            found = [each for each in found if each.entry.key in ranks or holds(f"{each.id} {each.text}")]
            found.sort(key=lambda lesson: ranks.get(lesson.entry.key, _SEARCH_HITS))
        return [lesson for lesson in found if category in ("", lesson.category)]

    def lesson(self, caller: Caller, name: str) -> Lesson:
        self._catch_up()
        with self._reading(caller) as tx:
            return lessons.find(tx, name)

    def add_lesson(
        self, caller: Caller, text: str, category: str = "", *, system: bool = False, by_agent: bool = False
    ) -> Learned:
        """`text` is "[category:] [title - ]content"."""
        with self._writing(caller) as tx:
            return lessons.add(tx, text, category, system=system, by_agent=by_agent)

    def edit_lesson(
        self, caller: Caller, name: str, text: str, category: str = "", *, by_agent: bool = False
    ) -> Learned:
        with self._writing(caller, is_correction=not by_agent) as tx:
            return lessons.edit(tx, name, text, category, by_agent=by_agent)

    def pin_lesson(self, caller: Caller, name: str, pinned: bool = True) -> Learned:
        with self._writing(caller, has_words=False) as tx:
            return lessons.pin(tx, name, pinned)

    def confirm_lesson(self, caller: Caller, name: str) -> Learned:
        """It is still true. This also restores an archived lesson."""
        with self._writing(caller, has_words=False) as tx:
            return lessons.confirm(tx, name)

    def handoffs(self, caller: Caller, *, archived: bool = False) -> list[Handoff]:
        self._catch_up()
        with self._reading(caller) as tx:
            return handoffs.listed(tx, archived=archived)

    def handoff(self, caller: Caller, name: str = "") -> Handoff:
        """With no name, here and below, the one that the caller's chat works on."""
        self._catch_up()
        with self._reading(caller) as tx:
            return handoffs.find(tx, name)

    def begin_handoff(self, caller: Caller, change: Change) -> tuple[Handoff, bool]:
        """The handoff, and whether it is new: an open one with the same title is continued instead."""
        with self._writing(caller) as tx:
            return activity.begin_handoff(tx, change)

    def handoff_from_activity(self, caller: Caller, title: str = "") -> tuple[Handoff, bool]:
        """Without a title, the chat's latest request is taken for one."""
        with self._writing(caller) as tx:
            return activity.sum_up(tx, title)

    def update_handoff(
        self, caller: Caller, name: str, change: Change, *, is_correction: bool = False
    ) -> Handoff:
        with self._writing(caller, is_correction=is_correction) as tx:
            return handoffs.apply(tx, handoffs.find(tx, name), change)

    def complete_handoff(self, caller: Caller, name: str = "") -> Handoff:
        with self._writing(caller, has_words=False) as tx:
            return handoffs.apply(tx, handoffs.find(tx, name), Change(status="done"))

    def resume_handoff(self, caller: Caller, name: str) -> Handoff:
        """Open it again if need be, and put it first in the briefing of the caller's chat."""
        with self._writing(caller, has_words=False) as tx:
            return handoffs.resume(tx, name)

    def todos(self, caller: Caller) -> tuple[str, ...]:
        """The next steps of the chat's handoff."""
        with self._reading(caller) as tx:
            return next((own.body.next_steps for own in handoffs.of_chat(tx)), ())

    def follow_todos(self, caller: Caller, to_do: Sequence[str], done: Sequence[str]) -> None:
        if _is_kept(caller):
            with self._writing(caller) as tx:
                todos.follow(tx, to_do, done)

    def save_standing(self, caller: Caller) -> None:
        if _is_kept(caller):
            self.tidy(caller, mark=True)
            with self._writing(caller) as tx:
                todos.save_standing(tx)

    def activity(self, caller: Caller) -> list[Deed]:
        """The project's log, latest first."""
        self._catch_up()
        with self._reading(caller) as tx:
            return activity.log(tx)

    def sections(self, caller: Caller, budget: int | None, wait: float) -> list[Section]:
        """This package's parts of the briefing."""
        if not (budget := caller.settings.context_tokens if budget is None else budget):
            return []
        self._catch_up(wait)
        learned = self._numbered(caller, wait=wait)
        with self._reading(caller, wait) as tx:
            open_ones, deeds = handoffs.current(tx, _HANDOFFS_IN_BRIEFING), activity.log(tx)
            if deeds and not (open_ones or activity.is_unfinished(tx, deeds)):
                deeds = []
            marks = git_marks.marks(tx)
        return [
            *sections.lessons(learned, caller.settings.lessons_in_briefing),
            *sections.handoffs(open_ones, budget),
            *self._whereabouts.sections(caller, marks),
            *sections.activity(deeds),
        ]

    def note_typed(self, caller: Caller, text: str) -> str:
        """Put a person's LESSON and HANDOFF lines on disk. Returns the request's key; "" if there is none."""
        if not lines.may_hold_any(text) or not (found := lines.find(intake.clean(caller, text))):
            return ""
        require_saving(caller)
        if len(found) > _MOST_LINES:
            raise BadInput(f"Nothing was saved: a message holds at most {_MOST_LINES} such lines. Split it.")
        return self._request(caller, requests.TYPED, "\n".join(found))

    def note_answer(self, caller: Caller, answer: str, question: str, shown: Iterable[str], turn: str) -> str:
        """Count the citations. `shown` holds the ids, or the keys, of the lessons that the model has read."""
        if not _is_kept(caller) or not (found := citations.citing_lines(answer, question)):
            return ""
        cleaned = intake.clean(caller, "\n".join(found))
        return self._request(caller, requests.CITED, cleaned, shown=sorted(shown), turn=turn)

    def note_goal(self, caller: Caller, objective: str, status: str, note: str, *, is_new: bool) -> str:
        if not _is_kept(caller):
            return ""
        text = "\n".join(one_line(intake.clean(caller, part)) for part in (objective, note))
        return self._request(caller, requests.GOAL, text, status=status, is_new=is_new)

    def note_deed(self, caller: Caller, action: str, text: str, outcome: str, step: str = "") -> bool:
        """Add to the activity log. A later deed with the same `step` replaces this one."""
        if not _is_kept(caller) or not caller.settings.activity_length:
            return False
        if not (cleaned := clip(intake.clean(caller, text), _LONGEST_DEED)):
            return False
        data = {"action": action, "outcome": outcome, "step": step}
        self._store.append(intake.entry(caller, ACTIVITY, ASSISTANT, cleaned, self._clock(), **data), None)
        return True

    def settle(self, request: str = "", wait: float = LOCK_WAIT) -> list[Report]:
        """Carry out every request that waits. Returns what came of the one that is named."""
        return self._requests.settle(request, wait)

    def take_back(self, db: sqlite3.Connection, chat: str) -> int:
        """Take a forgotten chat's lines out of other chats' handoffs. Returns how many had some."""
        count = 0
        for found in inventory.of_kind(db, HANDOFF, json.dumps(chat)):
            old = entries.row_of(found)
            new = replace(old, entry=additions.without(old.entry, chat))
            self._transaction(db, intake.maker_of(old.entry, self._source)).rewrite(old, new)
            shared.mark_corrected(db, old.entry.key)
            entries.mark_erased(db, old.entry.key)
            count += new.entry.text != old.entry.text
        return count

    def tend(self) -> None:
        """The housework's chore: what a crash or a locked store held up."""
        self.settle()

    def tidy(self, caller: Caller, *, answered: bool = False, mark: bool = False) -> None:
        """After activity. `answered` says that the turn is over; `mark` notes where git now stands."""
        if not _is_kept(caller):
            return
        if mark:
            self._whereabouts.mark(caller)
        self._store.fold()
        with self._store.writing() as db:
            tx = self._transaction(db, caller)
            activity.tidy(tx, answered=answered)
            git_marks.tidy(tx)

    def _request(self, caller: Caller, action: str, text: str, **data: object) -> str:
        entry = intake.entry(caller, REQUEST, USER, text, self._clock(), action=action, **data)
        self._store.append(entry, None)
        return entry.key

    def _catch_up(self, wait: float = LOCK_WAIT) -> None:
        # What is stored can still be read, and the worker reports the fault.
        with suppress(StoreError):
            self.settle(wait=wait)

    def _numbered(self, caller: Caller, *, archived: bool = False, wait: float = LOCK_WAIT) -> list[Lesson]:
        with self._reading(caller, wait) as tx:
            found = lessons.here(tx, archived=archived)
        if lessons.misnumbered(found):
            with suppress(StoreError), self._store.writing(wait) as db:
                tx = self._transaction(db, caller)
                lessons.renumber(tx)
                found = lessons.here(tx, archived=archived)
        return found

    def _transaction(
        self, db: sqlite3.Connection, caller: Caller, is_correction: bool = False
    ) -> Transaction:
        return Transaction(self._store, db, caller, self._source, self._clock(), is_correction)

    @contextmanager
    def _reading(self, caller: Caller, wait: float = LOCK_WAIT) -> Iterator[Transaction]:
        with self._store.reading(wait) as db:
            yield self._transaction(db, caller)

    @contextmanager
    def _writing(
        self, caller: Caller, *, has_words: bool = True, is_correction: bool = False
    ) -> Iterator[Transaction]:
        """A private chat may change what is stored, as long as none of its words go into it."""
        require_saving(caller if has_words else replace(caller, private=False))
        self.settle()
        with self._store.writing() as db:
            yield self._transaction(db, caller, is_correction)
        self._wake()
        if is_correction:
            editing.clear_file(self._store)


def _is_kept(caller: Caller) -> bool:
    return caller.settings.enabled and not caller.private
