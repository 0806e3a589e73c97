"""Finds, with no model, what the user has said of their likes, needs and wishes on a request's topic."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache

from ..base import cues
from ..base.model import OUTDATED_BY, PLAYED
from ..notes import wordings
from ..store import stemming
from ..store.search import Passage
from ..store.terms import terms
from .message_ranking import Hit, Ranker
from .query import OF_SELF, OWN, SEEKING, WEAK

_MOST_READ = 100
_MOST_SHOWN = 8
# These were tuned on PrefEval and BEAM. A longer request is a brief, and no search for a suggestion.
_MOST_TERMS = 16
# Off its topic, a statement needs this cover. Each word of the topic counts as this much.
_COVER, _TOPIC = 0.25, 0.1


def find(ranker: Ranker, hits: Sequence[Hit]) -> list[Hit]:
    """Return the best first. A message that is written up has its notes, whose cues do this better."""
    search, weights = ranker.search, ranker.weights
    query, asked = weights.query, weights.query.telling
    if not query.asks & {OWN, SEEKING} or query.speakers or len(asked) > _MOST_TERMS:
        return []
    topics = _topics(stemming.name()) if SEEKING in query.asks else []
    near = set().union(*(topic for topic in topics if not topic.isdisjoint(asked)))
    # What the best hits speak of is the request's topic too.
    counts = Counter(
        term for hit in hits[:_MOST_SHOWN] if hit.cover >= 2 * _COVER for term in hit.terms - WEAK
    )
    related = {term for term, count in counts.most_common(2 * _MOST_TERMS) if count > 1} - asked
    found, project = [], search.view.scope.project
    for passage in search.passages(
        search.typed(search.wishes(asked | near | related, 10 * _MOST_READ), _MOST_READ, unread=True)
    ):
        entry, held = passage.entry, set(passage.terms.split())
        cover = weights.cover(held) * (not held.isdisjoint(asked))
        if cues.has("wishes", passage.text):
            cover = 2 * cover + _COVER * math.sqrt(len(held & related))
        # What was said in a role is labelled so, but never answers who the user is.
        if not (held & near or cover >= _COVER) or (OF_SELF in query.asks and PLAYED in entry.data):
            continue
        holds = not entry.name and OUTDATED_BY not in entry.data and entry.scope.project in ("", project)
        if holds and (own := _own_words(passage)) and not ranker.in_prompt(entry):
            found.append(Hit(own, held, (cover + _TOPIC * len(held & near)) / len(held) ** 0.3))
    return sorted(found, key=lambda hit: -hit.score)[:_MOST_SHOWN]


def _own_words(passage: Passage) -> Passage | None:
    """Return a short message in the user's own voice, or of a longer paragraph its outright wish."""
    text = passage.entry.text
    if len(text) <= wordings.LONGEST:
        return passage if any(wordings.own_sentences(text)) else None
    for sentence in wordings.own_sentences(text) if "\n" not in text and passage.text == text else ():
        if cues.has("wishes", sentence) and (at := text.find(sentence)) >= 0:
            return passage._replace(start=at, stop=at + len(sentence))
    return None


@cache
def _topics(stemmer: str) -> list[set[str]]:
    return [set(terms(words)) - WEAK for words in cues.lists("topics").values()]
