"""Queues the changes that come from a hook, which must not wait for the store.

Each is first an entry in the spill file, already redacted. Carrying it out and deleting it is one
transaction, so a crash or a locked store delays it, and never loses or doubles it.
"""

import threading
from collections.abc import Iterable
from dataclasses import dataclass

from ..base.data import get_number, get_text, get_texts, with_data
from ..base.errors import BadInput, Problem
from ..base.model import LESSON, REQUEST, USER, Entry, Row
from ..base.notices import Notices
from ..base.prompts import phrase
from ..base.sanitising import neutralise
from ..base.text import clip, counted, one_line
from ..entries.transaction import Transaction, Transactions
from ..intake import intake
from ..intake.caller import Caller, require_saving
from ..store import entries, forgotten, queries
from ..store.database import LOCK_WAIT
from ..store.errors import StoreError
from . import citations, handoffs, lessons, progress, reports, typed_lines

_CLAIM_TIME = 30.0
# More is a pasted document, and would hold the store for long.
_MOST_LINES = 100
_MOST_FAILURES = 3


@dataclass(frozen=True, slots=True)
class Report:
    """The result of one change, in words for the user. The model is told the same."""

    text: str
    failed: bool = False
    #: The handoff that this completed.
    completed: str = ""

    @property
    def for_the_model(self) -> str:
        if self.completed:
            return phrase("work.ask_lesson", id=neutralise(self.completed))
        name = "work.refused" if self.failed else "work.handled"
        return phrase(name, text=neutralise(clip(self.text, 400)))


def is_recorded(caller: Caller) -> bool:
    return caller.settings.enabled and not caller.private


class Pending:
    """Queues changes and carries them out. The `add_` methods never block, and return the change's key."""

    def __init__(self, transactions: Transactions, notices: Notices) -> None:
        self._transactions = transactions
        self._notices = notices
        #: The reports by key, with their time: any thread may be the one that carries a change out.
        self._reports: dict[str, tuple[float, list[Report]]] = {}
        self._lock = threading.Lock()

    def add_typed(self, caller: Caller, text: str) -> str:
        """Queue the LESSON and HANDOFF lines of a person's message."""
        if not (typed_lines.may_hold_any(text) and (found := typed_lines.find(intake.clean(caller, text)))):
            return ""
        require_saving(caller)
        if len(found) > _MOST_LINES:
            raise BadInput(f"Nothing was saved: a message holds at most {_MOST_LINES} such lines. Split it.")
        return self._add(caller, "typed", "\n".join(found))

    def add_answer(self, caller: Caller, answer: str, question: str, shown: Iterable[str], turn: str) -> str:
        """Queue an answer's citations. `shown` has the ids or keys of the lessons that the model read."""
        if not (is_recorded(caller) and (found := citations.citing_lines(answer, question))):
            return ""
        text = intake.clean(caller, "\n".join(found))
        return self._add(caller, "cited", text, shown=sorted(shown), turn=turn)

    def add_attempt(self, caller: Caller, lesson: str, turn: str, *, worked: bool) -> None:
        """Queue whether a command worked after the solution with this key was given."""
        if is_recorded(caller):
            self._add(caller, "attempt", lesson, turn=turn, worked=worked)
            self._transactions.wake()

    def add_goal(self, caller: Caller, objective: str, status: str, note: str, *, is_new: bool) -> str:
        """Queue a change of the chat's goal, which its handoff mirrors."""
        if not is_recorded(caller):
            return ""
        text = "\n".join(one_line(intake.clean(caller, part)) for part in (objective, note))
        return self._add(caller, "goal", text, status=status, is_new=is_new)

    def settle(self, key: str = "", wait: float = LOCK_WAIT, chat: str = "") -> list[Report]:
        """Carry out everybody's changes, and return the reports of the one that is named."""
        store = self._transactions.store
        store.fold(wait, besides=chat)
        with store.reading(wait) as db:
            is_due = queries.exists(db, queries.EVERYONE, kind=REQUEST, archived=None)
        if is_due:
            with store.writing(wait) as db:
                for entry in queries.select(db, queries.EVERYONE, kind=REQUEST, archived=None):
                    done = _carry_out(self._transactions.as_maker(db, entry, entry.time), entry)
                    # Before the commit, after which its maker no longer finds the change waiting.
                    with self._lock:
                        self._reports[entry.key] = (self._transactions.clock(), done)
            self._transactions.wake()
        return self._claim(key)

    def report(self, key: str, wait: float = LOCK_WAIT, *, is_typed: bool = True) -> list[Report]:
        """Settle as far as the store allows. A person who typed the change is told if it has to wait."""
        try:
            return self.settle(key, wait)
        except StoreError as fault:
            self._transactions.wake()
            waits = Report(f"That is kept, and will be saved when the store can be written. {fault}")
            return [waits] if is_typed else []

    def _add(self, caller: Caller, action: str, text: str, **data: object) -> str:
        entry = intake.entry(caller, REQUEST, USER, text, self._transactions.clock(), action=action, **data)
        self._transactions.store.append(entry, None)
        return entry.key

    def _claim(self, key: str) -> list[Report]:
        with self._lock:
            _, wanted = self._reports.pop(key, (0, []))
            since = self._transactions.clock() - _CLAIM_TIME
            unclaimed = [each for each, (time, _) in self._reports.items() if time < since]
            late = [report for each in unclaimed for report in self._reports.pop(each)[1]]
        # Its chat is no longer waiting, as after a crash. A line that was refused must not pass in silence.
        if refused := [report.text for report in late if report.failed]:
            self._notices.show_once("typed-line", unclaimed[0], f"About an earlier line: {refused[0]}")
        return wanted


def _carry_out(tx: Transaction, change: Entry) -> list[Report]:
    entries.drop(tx.db, [change.key])
    # The spill file may hand over one record twice.
    forgotten.add(tx.db, [change.key])
    lines = change.text.split("\n")
    match get_text(change, "action"):
        case "cited":
            shown, turn = set(get_texts(change, "shown")), get_text(change, "turn")
            return [
                Report(f"After {counted(new.uses, 'use')}, lesson {old} applies everywhere, as {new.id}.")
                for old, new in citations.count(tx, lines, shown, turn)
            ]
        case "attempt":
            _rate(tx, change)
            return []
        case "goal":
            return _follow_goal(tx, change)
    return [_run_line(tx, line) for line in lines]


def _rate(tx: Transaction, change: Entry) -> None:
    """Count a use of a solution, or a failure. The agent's own is archived when it keeps failing."""
    for row in tx.select(LESSON, key=change.text, archived=False):
        worked = change.data.get("worked") is True
        failures = 0 if worked else int(get_number(row.entry, "failures")) + 1
        is_retired = failures >= _MOST_FAILURES and row.entry.role != USER
        tx.rewrite(row, Row(with_data(row.entry, failures=failures), is_retired))
        if worked:
            lessons.use(tx, lessons.find(tx, change.text), get_text(change, "turn"))


def _run_line(tx: Transaction, line: str) -> Report:
    try:
        match typed_lines.parse(line):
            case typed_lines.NewLesson(text, system):
                learned = lessons.add(tx, text, system=system)
                return Report(reports.learned(learned, wanted_everywhere=system))
            case typed_lines.NewHandoff(title, planning):
                return Report(reports.begun(*progress.begin(tx, handoffs.Change(title), planning=planning)))
            case typed_lines.Update(name, change):
                old = handoffs.find(tx, name)
                new = handoffs.apply(tx, old, change)
                is_completed = new.status == "done" and not old.archived
                return Report(reports.changed(new), completed=new.id if is_completed else "")
    except Problem as problem:
        return Report(str(problem), failed=True)


def _follow_goal(tx: Transaction, change: Entry) -> list[Report]:
    objective, _, note = change.text.partition("\n")
    try:
        is_new = change.data.get("is_new") is True
        handoff = handoffs.mirror(tx, objective, get_text(change, "status"), one_line(note), is_new=is_new)
    except Problem as problem:
        return [Report(str(problem), failed=True)]
    if handoff and handoff.archived:
        return [Report(reports.changed(handoff), completed=handoff.id if handoff.status == "done" else "")]
    return [Report(f"This chat's goal is kept as handoff {handoff.id}.")] if handoff else []
