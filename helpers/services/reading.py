"""Reads memory for a caller: the embedded store and Honcho together. Everything here may block."""

import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Protocol

from ..base import tokens
from ..base.errors import Problem
from ..base.model import Block, Entry, Item
from ..base.text import day
from ..intake import intake
from ..intake.caller import Caller
from ..notes import about, review
from ..notes.about import Known
from ..recall import agenda
from ..recall.briefing import Extras, brief
from ..recall.embedding import EmbedderFor
from ..recall.recaller import Ask, Recaller
from ..recall.render import Line
from ..recall.sections import Section
from ..remote.errors import RemoteError
from ..remote.lookups import Lookup, Lookups
from ..remote.profiles import Profiles
from ..store.errors import StoreError
from ..store.store import Store
from ..store.terms import words

#: How long a chat's first briefing waits for Honcho when nothing is cached.
FIRST_BRIEFING_WAIT = 1.5
#: How long a turn waits for its briefing in all. On a stalled machine, late is better than without the rules.
BRIEFING_DEADLINE = 5.0
#: How long someone who asked for it waits for Honcho.
PATIENCE = 6.0
_STORE_WAIT = 0.4
# After Honcho's answers, a turn has at least this long for the store.
_LEAST_LOCAL_TIME = 0.3
# A commit shuts readers out, and on a busy disk one of our own can take a second.
_BRIEFING_WAIT = 1.5
_LOOKUP_HITS = 10
_TOPIC_HITS = 12
_BESIDE = "a correction waits for the user"


class CatchUp(Protocol):
    """The function with which a reader waits for messages that are still in the spill file."""

    def __call__(self, seconds: float, besides: str = "", is_turn: bool = False) -> None:
        """Wait so long for what was just said, outside the chat `besides`, to be stored and noticed."""


@dataclass(frozen=True, slots=True)
class Results:
    """What a search has found."""

    items: list[Item]
    #: Why Honcho is not among the sources: "" if it is, else unused or unreachable.
    without_honcho: str
    #: The totals, the agenda, the open tasks and the pages that the query asks for, whole.
    pages: Sequence[Line] = ()


@dataclass(frozen=True, slots=True)
class Loaded:
    """A briefing that someone asked for."""

    block: Block
    #: What kept Honcho from answering, if anything did.
    trouble: str = ""
    #: Whether the block holds something on the topic that was asked for.
    has_match: bool = False

    @property
    def warning(self) -> str:
        """Return what the user is told if Honcho did not answer, and else an empty text."""
        return self.trouble and f"{self.trouble} This is from the embedded store and the cache."


def turn_deadline(caller: Caller) -> float:
    """Return how many seconds a turn waits for its recall, with a moment to hand over what it has."""
    return caller.settings.recall_deadline_ms / 1000 + _LEAST_LOCAL_TIME + _STORE_WAIT / 4


@dataclass(eq=False)
class Reader:
    """Makes briefings, recalls and searches, from the store and from Honcho."""

    store: Store
    recaller: Recaller
    profiles: Profiles
    lookups: Lookups
    embedder_for: EmbedderFor
    clock: Callable[[], float]
    catch_up: CatchUp
    #: These two give their part of a briefing, and wait so many seconds for the store.
    work_sections: Callable[[Caller, int | None, float], list[Section]]
    companion_sections: Callable[[Caller, float], list[Section]]
    #: Asks Honcho for the summary of the caller's session.
    summary_of: Callable[[Caller], str]

    def briefing(
        self,
        caller: Caller,
        topic: str = "",
        patience: float = FIRST_BRIEFING_WAIT,
        budget: int | None = None,
    ) -> Block:
        """Return a new chat's briefing. With a cached profile, however stale, it does not wait for Honcho."""
        end = time.monotonic() + patience
        refresh = self.profiles.warm(caller)
        self.catch_up(_STORE_WAIT, caller.scope.chat)
        work = self.work_sections(caller, budget, _BRIEFING_WAIT)
        if (
            refresh
            and self.profiles.is_worth_waiting(caller)
            and not self.profiles.last_good(caller, _BRIEFING_WAIT)
        ):
            wait([refresh], max(0, end - time.monotonic()))
        return self._brief(caller, Extras(self._on_topic(caller, topic, 0), work=work), budget)

    def load(
        self, caller: Caller, topic: str = "", *, fresh: bool = False, budget: int | None = None
    ) -> Loaded:
        """Return a briefing that someone asked for and will wait for. `fresh` adds the session's summary."""
        summary, trouble = "", ""
        self.catch_up(_STORE_WAIT)
        if fresh:
            try:
                self.profiles.fetch(caller)
                summary = self.summary_of(caller)
            except RemoteError as error:
                trouble = str(error)
        elif refresh := self.profiles.warm(caller):
            if not wait([refresh], PATIENCE).done:
                trouble = "Honcho did not answer in time."
            elif refresh.exception():
                trouble = str(refresh.exception())
        found = self._on_topic(caller, topic, 0 if trouble else PATIENCE)
        work = self.work_sections(caller, budget, _BRIEFING_WAIT)
        block = self._brief(caller, Extras(found, summary, work), budget)
        told = {key for item in block.items for key in (item.entry.key, *item.entry.sources)}
        return Loaded(block, trouble, any(item.entry.key in told for item in found))

    def about(self, caller: Caller, *, all_sources: bool = True) -> dict[str, list[Known]]:
        """Return the current notes, by subject. Without `all_sources`, those with a quote may lack theirs."""
        self.catch_up(PATIENCE)
        with self.store.reading() as db:
            return about.by_subject(db, self.store.view(caller.scope), all_sources)

    def agenda(self, caller: Caller, pages: Iterable[Iterable[Known]]) -> agenda.Agenda:
        """Return what is coming up, open and added up on these pages."""
        keys, today = (
            {each.note.key for page in pages for each in page},
            date.fromisoformat(day(self.clock())),
        )
        with self.store.reading() as db:
            return agenda.of(db, self.store.view(caller.scope), today, keys)

    def warm_up(self, caller: Caller) -> None:
        """Make a recall for nobody, so that the first real one finds its tables and patterns loaded."""
        tokens.load()
        with suppress(StoreError):
            self.recaller.recall(
                caller.scope, Ask("What did I say about my plans last week?", self.clock()), 600
            )

    def look_up(self, caller: Caller, text: str, limit: int = _LOOKUP_HITS, session: str = "") -> Lookup:
        """Start asking Honcho. This alone never blocks."""
        return self.lookups.start(caller, lambda: intake.clean(caller, text), limit, session)

    def recall(
        self,
        caller: Caller,
        text: str,
        budget: int,
        *,
        previous: str = "",
        in_prompt: Callable[[Entry], bool] = lambda entry: False,
        lookup: Lookup | None = None,
        arrived: float | None = None,
    ) -> Block:
        """Return a message's recall. Every host, hook, page and command gets it here.

        A turn gives the `time.monotonic` at which the message `arrived`, and then has `recall_deadline_ms`.
        `lookup` is Honcho's, if that has been started already.
        """
        asked, now = lookup or self.look_up(caller, text), time.monotonic()
        allowed = caller.settings.recall_deadline_ms / 1000
        end = now + PATIENCE if arrived is None else arrived + allowed
        deadline = None if arrived is None else max(now, end) + _LEAST_LOCAL_TIME

        def remote() -> list[Entry]:
            wait(asked.answers, max(0, end - time.monotonic()) * asked.is_worth_waiting)
            return asked.entries()

        # What other chats said a moment ago is wanted. This chat's own is in its prompt already.
        self.catch_up(_STORE_WAIT / 4, caller.scope.chat, is_turn=True)
        ask = Ask(text, self.clock(), previous, in_prompt, deadline=deadline, remote=remote)
        return self.recaller.recall(caller.scope, self._prepared(caller, ask), max(0, budget))

    def search(
        self, caller: Caller, query: str, limit: int, session: str = "", patience: float = PATIENCE
    ) -> Results:
        """Return the entries that match the query, best first. `patience` is the wait for Honcho."""
        lookup = self.look_up(caller, query, limit, session) if patience else Lookup()
        self.catch_up(_STORE_WAIT)
        late = wait(lookup.answers, patience if lookup.is_worth_waiting else 0).not_done
        deadline = time.monotonic() + PATIENCE
        ask = Ask(query, self.clock(), session=session, deadline=deadline, remote=lookup.entries)
        ask = self._prepared(caller, ask)
        pages = [] if session else self.recaller.pages(caller.scope, ask)
        listed = {each.entry.key for line in pages for each in (line.item, *line.item.along)}
        items = self.recaller.search(caller.scope, ask._replace(in_prompt=lambda e: e.key in listed), limit)
        with self.store.reading() as db:
            waiting = review.waiting(db, self.store.view(caller.scope))
        # A note and the correction that waits beside it are found together.
        both = (
            each
            for item in items
            for each in (item, *(Item(e, e.text, _BESIDE) for e in review.beside(waiting, item.entry)))
        )
        items = list({each.entry.key: each for each in both}.values())
        if not caller.settings.address or caller.private or not words(query):
            return Results(items, "unused", pages)
        return Results(items, "unreachable" if late or lookup.failure or not lookup.answers else "", pages)

    def _prepared(self, caller: Caller, ask: Ask) -> Ask:
        """Add the embedding model. It may be remote, so it is given only what could be stored."""
        ask = ask._replace(companion=caller.companion)
        embedder = None if caller.private else self.embedder_for(caller.settings)
        if embedder is None:
            return ask
        with suppress(Problem):
            text, previous = (intake.clean(caller, part) for part in (ask.text, ask.previous))
            return ask._replace(text=text, previous=previous, embedder=embedder)
        return ask

    def _on_topic(self, caller: Caller, topic: str, patience: float) -> list[Item]:
        if not topic.strip():
            return []
        results = self.search(caller, topic, _TOPIC_HITS, patience=patience)
        return [*(line.item for line in results.pages), *results.items]

    def _brief(self, caller: Caller, extras: Extras, budget: int | None) -> Block:
        budget = caller.settings.context_tokens if budget is None else budget
        profile = self.profiles.last_good(caller, _BRIEFING_WAIT)
        extras = extras._replace(leads=self.companion_sections(caller, _BRIEFING_WAIT))
        view, today = self.store.view(caller.scope), date.fromisoformat(day(self.clock()))
        with self.store.reading(_BRIEFING_WAIT) as db:
            return brief(db, view, caller, profile, extras, budget, today)
