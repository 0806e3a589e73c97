"""Finds the notes that bear on a request. They are searched apart, as messages would bury them."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping

from ..base import cues
from ..base.model import MESSAGE, OUTDATED_BY, PLAYED, RULE, Entry
from ..entries import chatter
from ..notes import days, notes, review, wordings
from ..store.search import Passage, Search
from ..store.terms import WEAK, terms
from .note_index import NoteIndex, terms_of, topics_of
from .ranking import Hit, Yardstick
from .selection import narrowed

_MOST = 5
_MOST_QUOTED = 3
_SCANNED = 200
_READ = 40
_MOST_TERMS = 12
# Each sign adds to a note's score, and it bears on the request from 1.
_COVER = 0.75
_CLOSENESS = 0.36
_TOPIC = 0.45
_TOPIC_IF_SEEKING = 1.0
_ASKED_ABOUT = 1.7
_SEEKING = 1.4
_UNASKED = 0.8
_TAIL = 0.6
# No better hit raises the score that the others need.
_FULL_SCORE = 4.0
#: These shape an answer although nobody asked about them.
_SHAPING = (RULE, "preference", "identity")


def find(
    search: Search,
    index: NoteIndex,
    stick: Yardstick,
    closeness: Mapping[int, float],
    in_prompt: Callable[[Entry], bool],
    companion: str,
    said: float,
) -> list[tuple[Hit, ...]]:
    """Return the best first. A note and a correction that waits beside it come only together.

    `said` is the best cover that a message has.
    """
    query = stick.query
    topics = topics_of(query.terms) if len(query.terms) <= _MOST_TERMS or query.is_seeking else ()
    on_topic = {passage for topic in topics for passage in index.by_topic.get(topic, ())}
    covers: dict[int, float] = defaultdict(float)
    for term in sorted(stick.weights.keys() - WEAK):
        share = stick.weights[term] / stick.norm
        for passage in index.by_term.get(term, ()):
            covers[passage] += share

    def score(passage: int, *, shapes: bool = True) -> float:
        own = math.pow(covers[passage] / _COVER, 1.5) + (max(0, closeness.get(passage, 0)) / _CLOSENESS) ** 2
        if query.personal:
            own *= _ASKED_ABOUT
        elif shapes:
            own *= _SEEKING if query.is_seeking else 1
        else:
            own *= _UNASKED
        return own + (shapes and passage in on_topic) * (_TOPIC_IF_SEEKING if query.is_seeking else _TOPIC)

    scores = {passage: score(passage) for passage in {*covers, *on_topic, *closeness}}
    hopeful = sorted((p for p in scores if scores[p] >= 1), key=lambda p: (-scores[p], -p))
    hits = [
        Hit(p, score(p.id, shapes=notes.type_of(p.entry) in _SHAPING), covers[p.id], closeness.get(p.id, 0))
        for p in search.passages(hopeful[:_READ])
        if notes.applies(p.entry, stick.project, companion)
        and not (notes.is_rule(p.entry) and days.is_over(p.entry, stick.now))
    ]
    best = max((hit.cover for hit in hits), default=0)
    # A direct question is about one thing, and a note that shares a lesser word is about another.
    hits = [
        h
        for h in hits
        if h.score >= 1
        and (query.is_seeking or h.closeness >= _CLOSENESS / 2 or not 0 < h.cover < _TAIL * max(best, said))
    ]
    hits.sort(key=lambda hit: (notes.is_agents(hit.passage.entry), -hit.score))
    good = (hit for hit in hits if hit.score >= _TAIL * min(hits[0].score, _FULL_SCORE))
    chosen = [hit for hit in good if not in_prompt(hit.passage.entry)][:_MOST]
    waiting = review.waiting(search.db, search.view) if chosen else []
    groups = [
        (
            hit,
            *(whole(other, hit.score) for other in review.beside(waiting, hit.passage.entry)),
            *_changed_since(search, hit, in_prompt),
        )
        for hit in chosen
    ]
    quoted = _quotations(search, stick, in_prompt) if query.is_seeking else []
    return [*groups, *((hit,) for hit in quoted)]


def _quotations(search: Search, stick: Yardstick, in_prompt: Callable[[Entry], bool]) -> list[Hit]:
    """Return what the person has said of their own likes and needs, on a topic of the request."""
    asked = set(stick.query.terms) - WEAK
    near = terms_of(topics_of(asked)) | asked
    messages = Search(search.db, search.view, search.session, (MESSAGE,))
    ids = {each for term in near for each in messages.holding([term], _SCANNED)}
    hits = []
    for passage in messages.passages(messages.typed(sorted(ids, reverse=True), _SCANNED)):
        entry, held = passage.entry, set(passage.terms.split())
        is_own = not (entry.name or PLAYED in entry.data or OUTDATED_BY in entry.data)
        is_here = entry.scope.project in ("", stick.project)
        if (
            is_own
            and is_here
            and len(entry.text) <= wordings.LONGEST
            and cues.has("of_own_likes", entry.text)
        ):
            score = 2 * len(held & asked) + len(held & (near - asked))
            is_on_topic = len(held & asked) > 1 or topics_of(held) & topics_of(asked)
            if is_on_topic and any(wordings.own_sentences(entry.text)) and not in_prompt(entry):
                hits.append(Hit(passage, score))
    return sorted(hits, key=lambda hit: -hit.score)[:_MOST_QUOTED]


def whole(entry: Entry, score: float = 1, label: str = "") -> Hit:
    """An entry that stands in the block for another reason than its words."""
    return Hit(Passage(-1, 0, entry, 0, len(entry.text), " ".join(terms(entry.text))), score, label=label)


def _changed_since(search: Search, hit: Hit, in_prompt: Callable[[Entry], bool]) -> list[Hit]:
    """The person may have taken a statement back in words that made no note."""
    note = hit.passage.entry
    telling = sorted(set(hit.passage.terms.split()) - WEAK)[:_MOST_TERMS]
    messages = Search(search.db, search.view, kinds=(MESSAGE,))
    ids = Counter(each for term in telling for each in messages.typed(messages.holding([term], 200), 10))
    needed = min(len(telling), max(2, len(telling) / 2))
    later = [
        passage
        for passage in messages.passages([each for each, count in ids.items() if count >= needed])
        if passage.entry.time > note.time and not passage.entry.name and OUTDATED_BY not in passage.entry.data
        if any(
            len(set(terms(said)).intersection(telling)) >= needed for said in chatter.changes(passage.text)
        )
    ]
    latest = max(later, key=lambda passage: passage.entry.time, default=None)
    return (
        [narrowed(dict.fromkeys(telling, 1), Hit(latest, hit.score, 1))]
        if latest and not in_prompt(latest.entry)
        else []
    )
