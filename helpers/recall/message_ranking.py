"""Ranks messages, and every other entry that is found by its words, in bounded time and memory."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..base.model import ASSISTANT, DAY, MESSAGE, Entry
from ..store.index import PARTITION_BITS, PARTITION_MASK
from ..store.search import Passage, Search
from ..store.terms import WHOLE, is_piece
from .query import Query

# A term in more passages than this is read only in its latest ones, and together with other terms.
_MOST_POSTINGS = 2000
# So many of the passages with the most words, and of the closest, are read with their neighbours.
SEEDS = 30
# So many candidates may turn out to be in the prompt, or repeats, before the search gives up.
_MOST_PASSED_OVER = 1200
# A small store says little about how rare a word is, so it counts as this much larger.
_LEAST_SIZE = 100
_USUAL_TERMS = 20

# The rest were tuned on LoCoMo and BEAM. These are shares of a score: the part that comes from meaning,
# what the nearest and the second nearest neighbour get, and what a chat with many hits adds.
_MEANING, _NEIGHBOURS, _CHAT = 0.6, (0.5, 0.3), 0.25
# These are factors of a score.
_SPEAKER, _PERIOD, _PROJECT, _CURATED, _AGENTS = 1.8, 3.0, 1.25, 1.5, 0.6
# People also tell of a day in the days that follow it.
_AFTERWARDS = 7 * DAY


class Hit(NamedTuple):
    passage: Passage
    score: float
    #: The weight of the query's terms that it holds. Holding m of n equal terms gives m / √n.
    cover: float = 0
    #: In meaning: 0 for an unrelated text, 1 for the same.
    closeness: float = 0

    @property
    def entry(self) -> Entry:
        return self.passage.entry


@dataclass(slots=True)
class Nearness:
    """The passages closest in meaning, among those whose ids are in `compared`."""

    closeness: dict[int, float] = field(default_factory=dict)
    compared: range = range(0)


@dataclass(frozen=True, slots=True)
class Weights:
    """Each term's weight in a query, times its rarity."""

    query: Query
    of: Mapping[str, float]
    #: The weight of a word that stands in one passage only.
    rarest: float = 1

    @property
    def norm(self) -> float:
        return math.hypot(*(self.of[term] for term in self.query.terms)) or 1.0

    def cover(self, held: Iterable[str]) -> float:
        return sum(self.of[term] for term in sorted(self.query.terms.keys() & held)) / self.norm


@dataclass(frozen=True, slots=True)
class Ranking:
    #: The best first, one passage for each entry.
    hits: Sequence[Hit] = ()
    #: The two messages that follow one in its chat, by its row.
    following: Mapping[int, Sequence[Hit]] = field(default_factory=dict)


class Ranker:
    """One query's search. Building it reads the index for the query's terms, and no entry."""

    def __init__(self, search: Search, query: Query) -> None:
        self._search, self._query = search, query
        self._postings = {
            term: search.holding([term], _MOST_POSTINGS) for term in (*query.terms, *query.hints)
        }
        self._spans = [period.times for period in query.past_periods]
        self.weights = Weights(
            query,
            {term: weight * self._rarity(term) for term, weight in {**query.hints, **query.terms}.items()},
            self._rarity(""),
        )

    @property
    def best_cover(self) -> float:
        """No passage has a higher cover than this."""
        return self.weights.cover(term for term, found in self._postings.items() if found)

    def rank(self, nearness: Nearness, in_prompt: Callable[[Entry], bool], seeds: int = SEEDS) -> Ranking:
        search = self._search
        found = self._take(self._promising(), seeds, in_prompt)
        found += self._take(
            heapq.nlargest(10 * seeds, nearness.closeness, key=nearness.closeness.__getitem__),
            seeds,
            in_prompt,
        )
        # However many answers there are, the user's own latest words on the matter are among them.
        for term in sorted(
            (t for t in self._query.telling if self._postings[t]), key=self.weights.of.__getitem__
        )[-3:]:
            found += self._take(search.typed(self._postings[term], seeds // 4), seeds, in_prompt)
        around = search.around(found, len(_NEIGHBOURS))
        near = {passage for sides in around.values() for side in sides for passage in side}
        found += (p for p in search.passages(sorted(near - {p.id for p in found})) if not in_prompt(p.entry))
        own, rows = self._own(found, nearness), {passage.id: passage.row for passage in found}
        # An answer seldom repeats its question's words.
        lent: dict[int, float] = defaultdict(float)
        for row, sides in around.items():
            for passage, share in (pair for side in sides for pair in zip(side, _NEIGHBOURS, strict=False)):
                if passage in rows:
                    lent[rows[passage]] = math.hypot(lent[rows[passage]], share * own[row].score)
        chats: dict[str, float] = defaultdict(float)
        for hit in own.values():
            chats[hit.entry.scope.chat] += hit.score**2
        bonus = (
            _CHAT
            * max((hit.score for hit in own.values()), default=0)
            / (max(chats.values(), default=0) or 1)
        )
        hits = {
            row: hit._replace(
                score=(hit.score + lent[row] + bonus * chats[hit.entry.scope.chat]) * self._factor(hit.entry)
            )
            for row, hit in own.items()
        }
        return Ranking(
            sorted(hits.values(), key=lambda hit: (-hit.score, -hit.entry.time, -hit.passage.id)),
            {row: [hits[rows[p]] for p in after if p in rows] for row, (_, after) in around.items()},
        )

    def _rarity(self, term: str) -> float:
        found, size = self._postings.get(term, []), self._search.size
        count: float = len(found)
        if count == _MOST_POSTINGS:
            count = min(
                size, count * (found[0] >> PARTITION_BITS) / ((found[0] - found[-1] >> PARTITION_BITS) + 1)
            )
        rarity = math.pow(math.log(1 + (size + _LEAST_SIZE) / (max(count, 1) + 1)), 1.3)
        # A piece that stands nowhere is probably no word.
        return rarity / 2 if not count and is_piece(term) else rarity

    def _promising(self) -> list[int]:
        """Return the passages by the weight of their terms, the latest of equals first."""
        search, query, weights = self._search, self._query, self.weights.of
        postings = {term: set(found) for term, found in self._postings.items()}
        common = sorted(
            (t for t in query.terms if len(postings[t]) == _MOST_POSTINGS), key=weights.__getitem__
        )[-3:]
        older = search.holding(common, _MOST_POSTINGS // 10) if len(common) > 1 else ()
        dated = {passage for span in self._spans for passage in search.during(*span, _MOST_POSTINGS)}
        for term in common:
            postings[term].update(
                older, search.holding([term], _MOST_POSTINGS, min(dated), max(dated)) if dated else ()
            )
        scores = dict.fromkeys(dated if len(dated) <= 5 * SEEDS or query.is_review else (), 0.1)
        for term, found in postings.items():
            for passage in (
                found
                if term in query.terms or term.startswith(WHOLE) or weights[term] > 1
                else found & scores.keys()
            ):
                scores[passage] = scores.get(passage, 0) + weights[term]
        factors = {
            n: self._standing(each.project, each.kind, each.name) for n, each in search.partitions.items()
        }
        best = (
            (score * factors[p & PARTITION_MASK] * (_PERIOD if p in dated else 1), p)
            for p, score in scores.items()
        )
        return [passage for _, passage in sorted(best, reverse=True)[:_MOST_PASSED_OVER]]

    def _take(self, ids: Sequence[int], count: int, in_prompt: Callable[[Entry], bool]) -> list[Passage]:
        """Return the first `count` that the model does not see already. A repeated text counts once."""
        taken: dict[str, Passage] = {}
        at = 0
        while len(taken) < count and at < len(ids):
            size = count - len(taken) + at // 2
            for passage in self._search.passages(ids[at : at + size]):
                if len(taken) < count and passage.text not in taken and not in_prompt(passage.entry):
                    taken[passage.text] = passage
            at += size
        return list(taken.values())

    def _own(self, passages: Sequence[Passage], nearness: Nearness) -> dict[int, Hit]:
        """Return each entry's best passage by its own words and meaning, under the entry's row."""
        weights, norm, hits = self.weights.of, self.weights.norm, []
        for passage in passages:
            held = passage.terms.split()
            shared = sorted(weights.keys() & held)
            # A short passage is more about its terms, and leaves more of the budget to others.
            score = (
                sum(map(weights.__getitem__, shared)) / norm * (2 / (1 + len(held) / _USUAL_TERMS)) ** 0.35
            )
            cover = sum(weights[t] for t in shared if t in self._query.terms or t.startswith(WHOLE)) / norm
            hits.append(Hit(passage, score, cover, nearness.closeness.get(passage.id, 0)))
        by_words = max((hit.score for hit in hits), default=0) or 1
        closest = max([0.3, *(hit.closeness for hit in hits)])
        own: dict[int, Hit] = {}
        for hit in hits:
            # What has no vector yet keeps its whole score for words, and so loses nothing by it.
            share = _MEANING * (hit.passage.id in nearness.compared)
            score = (1 - share) * hit.score + share * by_words * (hit.closeness / closest) ** 2
            score += _CHAT * by_words * self.is_in_period(hit.entry.time)
            if hit.passage.row not in own or score > own[hit.passage.row].score:
                own[hit.passage.row] = hit._replace(score=score)
        return own

    def is_in_period(self, time: float, slack: float = 0) -> bool:
        return any(start <= time < end + slack for start, end in self._spans)

    def _standing(self, project: str, kind: str, name: str) -> float:
        factor = _SPEAKER if name in self._query.speakers else 1.0
        factor *= _PROJECT if project and project == self._search.view.scope.project else 1
        return factor if kind == MESSAGE else factor * _CURATED

    def _factor(self, entry: Entry) -> float:
        timely = (
            1
            + (_PERIOD - 1) * (self.is_in_period(entry.time) + self.is_in_period(entry.time, _AFTERWARDS)) / 2
        )
        return (
            self._standing(entry.scope.project, entry.kind, entry.name)
            * timely
            * (_AGENTS if is_answer(entry) else 1)
        )


def is_answer(entry: Entry) -> bool:
    """Return whether the agent wrote this message, and not a person in the agent's role."""
    return (entry.kind, entry.role, entry.name) == (MESSAGE, ASSISTANT, "")
