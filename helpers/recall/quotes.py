"""Chooses, from the ranked messages, the quotations that would change the answer."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice, takewhile
from typing import NamedTuple

from ..base import cues
from ..base.model import CHAT_NOTE, LESSON, MESSAGE, OUTDATED_BY, PLAYED, USER, Entry
from ..entries import chatter
from ..notes import notes, wordings
from ..notes.note import Note
from ..store import note_search, stemming, written
from ..store.search import Passage
from ..store.terms import WHOLE, every_word, terms
from .message_ranking import Hit, Ranker, is_answer
from .query import OF_SELF, OWN, PERSONAL, QUESTION, SAID, SEEKING, WEAK, Query, telling_terms


class Floor(NamedTuple):
    """The least cover or closeness of a hit, its least share of the best score, and the most hits shown."""

    cover: float
    closeness: float
    tail: float
    most: int

    def admits(self, hit: Hit) -> bool:
        return hit.cover >= self.cover or hit.closeness >= self.closeness


# These were tuned on BEAM, LoCoMo and prompts that should recall nothing.
_REQUEST = Floor(0.78, 0.52, 0.35, 6)
_PERSONAL = Floor(0.25, 0.3, 0.1, 100)
EXPLICIT = Floor(0.1, 0.3, 0, 0)
# A written-up message needs this cover, and more than the best notes have.
_WRITTEN_UP = 0.8
_MOST_ANSWERS, _UNASKED_ANSWER = 2, 1.25
# A later statement is on the same matter if it has this share of what the earlier one matched.
_SAME_MATTER = 0.45
# The rest are for likings, and were tuned on PrefEval and BEAM. A longer request seeks no suggestion.
_MOST_READ, _MOST_SHOWN, _MOST_TERMS = 100, 8, 16
# Off its topic, a statement needs this cover. Each word of the topic counts as this much.
_COVER, _TOPIC = 0.25, 0.1


def floor_of(query: Query) -> Floor:
    if PERSONAL in query.asks or SAID in query.asks:
        return _PERSONAL
    # A long prompt shares a few words with nearly anything.
    return _REQUEST._replace(cover=_REQUEST.cover * max(1, 0.8 + 0.04 * len(query.terms)))


class QuoteChooser:
    """Chooses one turn's quotations. It looks into a hit only when that is next in line."""

    def __init__(self, ranker: Ranker, hits: Sequence[Hit], companion: str) -> None:
        self._ranker, self._search, self._companion = ranker, ranker.search, companion
        self._weights, self._query = ranker.weights, ranker.weights.query
        self._hits, self._project = _chat_notes_first(hits), ranker.search.view.scope.project
        # The user's own words, the latest first.
        said = (
            hit for hit in hits if (hit.entry.role, hit.entry.kind, hit.entry.name) == (USER, MESSAGE, "")
        )
        self._said = sorted(said, key=lambda hit: -hit.entry.time)
        self._notes_of = cache(lambda *keys: note_search.made_from(self._search.db, self._search.view, keys))
        self._has_history = note_search.has_history(self._search.db, self._search.view)
        self._keys = {hit.entry.key for hit in hits}
        self._noted = cache(lambda *keys: written.noted(self._search.db, keys or self._keys))

    def groups(self, noted: float) -> Iterator[tuple[Hit, ...]]:
        """Yield the best first. `noted` is the cover of the best notes, and infinite if a list answers."""
        query, floor = self._query, floor_of(self._query)
        # Between people, what is asked is spread over turns that lack its words.
        is_spread = query.speakers and any(map(floor.admits, self._hits))
        hits = (
            hit for hit in self._hits if (is_spread or self._clears(hit, floor)) and self._adds(hit, noted)
        )
        return islice(self._distinct(self._with_follow_ups(hits, floor)), floor.most)

    def later_word(self, entry: Entry, held: set[str] | None = None) -> Hit | None:
        """Return the user's latest statement on the same matter, if no write-up has weighed it yet."""
        if not (later := list(takewhile(lambda hit: hit.entry.time > entry.time, self._said))):
            return None
        own = telling_terms(f"{entry.text} {entry.cues}") if held is None else held - WEAK
        needed = _SAME_MATTER * self._weights.cover(own)
        for hit in later:
            if (
                hit.cover > needed
                and self._weights.cover(own & hit.terms) > needed
                and hit.terms - own - WEAK
                and hit.entry.key not in entry.sources
                and not (self.is_written_up(hit.entry) or chatter.is_question(hit.entry.text))
                and self._is_wanted(hit)
            ):
                return hit
        return None

    def likings(self, hits: Sequence[Hit]) -> list[Hit]:
        """Return what the user has said of their likes on the topic, and no write-up has read."""
        search, weights, query, asked = self._search, self._weights, self._query, self._query.telling
        if not query.asks & {OWN, SEEKING} or query.speakers or len(asked) > _MOST_TERMS:
            return []
        topics = _topics(stemming.name()) if SEEKING in query.asks else []
        near = set().union(*(topic for topic in topics if not topic.isdisjoint(asked)))
        # What the best hits speak of is the request's topic too.
        counts = Counter(
            term for hit in hits[:_MOST_SHOWN] if hit.cover >= 2 * _COVER for term in hit.terms - WEAK
        )
        related = {term for term, count in counts.most_common(2 * _MOST_TERMS) if count > 1} - asked
        found, wishes = [], search.wishes(asked | near | related, 10 * _MOST_READ)
        for passage in search.passages(search.typed(wishes, _MOST_READ, unread=True)):
            entry, held = passage.entry, set(passage.terms.split())
            cover = weights.cover(held) * (not held.isdisjoint(asked))
            if cues.has("wishes", passage.text):
                cover = 2 * cover + _COVER * math.sqrt(len(held & related))
            # What was said in a role is labelled so, but never answers who the user is.
            if not (held & near or cover >= _COVER) or (OF_SELF in query.asks and PLAYED in entry.data):
                continue
            holds = (
                not entry.name
                and OUTDATED_BY not in entry.data
                and entry.scope.project in ("", self._project)
            )
            if holds and (own := _own_words(passage)) and not self._ranker.in_prompt(entry):
                found.append(Hit(own, held, (cover + _TOPIC * len(held & near)) / len(held) ** 0.3))
        return sorted(found, key=lambda hit: -hit.score)[:_MOST_SHOWN]

    def is_written_up(self, entry: Entry) -> bool:
        key = entry.key
        return entry.kind == CHAT_NOTE or key in (self._noted() if key in self._keys else self._noted(key))

    def label(self, hit: Hit, beside_notes: bool) -> str:
        """Return the phrase that says how an entry stands to the notes, or nothing if it needs none."""
        entry = hit.entry
        if entry.kind == CHAT_NOTE:
            return "recall.outdated_chat" if outdated(self._notes_of(*entry.sources)) else "recall.chat"
        if self._is_outdated(hit):
            return "recall.outdated"
        is_theirs = (entry.kind, entry.role) == (MESSAGE, USER) and PLAYED not in entry.data
        return "recall.unread" if beside_notes and is_theirs and not self.is_written_up(entry) else ""

    def _is_outdated(self, hit: Hit) -> bool:
        if not self._has_history:
            return False
        # An answer repeats what it has just been told.
        told = self._search.beside(hit.passage, -1) if hit.passage.id > 0 and is_answer(hit.entry) else ()
        return any(outdated(self._notes_of(each.entry.key)) for each in (hit.passage, *told))

    def _clears(self, hit: Hit, floor: Floor) -> bool:
        telling, owned = self._query.telling, self._query.owned
        if owned and hit.entry.role == USER and owned & hit.terms:
            described = cues.pattern("describing").findall(hit.passage.text)
            if not owned.isdisjoint(terms(" ".join(described))):
                return True
        # A long answer touches on many things that nobody has asked about.
        if is_answer(hit.entry) and OWN not in self._query.asks:
            floor = floor._replace(cover=floor.cover * _UNASKED_ANSWER)
        return floor.admits(hit) and bool(
            hit.closeness >= floor.closeness or not telling or hit.terms & {*telling, *self._query.hints}
        )

    def _adds(self, hit: Hit, noted: float) -> bool:
        """Return whether the hit may say more than the notes. A write-up has left out pastes and one-offs."""
        entry, asks = hit.entry, self._query.asks
        if (SAID in asks and noted < math.inf) or not self.is_written_up(entry):
            return True
        if entry.kind == CHAT_NOTE:
            return hit.cover > max(_WRITTEN_UP, noted)
        is_pasted = entry.role == USER and ("\n" in entry.text or PLAYED in entry.data)
        is_sought = QUESTION in asks or any(
            term.startswith(WHOLE) for term in hit.terms & self._query.telling
        )
        return is_sought and not is_pasted and hit.cover > max(_WRITTEN_UP, noted)

    def _with_follow_ups(self, hits: Iterable[Hit], floor: Floor) -> Iterator[tuple[Hit, ...]]:
        """Yield the hits' groups. The best comes with the user's later word, and with its answer."""
        best = 0.0
        for hit in hits:
            if hit.score < floor.tail * best:
                return
            if not (self._is_wanted(hit) and (group := self._group(hit))):
                continue
            is_best, best = not (best or hit.entry.name), best or hit.score
            later = self.later_word(hit.entry, hit.terms) if is_best and not self._query.periods else None
            yield (*group, later) if later else group
            if is_best and group == (hit,) and (reply := self._reply(hit)) and reply.terms - hit.terms - WEAK:
                yield (reply,)

    def _is_wanted(self, hit: Hit) -> bool:
        entry, asks = hit.entry, self._query.asks
        if not all(notes.applies(n, self._project, self._companion) for _, n, _ in self._notes_of(entry.key)):
            return False
        if SAID not in asks if self._is_outdated(hit) else OUTDATED_BY in entry.data:
            return False
        if entry.kind != MESSAGE:
            return entry.kind != LESSON or entry.scope.project in ("", self._project)
        if is_answer(entry):
            return OF_SELF not in asks and not chatter.tells_nothing(entry.text)
        is_theirs = OF_SELF not in asks or (
            PLAYED not in entry.data and any(wordings.own_sentences(entry.text))
        )
        return is_theirs and not chatter.is_small_talk(hit.passage.text)

    def _group(self, hit: Hit) -> tuple[Hit, ...]:
        """Return what the hit has to tell, with the user's correction of it."""
        entry, query = hit.entry, self._query
        if entry.kind != MESSAGE:
            return (hit,)
        if chatter.is_question(entry.text):
            # Alone it tells nothing, but a short answer cannot be read without it.
            reply = None if entry.name else self._reply(hit)
            return () if not reply else (reply,) if reply.cover >= hit.cover / 2 else (hit, reply)
        # That the same was ordered before does not help to do it now.
        asked = set() if QUESTION in query.asks else set(every_word(" ".join(query.words)))
        if QUESTION not in query.asks and asked.issuperset(every_word(hit.passage.text)):
            return ()
        after = () if entry.name else self._search.beside(hit.passage, 2)
        theirs = (
            each for each in after if each.entry.role == USER and cues.opens("correction", each.entry.text)
        )
        for later in map(self._ranker.scored, theirs):
            if len(later.terms) > 1 and not self._ranker.in_prompt(later.entry):
                return (hit, *(self._group(later) or (later,)))
        return (hit,)

    def _distinct(self, groups: Iterable[tuple[Hit, ...]]) -> Iterator[tuple[Hit, ...]]:
        """Yield the groups, with few answers among them, and none that only repeats what is shown."""
        asked, shown, answers = WEAK.union(self._query.terms), set[str](), 0
        for group in groups:
            held = set().union(*(hit.terms for hit in group)) - asked
            is_repeat = answers >= _MOST_ANSWERS or len(held - shown) < len(held) / 3
            if not (is_repeat and all(is_answer(hit.entry) for hit in group)):
                shown |= held
                answers += any(is_answer(hit.entry) for hit in group)
                yield group

    def _reply(self, hit: Hit) -> Hit | None:
        after = (
            each for each in self._search.beside(hit.passage, 2) if not self._ranker.in_prompt(each.entry)
        )
        if (first := next(after, None)) is None or first.entry.role == hit.entry.role:
            return None
        reply = self._ranker.scored(first)
        return reply if self._is_wanted(reply) and not chatter.is_question(reply.entry.text) else None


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


def _chat_notes_first(hits: Sequence[Hit]) -> list[Hit]:
    """Return the hits with each chat note as good as its best message, as it tells what came of that."""
    by_key = {hit.entry.key: hit for hit in hits}

    def lifted(hit: Hit) -> Hit:
        own = [hit, *(by_key[key] for key in hit.entry.sources if key in by_key)]
        return hit._replace(score=max(each.score for each in own), cover=max(each.cover for each in own))

    chats = [lifted(hit) if hit.cover else hit for hit in hits if hit.entry.kind == CHAT_NOTE]
    return sorted([*chats, *(hit for hit in hits if hit.entry.kind != CHAT_NOTE)], key=lambda hit: -hit.score)


def outdated(made: Sequence[tuple[str, Entry, bool]]) -> set[str]:
    """Return the keys of the messages that stand behind a write-up's note that is replaced or ended."""
    gone = ((key, Note.of(entry)) for key, entry, is_archived in made if is_archived)
    # A replacement that was undone has taken over the message of the note that holds again.
    holding = {(*entry.sources[:1], entry.key) for _, entry, is_archived in made if not is_archived}
    return {
        key
        for key, note in gone
        if note.quote and (note.replaced_by or note.ended) and (key, note.replaced_by) not in holding
    }
