"""Decides when chats are written up in the background, and tells what waits."""

import math
import sqlite3
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from ..base import completions
from ..base.errors import Problem
from ..base.files import exclusively
from ..base.model import DAY, USER, Scope
from ..base.notices import Notices
from ..base.text import counted, day, digest
from ..base.worker import Failures
from ..base.writer import NoAnswer, Writer
from ..entries import chatter
from ..settings.resolve import Settings
from ..settings.source import SettingsSource
from ..store import queries, state, written
from ..store.store import Store
from .batches import Day
from .write_ups import DROPPED, WEAKNESS, Estimate, Models, WriteUps, WrittenUp, chats_and_files

JOB = "write-up"
IN_HOST = "Agent Zero writes up these chats with its utility model. Type /write-up there for the old ones."

# In the state: today's calls; when the user asked for everything; the last row that 0.2.0 stored; the days
# of chats that have had their call; and whether the user was told that no model is set.
_CALLS, _ASKED, _REVIEW = "chat-note-calls", "write-ups:asked", "write-ups:review"
_SPENT, _ADVISED = "write-ups:spent", "write-ups:advised"
#: In the state: the time from which chats are read unasked. An older one waits, as an imported one does.
_LIVE_SINCE = "write-ups:since"
# That time follows so far behind the clock, but only while nothing waits. A host may be off for weeks.
_LIVE_FOR = 7 * DAY
_RETRIES = (60, 300, 1_800, 10_800)
_WHILE_BUSY = 3.0
# An agent that works for hours must not keep every other chat from being written up.
_LONGEST_TURN = 900.0
_READ = 1_000
_QUESTIONS_OF_A_REAL_CHAT = 3


class _CapReached(Problem):
    """Today's calls are used up."""


@dataclass(frozen=True, slots=True)
class WriteUpStatus:
    """The write-ups' figures for a status: today's calls, and what is still unread."""

    #: Today's calls that nobody asked for, and the most allowed; 0 when write-ups are off.
    calls: int = 0
    cap: int = 0
    #: The unread chats and files, how many of them are files, and how many are read only if the user asks.
    waiting: int = 0
    files: int = 0
    old: int = 0
    is_asked_for: bool = False
    #: Messages that the model failed on, and changes that failed the checks.
    refused: int = 0
    dropped: int = 0
    #: Why no notes are kept: there is no model, or a weak one.
    lack: str = ""

    @property
    def has_offer(self) -> bool:
        """Return whether there is something that is read only if the user asks."""
        return bool(self.old or self.refused) and not self.is_asked_for

    @property
    def what(self) -> str:
        return chats_and_files(self.waiting - self.files, self.files)

    def __str__(self) -> str:
        old = (
            ", and are being read"
            if self.is_asked_for
            else f", {self.old:,} of them until you ask for a write-up" * bool(self.old)
        )
        parts = [
            f"{self.calls:,} of {self.cap:,} calls today" if self.cap else "off",
            self.waiting and f"{self.what} wait{'s' * (self.waiting == 1)}{old}",
            self.refused
            and f"the model failed on {counted(self.refused, 'message')}, which write-up retries",
            self.dropped and f"{counted(self.dropped, 'change')} failed the checks",
        ]
        return ". ".join(filter(None, ["; ".join(part for part in parts if part), self.lack]))


class Scheduler:
    """Runs the write-ups that are due, within the daily cap."""

    def __init__(
        self,
        store: Store,
        source: SettingsSource,
        write_ups: WriteUps,
        notices: Notices,
        failures: Failures,
        clock: Callable[[], float],
    ) -> None:
        self._store = store
        self._source = source
        self._write_ups = write_ups
        self._notices = notices
        self._failures = failures
        self._clock = clock
        #: The host sets both. Beside it, no other process writes up its data unasked.
        self.models: Models = _in_the_host if source.usr else lambda scope: completions.configured()
        self.running: Callable[[], set[str]] = set
        #: When each person last left all their chats, and since when a turn has been running.
        self._left: dict[str, float] = {}
        self._busy_since = math.inf
        self._stepping = threading.Lock()
        #: For each model that is down: how often it was tried, and when it is tried again.
        self._down: dict[str, tuple[int, float]] = {}
        self._has_fix: dict[str, bool] = {}

    def person_left(self, person: str) -> None:
        """Record that the person has left their chats, so those need not go quiet first."""
        self._left[person] = self._clock()

    def estimate(self) -> Estimate:
        return self._write_ups.estimate(self.models)

    def ask_for_all(self) -> None:
        """Have all that is stored written up, whatever the daily cap."""
        self._write_ups.start_afresh()
        self._down.clear()
        self._put(_ASKED, self._clock())

    def cancel(self) -> None:
        self._put(_ASKED, None)

    def advice(self) -> str:
        """Return what is missing for write-ups, and how to get it. It is said once."""
        is_due = not self._store.read(state.get, _ADVISED) and self._source.get().chat_notes
        if lack := self._lack() if is_due else "":
            self._put(_ADVISED, True)
        return lack

    def status(self, settings: Settings) -> WriteUpStatus:
        self._store.fold()
        with self._store.reading() as db:
            every = written.waiting(db, self._since(db) if settings.chat_notes else math.inf)
            dropped, weakness, asked = (state.get(db, name) for name in (DROPPED, WEAKNESS, _ASKED))
        is_on = cache(self._write_ups.is_on)
        found = [each for each in every if is_on(each.project, each.profile)]
        return WriteUpStatus(
            calls=self._calls_today(),
            cap=settings.chat_notes_per_day * settings.chat_notes,
            waiting=len({each.name for each in found if each.unread}),
            files=len({each.name for each in found if each.unread and each.is_file}),
            old=len({each.name for each in found if each.old}),
            is_asked_for=bool(asked),
            refused=sum(each.refused for each in found),
            dropped=dropped or 0,
            lack=weakness or self._lack() * settings.chat_notes,
        )

    def finish(self, person: str) -> bool:
        """Write up the person's chats before this process ends. Return whether there were any."""
        self.person_left(person)
        steps = 0
        while self.step() == 0:
            steps += 1
        return steps > 0

    def step(self) -> float | None:
        """Do one write-up if one is due, and return the seconds until the next may be."""
        if not (self._source.get().enabled and self._source.is_switched_on()) or self._lack():
            return None
        if self.models is _in_the_host or not self._store.folder.exists():
            return None
        now, running = self._clock(), self.running()
        self._busy_since = min(self._busy_since, now) if running else math.inf
        if 0 <= now - self._busy_since < _LONGEST_TURN:
            return _WHILE_BUSY
        with self._stepping, exclusively(self._store.folder / "write-up.lock") as is_held:
            try:
                return self._step(running) if is_held else None
            except _CapReached:
                return None
            except NoAnswer as fault:
                self._failures.record(JOB, Problem(f"{fault} Nothing is lost: the chats are read later."))
                return 0

    def _step(self, running: set[str]) -> float | None:
        self._store.fold()
        with self._store.reading() as db:
            asked, last_old = state.get(db, _ASKED), state.get(db, _REVIEW)
            live = self._unasked(written.live(db, self._since(db)))
            since = state.get(db, _LIVE_SINCE)
        waits = self._waits(live, running)
        # The oldest go first, so that every change finds the note that it changes.
        if (asked and self._all(asked, running)) or (last_old and self._review(last_old)):
            return 0
        if self._live([each for each in live if waits[each[0].scope.chat] <= 0], waits):
            return 0
        is_idle = not (self._down or any(wait > 0 for wait in waits.values()))
        if since is None or (is_idle and since < self._clock() - _LIVE_FOR - DAY and not self._real(live)):
            self._put(_LIVE_SINCE, self._clock() - _LIVE_FOR)
        again = (due - self._clock() for _, due in self._down.values())
        return min((wait for wait in (*waits.values(), *again) if wait > 0), default=None)

    def _all(self, asked: float, running: set[str]) -> bool:
        if self._source.unreadable():
            return False
        for listed in (self._write_ups.oldest, self._write_ups.unread):
            days = [each for each in listed() if each[0].time <= asked and each[0].scope.chat not in running]
            if self._write(days, is_capped=False):
                return True
        if not (running or self._down):
            self.cancel()
            self._notices.show_once(
                JOB, str(asked), "The old chats are written up. /about shows the notes.", "success"
            )
        return False

    def _review(self, last_row: int) -> bool:
        """Read the messages behind 0.2.0's notes, whose write-up takes their place."""
        if not self._source.get().chat_notes:
            return False
        found = self._store.read(written.behind_unchecked, last_row)
        if not found:
            self._put(_REVIEW, None)
        return bool(self._write(self._unasked(found), is_review=True))

    def _live(self, ready: Sequence[Day], waits: dict[str, float]) -> bool:
        """Write up what is ready. Each day of a real chat pays for one call, and slight ones ride along."""
        if not (real := self._real(ready)):
            return False
        with self._store.reading() as db:
            since = self._since(db)
            spent = {name: time for name, time in (state.get(db, _SPENT) or {}).items() if time > since}
            every = self._unasked(written.live(db, since, only_unread=False))
        over = (each for each in every if waits.get(each[0].scope.chat, 0) <= 0)
        if not (
            payer := next((each for each in over if _name(each) not in spent and self._is_real(each)), None)
        ):
            return False
        viewers = {self._write_ups.viewer(each[0].scope) for each in real}
        days = [each for each in ready if self._write_ups.viewer(each[0].scope) in viewers]
        done = self._write(days)
        # A day that fills several batches pays only with the last.
        if done and done.messages and not done.is_full:
            self._put(_SPENT, spent | {_name(payer): self._clock()})
        return bool(done)

    def _write(
        self, days: Sequence[Day], *, is_capped: bool = True, is_review: bool = False
    ) -> WrittenUp | None:
        called: list[str] = []

        def model_of(scope: Scope) -> Writer | None:
            writer = self.models(scope)
            if writer is None or self._down.get(writer.name, (0, 0))[1] > self._clock():
                return None

            def ask(instructions: str, request: str) -> str:
                # Counted first, so that no kind of failure can repeat a paid call without end.
                if is_capped:
                    self._count(self._source.get(scope.project, scope.profile).chat_notes_per_day)
                called.append(writer.name)
                return writer.ask(instructions, request)

            return replace(writer, ask=ask)

        done = None
        try:
            done = self._write_ups.write_next(model_of, days, is_review=is_review)
        finally:
            # Whatever has failed, a paid call is not repeated at once.
            if called and done is None:
                tries = self._down.get(called[-1], (0, 0))[0]
                self._down[called[-1]] = (tries + 1, self._clock() + _RETRIES[min(tries, len(_RETRIES) - 1)])
        if done and done.messages and called:
            self._down.pop(called[-1], None)
            self._failures.clear(JOB)
        if done and done.weakness:
            self._notices.show_once("trial", done.weakness, done.weakness)
        return done

    def _since(self, db: sqlite3.Connection) -> float:
        return float(min(state.get(db, _LIVE_SINCE) or math.inf, self._clock() - _LIVE_FOR))

    def _unasked(self, messages: Sequence[written.Message]) -> list[Day]:
        """Return the days of those chats whose settings let them be written up unasked."""
        days = self._write_ups.days(messages)
        return [each for each in days if self._settings(each[0].scope).chat_notes]

    def _waits(self, days: Sequence[Day], running: set[str]) -> dict[str, float]:
        """Return the seconds until each chat is quiet, or 0 if its person has turned to another."""
        messages = sorted((message for each in days for message in each), key=lambda message: message.time)
        spoke = {each.scope.person: each.time for each in messages if each.role == USER}
        waits = {}
        for chat, last in {message.scope.chat: message for message in messages}.items():
            person, minutes = last.scope.person, self._settings(last.scope).chat_note_minutes
            # Where no answer has come yet, another program's turn may still be running.
            is_left = self._left.get(person, 0) >= last.time or (
                last.role != USER and spoke.get(person, 0) > last.time
            )
            wait = 0 if is_left else last.time + minutes * 60 - self._clock()
            waits[chat] = max(wait, _RETRIES[0]) if chat in running else wait
        return waits

    def _real(self, days: Sequence[Day]) -> list[Day]:
        return [each for each in days if self._is_real([m for m in each if m.level == written.UNREAD])]

    def _is_real(self, messages: Day) -> bool:
        """Return whether the user said more than small talk, asked three times, or had a failure fixed."""
        said = self._store.read(queries.by_keys, [each.key for each in messages])
        texts = [m.text for m in said if m.role == USER and not chatter.is_small_talk(m.text[:_READ])]
        if len(texts) >= _QUESTIONS_OF_A_REAL_CHAT or not all(map(chatter.is_question, texts)):
            return True
        # Slight chats wait for days, and are not to be read from their files every minute.
        if said and (name := digest(*(each.key for each in said))) not in self._has_fix:
            self._has_fix[name] = self._write_ups.steps.show_a_fix(said)
        return bool(said) and self._has_fix[name]

    def _lack(self) -> str:
        return "" if self._source.usr or completions.is_named() else completions.MISSING

    def _settings(self, scope: Scope) -> Settings:
        return self._source.get(scope.project, scope.profile)

    def _calls_today(self) -> int:
        return int((self._store.read(state.get, _CALLS) or {}).get(day(self._clock()), 0))

    def _count(self, cap: int) -> None:
        if (calls := self._calls_today()) >= cap:
            raise _CapReached
        self._put(_CALLS, {day(self._clock()): calls + 1})

    def _put(self, name: str, value: object) -> None:
        self._store.write(state.put, name, value)


def _in_the_host(scope: Scope) -> None:
    """Stands for the models of an Agent Zero that this process is not."""


def _name(messages: Day) -> str:
    first = messages[0]
    return digest(first.scope.person, first.scope.chat, day(first.time), length=12)
