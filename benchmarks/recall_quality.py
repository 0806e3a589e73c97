"""Scores the rendered recall block, with the shipped defaults, on labelled conversations.

    ./run python benchmarks/recall_quality.py FOLDER [--embeddings] [--tokens 500 1200]

FOLDER holds NAME.chats.jsonl (a transcript), NAME.questions.jsonl (lines with "question" and
"evidence", a list of transcript ids) and off-topic.txt (prompts that should recall nothing).
"""

import argparse
import json
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from statistics import mean
from typing import Any

from honcho_memory.helpers.base.model import MESSAGE, Entry, Scope
from honcho_memory.helpers.base.notices import Notices
from honcho_memory.helpers.base.text import one_line
from honcho_memory.helpers.recall.embedding import Embedder, local_embedder
from honcho_memory.helpers.recall.recaller import Ask, Recaller
from honcho_memory.helpers.store.store import Store, add

ASKER = Scope(chat="the-question")


def read_lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def load(transcript: Path, folder: Path, embedder: Embedder | None) -> tuple[Recaller, dict[str, str]]:
    """A store that holds the transcript, and the text of each line by its id."""
    store = Store(folder, Notices(print))
    texts = {}
    with store.writing() as db:
        for number, line in enumerate(read_lines(transcript)):
            entry = Entry(
                key=str(number),
                kind=MESSAGE,
                text=line["text"],
                time=datetime.fromisoformat(line["time"]).timestamp(),
                scope=Scope(chat=line["chat"]),
                role=line["role"],
                name=line.get("name", ""),
                source_id=line.get("id", ""),
            )
            add(db, entry, None)
            texts[entry.source_id] = one_line(entry.text)
    recaller = Recaller(store)
    while embedder and recaller.catch_up(embedder, 10, lambda _: True):
        pass
    if embedder and recaller.fault(embedder):
        sys.exit(f"The embedding model failed: {recaller.fault(embedder)}")
    return recaller, texts


def score(
    folder: Path, budgets: Sequence[int], embedder: Embedder | None, off_topic: Sequence[Path]
) -> dict[str, float]:
    """Each figure in per cent."""
    now = time.time()
    marks: dict[str, list[float]] = defaultdict(list)
    for transcript in sorted(folder.glob("*.chats.jsonl")):
        with tempfile.TemporaryDirectory() as data:
            recaller, texts = load(transcript, Path(data), embedder)
            for line in read_lines(transcript.with_name(transcript.name.replace(".chats.", ".questions."))):
                ask = Ask(line["question"], now, line.get("previous", ""), embedder=embedder)
                for budget in budgets:
                    block = recaller.recall(ASKER, ask, budget)
                    whole = [source in texts and texts[source] in block.text for source in line["evidence"]]
                    marks[f"evidence recall at {budget} tokens"].append(mean(whole))
                    marks["blocks over budget"].append(block.tokens > budget)
            for path in off_topic:
                for prompt in filter(None, path.read_text(encoding="utf-8").splitlines()):
                    block = recaller.recall(ASKER, Ask(prompt, now, embedder=embedder), max(budgets))
                    marks[f"nothing recalled for {path.name}"].append(not block.text)
    return {name: 100 * mean(values) for name, values in marks.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tokens", type=int, nargs="+", default=[500, 1200])
    parser.add_argument("--embeddings", action="store_true", help="fuse with all-MiniLM-L6-v2")
    parser.add_argument("--off-topic", type=Path, nargs="+", default=[], help="more files of such prompts")
    options = parser.parse_args()
    embedder = local_embedder() if options.embeddings else None
    if options.embeddings and not embedder:
        parser.error("install the embeddings extra first")
    off_topic = [*options.folder.glob("off-topic.txt"), *options.off_topic]
    figures = score(options.folder, options.tokens, embedder, off_topic)
    if not figures:
        parser.error(f"{options.folder} holds no NAME.chats.jsonl")
    for name, figure in sorted(figures.items()):
        print(f"{name:<50}{figure:6.1f}%")


if __name__ == "__main__":
    main()
