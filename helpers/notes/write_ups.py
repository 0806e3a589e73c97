"""Write-ups: one call reads a batch of unread chats, and its checked changes are applied together."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from ..base import tokens
from ..base.model import NOTE, Entry, Scope
from ..base.prompts import template
from ..base.text import counted, day
from ..base.writer import NoAnswer, Writer, parsed
from ..intake import intake
from ..settings.source import SettingsSource
from ..store import outbox, queries, state, written
from ..store.scope import View
from ..store.store import Store
from ..store.written import Unread
from . import batches, changes, known, trial
from .applying import PROPOSE, Applied, Applier
from .batches import Batch

_CALLS = "chat-note-calls"
_TRIAL = "trial:"
_SMALLEST = 300
_TRIES = 4


@dataclass(frozen=True, slots=True)
class Estimate:
    chats: int = 0
    calls: int = 0
    #: About how many tokens the model is given.
    tokens: int = 0
    messages: int = 0

    def __str__(self) -> str:
        cost = f"{counted(self.calls, 'call')} and about {round(self.tokens, -2):,} tokens of input"
        return f"{counted(self.chats, 'chat')} takes {cost}"


@dataclass(frozen=True, slots=True)
class WrittenUp:
    """What one write-up did."""

    messages: int
    applied: Sequence[Applied] = ()
    #: How many of the model's changes failed the checks.
    dropped: int = 0

    @property
    def notes(self) -> list[Entry]:
        """The notes that it made."""
        return list({d.new.key: d.new for d in self.applied if d.new and d.did != changes.CONFIRM}.values())


class WriteUps:
    def __init__(self, store: Store, source: SettingsSource, clock: Callable[[], float]) -> None:
        self._store = store
        self._source = source
        self._clock = clock
        self._room = batches.MOST_TOKENS
        #: Each is told of every write-up that changed notes.
        self.listeners: list[Callable[[WrittenUp], object]] = []

    def calls_today(self) -> int:
        with self._store.reading() as db:
            return int((state.get(db, _CALLS) or {}).get(day(self._clock()), 0))

    def weakness(self, writer: Writer) -> str | None:
        """Return what the model got wrong in its trial: empty if it passed, and None if it has had none."""
        with self._store.reading() as db:
            fault: str | None = state.get(db, _TRIAL + writer.name)
        return fault

    def estimate(self, writer: Writer) -> Estimate:
        """Return what it takes to write up all that is unread."""
        self._store.fold()
        weakness, chats, sizes, messages = self.weakness(writer), set(), [], 0
        with self._store.reading() as db:
            for _, batch in self._batches(db, writer, bool(weakness)):
                chats |= {stretch.scope.chat for stretch in batch.read}
                messages += len(batch.messages)
                sizes += [tokens.count(batch.request()) + _room_for_notes(batch)] if batch.read else []
        sizes += [tokens.count(trial.batch().request())] if sizes and weakness is None else []
        total = sum(sizes) + len(sizes) * tokens.count(template("write_up"))
        return Estimate(len(chats), len(sizes), total, messages)

    def write_next(self, writer: Writer) -> WrittenUp | None:
        """Write up the oldest batch, or return None if nothing is unread. It may raise `NoAnswer`."""
        self._store.fold()
        weakness = self.weakness(writer)
        with self._store.reading() as db:
            if (found := next(self._batches(db, writer, bool(weakness)), None)) is None:
                return None
            view, batch = found
            current = queries.select(db, view, kind=NOTE, order="latest")
        if not batch.read:
            with self._store.writing() as db:
                written.mark(db, (each.key for each in batch.messages), written.NOTED)
            return WrittenUp(len(batch.messages))
        if weakness is None:
            fault = trial.fault(self._ask(writer, "write_up", trial.batch()))
            with self._store.writing() as db:
                state.put(db, _TRIAL + writer.name, fault)
            return WrittenUp(0)
        if not weakness:
            batch = known.with_notes(batch, current, min(_room_for_notes(batch), self._room))
        try:
            answer = parsed(self._ask(writer, "chat_note" if weakness else "write_up", batch), "chats")
            return self._apply(view, batch, answer, is_weak=bool(weakness))
        except NoAnswer:
            self._room = max(_SMALLEST, self._room // 2)
            raise

    def write_all(self, writer: Writer) -> Iterator[WrittenUp]:
        """Write up everything. A failed batch is tried again smaller, and several in a row raise."""
        failures = 0
        while True:
            try:
                done = self.write_next(writer)
            except NoAnswer:
                if (failures := failures + 1) == _TRIES:
                    raise
                continue
            if done is None:
                return
            failures = 0
            yield done

    def _ask(self, writer: Writer, instructions: str, batch: Batch) -> str:
        calls = self.calls_today()
        with self._store.writing() as db:
            state.put(db, _CALLS, {day(self._clock()): calls + 1})
        return writer.ask(template(instructions), batch.request())

    def _apply(self, view: View, batch: Batch, answer: changes.Given, *, is_weak: bool) -> WrittenUp:
        def clean(message: Entry, text: str) -> str:
            return intake.clean(intake.maker_of(message, self._source), text)

        checked, dropped = ([], 0) if is_weak else changes.changes(batch, answer, clean)
        summaries = list(changes.summaries(batch, answer, clean))
        earlier = (each for stretch in batch.stretches for each in stretch.earlier)
        read = {each.key: each.text for each in (*batch.messages, *earlier, *batch.known.values())}
        keys = [message.key for message in batch.messages]
        with self._store.writing() as db:
            # Something was forgotten or corrected during the call, and the answer may repeat it.
            if {each.key: each.text for each in queries.by_keys(db, read)} != read or written.noted(db, keys):
                return WrittenUp(0)
            applier = Applier(db, view, self._source)
            if not is_weak:
                applier.drop_unchecked(batch.messages)
            applied = [done for change in checked for done in applier.apply(change)]
            for summary in summaries:
                applier.add_chat_note(*summary)
            written.mark(db, keys, written.SUMMARISED if is_weak else written.NOTED)
        result = WrittenUp(len(keys), applied, dropped)
        for listener in self.listeners if applied else ():
            listener(result)
        return result

    def _batches(self, db: sqlite3.Connection, writer: Writer, is_weak: bool) -> Iterator[tuple[View, Batch]]:
        """Yield the batches of each view in turn, first of the one whose unread messages are the oldest."""
        isolated = self._source.isolated_projects()

        @cache
        def is_on(project: str, profile: str) -> bool:
            settings = self._source.get(project, profile)
            return (
                settings.enabled and settings.save_messages and self._source.is_switched_on(project, profile)
            )

        views: dict[Scope, list[list[Unread]]] = {}
        for unread in batches.by_day(written.unread(db, written.SUMMARISED if is_weak else written.NOTED)):
            scope = unread[0].scope
            # The machine that a chat was held on writes it up.
            if is_on(scope.project, scope.profile) and not outbox.is_logged(db, unread[0].key):
                is_apart = scope.isolated or scope.project in isolated
                reader = Scope(scope.person, scope.project * is_apart, isolated=is_apart)
                views.setdefault(reader, []).append(unread)
        room = min(self._room, max(_SMALLEST, (writer.window - tokens.count(template("write_up"))) // 2))
        for reader, days in views.items():
            view = self._store.view(reader)
            yield from ((view, batch) for batch in batches.batches(db, view, days, room))


def told(every: Sequence[WrittenUp]) -> str:
    """Return a sentence on what some write-ups did."""
    did = Counter(applied.did for done in every for applied in done.applied)
    counts = (
        f"{counted(did[changes.ADD], 'note')} added, {did[changes.REPLACE]:,} replaced, "
        f"{did[changes.END]:,} ended, {did[changes.CONFIRM]:,} confirmed, {did[PROPOSE]:,} left to you"
    )
    read, dropped = sum(done.messages for done in every), sum(done.dropped for done in every)
    return f"Read {counted(read, 'message')}: {counts}. {counted(dropped, 'change')} failed the checks."


def _room_for_notes(batch: Batch) -> int:
    return min(known.MOST_TOKENS, max(known.LEAST_TOKENS, batch.size))
