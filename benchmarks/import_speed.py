"""Times `honcho-memory import` on an invented transcript, in a process of its own, with its peak memory.

./run python benchmarks/import_speed.py [--messages N] [--form FORM] [--compare] [--export]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import uuid
from datetime import UTC, datetime
from itertools import accumulate, groupby
from pathlib import Path

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_PER_CHAT = 40
_RESULTS = [
    {"type": "webpage", "url": "https://example.com/a/page", "snippet": "A line of a page. " * 12}
] * 16


def write_transcript(path: Path, count: int, form: str, most_words: int = 60) -> None:
    """Messages of 5 words or more, from a vocabulary of 30,000 whose frequencies follow Zipf's law."""
    chance = random.Random(7)
    words = ["".join(chance.choices(_SYLLABLES, k=chance.randint(1, 4))) for _ in range(30_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    with path.open("w", encoding="utf-8") as file:
        file.write("[" if form == "array" else "")
        for number in range(count):
            text = " ".join(chance.choices(words, cum_weights=weights, k=chance.randint(5, most_words)))
            line = {
                "chat": f"c{number // _PER_CHAT}",
                "role": ("user", "assistant")[number % 2],
                "text": text,
            }
            if form != "bare":
                line["time"] = datetime.fromtimestamp(1_700_000_000 + 30 * number, UTC).isoformat()
            if form in ("ids", "array"):
                line["id"] = f"m{number}"
            file.write(json.dumps(line) + ("\n" if form != "array" else "," if number < count - 1 else "]"))


def as_chatgpt(path: Path) -> None:
    """The same messages as an export on one line, with a real one's fields, and search results."""
    with path.open() as lines, path.with_suffix(".new").open("w") as file:
        for number, (chat, said) in enumerate(groupby(map(json.loads, lines), lambda line: line["chat"])):
            nodes, last = {}, None
            for line in said:
                name, when = (
                    str(uuid.uuid5(uuid.NAMESPACE_OID, line["id"])),
                    datetime.fromisoformat(line["time"]),
                )
                message = {
                    "id": name,
                    "author": {"role": line["role"], "name": None, "metadata": {}},
                    "create_time": when.timestamp(),
                    "update_time": None,
                    "content": {"content_type": "text", "parts": [line["text"]]},
                    "status": "finished_successfully",
                    "end_turn": True,
                    "weight": 1.0,
                    "metadata": {
                        "request_id": name,
                        "model_slug": "a-model",
                        "content_references": _RESULTS * (line["role"] != "user"),
                        "parent_id": last,
                    },
                    "recipient": "all",
                }
                nodes[name], last = {"id": name, "message": message, "parent": last, "children": [name]}, name
            record = {"id": chat, "title": f"Chat {number}", "mapping": nodes, "current_node": last}
            file.write(("," if number else "[") + json.dumps(record))
        file.write("]")
    path.with_suffix(".new").replace(path)


def measure(label: str, folder: Path, data: str, *arguments: str) -> None:
    command = [sys.executable, "-P", "-m", "honcho_memory.helpers.cli.main", "--data", data, *arguments]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HONCHO_")}
    environment |= {"HOME": str(folder), "HONCHO_MEMORY_STRICT": "1"}
    begun = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as process:
        said = process.stdout.read().strip() if process.stdout else ""
        _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{label} failed: {said}")
    peak = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    seconds, processor = time.perf_counter() - begun, used.ru_utime + used.ru_stime
    print(f"{label:<8}{seconds:7.1f} s ({processor:.1f} s of processor) {peak:5.0f} MB  {said}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--form", choices=("ids", "times", "bare", "array", "chatgpt"), default="times")
    parser.add_argument("--words", type=int, default=60, help="the most in a message")
    parser.add_argument("--export", action="store_true", help="also import again, export and restore")
    parser.add_argument("--compare", action="store_true", help="first import the same as a transcript")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_transcript(
            folder / "chats.jsonl", options.messages, options.form.replace("chatgpt", "ids"), options.words
        )
        if options.compare:
            measure("own form", folder, "own", "import", "chats.jsonl")
        if options.form == "chatgpt":
            as_chatgpt(folder / "chats.jsonl")
        print(f"{options.messages:,} messages, {(folder / 'chats.jsonl').stat().st_size / 1e6:.0f} MB")
        measure("import", folder, "one", "import", "chats.jsonl")
        if options.export:
            measure("again", folder, "one", "import", "chats.jsonl")
            measure("export", folder, "one", "export", "export.jsonl")
            measure("restore", folder, "two", "import", "export.jsonl")


if __name__ == "__main__":
    main()
