"""Chooses what a write-up is shown of the existing notes. It is bounded, however many there are."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress, count, zip_longest

from ..base import tokens
from ..base.model import RULE, Entry
from ..base.prompts import template
from ..base.text import clip, day
from ..store import stemming
from ..store.terms import WEAK, terms
from . import notes, wordings
from .batches import Batch, line
from .note import AMOUNT, EVENT, TASK, Note

# A note that is not shown cannot be replaced, so notes fill a request up to this many times its chats' text.
_INPUT_RATIO = 2.9
LEAST_TOKENS, MOST_TOKENS = 5_000, 12_000
# The names of subjects, and the labels, may each take this share of them.
_LIST_SHARE = 0.15
_NEAREST = 8
_LONGEST = 500
_LINE_TOKENS = 9
#: For each note of the last write-up: what it was parsed from, and what `_parsed` returns.
_PARSED: dict[str, tuple[object, str, object, tuple[Note, list[str]]]] = {}


def room_for(batch: Batch) -> int:
    """Return the tokens that the known notes may take in the batch's request."""
    left = _INPUT_RATIO * batch.size - tokens.count(template("write_up") + batch.request())
    return min(MOST_TOKENS, max(LEAST_TOKENS, int(left)))


def with_notes(batch: Batch, current: Sequence[Entry], room: int) -> Batch:
    """Return the batch with the current notes that it most likely touches, in at most `room` tokens."""
    start = batch.messages[0].time
    for key in _PARSED.keys() - {each.key for each in current}:
        _PARSED.pop(key, None)
    # The write-up takes the place of what was noticed in its own messages, and in later ones.
    shown = (each for each in current if not (notes.is_unchecked(each) and each.time >= start))
    # In place of an agent's correction it sees the note in doubt, so that only the user's words settle it.
    doubted = {Note.of(each).corrects for each in current if notes.is_agents(each)} & {e.key for e in current}
    shown = (each for each in shown if not (notes.is_agents(each) and Note.of(each).corrects in doubted))
    every = [(each, _parsed(each)[0]) for each in sorted(shown, key=lambda each: (-each.time, each.text))]
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for _, note in every:
        names[note.subject] |= dict.fromkeys(note.names)
    labels = (
        ", ".join(note.labels) + f" ({note.unit})" * bool(note.unit) for _, note in every if note.labels
    )
    in_use = _within(dict.fromkeys(labels), room * _LIST_SHARE)
    subjects = _within(filter(None, names), room * _LIST_SHARE)
    room -= tokens.count(line(subjects=subjects, labels=in_use))
    pages: dict[str, list[int]] = {}
    first = (at for at, (entry, _) in enumerate(every) if entry.key in doubted)
    for at in dict.fromkeys(chain(first, _by_likelihood(batch, every))):
        entry, note = every[at]
        room -= tokens.count(" ".join(_described(entry, note, start))) + _LINE_TOKENS
        if note.subject not in pages:
            room -= tokens.count(line(subject=note.subject, names=[*names[note.subject]])) + _LINE_TOKENS
        if room < 0:
            break
        pages.setdefault(note.subject, []).append(at)
    known: dict[str, Entry] = {}
    lines = []
    for subject, page in sorted(pages.items()):
        ids = {f"N{len(known) + number}": every[at] for number, at in enumerate(sorted(page)[::-1], 1)}
        known |= {name: entry for name, (entry, _) in ids.items()}
        listed = [[name, *_described(*pair, start)] for name, pair in ids.items()]
        lines.append(line(subject=subject, names=[*names[subject]], notes=listed))
    others = sorted(subject for subject in subjects if subject not in pages)
    lines += [line(other_subjects=others, labels=sorted(in_use))] if others or in_use else []
    return replace(batch, known=known, known_lines=lines)


def _parsed(entry: Entry) -> tuple[Note, list[str]]:
    """Return a note's fields and its terms. Each write-up asks for all notes', of which few have changed."""
    kept = _PARSED.get(entry.key)
    if not kept or kept[:3] != (stemming.stem, entry.text, entry.data):
        held = list(set(terms(f"{entry.text[:_LONGEST]} {entry.cues}")))
        kept = _PARSED[entry.key] = stemming.stem, entry.text, entry.data, (Note.of(entry), held)
    return kept[3]


def _described(entry: Entry, note: Note, start: float) -> list[str]:
    marks = [note.type, "always" * note.always]
    marks += [f"only in {entry.scope.project}" * bool(entry.data.get(wordings.LOCAL))]
    marks += [f"{name} {when}" for name, when in (("on", note.on), ("until", note.until)) if when]
    marks += [f"from a later day, {day(entry.time)}"] if entry.time > start else []
    return [", ".join(filter(None, marks)), clip(entry.text, _LONGEST)]


def _within(texts: Iterable[str], room: float) -> list[str]:
    taken = []
    for text in texts:
        if (room := room - tokens.count(text) - 2) < 0:
            break
        taken.append(text)
    return taken


def _by_likelihood(batch: Batch, every: Sequence[tuple[Entry, Note]]) -> Iterator[int]:
    """Yield the notes' positions. Each reason to show one gets turns, so that none crowds the others out."""
    today = day(batch.messages[0].time)
    said = [set(terms(text)) - WEAK for text in _exchanges(batch)]
    words = set().union(*said)

    def is_named(name: str) -> bool:
        return bool(own := set(terms(name)) - WEAK) and own <= words

    called = {(note.subject, *note.names) for _, note in every}
    named = {names[0] for names in called if any(map(is_named, names))}
    lasting = [(at, note) for at, (_, note) in enumerate(every) if note.type != AMOUNT]
    nearest = _nearest(said, [entry for entry, _ in every])
    turns = zip_longest(
        nearest,
        nearest,
        (at for at, note in lasting if note.always or note.type == RULE),
        (at for at, note in lasting if note.type == TASK or max(note.on, note.until) >= today),
        (at for at, note in lasting if note.subject in named),
    )
    yield from (at for at in chain.from_iterable(turns) if at is not None)
    yield from (at for at, note in lasting if note.type != EVENT)


def _exchanges(batch: Batch) -> Iterator[str]:
    """Yield each message of the user's, and each stretch whole: "it" is often named only in an answer."""
    numbered = {message.key for message in batch.said.values()}
    for stretch in batch.read:
        yield from (
            text for m, text in zip(stretch.messages, stretch.shown, strict=True) if m.key in numbered
        )
        yield " ".join([*stretch.shown, *(each.text[:_LONGEST] for each in stretch.earlier)])


def _nearest(said: Sequence[set[str]], every: Sequence[Entry]) -> Iterator[int]:
    """Yield the notes that share rare terms with a text. Each text's best ones come before its others."""
    holders: dict[str, list[int]] = defaultdict(list)
    wanted = set().union(*said)
    for at, entry in enumerate(every):
        for term in wanted.intersection(_parsed(entry)[1]):
            holders[term].append(at)
    best: Counter[int] = Counter()
    for words in said:
        scores = [0] * len(every)
        for term in words & holders.keys():
            # Whole numbers, as a sum of fractions depends on its order.
            weight = round(100 * math.log(1 + len(every) / len(holders[term])))
            for at in holders[term]:
                scores[at] += weight
        for rank, at in enumerate(heapq.nlargest(_NEAREST, compress(count(), scores), scores.__getitem__), 1):
            best[at] = max(best[at], scores[at] // rank)
    return iter(sorted(best, key=lambda at: (-best[at], at)))
