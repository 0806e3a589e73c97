"""Ranks the notes for a request: by their subjects' names, their cues, their words and their meaning."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..notes.note import AMOUNT
from ..store.terms import terms
from .message_ranking import Weights
from .note_index import Card, NoteIndex
from .query import GENERAL, OWN, PERSONAL, SEEKING, WEAK

# A rare cue that the request has adds 1 to a note's score. These were tuned on months of two users' chats.
# A word of the note's own text, and another form of a word, add this share of that.
_OWN_WORD = 0.8
_OTHER_FORM = 0.6
# Each note of a subject or a day that the request names gets this. On a longer page or period it gets less.
_NAMED = 1.0
_SHORT_PAGE = 6
# Meaning counts for so many notes, from this closeness on. That much more of it is worth a rare cue.
_CLOSEST = 10
_CLOSE = 0.15
_CLOSER = 0.22
# So many notes, with this share of the best score, lend of theirs to like notes and to their own page.
_LENDERS = 5
_LENDS = 0.7
_ALIKE = 1.8
_SAME_PAGE = 0.7
_MOST_LENT = 2.0
# The best note needs this score: for a request, for one on the user's affairs, and for a general question.
_FLOOR = 0.5
_FLOOR_IF_OWN = 0.35
_FLOOR_IF_GENERAL = 0.75
# Any other note needs half of that, and this share of the best.
_TAIL = 0.3
# Each further note of a page counts this much of the one before, so that a long page leaves room for others.
_FURTHER = 0.93
# A request with more terms shares one with some note by chance.
_USUAL_TERMS = 8
# A note without cues needs this cover, unless the request is personal or seeks a suggestion.
_COVER = 0.72


class Match(NamedTuple):
    card: Card
    score: float
    #: The request names its subject.
    is_named: bool


def rank(index: NoteIndex, weights: Weights, closeness: Mapping[int, float], least: float = 0) -> list[Match]:
    """Return the notes that bear on the query, the best first.

    With `least`, each needs that score, and half of it by itself.
    """
    query, scores = weights.query, _by_words(index, weights)
    # A model finds all texts alike in a language that it does not know, so only the closest few stand out.
    closest = heapq.nlargest(_CLOSEST, closeness.values())
    usual = max(_CLOSE, closest[-1] if len(closest) == _CLOSEST else 0)
    for card in index.cards if closeness else ():
        if (lead := closeness.get(card.passage, 0) - usual) > 0:
            scores[card] += min(1, lead / _CLOSER)
    named = index.named([*query.terms, *query.context])
    for subject, share in named.items():
        bonus = _NAMED * share * min(1, math.sqrt(_SHORT_PAGE / len(index.by_subject[subject])))
        for card in index.by_subject[subject]:
            scores[card] += bonus * (card.note.type != AMOUNT)
        # The notes of other subjects that speak of this one get half as much.
        if share == 1 and (name := set(terms(subject)) - query.terms.keys()):
            for card in index.by_term.get(min(name), ()):
                scores[card] += _NAMED / 2 * (card.subject != subject and name <= card.own)
    for period in query.meant_periods:
        bonus = _NAMED / math.sqrt(1 + (period.last - period.first).days / _SHORT_PAGE)
        first, last = str(period.first), str(period.last)
        for card in (card for card in index.cards if card.note.on and card.note.type != AMOUNT):
            if card.note.on <= last and (card.note.until or card.note.on) >= first:
                scores[card] += bonus
    is_general = GENERAL in query.asks and SEEKING not in query.asks
    floor = _FLOOR_IF_OWN if OWN in query.asks else _FLOOR_IF_GENERAL if is_general else _FLOOR
    lenders = heapq.nlargest(_LENDERS, scores, key=lambda card: (scores[card], card.passage))
    if not lenders or (best := scores[lenders[0]]) < floor:
        return []
    lent: dict[Card, float] = defaultdict(float)
    for lender in (card for card in lenders if card.cues and scores[card] >= _LENDS * min(best, _MOST_LENT)):
        page = index.by_subject[lender.subject] if lender.subject else ()
        shares = defaultdict(
            float, {card: _ALIKE * likeness for card, likeness in index.alike(lender).items()}
        )
        for card in page:
            shares[card] += _SAME_PAGE / math.sqrt(len(page))
        for card, share in shares.items():
            lent[card] = math.hypot(
                lent[card], min(share, 1) * min(scores[lender], _MOST_LENT) * (card is not lender)
            )
    for card, gain in lent.items():
        scores[card] += gain * (card.note.type != AMOUNT and (not least or scores[card] >= least / 2))
    least = max(least, floor / 2, _TAIL * best)
    matches = (
        Match(card, score, named.get(card.subject) == 1) for card, score in scores.items() if score >= least
    )
    return _across_pages(sorted(matches, key=lambda match: (-match.score, -match.card.passage)), least)


def _across_pages(matches: Sequence[Match], least: float) -> list[Match]:
    """Return the matches in the order of what each adds to the better ones of its page."""
    taken: Counter[object] = Counter()
    worth = {}
    for match in matches:
        page = match.card.subject or match.card
        worth[match] = match.score * _FURTHER ** taken[page]
        taken[page] += 1
    kept = (match for match in matches if worth[match] >= least or match.is_named)
    return sorted(kept, key=lambda match: -worth[match])


def _by_words(index: NoteIndex, weights: Weights) -> dict[Card, float]:
    query, scores = weights.query, defaultdict[Card, float](float)
    asked, length = {**query.hints, **query.terms}, math.sqrt(max(1, len(query.terms) / _USUAL_TERMS))
    for term in sorted(asked.keys() - index.general_terms):
        # A cue was chosen for such a request. A word of the text says less, the commoner it is in chats.
        of_cue, of_text = math.sqrt(asked[term]), _OWN_WORD * weights.of[term] / weights.rarest
        gains: dict[Card, float] = {}
        for form in (term, *(index.forms(term) if term not in WEAK else ())):
            worth = index.rarity(form) * (1 if form == term else _OTHER_FORM) / length
            for card in index.by_term.get(form, ()):
                gains[card] = max(gains.get(card, 0), worth * (of_cue if form in card.cues else of_text))
        for card, gain in gains.items():
            scores[card] += gain
    for card in [card for card in scores if not card.cues]:
        is_wanted = query.asks & {PERSONAL, SEEKING} and weights.cover(card.own - WEAK) >= _COVER / 3
        scores[card] = (
            max(_FLOOR_IF_GENERAL, scores[card]) if is_wanted or weights.cover(card.own) >= _COVER else 0
        )
    return scores
