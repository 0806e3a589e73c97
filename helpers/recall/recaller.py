"""Recall from the embedded store: a message goes in, and the block for the model comes out. It only reads."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import TYPE_CHECKING

from ..base.model import CHAT_NOTE, NOTE, NOTICED, OUTDATED_BY, Block, Entry, Item, Scope
from ..notes.note import Note
from ..store import note_search, stemming
from ..store.database import LOCK_WAIT
from ..store.index import stale
from ..store.scope import View
from ..store.search import Passage, Search
from ..store.store import Store
from ..store.terms import terms
from . import likings, lists, quotes, render
from .embedding import Embedder
from .lines import quotation, quoted
from .message_ranking import SEEDS, Hit, Nearness, Ranker, Ranking, Weights
from .note_choice import FIRST_NOTES, NoteChooser, from_honcho
from .note_index import NoteIndex
from .query import Query, parse
from .render import Group, Line

if TYPE_CHECKING:
    from .meaning import Meaning, Probe

# Without a deadline there is time for a model to load.
_MODEL_WAIT = 60.0
_MOST_NOTES = 10_000
_MOST_VIEWS = 4


@dataclass(frozen=True)
class Ask:
    text: str
    now: float
    #: The user's turn before, and the answer to it, for short follow-ups.
    previous: str = ""
    #: True for entries that the model already sees, the current message among them.
    in_prompt: Callable[[Entry], bool] = lambda entry: False
    #: A search keeps to this Honcho session, and to these kinds.
    session: str = ""
    kinds: tuple[str, ...] = ()
    #: On the clock of `time.monotonic`.
    deadline: float | None = None
    embedder: Embedder | None = None
    #: The companion that asks, whose own rules apply.
    companion: str = ""
    #: Returns Honcho's answers, and may wait for them. It is called once the store has been read.
    remote: Callable[[], Sequence[Entry]] = tuple

    def seconds(self, share: float, at_most: float) -> float:
        """Return a share of the time that is left."""
        left = at_most if self.deadline is None else share * (self.deadline - time.monotonic())
        return min(at_most, max(0.0, left))


class Recaller:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._meanings: dict[str, Meaning] = {}
        self._indexes: dict[object, NoteIndex] = {}
        self._lock = threading.Lock()

    def recall(self, scope: Scope, ask: Ask, budget: int) -> Block:
        """Return what the model is told, within `budget` tokens. It blocks, and may raise `StoreError`."""
        view = self._store.view(scope)
        query, probe = self._query(view, ask, explicit=False)
        if query.is_empty:
            return Block()
        with self._store.reading(wait=ask.seconds(1, LOCK_WAIT)) as db:
            search, index = Search(db, view, besides=NOTE), self.note_index(db, view)
            ranker, floor = Ranker(search, query), quotes.floor_of(query)
            closeness = probe.closeness(db, [card.passage for card in index.cards]) if probe else {}
            weights = ranker.weights
            noted = NoteChooser(db, view, index, weights, ask.in_prompt, ask.companion).choose(closeness)
            shown = [group[0].item.entry for group in noted.ranked]
            nearness, ranking, liked = self._nearness(search, probe, ask), Ranking(), []
            with _until(db, ask, 1):
                may_match = ranker.best_cover >= floor.cover or nearness.closeness or query.owned
                if may_match or query.periods or noted.ranked:
                    ranking = ranker.rank(nearness, ask.in_prompt)
                liked = likings.find(search, weights, ranking.hits, ask.in_prompt)
            chats = [_whole(chat) for chat in lists.chats(db, view, query, shown, ranking.hits)]
            chooser = quotes.QuoteChooser(
                search, weights, replace(ranking, hits=[*ranking.hits, *chats]), ask.companion
            )
        # A noticed note is its message's words over again.
        restated = {key: len(note.text) for note in shown if note.author == NOTICED for key in note.sources}

        has_notes = any(Note.of(note).quote for note in shown[:FIRST_NOTES]) or bool(noted.listed)

        def lines(*hits: Hit, label: str = "") -> Group:
            fresh = (hit for hit in hits if len(hit.entry.text) > 1.5 * restated.get(hit.entry.key, 0))
            return [
                quotation(weights, hit, budget, label or chooser.label(hit.entry, has_notes)) for hit in fresh
            ]

        # The user may have taken a note back in words that no write-up has read.
        first = [
            [*group, *lines(later)]
            if (later := chooser.later_word(note, terms(f"{note.text} {note.cues}")))
            else group
            for group, note in zip(noted.ranked, shown[:FIRST_NOTES], strict=False)
        ]
        said = [] if chats and query.is_review else chooser.groups(noted.cover)
        remote = from_honcho(
            index, weights, (each for each in ask.remote() if not ask.in_prompt(each)), floor
        )
        said[2:2] = [(hit,) for hit in remote][: floor.most]
        best = [lines(*group) for group in said[:1]]
        # What no write-up has read may change any list, so the best of it comes early.
        early = best if said and not chooser.is_written_up(said[0][0].entry) else []
        groups = [
            *(lines(chat, label="" if chat.entry.kind == CHAT_NOTE else "recall.chat") for chat in chats),
            *(*noted.listed[:1], *early, *noted.ranked[: noted.leading], *noted.listed[1:]),
            *(*first, *best, *noted.ranked[len(first) :]),
            *map(lines, liked),
            *(lines(*group) for group in said[1:]),
        ]
        return render.compose(groups, budget)

    def search(self, scope: Scope, ask: Ask, limit: int) -> list[Item]:
        """Return the best `limit` entries for an explicit search. Their texts are not yet neutralised."""
        view = self._store.view(scope)
        query, probe = self._query(view, ask, explicit=True)
        if query.is_empty or limit <= 0:
            return []
        with self._store.reading(wait=ask.seconds(1, LOCK_WAIT)) as db:
            search, index = Search(db, view, ask.session, ask.kinds), self.note_index(db, view)
            ranker = Ranker(search, query)
            ranking = ranker.rank(self._nearness(search, probe, ask), ask.in_prompt, max(SEEDS, limit))
            is_dated = query.is_review and ranker.is_in_period
            hits = [
                hit
                for hit in ranking.hits
                if quotes.EXPLICIT.admits(hit) or (is_dated and is_dated(hit.entry.time))
            ]
            keys = {hit.entry.key for hit in hits}
            outdated = quotes.outdated(note_search.made_from(db, view, keys))
        remote = (entry for entry in ask.remote() if not ask.kinds or entry.kind in ask.kinds)
        hits += from_honcho(index, ranker.weights, remote, quotes.EXPLICIT)
        found: dict[str, Item] = {}
        for hit in sorted(hits, key=lambda hit: -hit.score):
            entry, item = hit.entry, quoted(ranker.weights, hit, len(hit.passage.text))
            # A noticed note is its message's words over again.
            if entry.author != NOTICED or keys.isdisjoint(entry.sources):
                marked = (
                    replace(entry, data={OUTDATED_BY: "", **entry.data}) if entry.key in outdated else entry
                )
                found.setdefault(render.wording(item.text), replace(item, entry=marked))
        return list(found.values())[:limit]

    def pages(self, scope: Scope, ask: Ask) -> list[Line]:
        """Return, whole, the totals, the agenda, the open tasks and the pages that a query asks for."""
        view, query = self._store.view(scope), parse(ask.text, ask.now, explicit=True)
        with self._store.reading(wait=ask.seconds(1, LOCK_WAIT)) as db:
            weights = Weights(query, {**query.hints, **query.terms})
            noted = NoteChooser(
                db, view, self.note_index(db, view), weights, ask.in_prompt, ask.companion
            ).choose({})
        lines = (line for group in (*noted.listed, *noted.ranked) for line in group if line.is_listed)
        return render.in_order(list({line.item.entry.key: line for line in lines}.values()))

    def note_index(self, db: sqlite3.Connection, view: View) -> NoteIndex:
        key = (self._store.epoch(), note_search.signature(db, view), stemming.name(), stale(db) > 0)
        with self._lock:
            index = self._indexes.pop(key, None) or NoteIndex(note_search.indexed(db, view, _MOST_NOTES))
            self._indexes = dict([*self._indexes.items(), (key, index)][-_MOST_VIEWS:])
            return index

    def catch_up(self, embedder: Embedder, seconds: float, wanted: Callable[[Scope], bool]) -> bool:
        """Embed what lacks vectors, newest first. True when more remains and the model is not failing."""
        meaning = self._meaning(embedder)
        return meaning.catch_up(embedder, seconds, wanted) if meaning else False

    def fault(self, embedder: Embedder) -> str:
        """Return why this model is not in use at present; empty if nothing is known against it."""
        meaning = self._meaning(embedder)
        return meaning.thread.fault if meaning else "numpy is not installed"

    def _query(self, view: View, ask: Ask, *, explicit: bool) -> "tuple[Query, Probe | None]":
        """Return the query and its vector. The model is waited for with the store let go."""
        with self._store.reading(wait=ask.seconds(1, LOCK_WAIT)) as db:
            names = Search(db, view).names
        query = parse(ask.text, ask.now, ask.previous, names, explicit=explicit)
        if not (query.topic and ask.embedder and (meaning := self._meaning(ask.embedder))):
            return query, None
        seconds = ask.seconds(0.5, _MODEL_WAIT)
        return query, meaning.probe(ask.embedder, query.topic, seconds, patient=ask.deadline is None)

    def _nearness(self, search: Search, probe: "Probe | None", ask: Ask) -> Nearness:
        nearness = Nearness()
        if probe:
            with _until(search.db, ask, 0.5):
                probe.meaning.compare(search, probe, nearness)
        return nearness

    def _meaning(self, embedder: Embedder) -> "Meaning | None":
        if embedder.name not in self._meanings:
            if not find_spec("numpy"):
                return None
            # Imported late, as it brings numpy with it.
            from .meaning import Meaning

            with self._lock:
                self._meanings.setdefault(embedder.name, Meaning(self._store, embedder.name))
        return self._meanings[embedder.name]


def _whole(entry: Entry) -> Hit:
    return Hit(Passage(-1, 0, entry, 0, len(entry.text), ""), 0)


@contextmanager
def _until(db: sqlite3.Connection, ask: Ask, share: float) -> Iterator[None]:
    """Leave the block quietly if SQLite is still at work when that share of the time is used up."""
    end = time.monotonic() + ask.seconds(share, _MODEL_WAIT)
    db.set_progress_handler(lambda: time.monotonic() > end, 2_000)
    try:
        yield
    except sqlite3.DatabaseError:
        # FTS5 may pass an interruption on under another error's name.
        if time.monotonic() <= end:
            raise
    finally:
        db.set_progress_handler(None, 0)
