"""Judges each stretch of a sentence by its words and its shape, as most statements fit no cue.

weights.tsv holds a linear classifier, which benchmarks/noticing.py fits to model-labelled messages. Fit it
again after a change to the features or to the cues.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

from ...base import cues
from ...store.english import STOP_WORDS
from ...store.stemming import stem
from ...store.terms import fold
from .spans import TYPES, Span

#: A line has a feature, then its weights in hundredths: for `opens`, for `goes_on` and for each type.
WEIGHTS = Path(__file__).with_name("weights.tsv")
_MOST_WORDS = 24
_MOST_PIECES = 16
_USUAL_FEATURES = 50
_WORD = re.compile(r"\w+(?:['’.:/-]\w+)*|[?!]")
_ENDING = re.compile(r"(?<=...)(?:ing|ed|ly|er|en|st|ung|(?<!s)s|e|t)$")
_OPENING_CUES = (*TYPES, "request", "question", "supposing")
_OTHER_CUES = ("momentary", "change", "reported")

#: A word as itself, and as its class or its shape.
Word = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Piece(Span):
    #: The log odds that it opens a lasting statement.
    opens: float
    #: The same, that it belongs to a statement just before it.
    goes_on: float


def judged(sentence: str) -> list[Piece]:
    weights, found = _weights(), []
    for start, end, names in described(sentence):
        rows = (weights[name] for name in names if name in weights)
        opens, goes_on, *types = (sum(column) * scale(names) / 100 for column in zip(*rows, strict=True))
        found.append(Piece(start, end, TYPES[types.index(max(types))], opens, goes_on))
    return found


def scale(names: set[str]) -> float:
    """What each feature counts for, so that a piece is no surer for being long."""
    return math.sqrt(_USUAL_FEATURES / len(names))


def described(sentence: str) -> Iterator[tuple[int, int, set[str]]]:
    """Where each piece starts and ends, and its features."""
    cuts = [(0, 0), *(found.span() for found in _cut().finditer(sentence) if not found["bound"])]
    spans = [(start, end) for (_, start), (end, _) in pairwise([*cuts, (len(sentence), 0)])]
    worded = [(*span, words) for span in spans[:_MOST_PIECES] if (words := _words(sentence[slice(*span)]))]
    for at, (start, end, own) in enumerate(worded):
        before = [word for *_, words in worded[:at] for word in words]
        after = [word for *_, words in worded[at + 1 :] for word in words]
        joint = sentence[worded[at - 1][1] if at else 0 : start].strip().lower()
        text = sentence[start:end]
        names = {"", f"joint {joint}", *_own(own[:_MOST_WORDS]), *_around(before, after)}
        # Impersonal prose, such as a textbook's, is far more common than an impersonal statement.
        is_theirs = [cues.has("first_person", each) for each in (text, sentence[:start] + sentence[end:])]
        names.update((f"own {is_theirs}", f"own {is_theirs} {len(own) > 7} {sentence[0].isupper()}"))
        names.update(f"cue {name}" for name in _OPENING_CUES if cues.opens(name, text))
        names.update(f"cue {name}" for name in _OTHER_CUES if cues.has(name, text))
        yield start, end, names


def _own(words: Sequence[Word]) -> Iterator[str]:
    yield f"size {min(len(words), 12) // 2}"
    for name, row in zip(("word", "shape"), zip(("^", "^"), *words, ("$", "$"), strict=True), strict=True):
        yield from (f"{name} {each}" for each in row[1:-1])
        yield from (f"{name} {one} {other}" for one, other in pairwise(row))
        yield from (f"{name} {' '.join(row[:size])}" for size in (3, 4))
    for (word, shape), (next_word, next_shape) in pairwise(words):
        yield from (f"mixed {shape} {next_word}", f"mixed {word} {next_shape}")
        yield f"with {words[0][1]} {next_shape}"


def _around(before: Sequence[Word], after: Sequence[Word]) -> Iterator[str]:
    yield f"place {bool(before)} {bool(after)}"
    yield from (f"before {shape}" for _, shape in before[-1:])
    yield from (f"first {shape}" for _, shape in before[:1])
    yield from (f"after {' '.join(shape for _, shape in after[:size])}" for size in (1, 2))
    yield from (f"around {shape}" for _, shape in (*before[-_MOST_WORDS:], *after[:_MOST_WORDS]))


def _words(text: str) -> list[Word]:
    return [_word(typed) for typed in _WORD.findall(text)]


@lru_cache(4_096)
def _word(typed: str) -> Word:
    word = re.sub("['’]", "", fold(typed))
    if any(map(str.isdigit, word)):
        return (figure := re.sub(r"\d+", "0", word)), "0" if len(figure) < 3 else "0x"
    if word in STOP_WORDS or len(word) < 3 or word in _classes():
        return word, _classes().get(word, word)
    ending = "'s" if typed.endswith(("'s", "’s")) else "".join(_ENDING.findall(word))
    return stem(word), "X" if typed[0].isupper() else f"x{ending}"


@cache
def _classes() -> Mapping[str, str]:
    """A word of the class `itself` is its own shape."""
    return {
        word: word if name == "itself" else name.upper()
        for name, words in cues.lists("classes").items()
        for word in fold(words).split()
    }


@cache
def _cut() -> re.Pattern[str]:
    joint, subject, binding = (cues.pattern(name).pattern for name in ("joint", "subject", "binding"))
    return re.compile(
        rf"(?:^|[,;](?!\d)|:(?!\S)|\s[-–—]|—|\s\(|\)|\.\.\.)\s*(?:{joint},?\s+)*|\s+(?:{joint},?\s+)+"
        rf"|(?P<bound>{binding}\s+(?={subject}))|\s+(?={subject})",
        re.IGNORECASE,
    )


@cache
def _weights() -> Mapping[str, Sequence[int]]:
    rows = (line.split("\t") for line in WEIGHTS.read_text(encoding="utf-8").splitlines())
    return {name: tuple(int(number or 0) for number in numbers) for name, *numbers in rows}
