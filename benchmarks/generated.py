"""Builds the store of invented messages and notes that the benchmarks of speed share.

    ./run python benchmarks/generated.py FOLDER [--entries 100000]

One entry in 50, and at most 2,000, is a note as a write-up makes it. Half of the chats are written up.
"""

import argparse
import json
import random
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from itertools import accumulate, islice
from pathlib import Path

from honcho_memory import Memory
from honcho_memory.helpers.base.model import ASSISTANT, DAY, MESSAGE, NOTE, USER, Entry, Scope, new_key
from honcho_memory.helpers.base.text import day
from honcho_memory.helpers.store import vectors, written
from honcho_memory.helpers.store.entries import add_all

#: When the last message was said. The chats are too old for a write-up to start on them unasked.
NOW = (time.time() // DAY - 8) * DAY
#: With "we" among them, generated words would be taken for statements.
GLUE = ("the", "of", "and", "to", "by", "is", "in", "for", "that", "with")
TYPES = {"fact": 55, "preference": 15, "decision": 10, "amount": 10, "event": 7, "task": 3}
MOST_NOTES, SUBJECTS, ALWAYS = 2_000, 150, 12


class Language:
    """Invented words of Zipf's frequencies. As in English, the commonest is in about a sixth of messages."""

    def __init__(self) -> None:
        self.random = random.Random(7)
        syllables = [consonant + vowel for consonant in "bdfgkmnprtvz" for vowel in "aiou"]
        self.vocabulary = ["".join(self.random.choices(syllables, k=3)) for _ in range(30_000)]
        self._weights = list(accumulate(1 / (rank + 12) for rank in range(len(self.vocabulary))))

    def words(self, count: int) -> list[str]:
        return self.random.choices(self.vocabulary, cum_weights=self._weights, k=count)

    def sentence(self, length: int) -> str:
        content = self.words(length)
        return " ".join(map(" ".join, zip(self.random.choices(GLUE, k=length), content, strict=True)))

    def request(self) -> str:
        """Return a question, a question about the user's own affairs, or an order."""
        form = self.random.choice(("what did {}?", "what did I decide on {}?", "Write {}."))
        return form.format(self.sentence(self.random.randint(3, 9)))

    def messages(self, count: int) -> Iterator[Entry]:
        for number in range(count):
            when, chat = NOW - (count - number) * 60, number // 20
            text = self.sentence(self.random.randint(4, 28)) + "."
            scope = Scope(project=f"project-{chat % 5}", chat=f"chat-{chat}")
            yield Entry(new_key(when), MESSAGE, text, when, scope, ASSISTANT if number % 2 else USER)

    def note(self, number: int, source: Entry) -> Entry:
        """Return a note that stands on a message. The first few are rules."""
        chance = self.random
        (kind,) = ["rule"] if number < ALWAYS else chance.choices(list(TYPES), list(TYPES.values()))
        subject = chance.randrange(SUBJECTS) if number >= ALWAYS and chance.random() < 0.8 else None
        data = {"type": kind, "author": "drawn", "sources": [source.key], "quote": source.text[:40]}
        data |= {"cues": self.words(10), "always": number < ALWAYS}
        if subject is not None:
            name, other = self.vocabulary[3_000 + subject], self.vocabulary[4_000 + subject]
            data |= {"subject": name.title(), "names": [f"my {other}"]}
        if kind in ("amount", "event", "task"):
            data["on"] = str(
                date.fromisoformat(day(NOW)) + timedelta(chance.randint(-300, 30 * (kind != "amount")))
            )
        if kind == "amount":
            data |= {
                "value": chance.randint(1, 90),
                "unit": "EUR",
                "labels": [f"label{number % 9}", "spending"],
            }
        text = self.sentence(chance.randint(5, 12)) + "."
        return Entry(f"note{number}", NOTE, text, source.time, Scope(chat=source.scope.chat), data=data)


def build(folder: Path, count: int) -> None:
    """Fill a data folder. Beside the store, `bare.db` gets the same texts in a plain FTS5 table."""
    language, notes = Language(), min(MOST_NOTES, count // 50)
    folder.mkdir(parents=True, exist_ok=True)
    messages, half = enumerate(language.messages(count - notes)), (count - notes) // 2
    step = half // notes // 2 * 2
    with (
        closing(Memory(folder, print, background=False)) as memory,
        closing(sqlite3.connect(folder / "bare.db")) as bare,
    ):
        bare.execute("CREATE VIRTUAL TABLE bare USING fts5 (text, tokenize='porter unicode61')")
        while batch := list(islice(messages, 5_000)):
            made = [
                language.note(at // step, said) for at, said in batch if at in range(0, step * notes, step)
            ]
            entries = [*(said for _, said in batch), *made]
            with memory.store.writing() as db, bare:
                add_all(db, entries)
                written.mark(db, (said.key for at, said in batch if at < half), written.NOTED)
                bare.executemany("INSERT INTO bare VALUES (?)", ((entry.text,) for entry in entries))
        memory.upkeep.embed_all()
        memory.upkeep.run_now()


def write_transcript(path: Path, count: int) -> Path:
    """Write the messages as a transcript to import."""
    with path.open("w", encoding="utf-8") as file:
        for said in Language().messages(count):
            when = datetime.fromtimestamp(said.time, UTC).isoformat()
            print(
                json.dumps({"chat": said.scope.chat, "role": said.role, "time": when, "text": said.text}),
                file=file,
            )
    return path


def add_vectors(folder: Path, model: str) -> None:
    """Give every passage a random vector under that model's name, which costs a search the same."""
    with closing(Memory(folder, print, background=False)) as memory, memory.store.writing() as db:
        ids = [passage for (passage,) in db.execute("SELECT id FROM passages")]
        vectors.put(db, model, 384, ((passage, random.randbytes(384)) for passage in ids))
        vectors.mark_done(db, model, max(ids))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--entries", type=int, default=100_000)
    options = parser.parse_args()
    build(options.folder, options.entries)
