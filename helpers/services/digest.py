"""Tells what memory did in the last seven days. It has no lines when there is nothing to say."""

import sqlite3
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from ..base.data import get_number
from ..base.model import DAY, HANDOFF, LESSON
from ..base.notices import Notice, Notices
from ..base.text import clip, counted, day, dollars
from ..intake.caller import Caller
from ..notes import about
from ..store import queries, state, usage
from ..store.errors import StoreError
from ..store.store import Store

#: What is counted: the tokens put into prompts, the recalls that came too late, and the warnings.
TOKENS, LATE, WARNINGS = "tokens", "late", "warnings"
WEEK = 7 * DAY

_COUNTS, _TOLD = "digest:counts", "digest:told"
_SAVE_EVERY = 300.0
_EXAMPLES = 5


@dataclass(frozen=True, slots=True)
class Line:
    """One sentence of the digest, with some examples."""

    text: str
    examples: tuple[str, ...] = ()


class Digest:
    """Counts what memory does, and reports the last seven days."""

    def __init__(self, store: Store, notices: Notices, clock: Callable[[], float]) -> None:
        self._store = store
        self._notices = notices
        self._clock = clock
        self._unsaved: Counter[str] = Counter()
        self._saved_at = clock()
        self._lock = threading.Lock()

    def count(self, what: str, amount: int = 1) -> None:
        """Add to one of the counts. This never blocks."""
        with self._lock:
            self._unsaved[what] += amount

    def count_notice(self, notice: Notice) -> None:
        self.count(WARNINGS, notice.level in ("warning", "error"))

    def save(self, *, is_last: bool = False) -> None:
        if not +self._unsaved or not (is_last or abs(self._clock() - self._saved_at) > _SAVE_EVERY):
            return
        with self._lock:
            counts, self._unsaved, self._saved_at = self._unsaved, Counter(), self._clock()
        try:
            with self._store.writing(0.2) as db:
                days, today = self._days(db), day(self._clock())
                state.put(db, _COUNTS, days | {today: Counter(days.get(today, {})) + counts})
        except StoreError:
            with self._lock:
                self._unsaved += counts

    def lines(self, caller: Caller) -> list[Line]:
        with self._store.reading() as db:
            return list(self._lines(db, caller))

    def tell_weekly(self, caller: Caller) -> None:
        told = self._store.read(state.get, _TOLD)
        if told is not None and abs(self._clock() - told) < WEEK:
            return
        self._store.write(state.put, _TOLD, self._clock())
        is_wanted = told and caller.settings.enabled and caller.settings.weekly_digest
        if is_wanted and (week := " ".join(line.text for line in self.lines(caller))):
            text = f"Memory this week. {week} /honcho-status digest says more."
            self._notices.show_once("digest", str(told), text, "info")

    def _days(self, db: sqlite3.Connection) -> dict[str, dict[str, int]]:
        first = day(self._clock() - WEEK)
        return {date: counts for date, counts in (state.get(db, _COUNTS) or {}).items() if date > first}

    def _lines(self, db: sqlite3.Connection, caller: Caller) -> Iterator[Line]:
        now, view = self._clock(), self._store.view(caller.scope)
        new = [known for known in about.current(db, view) if known.note.time > now - WEEK]
        yield from _listed("Learned {}.", "note", [known.note.text for known in new if not known.replaced])
        changes = [
            f"{clip(known.replaced[0].text, 60)} → {known.note.text}" for known in new if known.replaced
        ]
        yield from _listed("Replaced {}.", "note", changes)
        latest = partial(queries.select, db, view, order="latest")
        used = [each for each in latest(kind=LESSON) if get_number(each, "used") > now - WEEK]
        yield from _listed("{} helped.", "lesson", [f"[{each.data.get('id')}] {each.text}" for each in used])
        stale = now - caller.settings.handoff_stale_days * DAY if caller.settings.handoff_stale_days else 0
        left = [each for each in latest(kind=HANDOFF) if stale - WEEK < each.time < stale]
        titles = [f"{each.key} {each.text.splitlines()[0]}" for each in left]
        yield from _listed("{} went stale.", "handoff", titles)
        if not caller.is_owner:
            return
        counts = sum(map(Counter, self._days(db).values()), Counter(self._unsaved))
        if counts[TOKENS]:
            yield Line(f"Briefings and recall took {counted(counts[TOKENS], 'token')}.")
        if any(spent := usage.since(db, now - WEEK)):
            yield Line(f"Honcho got {counted(spent[0], 'token')}, for an estimated {dollars(spent[1])}.")
        if counts[LATE]:
            yield Line(f"{counted(counts[LATE], 'recall')} came too late to be used.")
        if counts[WARNINGS]:
            yield Line(f"It warned {counted(counts[WARNINGS], 'time')}; doctor says whether a fault remains.")


def _listed(form: str, noun: str, texts: list[str]) -> Iterator[Line]:
    if texts:
        examples = tuple(clip(text, 160) for text in texts[:_EXAMPLES])
        yield Line(form.format(counted(len(texts), noun)), examples)
