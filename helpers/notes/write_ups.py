"""Runs write-ups: one call reads a batch of unread chats, and its checked changes are applied together."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import islice

from ..base import tokens
from ..base.errors import Problem
from ..base.model import NOTE, Entry, Scope
from ..base.prompts import template
from ..base.text import counted
from ..base.writer import Busy, NoAnswer, Writer, parsed
from ..entries.transaction import Transaction
from ..intake import intake
from ..settings.source import SettingsSource
from ..store import imports, queries, state, written
from ..store.scope import View
from ..store.store import Store
from . import batches, changes, drawing, known, trial
from .applying import PROPOSE, Applied, Applier
from .batches import LEAST_TOKENS, Batch, Day, Limits
from .steps import Steps

#: Returns the model that may read a chat, if there is one.
Models = Callable[[Scope], Writer | None]

#: In the state: how many changes have failed the checks, and why the last model wrote chat notes only.
DROPPED, WEAKNESS = "write-ups:dropped", "write-ups:weakness"
_TRIAL = "trial:"
_FAILURES_TO_REFUSE = 3
_WEAK_ROOM = 1_500
_LEAST_NOTES = 1_000
_LISTED_AHEAD = 4 * batches.MOST_MESSAGES
# Beyond so many batches, an estimate assumes that the rest are like them.
_ESTIMATED = 30
# It takes a note to have so many tokens, and chats to have so many times the tokens of their notes.
_NOTE_TOKENS, _CHAT_TO_NOTES = 40, 3
# Seconds to wait, in turn, for a model that is down and for one that is rate-limited.
_PAUSES, _PAUSES_IF_BUSY = (1, 4), (2, 4, 8, 16, 32, 64)


@dataclass(frozen=True, slots=True)
class Estimate:
    """How much is unread, and what writing it up would take."""

    chats: int = 0
    calls: int = 0
    #: About how many tokens the model is given.
    tokens: int = 0
    messages: int = 0
    #: Agents' files, such as AGENTS.md.
    files: int = 0

    @property
    def what(self) -> str:
        return chats_and_files(self.chats, self.files)

    def __str__(self) -> str:
        cost = f"{counted(self.calls, 'call')} and about {round(self.tokens, -2):,} tokens of input"
        return f"Writing up {self.what} takes {cost}."


@dataclass(frozen=True, slots=True)
class WrittenUp:
    """What one write-up did. It has read no messages if it was a trial, or is to be tried again."""

    messages: int = 0
    applied: Sequence[Applied] = ()
    #: How many of the model's changes failed the checks.
    dropped: int = 0
    #: How many messages were set aside, as the model fails on them and on nothing else.
    refused: int = 0
    #: What went wrong with those.
    fault: str = ""
    #: The batch had no room for all that waited.
    is_full: bool = False
    #: What the user is told of a model that has just failed its trial.
    weakness: str = ""


@dataclass(eq=False)
class WriteUps:
    """Has a model read batches of unread chats, and applies its answers."""

    _store: Store
    _source: SettingsSource
    steps: Steps
    #: It is told of every write-up that changed notes.
    _tell: Callable[[WrittenUp], object] = lambda done: None
    _limits: dict[str, Limits] = field(default_factory=lambda: defaultdict(Limits))
    #: The keys of the first messages of the backlog, when it was last listed.
    _oldest: list[str] = field(default_factory=list)

    def weakness(self, writer: Writer) -> str | None:
        """Return what the model got wrong in its trial: empty if it passed, and None if it has had none."""
        with self._store.reading() as db:
            fault: str | None = state.get(db, _TRIAL + writer.name)
        return fault

    def unread(self, among: Sequence[str] | None = None) -> list[Day]:
        self._store.fold()
        return self.days(self._store.read(written.unread, among))

    def oldest(self) -> list[Day]:
        """Return the unread days or, in a long backlog, enough of the oldest for the next batch.

        Listing the whole backlog for every batch would take quadratic time.
        """
        if sum(map(len, days := self.unread(self._oldest))) < batches.MOST_MESSAGES:
            days, viewer = self.unread(), cache(self.viewer)
            own = (day for day in days if viewer(day[0].scope) == viewer(days[0][0].scope))
            self._oldest = list(islice((each.key for day in own for each in day), _LISTED_AHEAD))
        return days

    def days(self, messages: Sequence[written.Message]) -> list[Day]:
        """Return the messages by chat and day, less those of projects where memory or saving is off."""
        is_on = cache(self.is_on)
        return batches.by_day(each for each in messages if is_on(each.scope.project, each.scope.profile))

    def is_on(self, project: str, profile: str) -> bool:
        settings = self._source.get(project, profile)
        return settings.enabled and settings.save_messages and self._source.is_switched_on(project, profile)

    def viewer(self, scope: Scope) -> Scope:
        """Return the scope from which a chat is read. No batch mixes two of them."""
        is_apart = scope.isolated or scope.project in self._source.isolated_projects()
        return Scope(scope.person, scope.project * is_apart, isolated=is_apart)

    def estimate(self, models: Models) -> Estimate:
        """Return what it takes to write up all that is unread, also what a model failed on before."""
        days = [[each._replace(level=written.UNREAD) for each in day] for day in self.unread()]
        found = list(islice(self._batches(models, days, trusting=True), _ESTIMATED))
        read = [(writer, batch) for writer, _, batch in found if batch.read]
        with self._store.reading() as db:
            trials = sum(state.get(db, _TRIAL + name) != "" for name in {writer.name for writer, _ in read})
            notes = _NOTE_TOKENS * len(queries.keys(db, queries.EVERYONE, kind=NOTE))
            sections = [each.key for day in days if day[0].is_document for each in day]
            files = len(queries.distinct(db, queries.EVERYONE, "source_id", key=sections))
        instructions, messages = tokens.count(template("write_up")), sum(map(len, days))
        size = trials * (instructions + tokens.count(trial.batch().request()))
        for _, batch in read:
            size += tokens.count(batch.instructions) + tokens.count(batch.request())
            size += min(notes, known.room_for(batch))
            notes += batch.size // _CHAT_TO_NOTES
        chats = {each.scope.chat for _, batch in read for each in batch.read if not each.is_document}
        scale = 1.0
        if len(found) == _ESTIMATED:
            chats = {day[0].scope.chat for day in days if not day[0].is_document}
            scale = messages / sum(len(batch.messages) for *_, batch in found)
        return Estimate(len(chats), round(len(read) * scale) + trials, round(size * scale), messages, files)

    def require_settings(self) -> None:
        """Raise `Problem` if settings cannot be read, as they may keep chats or words from the model."""
        if fault := self._source.unreadable():
            raise Problem(f"Nothing was written up: {fault} Mend the settings first.")

    def start_afresh(self) -> None:
        """Give another try to the models that failed the trial, and to the messages that were set aside."""
        self.require_settings()
        self._limits.clear()
        self._oldest = []
        with self._store.writing() as db:
            written.retry_refused(db)
            written.drop_failed_trials(db, _TRIAL)

    def write_all(self, writer: Writer, pause: Callable[[float], None] = time.sleep) -> Iterator[WrittenUp]:
        """Write up everything, here and now. It raises `NoAnswer` if the model stays down."""
        self.start_afresh()
        failures, write = 0, partial(self.write_next, lambda scope: writer)
        while True:
            try:
                done = write(self.oldest()) or write(self.unread())
            except NoAnswer as fault:
                pauses = _PAUSES_IF_BUSY if isinstance(fault, Busy) else _PAUSES
                if failures >= len(pauses):
                    raise
                pause(max(pauses[failures], fault.seconds))
                failures += 1
                continue
            if done is None:
                return
            failures *= not done.messages
            yield done

    def write_next(self, models: Models, days: Sequence[Day], *, is_review: bool = False) -> WrittenUp | None:
        """Write up the first batch of these days, or return None if there is none.

        It raises `NoAnswer` if the model is down. A review reads parts of chats, so it makes no chat notes.
        """
        if (found := next(self._batches(models, days, is_review=is_review), None)) is None:
            return None
        writer, view, batch = found
        limits = self._limits[writer.name]
        if not batch.read:
            return WrittenUp(self._mark(batch, written.NOTED))
        if (weakness := self.weakness(writer)) is None:
            return self._hold_trial(writer, limits)
        if not weakness:
            with self._store.reading() as db:
                current = queries.select(db, view, kind=NOTE)
                batch = drawing.with_lessons(db, view, batch)
            room = min(known.room_for(batch), _half_of(writer), max(limits.room, _LEAST_NOTES))
            batch = known.with_notes(batch, current, room)
        instructions = template("chat_note") if weakness else batch.instructions
        try:
            answer = parsed(writer.ask(instructions, batch.request()), "chats")
            answer = answer | {"chats": []} if is_review else answer
            done = self._apply(view, batch, answer, trial.weakness_warning(writer.name, weakness))
        except Busy:
            limits.slow_down()
            raise
        except NoAnswer as fault:
            return self._recover(writer, instructions, batch, fault)
        limits.succeeded()
        if done.applied:
            self._tell(done)
        return done

    def _hold_trial(self, writer: Writer, limits: Limits) -> WrittenUp:
        fault = trial.fault(writer.ask(template("write_up"), trial.batch().request()))
        # One garbled answer says little of a model.
        limits.failures = limits.failures + 1 if fault == trial.GARBLED else 0
        if limits.failures == 1:
            return WrittenUp()
        self._store.write(state.put, _TRIAL + writer.name, fault)
        del self._limits[writer.name]
        return WrittenUp(weakness=trial.weakness_warning(writer.name, fault))

    def _recover(self, writer: Writer, instructions: str, batch: Batch, fault: NoAnswer) -> WrittenUp:
        """Make the batch smaller, or set the smallest aside. Raise if the model fails on anything."""
        limits = self._limits[writer.name]
        can_shrink = limits.failed(batch.room_taken, len(batch.said))
        is_refused = not can_shrink and limits.failures >= _FAILURES_TO_REFUSE
        if limits.failures == 2 or is_refused:
            try:
                parsed(writer.ask(instructions, trial.batch().request()), "chats")
            except NoAnswer:
                del self._limits[writer.name]
                raise fault from None
        if not is_refused:
            return WrittenUp()
        del self._limits[writer.name]
        return WrittenUp(refused=self._mark(batch, written.REFUSED), fault=str(fault))

    def _mark(self, batch: Batch, level: int) -> int:
        self._store.write(written.mark, (message.key for message in batch.messages), level)
        return len(batch.messages)

    def _apply(self, view: View, batch: Batch, answer: changes.Given, weakness: str) -> WrittenUp:
        def clean(message: Entry, text: str) -> str:
            return intake.clean(intake.maker_of(message, self._source), text)

        checked, dropped = ([], []) if weakness else changes.changes(batch, answer, clean)
        summaries = list(changes.summaries(batch, answer, clean))
        lessons, unproven = drawing.checked(batch, answer, clean)
        read = [*batch.messages, *batch.known.values(), *batch.lessons.values()]
        read += (each for stretch in batch.stretches for each in stretch.earlier)
        read += (each for turn, _ in batch.steps.values() for each in turn.messages)
        shown = {each.key: each.text for each in read}
        keys = [message.key for message in batch.messages]
        self._store.fold()
        with self._store.writing() as db:
            # What was forgotten, corrected or isolated during the call may stand in the answer.
            is_changed = written.texts(db, shown) != shown or self._store.view(view.scope) != view
            if is_changed or written.noted(db, keys):
                return WrittenUp()
            applier = Applier(db, view, self._source)
            if not weakness:
                # Where the model's only change failed the checks, what was noticed is all that there is.
                failed = set(dropped) - {change.source.message.key for change in checked}
                applier.drop_unchecked(set(keys) - failed, shown)
            applied = [done for change in checked for done in applier.apply(change)]
            for lesson in lessons:
                request = lesson.turn.messages[0]
                maker = intake.maker_of(request, self._source)
                tx = Transaction(self._store, db, maker, self._source, request.time)
                applied += drawing.apply(tx, lesson)
            for done in applied:
                if done.old and done.did != PROPOSE:
                    imports.follow(db, done.source.message.key, done.old.key, is_retired=True)
            for stretch, fields in summaries:
                applier.add_chat_note(stretch, fields, is_noted=not weakness)
            written.mark(db, keys, written.SUMMARISED if weakness else written.NOTED)
            if (last := batch.stretches[-1]).stops_at and not weakness:
                written.mark_part(db, last.messages[-1].key, last.stops_at)
            state.put(db, DROPPED, (state.get(db, DROPPED) or 0) + len(dropped) + unproven)
            state.put(db, WEAKNESS, weakness)
        return WrittenUp(len(set(keys)), applied, len(dropped) + unproven, is_full=batch.is_full)

    def _batches(
        self, models: Models, days: Sequence[Day], *, trusting: bool = False, is_review: bool = False
    ) -> Iterator[tuple[Writer, View, Batch]]:
        """Yield the batches of each person, view and model in turn, beginning with the first day's."""
        model_of = cache(models)

        @cache
        def reader_of(scope: Scope) -> tuple[Scope, str] | None:
            return (self.viewer(scope), writer.name) if (writer := model_of(scope)) else None

        served = set()
        for at, first in enumerate(days):
            if not (writer := model_of(first[0].scope)) or (reader := reader_of(first[0].scope)) in served:
                continue
            served.add(reader)
            is_weak = not trusting and bool(self.weakness(writer))
            if is_weak and is_review:
                continue
            wanted = (written.UNREAD,) if is_weak else (written.UNREAD, written.SUMMARISED)
            own = (day for day in islice(days, at, None) if reader_of(day[0].scope) == reader)
            unread = (
                [each for each in day if each.level in wanted and not (is_weak and each.is_document)]
                for day in own
            )
            most = _WEAK_ROOM if is_weak else _half_of(writer)
            limits, view = self._limits[writer.name], self._store.view(self.viewer(first[0].scope))
            limits = replace(limits, room=min(limits.room, most), longest=min(limits.longest, most))
            turns = None if is_weak or is_review else self.steps.of
            for batch in batches.batches(self._store, view, unread, limits, turns):
                yield writer, view, batch


def chats_and_files(chats: int, files: int) -> str:
    parts = [counted(chats, "chat")] * bool(chats or not files) + [counted(files, "file")] * bool(files)
    return " and ".join(parts)


def summary(every: Sequence[WrittenUp]) -> str:
    """Return a sentence on what some write-ups did."""
    did = Counter(applied.did for done in every for applied in done.applied)
    counts = (
        f"{counted(did[changes.ADD], 'note')} added, {did[changes.REPLACE]:,} replaced, "
        f"{did[changes.END]:,} ended, {did[changes.CONFIRM]:,} confirmed, {did[PROPOSE]:,} left to you"
    )
    if lessons := sum(did[each] for each in drawing.DID):
        counts += f"; {counted(lessons, 'lesson')} drawn from steps, revised or retired"
    read, dropped = sum(done.messages for done in every), sum(done.dropped for done in every)
    return f"Read {counted(read, 'message')}: {counts}. {counted(dropped, 'change')} failed the checks."


def _half_of(writer: Writer) -> int:
    """Return the tokens that the chats may take of the model's window, and the notes as well."""
    return max(LEAST_TOKENS, (writer.window - tokens.count(template("write_up"))) // 2)
