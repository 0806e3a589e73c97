"""Turns a message into the recall block for the model. It only reads the embedded store."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from itertools import chain, filterfalse, islice, starmap
from typing import TYPE_CHECKING, NamedTuple

from ..base.model import CHAT_NOTE, NOTE, NOTICED, OUTDATED_BY, Block, Entry, Item, Scope
from ..notes.note import QUOTE
from ..store import note_search
from ..store.database import LOCK_WAIT
from ..store.search import Passage, Search
from ..store.store import Store
from . import conclusions, lists, quotes, render, solutions
from .embedding import Embedder
from .message_ranking import CANDIDATES, Hit, Ranker, Weights
from .note_choice import FIRST_NOTES, NoteChooser, Noted
from .query import parse
from .render import Group, Line, is_document, quotation, quoted

if TYPE_CHECKING:
    from .meaning import Meaning, Probe

# Without a deadline there is time for a model to load.
_MODEL_WAIT = 60.0
_NOTE_TOKENS = 30
# The ten notes that are closest in meaning are looked for among so many.
_NOTES_COMPARED = 100


class Ask(NamedTuple):
    """One request to recall or to search, with all that bounds its answer."""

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
    #: Returns Honcho's answers, and may wait for them. It is called before the store is read.
    remote: Callable[[], Sequence[Entry]] = tuple

    def seconds(self, share: float, at_most: float) -> float:
        """Return a share of the time that is left."""
        left = at_most if self.deadline is None else share * (self.deadline - time.monotonic())
        return min(at_most, max(0.0, left))


class Recaller:
    """Answers recalls and searches from one store."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._meanings: dict[str, Meaning] = {}

    def recall(self, scope: Scope, ask: Ask, budget: int) -> Block:
        """Return what the model is told, within `budget` tokens. It blocks, and may raise `StoreError`."""
        with self._ranking(scope, ask, explicit=False) as (ranker, probe, remote):
            db, view, query = ranker.search.db, ranker.search.view, ranker.weights.query
            if query.is_empty:
                return Block()
            floor = quotes.floor_of(query)
            closeness = probe.closest(Search(db, view, kinds=(NOTE,)), _NOTES_COMPARED) if probe else {}
            noted = NoteChooser(db, view, ranker.weights, ask.in_prompt, ask.companion).choose(closeness)
            may_match = ranker.best_cover >= floor.cover or probe or query.owned or query.periods
            # Each note leaves less room for quotations.
            count = int(CANDIDATES * max(1 / 3, 1 - _NOTE_TOKENS * len(noted.ranked) / (budget + 1)))
            hits = ranker.rank(probe, count) if may_match or noted.ranked else []
            # What a repository tells its agents holds in no other.
            here = ("", scope.project)
            hits = [hit for hit in hits if hit.entry.scope.project in here or not is_document(hit.entry)]
            solved, hits = solutions.for_request(db, view, ask.text, hits, ask.in_prompt)
            theirs = conclusions.hits(ranker, filterfalse(ask.in_prompt, remote), floor)
            groups = _by_worth(ranker, noted, hits, islice(theirs, floor.most), ask.companion, budget)
            return render.compose(chain(solved, groups), noted.whole, budget)

    def search(self, scope: Scope, ask: Ask, limit: int) -> list[Item]:
        """Return the best `limit` entries for an explicit search. Their texts are not yet neutralised."""
        with self._ranking(scope, ask, explicit=True) as (ranker, probe, remote):
            db, view, query = ranker.search.db, ranker.search.view, ranker.weights.query
            if query.is_empty or limit <= 0:
                return []
            is_dated = query.is_review and ranker.is_in_period
            hits = [
                hit
                for hit in ranker.rank(probe, max(CANDIDATES, limit))
                if quotes.EXPLICIT.admits(hit) or (is_dated and is_dated(hit.entry.time))
            ]
            keys = {hit.entry.key for hit in hits}
            outdated = quotes.outdated(note_search.made_from(db, view, keys))
            theirs = (entry for entry in remote if not ask.kinds or entry.kind in ask.kinds)
            hits += conclusions.hits(ranker, theirs, quotes.EXPLICIT)
        found: dict[str, Item] = {}
        for hit in sorted(hits, key=lambda hit: -hit.score):
            entry, item = hit.entry, quoted(ranker.weights, hit, len(hit.passage.text))
            # A noticed note is its message's words over again.
            if entry.author != NOTICED or keys.isdisjoint(entry.sources):
                if entry.key in outdated:
                    item = replace(item, entry=replace(entry, data={OUTDATED_BY: "", **entry.data}))
                found.setdefault(render.wording(item.text), item)
        return list(found.values())[:limit]

    def pages(self, scope: Scope, ask: Ask) -> list[Line]:
        """Return, whole, the totals, the agenda, the open tasks and the pages that a query asks for."""
        view, query = self._store.view(scope), parse(ask.text, ask.now, explicit=True)
        with self._store.reading(wait=ask.seconds(1, LOCK_WAIT)) as db:
            weights = Weights(query, {**query.hints, **query.terms})
            noted = NoteChooser(db, view, weights, ask.in_prompt, ask.companion).choose({})
        return render.in_order(noted.whole)

    def catch_up(self, embedder: Embedder, seconds: float, wanted: Callable[[Scope], bool]) -> bool:
        """Embed what lacks vectors, newest first. True when more remains and the model is not failing."""
        meaning = self._meaning(embedder)
        return meaning.catch_up(embedder, seconds, wanted) if meaning else False

    def fault(self, embedder: Embedder) -> str:
        """Return why this model is not in use at present; empty if nothing is known against it."""
        meaning = self._meaning(embedder)
        return meaning.thread.fault if meaning else "numpy is not installed"

    @contextmanager
    def _ranking(
        self, scope: Scope, ask: Ask, *, explicit: bool
    ) -> Iterator[tuple[Ranker, "Probe | None", Sequence[Entry]]]:
        """Open the store for a query. The model and Honcho are waited for first, with the store let go."""
        view, query, probe = self._store.view(scope), None, None
        within = view, ask.session, ask.kinds, "" if explicit else NOTE
        read = partial(parse, ask.text, ask.now, ask.previous, explicit=explicit)
        if ask.embedder and (meaning := self._meaning(ask.embedder)):
            with self._store.reading(wait=ask.seconds(1, LOCK_WAIT)) as db:
                query = read(Search(db, *within).names)
            if query.topic:
                seconds = ask.seconds(0.5, _MODEL_WAIT)
                probe = meaning.probe(ask.embedder, query.topic, seconds, patient=ask.deadline is None)
        remote = ask.remote()
        with self._store.reading(wait=ask.seconds(1, LOCK_WAIT)) as db:
            search = Search(db, *within)
            yield Ranker(search, query or read(search.names), ask.in_prompt), probe, remote

    def _meaning(self, embedder: Embedder) -> "Meaning | None":
        if embedder.name not in self._meanings:
            if not find_spec("numpy"):
                return None
            # Imported late, as it brings numpy with it.
            from .meaning import Meaning

            self._meanings.setdefault(embedder.name, Meaning(self._store, embedder.name))
        return self._meanings[embedder.name]


def _by_worth(
    ranker: Ranker, noted: Noted, hits: Sequence[Hit], remote: Iterable[Hit], companion: str, budget: int
) -> Iterator[Group]:
    """Yield all that a block may hold, the most valuable first. Nothing is worked out before it is needed."""
    search, weights, query = ranker.search, ranker.weights, ranker.weights.query
    chooser = quotes.QuoteChooser(ranker, hits, companion)
    shown = [group[0].item.entry for group in noted.ranked]
    has_notes = bool(noted.listed) or any(QUOTE in note.data for note in shown[:FIRST_NOTES])
    # A noticed note is its message's words over again.
    restated = {key: len(note.text) for note in shown if note.author == NOTICED for key in note.sources}

    def lines(*hits: Hit, label: str = "") -> Group:
        fresh = (hit for hit in hits if len(hit.entry.text) > 1.5 * restated.get(hit.entry.key, 0))
        return [quotation(weights, hit, budget, label or chooser.label(hit, has_notes)) for hit in fresh]

    chats = lists.chats(search.db, search.view, query, shown, hits)
    for chat in chats:
        whole = Hit(Passage(-1, 0, chat, 0, len(chat.text), ""), set(), 0)
        yield lines(whole, label="" if chat.kind == CHAT_NOTE else "recall.chat")
    said = iter(()) if chats and query.is_review else chooser.groups(noted.cover)
    theirs = ((hit,) for hit in remote)
    best = next(said, ()) or next(theirs, ())
    yield from noted.listed[:1]
    # What no write-up has read may change any list, so the best of it comes early.
    if is_early := bool(best) and not chooser.is_written_up(best[0].entry):
        yield lines(*best)
    yield from (*noted.ranked[: noted.leading], *noted.listed[1:])
    # The user may have taken a note back in words that no write-up has read.
    for group, note in zip(noted.ranked, shown[:FIRST_NOTES], strict=False):
        later = chooser.later_word(note)
        yield [*group, *lines(later)] if later else group
    yield () if is_early else lines(*best)
    yield from noted.ranked[FIRST_NOTES:]
    yield from map(lines, chooser.likings(hits))
    yield from starmap(lines, chain(islice(said, 1), theirs, said))
