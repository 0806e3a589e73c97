"""Defines `Work`, through which the plugin reads and changes lessons, handoffs, activity and git's marks."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Concatenate, ParamSpec, TypeVar

from ..base.errors import BadInput
from ..base.model import ACTIVITY, ASSISTANT, HANDOFF, LESSON
from ..base.notices import Notices
from ..base.prompts import phrase
from ..base.text import clip
from ..entries import editing
from ..entries.transaction import Transaction, Transactions
from ..intake import intake
from ..intake.caller import Caller, require_saving
from ..recall.recaller import Ask, Recaller
from ..recall.sections import Section
from ..store import queries
from ..store.database import LOCK_WAIT
from ..store.errors import StoreError
from ..store.terms import holding
from . import activity, git_briefing, handoffs, lessons, progress, sections
from .handoffs import Change, Handoff
from .lesson_rating import CATEGORIES, Lesson
from .lessons import Learned
from .pending import Pending, is_recorded
from .solutions import Solutions

P = ParamSpec("P")
T = TypeVar("T")

_HANDOFFS_IN_BRIEFING = 5
_SEARCH_HITS = 50
_LONGEST_ACTIVITY = 200


def _reads(read: Callable[Concatenate[Transaction, P], T]) -> Callable[Concatenate["Work", Caller, P], T]:
    """Return a method that takes a caller, and calls the function in a reading transaction."""

    def method(work: "Work", caller: Caller, /, *args: P.args, **kwargs: P.kwargs) -> T:
        with work._reading(caller) as tx:
            return read(tx, *args, **kwargs)

    return method


def _writes(
    write: Callable[Concatenate[Transaction, P], T], *, has_words: bool = True
) -> Callable[Concatenate["Work", Caller, P], T]:
    """Return a method that takes a caller, and calls the function in a writing transaction."""

    def method(work: "Work", caller: Caller, /, *args: P.args, **kwargs: P.kwargs) -> T:
        # A private chat may change what is stored, as long as none of its words go into it.
        with work._writing(caller if has_words else replace(caller, private=False)) as tx:
            return write(tx, *args, **kwargs)

    return method


def reminder(caller: Caller, turn: int) -> list[str]:
    """Return the line that asks the agent to apply and save lessons, if the turn of this number gets it."""
    every = caller.settings.lesson_reminder_turns
    return [phrase("work.reminder")] if every and turn % every == 0 and not caller.private else []


class Work:
    """Reads and changes lessons and handoffs. Only `log_activity` and `pending.add_*` never block.

    Deleting a lesson or a handoff is forgetting its entry's key.
    """

    def __init__(
        self,
        transactions: Transactions,
        recaller: Recaller,
        notices: Notices,
        directory_of: Callable[[str], str],
    ) -> None:
        self._transactions = transactions
        self._recaller = recaller
        self._git = git_briefing.GitBriefing(transactions, directory_of)
        self.pending = Pending(transactions, notices)
        self.solutions = Solutions(transactions, self.pending)

    lesson = _reads(lessons.find)
    add_lesson = _writes(lessons.add)
    mark_lesson = _writes(lessons.mark, has_words=False)
    handoff = _reads(handoffs.find)
    complete_handoff = _writes(handoffs.complete, has_words=False)
    resume_handoff = _writes(handoffs.resume, has_words=False)
    handoffs = _reads(handoffs.listed)
    begin_handoff = _writes(progress.begin)
    handoff_from_activity = _writes(progress.begin_from_activity)
    todos = _reads(progress.todos)
    activity = _reads(activity.log)

    def lessons(
        self, caller: Caller, query: str = "", category: str = "", *, archived: bool = False
    ) -> list[Lesson]:
        """Return the lessons of the project and for everywhere: best first or, with a query, by relevance."""
        if (category := category.strip().lower()) not in ("", *CATEGORIES):
            raise BadInput(f"A lesson's category is one of {', '.join(CATEGORIES)}.")
        found = self._numbered(caller, archived=archived)
        if query.strip():
            ask = Ask(query, self._transactions.clock(), kinds=(LESSON,))
            hits = self._recaller.search(caller.scope, ask, _SEARCH_HITS)
            ranks, holds = {hit.entry.key: rank for rank, hit in enumerate(hits)}, holding(query)
            found = [each for each in found if each.entry.key in ranks or holds(f"{each.id} {each.text}")]
            found.sort(key=lambda lesson: ranks.get(lesson.entry.key, _SEARCH_HITS))
        return [lesson for lesson in found if category in ("", lesson.category)]

    def edit_lesson(
        self, caller: Caller, name: str, text: str, category: str = "", *, by_agent: bool = False
    ) -> Learned:
        with self._writing(caller, is_correction=not by_agent) as tx:
            return lessons.edit(tx, name, text, category, by_agent=by_agent)

    def update_handoff(
        self, caller: Caller, name: str, change: Change, *, is_correction: bool = False
    ) -> Handoff:
        with self._writing(caller, is_correction=is_correction) as tx:
            return handoffs.apply(tx, handoffs.find(tx, name), change)

    def follow_todos(self, caller: Caller, to_do: Sequence[str], done: Sequence[str]) -> None:
        if is_recorded(caller):
            with self._writing(caller) as tx:
                progress.follow_todos(tx, to_do, done)

    def save_checkpoint(self, caller: Caller) -> None:
        if is_recorded(caller):
            self.tidy(caller, mark=True)
            with self._writing(caller) as tx:
                progress.save_checkpoint(tx)

    def sections(self, caller: Caller, budget: int | None, wait: float) -> list[Section]:
        """Return this package's sections of the briefing."""
        if not (budget := caller.settings.context_tokens if budget is None else budget):
            return []
        learned = self._numbered(caller, wait=wait)
        with self._transactions.reading(caller, wait) as tx:
            open_ones, log = handoffs.current(tx, _HANDOFFS_IN_BRIEFING), activity.log(tx)
            if log and not (open_ones or activity.is_unfinished(tx, log[0].entry)):
                log = []
            marks = git_briefing.marks(tx)
        return [
            *sections.lessons(learned, caller.settings.lessons_in_briefing),
            *sections.handoffs(open_ones, budget),
            *self._git.sections(caller, marks),
            *sections.activity(log),
        ]

    def log_activity(self, caller: Caller, action: str, text: str, outcome: str, step: str = "") -> bool:
        """Add to the log, and return whether anything was kept. It replaces an entry of the same `step`."""
        is_wanted = is_recorded(caller) and caller.settings.activity_length
        if not (is_wanted and (text := clip(intake.clean(caller, text), _LONGEST_ACTIVITY))):
            return False
        data = {"action": action, "outcome": outcome, "step": step}
        entry = intake.entry(caller, ACTIVITY, ASSISTANT, text, self._transactions.clock(), **data)
        self._transactions.store.append(entry, None)
        return True

    def tidy(self, caller: Caller, *, answered: bool = False, mark: bool = False) -> None:
        """Follow up on activity. `answered` says that the turn is over; `mark` notes where git stands."""
        if not is_recorded(caller):
            return
        if mark:
            self._git.mark(caller)
        with self._transactions.writing(caller, is_urgent=False) as tx:
            activity.trim(tx, answered=answered)
            progress.follow_activity(tx)
            git_briefing.trim(tx)

    def take_back(self, db: sqlite3.Connection, chat: str) -> int:
        """Take a forgotten chat's parts out of other chats' handoffs, and return how many had some."""
        count = 0
        for old in queries.rows(db, queries.EVERYTHING, kind=HANDOFF, archived=None):
            if rest := handoffs.without_chat(old.entry, chat):
                route = self._transactions.as_maker(db, rest).route(rest)
                editing.reword(db, old, replace(old, entry=rest), route)
                count += rest.text != old.entry.text
        return count

    def _numbered(self, caller: Caller, *, archived: bool = False, wait: float = LOCK_WAIT) -> list[Lesson]:
        with self._reading(caller, wait) as tx:
            found = lessons.applicable(tx, archived=archived)
        if lessons.misnumbered(found):
            with suppress(StoreError), self._transactions.writing(caller, wait) as tx:
                lessons.renumber(tx)
                found = lessons.applicable(tx, archived=archived)
        return found

    @contextmanager
    def _reading(self, caller: Caller, wait: float = LOCK_WAIT) -> Iterator[Transaction]:
        # What is stored can still be read, and the worker reports the fault.
        with suppress(StoreError):
            self.pending.settle(wait=wait, chat=caller.scope.chat)
        with self._transactions.reading(caller, wait) as tx:
            yield tx

    @contextmanager
    def _writing(self, caller: Caller, *, is_correction: bool = False) -> Iterator[Transaction]:
        require_saving(caller)
        self.pending.settle()
        with self._transactions.writing(caller, is_correction=is_correction) as tx:
            yield tx
