"""Scores noticing on model-labelled messages that it was not fitted to.

    ./run python benchmarks/noticing.py [--fit] [--show] [FILE ...]

--fit first fits the classifier of statements anew, to tests/entries/model-labelled/fitted/.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from honcho_memory.helpers.entries.statements import classifier
from honcho_memory.helpers.entries.statements.lifting import TYPES, lift
from honcho_memory.helpers.entries.statements.own_words import own_sentences

LABELLED = Path(__file__).parents[1] / "tests/entries/model-labelled"
MARK = re.compile(r"\[(\w+): ([^\]]+)\]")
RIDGE = 3.0
STEPS = 400
# A feature needs so many examples, and some weight of this size.
FEWEST, LIGHTEST = 4, 10


class Mark(NamedTuple):
    start: int
    end: int
    type: str

    def shared(self, start: int, end: int) -> int:
        return max(0, min(end, self.end) - max(start, self.start))


def messages(paths: Iterable[Path]) -> Iterator[tuple[str, list[Mark]]]:
    for line in (line for path in paths for line in path.read_text(encoding="utf-8").splitlines()):
        text = MARK.sub(r"\2", line)
        yield text, [Mark(at := text.index(m[2]), at + len(m[2]), m[1]) for m in MARK.finditer(line)]


def examples(paths: Iterable[Path]) -> Iterator[tuple[set[str], list[float]]]:
    """Each piece's features, and what each column of the weights should say; NaN where it has no say."""
    for text, marks in messages(paths):
        for sentence in own_sentences(text):
            at, before = text.index(sentence), None
            for start, end, names in classifier.described(sentence):
                mark = next(
                    (
                        m
                        for m in marks
                        if 2 * m.shared(at + start, at + end) > min(end - start, m.end - m.start)
                    ),
                    None,
                )
                opens = np.nan if mark and mark == before else bool(mark)
                goes_on = mark == before if before and mark in (None, before) else np.nan
                yield names, [opens, goes_on, *(mark.type == t if opens == 1 else np.nan for t in TYPES)]
                before = mark


def regression(
    rows: np.ndarray, columns: np.ndarray, scales: np.ndarray, wanted: np.ndarray, size: int
) -> np.ndarray:
    """Logistic, by gradient descent with momentum. Example `rows[i]` has feature `columns[i]`."""
    keep = ~np.isnan(wanted[rows])
    rows, columns, wanted = rows[keep], columns[keep], np.nan_to_num(wanted)
    bound = (
        np.bincount(columns, (np.bincount(rows, minlength=len(wanted)) * scales**2)[rows], size) / 4 + RIDGE
    )
    weights = ahead = np.zeros(size)
    for step in range(STEPS):
        errors = 1 / (1 + np.exp(-scales * np.bincount(rows, ahead[columns], len(wanted)))) - wanted
        moved = ahead - (np.bincount(columns, (scales * errors)[rows], size) + RIDGE * ahead) / bound
        weights, ahead = moved, moved + step / (step + 3) * (moved - weights)
    return weights


def fit(paths: Sequence[Path]) -> str:
    described, wanted = zip(*examples(paths), strict=True)
    counts = Counter(name for names in described for name in names)
    index = {name: at for at, name in enumerate(sorted(name for name in counts if counts[name] >= FEWEST))}
    pairs = sorted(
        (row, index[name]) for row, names in enumerate(described) for name in names if name in index
    )
    rows, columns = np.array(pairs).T
    scales = np.array([classifier.scale(names) for names in described])
    table = np.array(
        [regression(rows, columns, scales, each, len(index)) for each in np.array(wanted, float).T]
    ).T
    table = np.where(abs(100 * table) >= LIGHTEST, np.rint(100 * table), 0).astype(int)
    lines = (
        "\t".join([name, *(str(number or "") for number in row)])
        for name, row in zip(index, table, strict=True)
        if row.any() or not name
    )
    return "".join(f"{line}\n" for line in lines)


def score(path: Path, show: bool = False) -> tuple[float, float]:
    """The share of the statements that stand mostly in notes, and of the notes that hold a statement."""
    found, right = [], []
    for text, marks in messages([path]):
        notes = [(at := text.index(each.text), at + len(each.text)) for each in lift(text)]
        own = [sum(m.shared(*note) for note in notes) >= 0.6 * (m.end - m.start) for m in marks]
        good = [any(m.shared(*note) for m in marks) for note in notes]
        if show and not all(own + good):
            print("wrong:" if all(own) else "missed:", text, [text[start:end] for start, end in notes])
        found, right = found + own, right + good
    return float(np.mean(found)), float(np.mean(right))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(LABELLED.glob("held-out/*.txt")))
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--show", action="store_true", help="print each message that is judged wrongly")
    options = parser.parse_args()
    if options.fit:
        classifier.WEIGHTS.write_text(fit(sorted(LABELLED.glob("fitted/*.txt"))), encoding="utf-8")
    for path in options.files:
        found, right = score(path, options.show)
        print(
            f"{path.name}: {found:.0%} of the statements are noticed, and {right:.0%} of the notes are right"
        )


if __name__ == "__main__":
    main()
