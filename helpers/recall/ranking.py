"""Decides what is relevant, and in what order. Everything here is pure."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..model import MESSAGE, Entry
from ..store.passages import spans
from ..store.search import Passage
from ..store.terms import is_piece, terms
from .query import Query

# A small store says little about how rare a word is, so it counts as at least this large.
_LEAST_SIZE = 100
_CONTEXT_SHARE = 0.3
_FOLLOW_UP_SHARE = 1.0
_HINT_WEIGHT = 0.4
_UNKNOWN_PIECE = 0.5
_SATURATION = 0.6
_LENGTH_EFFECT = 0.4
_USUAL_LENGTH = 20

_FLOOR = 0.72
_PERSONAL_FLOOR = 0.35
_SPEAKER_FLOOR = 0.1
_LENIENT_FLOOR = 0.1
_CLOSE = 0.5
_PERSONAL_CLOSE = 0.3
_SPEAKER_CLOSE = 0.2
_TAIL = 0.12

_MEANING = 1.3
_RICH = -0.15
_FROM_BEFORE = (0.5, 0.3)
_FROM_AFTER = (0.45, 0.3)
_ANSWER = 0.2
_CHAT = 0.4
_P = 2
_DATED = 0.15
_IDF = 1.0
_MP = 1.5
_SPEAKER = 1.8
_PERIOD = 3.0
# People also tell of a day in the days that follow it.
_AFTERWARDS = 7 * 86400
_PROJECT = 1.25
_CURATED = 1.5
_RECENT = 0.05
_RECENT_SPAN = 90 * 86400
_REMOTE_LENGTH = 25_000


@dataclass(frozen=True, slots=True)
class Yardstick:
    """What any text is measured by for one query, be it from the store or from Honcho."""

    query: Query = field(default_factory=Query)
    now: float = 0
    project: str = ""
    #: Each term's weight in the query, times its rarity.
    weights: Mapping[str, float] = field(default_factory=dict)

    @property
    def norm(self) -> float:
        return math.hypot(*(self.weights[term] for term in self.query.terms)) or 1.0


class Hit(NamedTuple):
    passage: Passage
    score: float
    #: The share of the query that the passage answers by its own words.
    cover: float = 0
    closeness: float = 0
    #: It is here only for what stands next to it.
    neighbour: bool = False


@dataclass(frozen=True, slots=True)
class Pool:
    """The candidates. `around` has, for an entry's row, the passages before and after it, nearest first."""

    passages: Sequence[Passage] = ()
    around: Mapping[int, tuple[Sequence[int], Sequence[int]]] = field(default_factory=dict)
    closeness: Mapping[int, float] = field(default_factory=dict)


def weigh(query: Query, counts: Mapping[str, float], size: int) -> dict[str, float]:
    """The weight of each term, given in how many of `size` passages it stands."""

    def rarity(term: str) -> float:
        count = counts.get(term, 0)
        rare = math.log(1 + (size + _LEAST_SIZE) / (max(count, 1) + 1)) ** _IDF
        return rare * _UNKNOWN_PIECE if not count and is_piece(term) else rare

    weights = {term: weight * rarity(term) for term, weight in query.terms.items()}
    context = {term: rarity(term) for term in query.context if counts.get(term)}
    share = (_FOLLOW_UP_SHARE if query.follows else _CONTEXT_SHARE) / max(1, len(context) / 2) ** 0.5
    return (
        {term: _HINT_WEIGHT * rarity(term) for term in query.hints}
        | {term: share * rare for term, rare in context.items()}
        | weights
    )


def standing(query: Query, project: str, of_project: str, kind: str, name: str) -> float:
    """How much more an entry counts for whose and what it is."""
    factor = _SPEAKER if name in query.speakers else 1.0
    if project and of_project == project:
        factor *= _PROJECT
    return factor if kind == MESSAGE else factor * _CURATED


def timeliness(query: Query, time: float) -> float:
    factor = 1.0
    for period in query.periods:
        if period.start <= time < period.end:
            return _PERIOD
        if period.end <= time < period.end + _AFTERWARDS:
            factor = (1 + _PERIOD) / 2
    return factor


def rank(stick: Yardstick, pool: Pool) -> list[Hit]:
    """Every candidate, best first, one passage for each entry."""
    if not stick.query.terms:
        return _by_date(stick, pool.passages)
    norm = stick.norm
    measured = [(passage, *_match(stick, passage.terms)) for passage in pool.passages]
    nearest = max(pool.closeness.values(), default=0)
    scale = max((score for _, score, _ in measured), default=0) or norm
    best: dict[int, Hit] = {}
    for passage, score, cover in measured:
        closeness = pool.closeness.get(passage.id, 0)
        if closeness > 0:
            score += _MEANING * scale * (closeness / max(nearest, _PERSONAL_CLOSE)) ** _MP
        if passage.row not in best or score / norm > best[passage.row].score:
            best[passage.row] = Hit(passage, score / norm, cover / norm, closeness)
    lent = _lent(best, pool)
    chats: dict[str, float] = defaultdict(float)
    for hit in best.values():
        chats[hit.passage.entry.scope.chat] += hit.score**2
    busiest = max(chats.values(), default=0) or 1.0
    hits = []
    for row, (passage, score, cover, closeness, _) in best.items():
        total = score + lent[row]
        if timeliness(stick.query, passage.entry.time) > 1:
            total += _DATED * scale / norm
        if total:
            total += _CHAT * scale / norm * chats[passage.entry.scope.chat] / busiest
            total *= ((6 + passage.terms.count(" ")) / _USUAL_LENGTH) ** _RICH
            alone = cover > 0 or closeness >= _PERSONAL_CLOSE
            hits.append(Hit(passage, total * _boost(stick, passage.entry), cover, closeness, not alone))
    return sorted(hits, key=_order)


def rank_remote(stick: Yardstick, remote: Sequence[Entry]) -> list[Hit]:
    """Honcho's hits on the same scale, each by its best passage."""
    hits = []
    for position, entry in enumerate(remote):
        text = entry.text[:_REMOTE_LENGTH]
        passages = [Passage(0, 0, entry, a, b, " ".join(terms(text[a:b]))) for a, b in spans(text)]
        score, cover, passage = max(((*_match(stick, p.terms), p) for p in passages), key=lambda m: m[0])
        # They have no neighbours to gain from; Honcho's own order stands in for that.
        score *= (1 + _FROM_BEFORE[0] / (1 + position)) * _boost(stick, entry)
        if not stick.query.terms and timeliness(stick.query, entry.time) == _PERIOD:
            hits.append(Hit(passage, 1.0))
        elif cover:
            hits.append(Hit(passage, score / stick.norm, cover / stick.norm))
    return hits


def relevant(stick: Yardstick, local: Sequence[Hit], remote: Sequence[Hit]) -> list[Hit]:
    """What is worth the model's attention unasked: nothing, unless something clears the floor."""
    if not any(_clears(stick.query, hit) for hit in local):
        local = ()
    hits = sorted([*local, *(hit for hit in remote if _clears(stick.query, hit))], key=_order)
    return [hit for hit in hits if hit.score >= _TAIL * hits[0].score]


def results(stick: Yardstick, local: Sequence[Hit], remote: Sequence[Hit]) -> list[Hit]:
    """What an explicit search lists."""
    return sorted(
        (
            hit
            for hit in (*local, *remote)
            if not stick.query.terms or hit.cover >= _LENIENT_FLOOR or hit.closeness >= _PERSONAL_CLOSE
        ),
        key=_order,
    )


def _clears(query: Query, hit: Hit) -> bool:
    if not query.terms:
        return True
    if query.speakers:
        return hit.cover >= _SPEAKER_FLOOR or hit.closeness >= _SPEAKER_CLOSE
    if query.personal:
        return hit.cover >= _PERSONAL_FLOOR or hit.closeness >= _PERSONAL_CLOSE
    return hit.cover >= _FLOOR or hit.closeness >= _CLOSE


def _match(stick: Yardstick, held: str) -> tuple[float, float]:
    """A BM25 score, and the plain weight of the query's own terms that are there."""
    found = held.split()
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(found) / _USUAL_LENGTH)
    score = cover = 0.0
    for term in sorted(stick.weights.keys() & found):
        count, weight = found.count(term), stick.weights[term]
        score += weight * count * (1 + _SATURATION) / (count + damping)
        if term in stick.query.terms:
            cover += weight
    return score, cover


def _lent(best: Mapping[int, Hit], pool: Pool) -> dict[int, float]:
    """What each entry gains from the hits next to it: an answer seldom repeats its question's words."""
    rows = {passage.id: passage.row for passage in pool.passages}
    lent: dict[int, float] = defaultdict(float)
    for row, (before, after) in pool.around.items():
        hit = best[row]
        forward = list(_FROM_BEFORE)
        if "?" in hit.passage.entry.text[hit.passage.start : hit.passage.stop]:
            forward[0] += _ANSWER
        for passage, share in (*zip(before, _FROM_AFTER, strict=False), *zip(after, forward, strict=False)):
            if passage in rows:
                gain, before_ = share * hit.score, lent[rows[passage]]
                lent[rows[passage]] = (gain**_P + before_**_P) ** (1 / _P)
    return lent


def _boost(stick: Yardstick, entry: Entry) -> float:
    age = max(0.0, stick.now - entry.time)
    return (
        standing(stick.query, stick.project, entry.scope.project, entry.kind, entry.name)
        * timeliness(stick.query, entry.time)
        * (1 + _RECENT / (1 + age / _RECENT_SPAN))
    )


def _by_date(stick: Yardstick, passages: Sequence[Passage]) -> list[Hit]:
    """For a date alone: each chat's opening first, then each chat's second entry, and so on."""
    turns: dict[str, int] = defaultdict(int)
    hits = []
    for passage in sorted(passages, key=lambda p: (p.entry.time, p.id)):
        entry = passage.entry
        turns[entry.scope.chat] += 1
        factor = standing(stick.query, stick.project, entry.scope.project, entry.kind, entry.name)
        hits.append(Hit(passage, factor * (1 + 1 / turns[entry.scope.chat])))
    return sorted(hits, key=_order)


def _order(hit: Hit) -> tuple[float, float, int]:
    return -hit.score, -hit.passage.entry.time, -hit.passage.id
