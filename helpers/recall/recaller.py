"""Recall from the embedded store: a message goes in, and the block for the model comes out."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from itertools import chain, islice
from typing import TYPE_CHECKING

from ..base.model import NOTE, NOTICED, Block, Entry, Item, Scope
from ..store import queries
from ..store.database import LOCK_WAIT
from ..store.search import Search, page
from ..store.store import Store
from ..store.terms import holding
from . import bearing, overview, ranking, render, selection
from .embedding import Embedder
from .gather import Gatherer
from .note_index import NoteIndexes
from .query import parse
from .ranking import Hit, Nearness, Yardstick
from .selection import Threads

if TYPE_CHECKING:
    from .meaning import Meaning

# Without a deadline there is time for a model to load.
_MODEL_WAIT = 60.0
# Each stage may use this share of the time that is left when it starts.
_MODEL_SHARE = 0.5
_WORDS_SHARE = 0.5
_VECTORS_SHARE = 0.6
_READING_SHARE = 0.8
_CLOSE_NOTES = 200


def _nothing(entry: Entry) -> bool:
    return False


@dataclass(frozen=True)
class Ask:
    text: str
    now: float
    #: The user's turn before, and the answer to it, for short follow-ups.
    previous: str = ""
    #: True for entries that the model already sees, the current message among them.
    in_prompt: Callable[[Entry], bool] = _nothing
    #: Only entries of this Honcho session.
    session: str = ""
    #: Only entries of these kinds; all if empty.
    kinds: tuple[str, ...] = ()
    #: On the clock of `time.monotonic`.
    deadline: float | None = None
    embedder: Embedder | None = None
    #: The companion that asks, whose own rules apply.
    companion: str = ""


@dataclass(frozen=True)
class Found:
    """The local work of one turn, from which blocks are made."""

    ask: Ask
    stick: Yardstick = field(default_factory=Yardstick)
    hits: Sequence[Hit] = ()
    #: The deadline ended part of the search.
    cut_short: bool = False
    #: The embedding model answered in time.
    by_meaning: bool = False
    notes: Sequence[tuple[Hit, ...]] = ()
    overview: Sequence[tuple[Hit, ...]] = ()
    threads: Threads = field(default_factory=Threads)

    @property
    def is_empty(self) -> bool:
        return not (self.hits or self.notes or self.overview)


class Recaller:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._meanings: dict[str, Meaning] = {}
        self._notes = NoteIndexes()
        self._lock = threading.Lock()

    def find(self, scope: Scope, ask: Ask) -> Found:
        """Search the store for one turn. It blocks, and may raise `StoreError`."""
        return self._find(scope, ask, limit=0)

    def block(self, found: Found, budget: int, remote: Sequence[Entry] = ()) -> Block:
        """What the model is told, within `budget` tokens. `remote` holds Honcho's hits, in its order."""
        stick = found.stick
        said = selection.choose(stick, found.hits, _remote_hits(found, remote), found.threads)
        if found.overview and not stick.query.terms:
            said = []
        return render.compose(stick, [*found.overview, *found.notes, *said], budget)

    def search(self, scope: Scope, ask: Ask, limit: int, remote: Sequence[Entry] = ()) -> list[Item]:
        """An explicit search, best first. The passages are as stored, not yet neutralised."""
        if limit <= 0:
            return []
        found = self._find(scope, ask, limit)
        results = ranking.results(found.stick, found.hits, _remote_hits(found, remote))
        keys = {hit.passage.entry.key for hit in results}
        # A noticed note is its message's words over again.
        own = (
            hit
            for hit in results
            if hit.passage.entry.author != NOTICED or keys.isdisjoint(hit.passage.entry.sources)
        )
        hits = render.distinct(own, set())
        return [render.item(found.stick, hit, render.passage_of(hit)) for hit in islice(hits, limit)]

    def matching(self, scope: Scope, text: str, *, archived: bool = False) -> list[Entry]:
        """Every entry in view that holds all the words of `text`; with `archived`, those too.

        It reads the entries and not the index, which leaves out common words.
        """
        return self.passing(scope, holding(text), archived=archived)

    def passing(self, scope: Scope, holds: Callable[[str], bool], *, archived: bool = False) -> list[Entry]:
        """Return every entry in view whose text passes a test."""
        view = self._store.view(scope)
        found: list[Entry] = []
        after = 0
        while True:
            start = after
            with self._store.reading() as db:
                for row in page(db, view, start, archived=archived):
                    after = row["id"]
                    if holds(row["text"]):
                        found.append(queries.from_row(row))
            if after == start:
                return found

    def catch_up(self, embedder: Embedder, seconds: float, wanted: Callable[[Scope], bool]) -> bool:
        """Embed what lacks vectors, newest first. True when more remains and the model is not failing."""
        meaning = self._meaning(embedder)
        return meaning.catch_up(embedder, seconds, wanted) if meaning else False

    def fault(self, embedder: Embedder) -> str:
        """Why this model is not in use at present; empty if nothing is known against it."""
        meaning = self._meaning(embedder)
        return meaning.thread.fault if meaning else "numpy is not installed"

    def _find(self, scope: Scope, ask: Ask, limit: int) -> Found:
        explicit = limit > 0
        query = parse(ask.text, ask.now, ask.previous, explicit=explicit)
        if query.is_empty:
            return Found(ask)
        view = self._store.view(scope)
        meaning = probe = None
        if ask.embedder and query.terms and (meaning := self._meaning(ask.embedder)):
            with self._store.reading(wait=_left(ask, 1, LOCK_WAIT)) as db:
                names = Search(db, view).names
            topic = parse(ask.text, ask.now, ask.previous, names, explicit=explicit).topic
            seconds = _left(ask, _MODEL_SHARE, _MODEL_WAIT)
            probe = meaning.probe(ask.embedder, topic, seconds, patient=ask.deadline is None)
        with self._store.reading(wait=_left(ask, 1, LOCK_WAIT)) as db:
            search = Search(db, view, ask.session, ask.kinds, besides="" if explicit else NOTE)
            if search.names:
                query = parse(ask.text, ask.now, ask.previous, search.names, explicit=explicit)
            gatherer = Gatherer(search, query, ask.in_prompt, limit)
            gatherer.look_up(_until(ask, _WORDS_SHARE))
            nearness = Nearness()
            if meaning and probe:
                with gatherer.until(_until(ask, _VECTORS_SHARE)):
                    meaning.compare(search, probe, nearness)
            stick = Yardstick(
                query, ask.now, scope.project, ranking.weigh(query, gatherer.counts, search.size)
            )
            pool = gatherer.pool(stick.weights, nearness, _until(ask, _READING_SHARE))
            found = Found(ask, stick, ranking.rank(stick, pool), gatherer.cut_short, probe is not None)
            if explicit:
                return found
            of_notes = Search(db, view, ask.session, (NOTE,))
            index = self._notes.get(of_notes, self._store.epoch())
            near = Nearness()
            if meaning and probe:
                meaning.compare(of_notes, probe, near, _CLOSE_NOTES)
            best = max((hit.cover for hit in found.hits), default=0)
            return replace(
                found,
                notes=bearing.find(
                    of_notes, index, stick, near.closeness, ask.in_prompt, ask.companion, best
                ),
                overview=overview.find(search, query, found.hits, ask.in_prompt, ask.companion),
                threads=gatherer.threads(found.hits, pool),
            )

    def _meaning(self, embedder: Embedder) -> "Meaning | None":
        if embedder.name not in self._meanings:
            if not find_spec("numpy"):
                return None
            # Imported late, as it brings numpy with it.
            from .meaning import Meaning

            with self._lock:
                self._meanings.setdefault(embedder.name, Meaning(self._store, embedder.name))
        return self._meanings[embedder.name]


def _remote_hits(found: Found, remote: Sequence[Entry]) -> list[Hit]:
    ask = found.ask
    if not remote or found.stick.query.is_empty:
        return []
    wanted = [e for e in remote if (not ask.kinds or e.kind in ask.kinds) and not ask.in_prompt(e)]
    # The stored one has the true date and speaker.
    local = {render.wording(hit) for hit in (*found.hits, *chain.from_iterable(found.notes))}
    return [hit for hit in ranking.rank_remote(found.stick, wanted) if render.wording(hit) not in local]


def _left(ask: Ask, share: float, at_most: float) -> float:
    if ask.deadline is None:
        return at_most
    return min(at_most, max(0.0, share * (ask.deadline - time.monotonic())))


def _until(ask: Ask, share: float) -> float | None:
    return None if ask.deadline is None else time.monotonic() + _left(ask, share, _MODEL_WAIT)
