"""Counts the tokens that the write-up of an import gives the model, against the chat text that it reads.

    ./run python benchmarks/write_up_input.py FOLDER ... [--notes 200 2000]

A FOLDER is as for months.py. The notes are made of the chats' own words, so that many lie near each message.
The model is scripted: it passes the trial and changes nothing, so the number of notes stays as it is.
"""

import argparse
import json
import random
import re
import runpy
import tempfile
from pathlib import Path

from honcho_memory import Memory, Origin
from honcho_memory.helpers.base import tokens
from honcho_memory.helpers.base.model import NOTE, USER, Entry
from honcho_memory.helpers.base.writer import Writer
from honcho_memory.helpers.notes import trial
from honcho_memory.helpers.store.store import add

MONTHS = runpy.run_path(str(Path(__file__).with_name("months.py")))
PASSING = runpy.run_path(str(Path(__file__).parents[1] / "tests/support/writing.py"))["PASSING"]


def fill(memory: Memory, words: list[str], count: int) -> None:
    chance, scope = random.Random(0), memory.caller(Origin()).scope
    subjects = [word.title() for word in chance.sample(words, max(1, count // 8))]
    with memory.store.writing() as db:
        for number in range(count):
            data = {"subject": chance.choice(subjects), "cues": chance.sample(words, 10)}
            data |= {"author": "drawn", "quote": "", "type": "task" if number % 10 == 0 else "fact"}
            text = " ".join(chance.sample(words, 16))
            add(db, Entry(f"note{number}", NOTE, text, number, scope, USER, data=data), None)


def measure(folder: Path, notes: int, place: Path) -> str:
    history = MONTHS["read_persona" if (folder / "conversations").is_dir() else "read_history"](folder)
    whole = " ".join(message["text"] for message in history.messages)
    calls: list[tuple[int, int]] = []

    def ask(instructions: str, request: str) -> str:
        is_trial = request == trial.batch().request()
        lines = [json.loads(line) for line in request.split("\n") if line.startswith("{") and not is_trial]
        read = sum(tokens.count(line.get("user") or line.get("assistant", "")) for line in lines)
        calls.append((tokens.count(instructions) + tokens.count(request), read))
        return json.dumps(PASSING if is_trial else {"changes": [], "chats": []})

    (place / "config.json").write_text('{"endpoint": "embedded", "embeddings": "off"}')
    MONTHS["write_lines"](transcript := place / "chats.jsonl", history.messages)
    memory, writer = Memory(place, print), Writer(ask, 100_000, "scripted")
    fill(memory, re.findall(r"\w+", whole), notes)
    memory.transfer.import_paths(memory.caller(Origin()), [transcript], print)
    estimate = memory.write_ups.estimate(lambda scope: writer)
    list(memory.write_ups.write_all(writer))
    memory.close()
    given, read = map(sum, zip(*calls, strict=True))
    return (
        f"{folder.name}, {notes:,} notes: {len(calls)} calls are given {given:,} tokens to read {read:,} of"
        f" {tokens.count(whole):,}, which is {given / read:.2f} times. The estimate was: {estimate}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--notes", type=int, nargs="+", default=[200, 2_000])
    options = parser.parse_args()
    for folder in options.folders:
        for notes in options.notes:
            with tempfile.TemporaryDirectory() as place:
                print(measure(folder.resolve(), notes, Path(place)))


if __name__ == "__main__":
    main()
