"""Decides what is relevant, and in what order. Everything here is pure."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..base import cues
from ..base.model import ASSISTANT, LESSON, MESSAGE, USER, Entry
from ..store.passages import spans
from ..store.search import Passage
from ..store.terms import WEAK, is_piece, terms
from .query import Query

# Weights of terms. A small store says little about how rare a word is, so it counts as larger.
_LEAST_SIZE = 100
_RARITY_POWER = 1.3
_CONTEXT_SHARE = 0.3
_FOLLOW_UP_SHARE = 1.0
_HINT_WEIGHT = 0.4
_UNKNOWN_PIECE = 0.5

# BM25's k1 and b, and the usual number of terms in a passage.
_SATURATION = 0.6
_LENGTH_EFFECT = 0.4
_USUAL_LENGTH = 20


class _Floor(NamedTuple):
    """Either is enough."""

    cover: float
    closeness: float


_GENERAL = _Floor(0.72, 0.52)
_PERSONAL = _Floor(0.35, 0.3)
_OF_SPEAKER = _Floor(0.1, 0.2)
_EXPLICIT = _Floor(0.1, 0.3)
_ASKED = _Floor(0.72, 0.45)
_SHORT_PROMPT = 5
_SHORT_TURN = 300
_LONG_PROMPT = 0.04
# The share of the best score that any other hit needs.
_TAIL = 0.12
# The share of a score that comes from meaning, where there is a vector.
_MEANING = 0.6

# Added to a score: shares of a neighbour's score, nearest first, and of the best score.
_FROM_BEFORE = (0.5, 0.3)
_FROM_QUESTION = (0.7, 0.3)
_FROM_AFTER = (0.35, 0.25)
_CHAT = 0.25
_DATED = 0.15

# Factors of a score.
_SPEAKER = 1.8
_PERIOD = 3.0
_PROJECT = 1.25
_CURATED = 1.5
_AGENTS = 0.6
_RECENT = 0.05
_BREVITY_POWER = 0.15

_RECENT_SPAN = 90 * 86400
# People also tell of a day in the days that follow it.
_AFTERWARDS = 7 * 86400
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
    #: The weight of the query's terms that it holds. Holding m of n equal terms gives m / √n.
    cover: float = 0
    #: In meaning: 0 for an unrelated text, 1 for the same.
    closeness: float = 0
    #: The phrase that opens its line, if not that of its kind.
    label: str = ""
    #: Its cover together with the short turns around it.
    joint_cover: float = 0

    @property
    def is_close(self) -> bool:
        return self.closeness >= _OF_SPEAKER.closeness


@dataclass(slots=True)
class Nearness:
    """The passages closest in meaning, among those whose ids are in `compared`."""

    closeness: dict[int, float] = field(default_factory=dict)
    compared: range = range(0)


@dataclass(frozen=True, slots=True)
class Pool:
    """The candidates. `around` has, for an entry's row, the passages before and after it, nearest first."""

    passages: Sequence[Passage] = ()
    around: Mapping[int, tuple[Sequence[int], Sequence[int]]] = field(default_factory=dict)
    nearness: Nearness = field(default_factory=Nearness)


def weigh(query: Query, counts: Mapping[str, float], size: int) -> dict[str, float]:
    """The weight of each term, given in how many of `size` passages it stands."""

    def rarity(term: str) -> float:
        count = counts.get(term, 0)
        rare = math.pow(math.log(1 + (size + _LEAST_SIZE) / (max(count, 1) + 1)), _RARITY_POWER)
        return rare * _UNKNOWN_PIECE if not count and is_piece(term) else rare

    weights = {term: weight * rarity(term) for term, weight in query.terms.items()}
    context = {term: rarity(term) for term in query.context if counts.get(term)}
    share = (_FOLLOW_UP_SHARE if query.follows else _CONTEXT_SHARE) / max(1, len(context) / 2) ** 0.5
    return (
        {term: (1 if query.seeks(term) else _HINT_WEIGHT) * rarity(term) for term in query.hints}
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
    own = _own(stick, pool)
    lent, joint = _lent(own, pool), _joint_covers(stick, own, pool)
    chats: dict[str, float] = defaultdict(float)
    for hit in own.values():
        chats[hit.passage.entry.scope.chat] += hit.score**2
    busiest = max(chats.values(), default=0) or 1.0
    best = max((hit.score for hit in own.values()), default=0) or 1.0
    hits = []
    for row, (passage, score, cover, closeness, *_) in own.items():
        score += lent[row]
        if timeliness(stick.query, passage.entry.time) > 1:
            score += _DATED * best
        if score:
            score += _CHAT * best * chats[passage.entry.scope.chat] / busiest
            hits.append(
                Hit(passage, score * _boost(stick, passage), cover, closeness, joint_cover=joint.get(row, 0))
            )
    return sorted(hits, key=_order)


def rank_remote(stick: Yardstick, remote: Sequence[Entry]) -> list[Hit]:
    """Honcho's hits on the same scale, each by its best passage."""
    hits = []
    for position, entry in enumerate(remote):
        text = entry.text[:_REMOTE_LENGTH]
        passages = [Passage(0, 0, entry, a, b, " ".join(terms(text[a:b]))) for a, b in spans(text)]
        score, cover, passage = max(((*_match(stick, p.terms), p) for p in passages), key=lambda m: m[0])
        if not stick.query.terms and timeliness(stick.query, entry.time) == _PERIOD:
            hits.append(Hit(passage, 1.0))
        elif cover:
            # They have no neighbours and no chat to gain from; Honcho's own order stands in for both.
            score *= (1 + (_CHAT + _FROM_AFTER[0]) / (1 + position)) * _boost(stick, passage)
            hits.append(Hit(passage, score / stick.norm, cover / stick.norm))
    return hits


def relevant(stick: Yardstick, local: Sequence[Hit], remote: Sequence[Hit]) -> list[Hit]:
    """What is worth the model's attention unasked: nothing, unless something clears the floor."""
    query = stick.query
    local = [hit for hit in local if _applies(hit.passage.entry, stick.project)]
    if not any(clears(query, hit) for hit in local):
        local = ()
    hits = sorted([*local, *(hit for hit in remote if clears(query, hit))], key=_order)
    return [hit for hit in hits if hit.score >= _TAIL * hits[0].score]


def results(stick: Yardstick, local: Sequence[Hit], remote: Sequence[Hit]) -> list[Hit]:
    """What an explicit search lists."""
    return sorted((hit for hit in (*local, *remote) if clears(stick.query, hit, _EXPLICIT)), key=_order)


def _applies(entry: Entry, project: str) -> bool:
    """A project's lesson is no rule for another project, until it is promoted."""
    return entry.kind != LESSON or entry.scope.project in ("", project)


def clears(query: Query, hit: Hit, floor: _Floor | None = None) -> bool:
    floor = floor or (_GENERAL if not query.personal else _OF_SPEAKER if query.speakers else _PERSONAL)
    if not query.terms or (query.looks_back and timeliness(query, hit.passage.entry.time) == _PERIOD):
        return True
    if hit.cover and hit.passage.entry.role == USER and is_about_theirs(query, hit.passage.text):
        return True
    is_typed = hit.passage.entry.role == USER and _is_short_turn(hit.passage.entry)
    if floor is _GENERAL and is_typed and query.is_question and len(query.terms) <= _SHORT_PROMPT:
        # A short question on something that they have spoken of themselves.
        floor = _ASKED
    # A long prompt shares a few words with nearly anything.
    length = 1 + _LONG_PROMPT * max(0, len(query.terms) - _SHORT_PROMPT) if floor is _GENERAL else 1
    telling = (set(query.terms) - WEAK) if floor is _PERSONAL else ()
    is_beside = telling and set(telling).isdisjoint(hit.passage.terms.split())
    is_covered = max(hit.cover, hit.joint_cover) >= floor.cover * length and not is_beside
    return is_covered or hit.closeness >= floor.closeness


def is_about_theirs(query: Query, text: str) -> bool:
    """Whether the request names "my bike", and the text says what their bike is."""
    described = cues.pattern("describes").finditer(text) if query.owned else ()
    return any(" ".join(terms(found[found.lastindex or 0])) in query.owned for found in described)


def _own(stick: Yardstick, pool: Pool) -> dict[int, Hit]:
    """Each entry's best passage by its own words and meaning, under the entry's row."""
    norm, near = stick.norm, pool.nearness
    measured = [(passage, *_match(stick, passage.terms)) for passage in pool.passages]
    by_words = max((score for _, score, _ in measured), default=0) or norm
    nearest = max([_PERSONAL.closeness, *(near.closeness.get(p.id, 0) for p in pool.passages)])
    own: dict[int, Hit] = {}
    for passage, score, cover in measured:
        closeness = near.closeness.get(passage.id, 0)
        # What has no vector yet keeps its whole score for words, and so loses nothing by it.
        if passage.id in near.compared:
            score += _MEANING * (by_words * (closeness / nearest) ** 2 - score)
        if passage.row not in own or score / norm > own[passage.row].score:
            own[passage.row] = Hit(passage, score / norm, cover / norm, closeness)
    return own


def _match(stick: Yardstick, held: str) -> tuple[float, float]:
    """A BM25 score, and the plain weight of the query's own terms that are there."""
    found = held.split()
    if stick.weights.keys().isdisjoint(found):
        return 0, 0
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(found) / _USUAL_LENGTH)
    score = cover = 0.0
    for term in sorted(stick.weights.keys() & found):
        count, weight = found.count(term), stick.weights[term]
        score += weight * count * (1 + _SATURATION) / (count + damping)
        if stick.query.seeks(term):
            cover += weight
    return score, cover


def _lent(own: Mapping[int, Hit], pool: Pool) -> dict[int, float]:
    """What each entry gains from the hits next to it: an answer seldom repeats its question's words."""
    rows = {passage.id: passage.row for passage in pool.passages}
    lent: dict[int, float] = defaultdict(float)
    for row, (before, after) in pool.around.items():
        hit = own[row]
        text = hit.passage.text
        forward = _FROM_QUESTION if "?" in text or "？" in text else _FROM_BEFORE
        for passage, share in (*zip(before, _FROM_AFTER, strict=False), *zip(after, forward, strict=False)):
            if passage in rows:
                lent[rows[passage]] = math.hypot(lent[rows[passage]], share * hit.score)
    return lent


def _joint_covers(stick: Yardstick, own: Mapping[int, Hit], pool: Pool) -> dict[int, float]:
    """A chat names its subject once, and gives the details in the next turns. A long turn names anything."""
    asked = set(stick.query.terms) - WEAK
    if len(asked) > _SHORT_PROMPT:
        return {}
    held = {p.id: asked.intersection(p.terms.split()) for p in pool.passages if _is_short_turn(p.entry)}
    covers = {}
    for row, (before, after) in pool.around.items():
        if itself := held.get(own[row].passage.id):
            together = itself.union(*(held.get(passage, ()) for passage in (*before, *after)))
            covers[row] = sum(stick.weights[term] for term in sorted(together)) / stick.norm
    return covers


def _is_short_turn(entry: Entry) -> bool:
    """Of a chat with the agent. People who talk among themselves change the subject all the time."""
    return len(entry.text) <= _SHORT_TURN and not entry.name


def _boost(stick: Yardstick, passage: Passage) -> float:
    entry = passage.entry
    # A short passage leaves more of the budget to others.
    brevity = math.pow(_USUAL_LENGTH / (_USUAL_LENGTH / 3 + passage.terms.count(" ")), _BREVITY_POWER)
    return (
        standing(stick.query, stick.project, entry.scope.project, entry.kind, entry.name)
        * timeliness(stick.query, entry.time)
        * (1 + _RECENT / (1 + max(0.0, stick.now - entry.time) / _RECENT_SPAN))
        * brevity
        * (_AGENTS if (entry.kind, entry.role, entry.name) == (MESSAGE, ASSISTANT, "") else 1)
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
