"""Finds, with no model, what the user has said of their likes, needs and wishes on a request's topic."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

from ..base import cues
from ..base.model import MESSAGE, OUTDATED_BY, PLAYED, Entry
from ..notes import wordings
from ..store import stemming
from ..store.search import Search
from ..store.terms import terms
from .message_ranking import Hit, Weights
from .query import OF_SELF, OWN, SEEKING, WEAK

_MOST_READ = 200
_MOST_SHOWN = 8
# These were tuned on PrefEval and BEAM. A longer request is a brief, and no search for a suggestion.
_MOST_TERMS = 16
# Off its topic, a statement needs this cover. Each word of the topic counts as this much.
_COVER, _TOPIC = 0.25, 0.1


def find(
    search: Search, weights: Weights, hits: Sequence[Hit], in_prompt: Callable[[Entry], bool]
) -> list[Hit]:
    """Return the best first. A message that is written up has its notes, whose cues do this better."""
    query, asked = weights.query, weights.query.telling
    if not query.asks & {OWN, SEEKING} or query.speakers or len(asked) > _MOST_TERMS:
        return []
    topics = _topics(stemming.name()) if SEEKING in query.asks else []
    near = set().union(*(topic for topic in topics if not topic.isdisjoint(asked)))
    # What the best hits speak of is the request's topic too.
    counts = Counter(
        term
        for hit in hits[:_MOST_SHOWN]
        if hit.cover >= 2 * _COVER
        for term in set(hit.passage.terms.split()) - WEAK
    )
    related = {term for term, count in counts.most_common(2 * _MOST_TERMS) if count > 1} - asked
    found = []
    for passage in search.passages(
        search.typed(search.holding_any(asked | near | related, 10 * _MOST_READ), _MOST_READ, unread=True)
    ):
        entry, held = passage.entry, set(passage.terms.split())
        cover = weights.cover(held) * (not held.isdisjoint(asked))
        if is_firm := cues.has("wishes", passage.text):
            cover = 2 * cover + _COVER * math.sqrt(len(held & related))
        is_wish = (held & near or cover >= _COVER) and (is_firm or cues.has("likes", passage.text))
        # What was said in a role is labelled so, but never answers who the user is.
        is_wish = is_wish and not (OF_SELF in query.asks and PLAYED in entry.data)
        if is_wish and _is_own(entry, search.view.scope.project) and not in_prompt(entry):
            found.append(Hit(passage, (cover + _TOPIC * len(held & near)) / len(held) ** 0.3))
    return sorted(found, key=lambda hit: -hit.score)[:_MOST_SHOWN]


def _is_own(entry: Entry, project: str) -> bool:
    """Return whether it is a short message in the user's own voice, which still holds here."""
    is_short = (entry.kind, entry.name) == (MESSAGE, "") and len(entry.text) <= wordings.LONGEST
    holds = OUTDATED_BY not in entry.data and entry.scope.project in ("", project)
    return is_short and holds and any(wordings.own_sentences(entry.text))


@cache
def _topics(stemmer: str) -> list[set[str]]:
    return [set(terms(words)) - WEAK for words in cues.lists("topics").values()]
