"""Finds the notes that bear on a request. They are searched apart, as messages would bury them."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping

from ..base.data import word
from ..base.model import MESSAGE, OUTDATED_BY, REPLACED_BY, RULE, Entry
from ..entries.statements import chatter
from ..notes import notes
from ..store import entries
from ..store.search import Passage, Search
from ..store.terms import WEAK, terms
from .note_index import NoteIndex, topics_of
from .ranking import Hit, Yardstick
from .selection import narrowed

_MOST = 5
_READ = 40
_MOST_TERMS = 12
_LONGEST_CHAIN = 20
# Each sign adds to a note's score, and it bears on the request from 1.
_COVER = 0.75
_CLOSENESS = 0.36
_TOPIC = 0.45
_TOPIC_IF_SEEKING = 1.0
_ASKED_ABOUT = 1.7
_SEEKING = 1.4
_UNASKED = 0.8
_TAIL = 0.6
SETTLING = 4.0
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
    """The best first. A note that a later one seems to replace comes only together with that.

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
    ]
    best = max((hit.cover for hit in hits), default=0)
    # A direct question is about one thing, and a note that shares a lesser word is about another.
    hits = [
        h
        for h in hits
        if h.score >= 1
        and (query.is_seeking or h.closeness >= _CLOSENESS / 2 or not 0 < h.cover < _TAIL * max(best, said))
    ]
    hits += [whole(note, SETTLING) for note in notes.settling(search.db, search.view, query.slots)]
    hits.sort(key=lambda hit: -hit.score)
    groups: dict[str, tuple[Hit, ...]] = {}
    for hit in (hit for hit in hits if hit.score >= _TAIL * min(hits[0].score, SETTLING)):
        latest = latest_of(search, hit.passage.entry)
        if latest is not hit.passage.entry and not in_prompt(hit.passage.entry):
            groups[latest.key] = (whole(latest, hit.score), hit._replace(is_earlier=True))
        elif not in_prompt(latest):
            groups.setdefault(latest.key, (hit if latest is hit.passage.entry else whole(latest, hit.score),))
    return [(*group, *_changed_since(search, group[0], in_prompt)) for group in list(groups.values())[:_MOST]]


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


def latest_of(search: Search, note: Entry) -> Entry:
    for _ in range(_LONGEST_CHAIN):
        later = entries.select(search.db, search.view, "e.key = :key", key=word(note, REPLACED_BY))
        if REPLACED_BY not in note.data or (following := next(later, None)) is None:
            break
        note = following
    return note
