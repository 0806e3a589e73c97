"""Times each hook as a process, by words, against `python -c pass`. The two take turns.

./run python benchmarks/hooks.py [--entries N]
"""

import argparse
import json
import os
import random
import runpy
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from statistics import median

write_transcript = runpy.run_path(str(Path(__file__).with_name("generated.py")))["write_transcript"]
_PROGRAM = [sys.executable, str(Path(__file__).parents[1] / "execute.py")]


def timed(command: list[str], payload: object = "") -> tuple[float, bytes]:
    begun = time.perf_counter()
    reply = subprocess.run(
        command, input=json.dumps(payload).encode(), capture_output=True, check=True
    ).stdout
    return time.perf_counter() - begun, reply


def end_worker(data: Path) -> None:
    for address in data.glob("hooks/worker-????????"):
        address.unlink()
    time.sleep(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=100_000)
    with tempfile.TemporaryDirectory() as name:
        os.environ.update(HOME=name)
        data, transcript = Path(name, "data"), Path(name, "chats.jsonl")
        write_transcript(transcript, parser.parse_args().entries)
        data.mkdir()
        (data / "config.json").write_text('{"embeddings": "off", "endpoint": "embedded"}')
        timed([*_PROGRAM, "--data", str(data), "import", str(transcript)])
        with transcript.open() as lines:
            prompts = [" ".join(json.loads(line)["text"].split()[:12]) for line in islice(lines, 5_000)]
        chance, hook = random.Random(7), [*_PROGRAM, "--data", str(data), "hook"]
        cases = [
            ("the first prompt, which starts the worker", "UserPromptSubmit", 5),
            *((event, event, 40) for event in ("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop")),
        ]
        for label, event, count in cases:
            bare, hooked, answered = [], [], 0
            for _ in range(count):
                end_worker(data) if label != event else time.sleep(0.2)
                text = chance.choice(prompts)
                payload = {"hook_event_name": event, "session_id": "s", "cwd": name, "prompt": text}
                payload |= {
                    "last_assistant_message": text,
                    "tool_name": "Bash",
                    "tool_input": {"command": text},
                }
                bare.append(timed([sys.executable, "-c", "pass"])[0])
                seconds, reply = timed(hook, payload)
                hooked.append(seconds)
                answered += bool(reply)
            ratio = median(hooked) / median(bare)
            print(f"{label}: {ratio:.1f} times ({median(hooked) * 1000:.0f} ms); text: {answered}/{count}")
        end_worker(data)


if __name__ == "__main__":
    main()
