"""Chooses, from the ranked messages, those that would change the answer. Everything here is pure."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from ..base import cues
from ..base.model import ASSISTANT, MESSAGE, OUTDATED_BY, PLAYED, RULE, USER, Entry
from ..base.text import sentences
from ..entries import chatter
from ..notes import wordings
from ..store.terms import WEAK, terms
from . import ranking
from .query import Query
from .ranking import Hit, Yardstick

# How many lines a request gets, and the share of the best score that each needs; and the same for a question.
_FOR_A_REQUEST = (3, 0.6)
_FOR_A_QUESTION = (6, 0.35)
_ABOUT_THEMSELVES = (14, 0.3)
_WITH_REPLIES = 2
_AGENTS = 0.8
_LONGEST_PASSAGE = 320
_LONGEST_REPLY = 6
_SHORTEST_ORDER = 12
# An answer is a repeat if less than this share of its words is new to the block.
_NOVELTY = 0.34
_MOST_ECHOES = 2


@dataclass(frozen=True, slots=True)
class Threads:
    """How the ranked messages hang together, by their rows."""

    #: The message that comes next in the chat.
    replies: Mapping[int, Hit] = field(default_factory=dict)
    #: The person's later words that put it right.
    corrections: Mapping[int, Hit] = field(default_factory=dict)
    #: The agent's report, a turn or two later, that it was dealt with.
    outcomes: Mapping[int, Hit] = field(default_factory=dict)


def choose(
    stick: Yardstick, local: Sequence[Hit], remote: Sequence[Hit], threads: Threads
) -> list[tuple[Hit, ...]]:
    """The best first. The hits of one group stand in the block together, or not at all."""
    query = stick.query
    hits = ranking.relevant(
        stick, [hit for hit in local if OUTDATED_BY not in hit.passage.entry.data], remote
    )
    if query.speakers or not query.terms or (query.looks_back and query.periods):
        # Between people, and about a period, what is asked is spread over many turns.
        groups = [group for hit in hits if (group := _told(stick, hit, threads))]
        return [_corrected(group, threads) for group in _without_repeats(stick, groups)]
    is_personal = query.personal and not query.intent
    most, tail = (
        _ABOUT_THEMSELVES if is_personal else _FOR_A_QUESTION if query.is_question else _FOR_A_REQUEST
    )
    groups = []
    for hit in (hit for hit in hits if _stands_alone(query, hit)):
        least = tail * groups[0][0].score if groups else 0
        if hit.score >= least and (group := _told(stick, hit, threads)) and group[0].score >= least:
            groups.append(group)
    groups = _with_replies(stick, _latest_first(stick, groups, local), threads)
    return [_corrected(group, threads) for group in islice(_without_repeats(stick, groups), most)]


def _stands_alone(query: Query, hit: Hit) -> bool:
    return ranking.clears(query, hit) or (query.personal and bool(hit.passage.entry.name))


def _told(stick: Yardstick, hit: Hit, threads: Threads) -> tuple[Hit, ...]:
    """What the hit has to tell, if anything."""
    entry, query = hit.passage.entry, stick.query
    if entry.kind != MESSAGE:
        return (hit,)
    if _is_rule_of_another_project(hit, stick.project) or (query.is_of_self and _is_not_theirs(entry)):
        return ()
    if chatter.is_small_talk(entry.text[:400]) or (_is_agents(entry) and chatter.tells_nothing(entry.text)):
        return ()
    if chatter.is_question(entry.text) and query.terms and not query.looks_back:
        # Alone it tells nothing, but a short answer cannot be read without it.
        if (reply := _reply(hit, threads)) is None or query.speakers:
            return ()
        is_clear = reply.cover >= hit.cover / 2 or len(reply.passage.terms.split()) > _LONGEST_REPLY
        return (
            (narrowed(stick.weights, reply._replace(score=hit.score * _AGENTS)),)
            if is_clear
            else (hit, reply)
        )
    if (
        query.terms
        and not (query.looks_back or query.speakers)
        and _is_bare_order(hit)
        and not (query.personal and any(map(str.isdigit, entry.text)))
    ):
        return ()
    return (narrowed(stick.weights, hit),)


def _with_replies(stick: Yardstick, groups: list[tuple[Hit, ...]], threads: Threads) -> list[tuple[Hit, ...]]:
    """The agent's reply to one of the best hits says what came of it."""
    found = []
    for at, group in enumerate(groups):
        found.append(group)
        if at < _WITH_REPLIES and len(group) == 1 and (reply := _reply(group[0], threads)):
            is_news = _is_agents(reply.passage.entry) and not cues.opens("agreeing", reply.passage.text)
            found += (
                [(narrowed(stick.weights, reply),)] if is_news and len(reply.passage.entry.text) < 600 else []
            )
        if not at and (outcome := threads.outcomes.get(group[0].passage.row)):
            found.append((outcome,))
    return found


def _reply(hit: Hit, threads: Threads) -> Hit | None:
    reply = threads.replies.get(hit.passage.row)
    return reply if reply and _is_answer(reply.passage.entry) else None


def _is_answer(entry: Entry) -> bool:
    return OUTDATED_BY not in entry.data and not (
        chatter.tells_nothing(entry.text) or chatter.is_question(entry.text)
    )


def _is_agents(entry: Entry) -> bool:
    return (entry.kind, entry.role, entry.name) == (MESSAGE, ASSISTANT, "")


def _is_rule_of_another_project(hit: Hit, project: str) -> bool:
    if hit.passage.entry.role != USER or hit.passage.entry.scope.project in ("", project):
        return False
    return any(
        wordings.LOCAL in each.data
        or (each.data["type"] == RULE and not wordings.has("everywhere", each.text))
        for each in wordings.statements(hit.passage.text, hit.passage.entry.time)
    )


def _is_not_theirs(message: Entry) -> bool:
    """Said in a role, or only handed over as material. The agent knows at most their set-up."""
    is_material = message.role == USER and not any(wordings.own_sentences(message.text))
    return is_material or PLAYED in message.data or _is_agents(message)


def _is_bare_order(hit: Hit) -> bool:
    """That something like it was asked for before does not help to do it now."""
    text = hit.passage.entry.text
    is_short = len(text.split()) <= _SHORTEST_ORDER and len(sentences(text)) == 1
    return hit.passage.entry.role == USER and is_short and cues.opens("request", text) is not None


def narrowed(weights: Mapping[str, float], hit: Hit) -> Hit:
    """Of a long passage, the run of sentences that holds most of what was asked."""
    passage = hit.passage
    if len(passage.text) <= _LONGEST_PASSAGE * 1.25 or passage.entry.name:
        return hit
    spans, at = [], passage.start
    for sentence in sentences(passage.text):
        start = passage.entry.text.index(sentence, at)
        spans.append((start, at := start + len(sentence), set(terms(sentence))))

    def run_from(first: int) -> tuple[float, int, int, str]:
        run = [spans[first], *(s for s in spans[first + 1 :] if s[1] - spans[first][0] <= _LONGEST_PASSAGE)]
        held = set().union(*(each for _, _, each in run))
        worth = sum(weights.get(term, 0) * (1.01 if term in run[0][2] else 1) for term in sorted(held))
        return worth, run[0][0], run[-1][1], " ".join(sorted(held))

    _, start, stop, held = max(map(run_from, range(len(spans))), key=lambda run: run[0])
    return hit._replace(passage=passage._replace(start=start, stop=stop, terms=held))


def _latest_first(
    stick: Yardstick, groups: list[tuple[Hit, ...]], every: Sequence[Hit]
) -> list[tuple[Hit, ...]]:
    """If the person has since said that something changed, the best hit stands only beside that."""
    if not groups or stick.query.periods or (best := groups[0][0]).passage.entry.name:
        return groups
    asked = (set(stick.query.terms) - WEAK).intersection(best.passage.terms.split())
    needed = sum(stick.weights[term] for term in asked) * 0.45

    def is_about_it(held: Iterable[str]) -> bool:
        return sum(stick.weights[term] for term in sorted(asked.intersection(held))) > needed

    later = [
        hit
        for hit in every
        if (hit.passage.entry.role, hit.passage.entry.kind) == (USER, MESSAGE)
        and hit.passage.entry.time > best.passage.entry.time
        and is_about_it(hit.passage.terms.split())
    ]
    later.sort(key=lambda hit: -hit.passage.entry.time)
    changes = (hit for hit in later if any(map(is_about_it, map(terms, chatter.changes(hit.passage.text)))))
    if (change := next(changes, None)) is None:
        return groups
    latest = narrowed(stick.weights, change)
    rest = [group for group in groups if group[0].passage.row != latest.passage.row]
    stale = [
        g
        for g in rest
        if _is_agents(g[0].passage.entry) and g[0].passage.entry.time < latest.passage.entry.time
    ]
    # A question may be about how things were. Work must not start from it.
    dropped = stale[1:] if stick.query.is_question else stale
    return [(latest,), *(group for group in rest if group not in dropped)]


def _without_repeats(stick: Yardstick, groups: Sequence[tuple[Hit, ...]]) -> Iterator[tuple[Hit, ...]]:
    """The person's own statement stands for the agent's echoes of it, and a few answers for many alike."""
    stated = [_values(stick, g[0]) for g in groups[:20] if g[0].passage.entry.role == USER and len(g) == 1]
    shown: list[set[str]] = []
    echoed: Counter[str] = Counter()
    for group in groups:
        if _is_agents((hit := group[-1]).passage.entry) and stick.query.terms:
            own, values = set(hit.passage.terms.split()) - WEAK, _values(stick, hit)
            if values and any(values <= each for each in stated):
                continue
            if any(len(own - each) < _NOVELTY * len(own) for each in shown):
                continue
            if any(echoed[value] >= _MOST_ECHOES for value in _beside_match(stick, hit)):
                continue
            shown.append(own)
            echoed.update(_beside_match(stick, hit))
        yield group


def _values(stick: Yardstick, hit: Hit) -> set[str]:
    """What its matching sentences say beyond the query's own words."""
    held = (set(terms(sentence)) for sentence in sentences(hit.passage.text))
    return (
        {term for each in held if not each.isdisjoint(stick.query.terms) for term in each}
        - WEAK
        - set(stick.query.terms)
        - _ACKNOWLEDGING
    )


def _beside_match(stick: Yardstick, hit: Hit) -> set[str]:
    """The terms right after a match, which are what "staging runs on …" gives as its value."""
    held, asked = [term for term in terms(hit.passage.text) if term not in WEAK], stick.query.terms
    return {
        f"{a} {b}" for at, a in enumerate(held) if a in asked for b in held[at + 1 : at + 3] if b not in asked
    }


def _corrected(group: tuple[Hit, ...], threads: Threads) -> tuple[Hit, ...]:
    corrections = [found for hit in group if (found := threads.corrections.get(hit.passage.row))]
    while (
        corrections
        and (further := threads.corrections.get(corrections[-1].passage.row))
        and further not in corrections
    ):
        corrections.append(further)
    return (*group, *corrections)


_ACKNOWLEDGING = frozenset(terms(cues.lists("words")["acknowledging"]))
