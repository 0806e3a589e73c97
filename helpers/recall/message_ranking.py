"""Ranks messages, and every other entry that is found by its words, in bounded time and memory.

The index says which passages hold which terms. Only the few with the most weight are read and scored.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..base.model import ASSISTANT, MESSAGE, Entry
from ..store.index import PARTITION_BITS, PARTITION_MASK
from ..store.search import Passage, Search
from ..store.terms import WHOLE, is_piece
from .query import Query

if TYPE_CHECKING:
    from .meaning import Probe

#: So many of the best passages by words, and by meaning, are read, and half as many again of the user's own.
CANDIDATES = 20
# So many of the user's own words in other chats are read, from among so many of a term's latest passages.
_LATEST_OWN, _MOST_LATEST = 6, 200
# A term in more passages than this is read only in its latest ones, and together with other terms.
_MOST_POSTINGS = 1000
# So many candidates may turn out to be in the prompt, or repeats, before the search gives up.
_MOST_PASSED_OVER = 400
# The passages that are closest in meaning are looked for among so many.
_COMPARED = 300
# A small store says little about how rare a word is, so it counts as this much larger.
_LEAST_SIZE = 100
_USUAL_TERMS = 20

# The rest were tuned on LoCoMo and BEAM. These are shares of a score: the part that comes from meaning,
# what a message lends to those one and two steps from it, and what a chat with many hits adds.
_MEANING, _LENT, _CHAT = 0.6, {-1: 0.5, 1: 0.5, -2: 0.3, 2: 0.3}, 0.25
# These are factors of a score.
_SPEAKER, _PERIOD, _PROJECT, _CURATED, _AGENTS = 1.8, 3.0, 1.25, 1.5, 0.6


class Hit(NamedTuple):
    """A passage that matches a query, with its scores."""

    passage: Passage
    terms: set[str]
    score: float
    #: The weight of the query's terms that it holds. Holding m of n equal terms gives m / √n.
    cover: float = 0
    #: In meaning: 0 for an unrelated text, 1 for the same.
    closeness: float = 0

    @property
    def entry(self) -> Entry:
        return self.passage.entry


class Weights:
    """Each term's weight in a query, times its rarity."""

    def __init__(self, query: Query, of: Mapping[str, float]) -> None:
        self.query, self.of = query, of
        self.norm = math.hypot(*(of[term] for term in query.terms)) or 1.0

    def cover(self, held: Iterable[str]) -> float:
        return math.fsum(map(self.of.__getitem__, self.query.terms.keys() & held)) / self.norm


class Ranker:
    """One query's search. Building it reads the index for the query's terms, and no entry."""

    def __init__(self, search: Search, query: Query, in_prompt: Callable[[Entry], bool]) -> None:
        self.search, self.in_prompt, self._query = search, in_prompt, query
        asked = {**query.hints, **query.terms}
        self._postings = search.postings(asked, _MOST_POSTINGS)
        self._spans = [period.times for period in query.past_periods]
        weights = {term: weight * self._rarity(term) for term, weight in asked.items()}
        self.weights = Weights(query, weights)
        self._standing = {
            number: (_SPEAKER if each.name in query.speakers else 1)
            * (_PROJECT if each.project and each.project == search.view.scope.project else 1)
            * (1 if each.kind == MESSAGE else _CURATED)
            for number, each in search.partitions.items()
        }

    @property
    def best_cover(self) -> float:
        """Return the highest cover that any passage can have."""
        return self.weights.cover(term for term, found in self._postings.items() if found)

    def rank(self, probe: "Probe | None", count: int = CANDIDATES) -> list[Hit]:
        """Return the best first, one passage for each entry."""
        search, wanted = self.search, list[tuple[Sequence[int], int]]()
        # However many answers there are, the user's own best and latest words on the matter are read too.
        for ids in (self._promising(count), list(probe.closest(search, _COMPARED)) if probe else []):
            wanted += (ids, count), (search.typed(ids, count * 3 // 2), 2 * count)
        held = filter(self._postings.get, sorted(self._query.telling))
        rarest = sorted(held, key=self.weights.of.__getitem__)[-3:]
        latest = sorted(set().union(*(self._postings[term][:_MOST_LATEST] for term in rarest)), reverse=True)
        wanted.append((search.typed(latest, _LATEST_OWN, elsewhere=True), _LATEST_OWN))
        # One read nearly always has them all.
        search.passages([each for ids, most in wanted for each in ids[:most]])
        found = [passage for ids, most in wanted for passage in self._take(ids, most)]
        # Between people, what is asked is spread over turns that lack its words.
        if self._query.speakers:
            beside = search.of_rows({passage.row + step for passage in found for step in _LENT})
            chats = {passage.entry.scope.chat for passage in found}
            found += (each for each in self._take(beside, len(beside)) if each.entry.scope.chat in chats)
        by_id = {passage.id: passage for passage in found}
        return self._in_context(self._own(by_id.values(), probe.closeness(search.db, by_id) if probe else {}))

    def scored(self, passage: Passage, closeness: float = 0) -> Hit:
        """Return the passage's hit, scored by its own words."""
        held, weights = passage.terms.split(), self.weights.of
        terms, score, cover = set(held), 0.0, 0.0
        for term in sorted(terms.intersection(weights)):
            score += weights[term]
            cover += weights[term] * (term in self._query.terms or term.startswith(WHOLE))
        # A short passage is more about its terms, and leaves more of the budget to others.
        score *= (2 / (1 + len(held) / _USUAL_TERMS)) ** 0.35
        return Hit(passage, terms, score / self.weights.norm, cover / self.weights.norm, closeness)

    def is_in_period(self, time: float) -> bool:
        return bool(self._spans) and any(start <= time < end for start, end in self._spans)

    def _rarity(self, term: str) -> float:
        found, size = self._postings[term], self.search.size
        count: float = len(found)
        if count == _MOST_POSTINGS:
            count = min(
                size, count * (found[0] >> PARTITION_BITS) / ((found[0] - found[-1] >> PARTITION_BITS) + 1)
            )
        # The request may be stored already, and must not make a word that was said once look commoner.
        rarity = math.pow(math.log(1 + (size + _LEAST_SIZE) / (max(count, 2) + 1)), 1.3)
        # A piece that stands nowhere is probably no word.
        return rarity / 2 if not count and is_piece(term) else rarity

    def _promising(self, count: int) -> list[int]:
        """Return the passages by the weight of their terms, the latest of equals first."""
        search, query, weights = self.search, self._query, self.weights.of
        postings = dict(sorted(self._postings.items(), key=lambda pair: -weights[pair[0]]))
        common = [term for term in postings if term in query.terms and len(postings[term]) == _MOST_POSTINGS][
            :3
        ]
        older = search.holding(common, CANDIDATES) if len(common) > 1 else []
        dated = {passage for span in self._spans for passage in search.during(*span, _MOST_POSTINGS)}
        for term in common:
            then = search.holding([term], _MOST_POSTINGS, min(dated), max(dated)) if dated else []
            postings[term] = postings[term] + older + then
        # Sets do the work on all passages. Only those with several terms, and a few with one, are added up.
        seen, last = set(dated), next(reversed(postings), "")
        chosen = set(dated if len(dated) <= _MOST_PASSED_OVER // 2 or query.is_review else ())
        for term, found in postings.items():
            chosen |= seen.intersection(found)
            if term in query.terms or term.startswith(WHOLE) or weights[term] > 1:
                seen.update(found if term != last else ())
                chosen.update(found[: max(0, CANDIDATES * count - len(chosen))])
        scores, standing = dict.fromkeys(sorted(chosen, reverse=True), 0.1), self._standing
        for term, found in postings.items():
            weight = weights[term]
            for passage in chosen.intersection(found):
                scores[passage] += weight
        if len(set(standing.values())) > 1:
            scores = {
                passage: score * standing[passage & PARTITION_MASK] for passage, score in scores.items()
            }
        for passage in dated & chosen:
            scores[passage] *= _PERIOD
        return sorted(scores, key=scores.__getitem__, reverse=True)[:_MOST_PASSED_OVER]

    def _take(self, ids: Sequence[int], count: int) -> list[Passage]:
        """Return the first `count` that the model does not see already. A repeated text counts once."""
        taken: dict[str, Passage] = {}
        at = 0
        while len(taken) < count and at < len(ids):
            size = count - len(taken) + at // 2
            for passage in self.search.passages(ids[at : at + size]):
                if len(taken) < count and passage.text not in taken and not self.in_prompt(passage.entry):
                    taken[passage.text] = passage
            at += size
        return list(taken.values())

    def _own(
        self, passages: Iterable[Passage], closeness: Mapping[int, float]
    ) -> dict[int, tuple[float, Hit]]:
        """Return, under each entry's row, its score by its own words and meaning, and its best passage."""
        hits = [self.scored(passage, max(0, closeness.get(passage.id, 0))) for passage in passages]
        by_words = max((hit.score for hit in hits), default=0) or 1
        closest = max([0.3, *(hit.closeness for hit in hits)])
        own: dict[int, tuple[float, Hit]] = {}
        for hit in hits:
            score, passage = hit.score, hit.passage
            # What has no vector yet keeps its whole score for words, and so loses nothing by it.
            if passage.id in closeness:
                score += _MEANING * (by_words * (hit.closeness / closest) ** 2 - score)
            if self.is_in_period(passage.entry.time):
                score += _CHAT * by_words
            if passage.row not in own or score > own[passage.row][0]:
                own[passage.row] = score, hit
        return own

    def _in_context(self, own: Mapping[int, tuple[float, Hit]]) -> list[Hit]:
        """Return the hits, the best first, by their own scores and those of their neighbours and chats."""
        chat_of = {row: hit.passage.entry.scope.chat for row, (_, hit) in own.items()}
        chats: dict[str, float] = defaultdict(float)
        for row, (score, _) in own.items():
            chats[chat_of[row]] += score**2
        best = max((score for score, _ in own.values()), default=0)
        bonus, hits = _CHAT * best / (max(chats.values(), default=0) or 1), []
        for row, (score, (passage, terms, _, cover, closeness)) in own.items():
            # An answer seldom repeats its question's words.
            chat, entry = chat_of[row], passage.entry
            lent = [
                share * own[row + step][0] for step, share in _LENT.items() if chat_of.get(row + step) == chat
            ]
            score += math.hypot(*lent) * bool(chat) + bonus * chats[chat]
            score *= self._standing[passage.id & PARTITION_MASK] * (_AGENTS if is_answer(entry) else 1)
            score *= _PERIOD if self.is_in_period(entry.time) else 1
            hits.append(Hit(passage, terms, score, cover, closeness))
        return sorted(hits, key=lambda hit: (-hit.score, -hit.passage.entry.time, -hit.passage.id))


def is_answer(entry: Entry) -> bool:
    """Return whether the agent wrote this message, and not a person in the agent's role."""
    return entry.role == ASSISTANT and entry.kind == MESSAGE and not entry.name
