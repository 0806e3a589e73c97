"""Finds, with no model, what the user has said of their likes and needs on the topic of a request."""

from collections.abc import Callable
from functools import cache

from ..base import cues
from ..base.model import MESSAGE, OUTDATED_BY, PLAYED, Entry
from ..notes import wordings
from ..store import stemming
from ..store.search import Search
from ..store.terms import terms
from .message_ranking import Hit
from .query import WEAK, Query

_MOST_READ = 200
_MOST_SHOWN = 5


def find(search: Search, query: Query, in_prompt: Callable[[Entry], bool]) -> list[Hit]:
    """Return the best first. A message that is written up has its notes, whose cues do this better."""
    asked = query.telling
    near = set().union(*(topic for topic in _topics(stemming.name()) if not topic.isdisjoint(asked)))
    ids = search.typed(search.holding_any(asked | near, 5 * _MOST_READ), _MOST_READ, unread=True)
    hits = []
    for passage in search.passages(ids):
        entry, held = passage.entry, set(passage.terms.split())
        is_own = entry.kind == MESSAGE and not (
            entry.name or PLAYED in entry.data or OUTDATED_BY in entry.data
        )
        is_short = len(entry.text) <= wordings.LONGEST and entry.scope.project in (
            "",
            search.view.scope.project,
        )
        is_on_topic = held & near or len(held & asked) > 1
        if is_own and is_short and is_on_topic and _states_a_liking(entry.text) and not in_prompt(entry):
            hits.append(Hit(passage, 2 * len(held & asked) + len(held & near - asked)))
    return sorted(hits, key=lambda hit: -hit.score)[:_MOST_SHOWN]


def _states_a_liking(text: str) -> bool:
    return cues.has("likes", text) and any(wordings.own_sentences(text))


@cache
def _topics(stemmer: str) -> list[set[str]]:
    return [set(terms(words)) - WEAK for words in cues.lists("topics").values()]
