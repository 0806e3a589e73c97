"""Times a whole recall, words only, against a bare FTS5 query on the same generated messages.

    ./run python benchmarks/recall_speed.py [--sizes 10000 100000 1000000]

A whole recall opens the store, searches, ranks and renders. The bare query ORs the same content words
and takes the top 200 by BM25, on a connection that stays open. The two take turns, so that the ratio
holds on a busy machine.
"""

import argparse
import random
import sqlite3
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from contextlib import closing
from itertools import accumulate, islice
from pathlib import Path
from statistics import mean, quantiles

from honcho_memory.helpers.base.model import ASSISTANT, MESSAGE, NOTE, USER, Entry, Scope, new_key
from honcho_memory.helpers.base.notices import Notices
from honcho_memory.helpers.recall.recaller import Ask, Recaller
from honcho_memory.helpers.store.store import Store, add
from honcho_memory.helpers.store.terms import words

NOW = 1_800_000_000.0
NOTES = 2_000
BUDGET = 600
DEADLINE = 0.3
TIGHT_DEADLINE = 0.01
QUERIES = 200
BATCH = 5000
#: With "we" among them, generated words would be taken for statements.
GLUE = ("the", "of", "and", "to", "by", "is", "in", "for", "that", "with")
ASKER = Scope(chat="the-question")


class Language:
    """Invented words of Zipf's frequencies. As in English, the commonest is in about a sixth of messages."""

    def __init__(self) -> None:
        self.random = random.Random(7)
        syllables = [consonant + vowel for consonant in "bdfgkmnprtvz" for vowel in "aiou"]
        self._words = ["".join(self.random.choices(syllables, k=3)) for _ in range(30_000)]
        self._weights = list(accumulate(1 / (rank + 12) for rank in range(len(self._words))))

    def sentence(self, length: int) -> str:
        content = self.random.choices(self._words, cum_weights=self._weights, k=length)
        return " ".join(map(" ".join, zip(self.random.choices(GLUE, k=length), content, strict=True)))

    def messages(self, count: int) -> Iterator[Entry]:
        for number in range(count):
            when, chat = NOW - (count - number) * 60, number // 20
            text = self.sentence(self.random.randint(4, 28)) + "."
            scope = Scope(project=f"project-{chat % 5}", chat=f"chat-{chat}")
            yield Entry(new_key(when), MESSAGE, text, when, scope, ASSISTANT if number % 2 else USER)


def fill(store: Store, bare: sqlite3.Connection, messages: Iterator[Entry]) -> float:
    """Returns the seconds that the store took."""
    bare.execute("CREATE VIRTUAL TABLE bare USING fts5 (text, tokenize='porter unicode61')")
    seconds = 0.0
    while batch := list(islice(messages, BATCH)):
        start = time.perf_counter()
        with store.writing() as db:
            for entry in batch:
                add(db, entry, None)
        seconds += time.perf_counter() - start
        with bare:
            bare.executemany("INSERT INTO bare VALUES (?)", ((entry.text,) for entry in batch))
    return seconds


def add_notes(store: Store, language: Language, count: int) -> None:
    with store.writing() as db:
        for number in range(count):
            cues = language.sentence(12).split()
            data = {"type": "fact", "subject": f"Subject{number % 150}", "cues": cues, "quote": "said"}
            add(
                db,
                Entry(f"note{number}", NOTE, language.sentence(12), NOW - number, Scope(), data=data),
                None,
            )


def recall(recaller: Recaller, query: str, seconds: float) -> tuple[float, bool, bool]:
    """Milliseconds taken, whether it was cut short, and whether it recalled anything."""
    start = time.monotonic()
    block = recaller.recall(ASKER, Ask(query, NOW, deadline=start + seconds), BUDGET)
    taken = time.monotonic() - start
    return 1000 * taken, taken > seconds, bool(block.text)


def bare_query(bare: sqlite3.Connection, query: str) -> float:
    start = time.monotonic()
    match = " OR ".join(words(query))
    bare.execute("SELECT rowid FROM bare WHERE bare MATCH ? ORDER BY rank LIMIT 200", (match,)).fetchall()
    return 1000 * (time.monotonic() - start)


def figures(times: list[float]) -> tuple[float, float]:
    cuts = quantiles(times, n=20)
    return cuts[9], cuts[18]


def measure(size: int, folder: Path) -> None:
    language, store = Language(), Store(folder, Notices(print))
    recaller = Recaller(store)
    with closing(sqlite3.connect(folder / "bare.db")) as bare:
        seconds = fill(store, bare, language.messages(size))
        add_notes(store, language, min(NOTES, size // 50))
        queries = [f"what did {language.sentence(language.random.randint(3, 9))}?" for _ in range(QUERIES)]
        recall(recaller, queries[0], DEADLINE)
        runs = [(recall(recaller, query, DEADLINE), bare_query(bare, query)) for query in queries]
    ours, theirs = figures([run[0] for run, _ in runs]), figures([taken for _, taken in runs])
    tight = [recall(recaller, query, TIGHT_DEADLINE) for query in queries[:50]]
    tracemalloc.start()
    recall(recaller, language.sentence(25_000), 60)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"{size:,} messages: stored in {seconds:.1f} s, {store.path.stat().st_size / 1e6:.0f} MB")
    longest = max(run[0] for run, _ in runs)
    print(f"  whole recall  p50 {ours[0]:6.1f} ms  p95 {ours[1]:6.1f} ms  max {longest:.0f} ms")
    print(f"  bare FTS5     p50 {theirs[0]:6.1f} ms  p95 {theirs[1]:6.1f} ms")
    print(f"  ratio         p50 {ours[0] / theirs[0]:6.2f}     p95 {ours[1] / theirs[1]:6.2f}")
    print(f"  gave a block {mean(r[2] for r, _ in runs):.0%}, cut short {mean(r[1] for r, _ in runs):.0%}")
    print(f"  given {TIGHT_DEADLINE * 1000:.0f} ms: max {max(run[0] for run in tight):.0f} ms,", end=" ")
    print(f"gave a block {mean(run[2] for run in tight):.0%}, cut short {mean(run[1] for run in tight):.0%}")
    print(f"  Python's peak memory for a long paste as the query: {peak / 1e6:.1f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    for size in parser.parse_args().sizes:
        with tempfile.TemporaryDirectory() as folder:
            measure(size, Path(folder))


if __name__ == "__main__":
    main()
