"""Collects the candidates for a query from the store, in bounded time and memory."""

import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from ..base import cues
from ..base.model import ASSISTANT, MESSAGE, OUTDATED_BY, USER, Entry
from ..store.index import SHELF_BITS, SHELF_MASK
from ..store.search import Passage, Search
from ..store.terms import WEAK
from . import ranking
from .query import Query
from .ranking import Hit, Nearness, Pool
from .selection import Threads

# A term in more passages than this is read only in its latest ones, and together with other terms.
_MOST_POSTINGS = 2000
_MOST_DATED = 4000
# A period with so few passages offers them all, whatever their words.
_FEW_DATED = 200
_SEEDS = 40
_CLOSE_SEEDS = 30
_TYPED_SEEDS = 8
# So many candidates may turn out to be in the prompt, or repeats, before the search gives up.
_MOST_PASSED_OVER = 1200
_REACH = 2
# So many of the best hits are checked for a correction.
_CORRECTED = 40
_SETTLED = 3
_LONGEST_REPORT = 400
_DATED_BOOST = 2.5
_STEPS_BETWEEN_CHECKS = 2000


class Gatherer:
    def __init__(
        self, search: Search, query: Query, in_prompt: Callable[[Entry], bool], least: int = 0
    ) -> None:
        self._search = search
        self._query = query
        self._in_prompt = in_prompt
        self._seeds = max(_SEEDS, least)
        self._postings: dict[str, list[int]] = {}
        self._dated: set[int] = set()
        #: In how many passages each term stands; an estimate for the commonest.
        self.counts: dict[str, float] = {}
        self.cut_short = False

    def look_up(self, deadline: float | None) -> None:
        """Read the index for the query's terms and dates."""
        query, search = self._query, self._search
        with self.until(deadline):
            for term in (*query.terms, *query.hints, *query.context):
                found = self._postings[term] = search.holding([term], _MOST_POSTINGS)
                self.counts[term] = self._estimate(found)
            for period in query.periods:
                self._dated.update(
                    search.during(period.start, period.end, _MOST_DATED, requests=not query.terms)
                )
            if not query.terms:
                self._dated.update(*(self._postings[term] for term in query.hints if query.seeks(term)))
            self._look_further_back()

    def pool(self, weights: Mapping[str, float], nearness: Nearness, deadline: float | None) -> Pool:
        """Read the most promising passages, and those around them."""
        passages: dict[int, Passage] = {}
        around: Mapping[int, tuple[list[int], list[int]]] = {}
        with self.until(deadline):
            if not self._query.terms:
                self._take(self._spread_over_period(), 5 * self._seeds, passages)
                return Pool(list(passages.values()))
            by_words = self._take(self._promising(weights), self._seeds, passages)
            # However many answers there are, the person's own latest words on the matter are among them.
            telling = (term for term in self._query.terms if self._postings.get(term) and term not in WEAK)
            for term in sorted(telling, key=self.counts.__getitem__)[:3]:
                latest = sorted(self._postings[term], reverse=True)
                by_words += self._take(self._search.typed(latest, _TYPED_SEEDS), _TYPED_SEEDS, passages)
            closest = self._best_first({passage: close**2 for passage, close in nearness.closeness.items()})
            by_meaning = self._take(closest, _CLOSE_SEEDS, passages)
            if len(self._dated) <= _FEW_DATED:
                self._take(self._best_first(dict.fromkeys(self._dated, 1.0)), self._seeds, passages)
            around = self._search.around(by_words + by_meaning, _REACH)
            near = {passage for sides in around.values() for side in sides for passage in side}
            for passage in self._search.passages(sorted(near - passages.keys())):
                if not self._in_prompt(passage.entry):
                    passages[passage.id] = passage
        return Pool(list(passages.values()), around, nearness)

    def threads(self, hits: Sequence[Hit], pool: Pool) -> Threads:
        by_id, by_row = {p.id: p.row for p in pool.passages}, {hit.passage.row: hit for hit in hits}
        following = {row: by_id.get(after[0]) for row, (_, after) in pool.around.items() if after}
        replies = {row: by_row[reply] for row, reply in following.items() if reply in by_row}
        corrections: dict[int, Hit] = {}
        waiting = [hit for hit in hits[:_CORRECTED] if not hit.passage.entry.name]
        while waiting:
            passage = (hit := waiting.pop()).passage
            is_said = (
                passage.entry.kind == MESSAGE and passage.entry.scope.chat and passage.row not in corrections
            )
            for at, later in enumerate(self._search.typed_after(passage, 3) if is_said else ()):
                # Further on, it must be about the same thing.
                is_linked = not at or not (set(passage.terms.split()) - WEAK).isdisjoint(later.terms.split())
                if is_linked and cues.opens("correction", later.text) and len(later.terms.split()) > 1:
                    corrections[passage.row] = Hit(later, hit.score)
                    waiting.append(corrections[passage.row])
                    break
        outcomes = {hit.passage.row: found for hit in hits[:_SETTLED] if (found := self._outcome(hit))}
        return Threads(replies, corrections, outcomes)

    def _outcome(self, hit: Hit) -> Hit | None:
        """After an answer and a short go-ahead, what was done about it."""
        if hit.passage.entry.role != USER or hit.passage.entry.name or not hit.passage.entry.scope.chat:
            return None
        _, after = self._search.around([hit.passage], 3).get(hit.passage.row, ((), ()))
        match self._search.passages(list(after)):
            case [_, go_ahead, report] if len(go_ahead.terms.split()) <= 1 and report.entry.role == ASSISTANT:
                is_report = (
                    cues.has("reports_work", report.text) and len(report.entry.text) <= _LONGEST_REPORT
                )
                is_live = OUTDATED_BY not in report.entry.data and not self._in_prompt(report.entry)
                return Hit(report, hit.score) if is_report and is_live else None
        return None

    @contextmanager
    def until(self, deadline: float | None) -> Iterator[None]:
        """Leave the block quietly if SQLite is still at work at the deadline."""
        db = self._search.db
        stopped = False

        def is_late() -> bool:
            nonlocal stopped
            stopped = deadline is not None and time.monotonic() > deadline
            return stopped

        if deadline is not None:
            db.set_progress_handler(is_late, _STEPS_BETWEEN_CHECKS)
        try:
            yield
        except sqlite3.DatabaseError:
            # FTS5 may pass an interruption on under another error's name.
            if not stopped:
                raise
            self.cut_short = True
        finally:
            db.set_progress_handler(None, 0)

    def _estimate(self, found: list[int]) -> float:
        if len(found) < _MOST_POSTINGS:
            return len(found)
        stretch = (max(found) >> SHELF_BITS) - (min(found) >> SHELF_BITS) + 1
        return min(self._search.size, len(found) * (max(found) >> SHELF_BITS) / stretch)

    def _look_further_back(self) -> None:
        """Find the older passages of common terms where they matter: together, or in a named period."""
        common = [term for term in self._query.terms if len(self._postings[term]) == _MOST_POSTINGS]
        common.sort(key=self.counts.__getitem__)
        if self._dated:
            for term in common[:3]:
                found = self._search.holding([term], _MOST_POSTINGS, min(self._dated), max(self._dated))
                self._postings[term] = list({*self._postings[term], *found})
        if len(common) > 1:
            together = common[:3]
            found = self._search.holding(together, _MOST_POSTINGS // 10)
            for term in together:
                self._postings[term] = list({*self._postings[term], *found})

    def _promising(self, weights: Mapping[str, float]) -> list[int]:
        scores: dict[int, float] = {}
        for term, found in self._postings.items():
            weight = weights.get(term, 0)
            again = {passage: scores[passage] + weight for passage in scores.keys() & found}
            if self._query.seeks(term):
                scores.update(dict.fromkeys(found, weight))
            scores.update(again)
        return self._best_first(scores)

    def _best_first(self, scores: dict[int, float]) -> list[int]:
        for passage in self._dated & scores.keys():
            scores[passage] *= _DATED_BOOST
        project = self._search.view.scope.project
        factors = {
            number: ranking.standing(self._query, project, shelf.project, shelf.kind, shelf.name)
            for number, shelf in self._search.shelves.items()
        }
        if len(set(factors.values())) > 1:
            scores = {passage: score * factors[passage & SHELF_MASK] for passage, score in scores.items()}
        # The sort is stable, so the latest of equals comes first.
        return sorted(sorted(scores, reverse=True), key=scores.__getitem__, reverse=True)

    def _spread_over_period(self) -> list[int]:
        dated = sorted(self._dated, reverse=True)
        step = len(dated) // (5 * self._seeds) + 1
        return [passage for offset in range(step) for passage in dated[offset::step]]

    def _take(self, ids: list[int], count: int, into: dict[int, Passage]) -> list[Passage]:
        """Add the first `count` that the model does not see already, a repeated text counting once."""
        taken: dict[str, Passage] = {}
        at, end = 0, min(len(ids), count + _MOST_PASSED_OVER)
        while len(taken) < count and at < end:
            size = count - len(taken) + at // 2
            for passage in self._search.passages(ids[at : at + size]):
                text = passage.text
                if len(taken) < count and text not in taken and not self._in_prompt(passage.entry):
                    taken[text] = into[passage.id] = passage
            at += size
        return list(taken.values())
