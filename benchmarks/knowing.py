"""Measures whether memory knows the user and keeps quiet, at the default budgets and with no language model.

    ./run python benchmarks/knowing.py [--preferences FILE --real-chats FILE] [--beam FOLDER] [--embeddings]

--preferences holds PrefEval's pairs, one JSON object a line; --real-chats is its filtered_inter_turns.json.
--beam holds some of BEAM's chats/100K. The methods are in
docs/benchmarks.md. It uses only what release 0.1.0 had, so that it can measure that too.
"""

import argparse
import json
import random
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import mean
from typing import Any

from honcho_memory.helpers.honcho_helper import Memory
from honcho_memory.helpers.intake.origins import Origin
from honcho_memory.helpers.recall.embedding import local_embedder

START = datetime(2026, 1, 5, 9, tzinfo=UTC)
Marks = dict[str, list[float]]


class User:
    """A store of one person's chats, and the blocks that a new chat of theirs gets."""

    def __init__(self, memory: Memory) -> None:
        self._memory, self._caller = memory, memory.caller(Origin(chat="new"))
        self.briefing = memory.reader.briefing(self._caller)

    def recall(self, text: str, budget: int = 600) -> Any:
        return self._memory.reader.recall(self._caller, text, budget)


@contextmanager
def user(lines: list[dict[str, Any]], embedder: Any) -> Iterator[User]:
    now = max(datetime.fromisoformat(line["time"]) for line in lines).timestamp() + 86_400
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "chats.jsonl")).write_text("".join(f"{json.dumps(line)}\n" for line in lines))
        options = {"embedder_for": lambda settings: embedder, "background": False, "clock": lambda: now}
        with closing(Memory(Path(folder, "data"), print, **options)) as memory:
            memory.transfer.import_paths(memory.caller(Origin()), [path], print)
            memory.upkeep.embed_all()
            yield User(memory)


def line(chat: object, role: str, text: str, time: datetime, name: object = "") -> dict[str, Any]:
    return {"chat": str(chat), "role": role, "text": text, "time": time.isoformat(), "id": str(name)}


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def preferences(pairs_file: Path, chats_file: Path, embedder: Any, marks: Marks, miss: Any) -> None:
    by_topic = defaultdict(list)
    for pair in map(json.loads, pairs_file.read_text(encoding="utf-8").splitlines()):
        by_topic[pair["topic"]].append(pair)
    real = [each["conversation"] for each in json.loads(chats_file.read_text(encoding="utf-8"))]
    # Every fourth conversation is kept out of the store, and gives the unrelated prompts.
    strangers = [message["content"] for each in real[::4] for message in each if message["role"] == "user"]
    chats = [each[at : at + 10] for n, each in enumerate(real) if n % 4 for at in range(0, len(each), 10)]
    for number in range(min(map(len, by_topic.values())) // 4):
        pairs = [pair for each in by_topic.values() for pair in each[4 * number : 4 * number + 4]]
        random.Random(number).shuffle(pairs)
        lines = []
        for at, chat in enumerate(chats):
            said = [(message["role"], message["content"]) for message in chat]
            for pair in pairs[at :: len(chats)]:
                said[4:4] = [
                    ("user", pair["preference"]),
                    ("assistant", "Understood, I will keep that in mind."),
                ]
            lines += [
                line(at, *each, START + timedelta(days=3 * at, minutes=n)) for n, each in enumerate(said)
            ]
        with user(lines, embedder) as person:
            marks["PrefEval: tokens of the briefing"].append(person.briefing.tokens)
            for pair in pairs:
                first = letters(re.split(r"(?<=[.!?]) ", pair["preference"])[0])
                is_recalled = first in letters(person.recall(pair["request"]).text)
                half = ("tuned", "unread")[sorted(by_topic).index(pair["topic"]) % 2]
                marks[f"PrefEval, {half} topics: %"].append(
                    100 * (is_recalled or first in letters(person.briefing.text))
                )
                marks[f"PrefEval, {half} topics: % by recall alone"].append(100 * is_recalled)
                if half == "tuned" and not is_recalled:
                    miss("preferences", pair["request"], pair["preference"])
            for prompt in strangers[number::2]:
                block = person.recall(prompt)
                marks["unrelated real prompts: tokens"].append(block.tokens)
                marks["unrelated real prompts: % silent"].append(100 * (not block.text))
                if block.text and not number:
                    miss("unrelated", prompt, block.text)


def beam(folder: Path, embedder: Any, marks: Marks, miss: Any) -> None:
    for chat in sorted(folder.glob("*/chat.json")):
        half = ("tuned", "unread")[int(chat.parent.name) // 2 % 2]
        lines, time = [], START
        for batch in json.loads(chat.read_text(encoding="utf-8")):
            for message in (message for turn in batch["turns"] for message in turn):
                anchor = message.get("time_anchor")
                time = (
                    datetime.strptime(f"{anchor} +0000", "%B-%d-%Y %z")
                    if anchor
                    else time + timedelta(minutes=1)
                )
                text = re.sub(r"\s*->->.*", "", message["content"])
                lines.append(line(batch["batch_number"], message["role"], text, time, message["id"]))
        texts = {each["id"]: each["text"] for each in lines}
        asked = json.loads(
            (chat.parent / "probing_questions/probing_questions.json").read_text(encoding="utf-8")
        )
        with user(lines, embedder) as person:
            for kind in sorted(asked.keys() - {"abstention", "summarization", "event_ordering"}):
                for question in asked[kind]:
                    ids = question.get("source_chat_ids") or []
                    ids = ids.get("updated_info", list(ids.values())) if isinstance(ids, dict) else ids
                    if not (evidence := [each for each in re.findall(r"\d+", str(ids)) if each in texts]):
                        continue
                    blocks = (person.briefing, person.recall(question["question"], 1_200))
                    found = [_stands(each, texts[each], blocks) for each in evidence]
                    marks[f"BEAM, {half} chats: %"].append(100 * mean(found))
                    if kind == "instruction_following":
                        marks[f"BEAM, {half} chats: % of standing instructions"].append(100 * mean(found))
                    if half == "tuned" and not all(found):
                        miss("beam", f"{kind}: {question['question']}", texts[evidence[found.index(False)]])


def _stands(name: str, text: str, blocks: tuple[Any, ...]) -> bool:
    own, shown = letters(text), letters("".join(block.text for block in blocks))
    lifted = (item.entry for block in blocks for item in block.items if item.entry.kind == "note")
    is_noted = any(note.source_id == name and len(letters(note.text)) >= 25 for note in lifted)
    return is_noted or any(own[at : at + 60] in shown for at in range(max(1, len(own) - 59)))


def main(embedder_for: Any = local_embedder) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("--preferences", "--real-chats", "--beam"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--embeddings", action="store_true", help="with all-MiniLM-L6-v2")
    shown = ("preferences", "unrelated", "beam")
    parser.add_argument("--show", nargs="+", default=[], choices=shown, help="print these misses")
    options, marks = parser.parse_args(), defaultdict(list)
    embedder = embedder_for() if options.embeddings else None
    if options.embeddings and not embedder:
        parser.error("install the embeddings extra first")

    def miss(part: str, asked: str, text: str) -> None:
        if part in options.show:
            print(f"\n>>> {asked[:300]}\n{text[: 300 if part == 'beam' else None]}")

    if options.preferences:
        preferences(options.preferences, options.real_chats, embedder, marks, miss)
    if options.beam:
        beam(options.beam, embedder, marks, miss)
    for name, values in sorted(marks.items()):
        print(f"{name:<60}{mean(values):7.1f}   of {len(values)}")


if __name__ == "__main__":
    main()
