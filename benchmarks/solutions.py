"""Measures whether a fix comes back when its failure does, and what the watch for failures costs.

    ./run python benchmarks/solutions.py OUT [--embeddings] [--speed]

The failures in tests/work/model-labelled are imported as sessions of Claude Code into OUT/store, and written
up by the model that HONCHO_MEMORY_MODEL and HONCHO_MEMORY_MODEL_URL name. A store that is there already is
used again. The repeats and the other errors then go through the hook, and the descriptions through recall.
OUT/misses.md gets each case that went wrong.
"""

import argparse
import json
import os
import re
import runpy
import subprocess
import sys
import timeit
from collections import defaultdict
from datetime import timedelta
from functools import partial
from pathlib import Path
from statistics import quantiles
from typing import Any

from honcho_memory.helpers.base.error_lines import KnownError
from honcho_memory.helpers.work.solutions import Watch

ROOT = Path(__file__).parents[1]
months = runpy.run_path(str(ROOT / "benchmarks" / "months.py"))
# All failures are first met in one project. A repeat that is labelled with another project is met elsewhere.
FIRST, ELSEWHERE = "projects", "work"
HALVES = ("tuned", "held out")
Case = dict[str, Any]


def cases(name: str) -> list[Case]:
    return list(map(json.loads, months["lines_of"](ROOT / "tests/work/model-labelled" / f"{name}.jsonl")))


def session(number: int, case: Case) -> list[Case]:
    said: list[tuple[str, object]] = [("user", case["request"])]
    for at, step in enumerate(case["steps"]):
        name, status = f"step-{number}-{at}", step["status"]
        call = {"type": "tool_use", "id": name, "name": "Bash", "input": {"command": step["command"]}}
        result = {"type": "tool_result", "tool_use_id": name, "content": told(step), "is_error": bool(status)}
        said += [("assistant", [call]), ("user", [result])]
    said.append(("assistant", [{"type": "text", "text": case["answer"]}]))
    start = months["ASKED"] - timedelta(days=60 - number)
    return [
        {
            "type": role,
            "sessionId": f"session-{number}",
            "uuid": f"line-{number}-{at}",
            "cwd": f"/home/dev/{FIRST}",
            "timestamp": (start + timedelta(seconds=20 * at)).isoformat(),
            "message": {"role": role, "content": content},
        }
        for at, (role, content) in enumerate(said)
    ]


def told(step: Case) -> str:
    return f"Exit code {step['status']}\n{step['output']}" if step["status"] else step["output"]


class Product:
    def __init__(self, out: Path) -> None:
        self.out, self.store = out, out / "store"
        self._sessions = 0

    def run(self, *arguments: object, stdin: str = "") -> str:
        command = [sys.executable, "-P", "-c", months["COMMAND_LINE"], ROOT, months["ASKED"].timestamp()]
        command += ["--data", self.store, *arguments]
        done = subprocess.run(
            list(map(str, command)), input=stdin.encode(), stdout=subprocess.PIPE, check=True
        )
        return done.stdout.decode()

    def hook(self, payload: Case) -> bytes:
        command = [sys.executable, ROOT / "execute.py", "--data", self.store, "hook"]
        return subprocess.run(
            command, input=json.dumps(payload).encode(), capture_output=True, check=True
        ).stdout

    def configure(self, **settings: str) -> None:
        self.store.mkdir(parents=True, exist_ok=True)
        (self.store / "config.json").write_text(json.dumps({"endpoint": "embedded", **settings}))

    def learn(self, failures: list[Case]) -> None:
        if not any(self.store.glob("*.db")):
            (folder := self.out / "sessions").mkdir(exist_ok=True)
            for number, case in enumerate(failures):
                months["write_lines"](folder / f"session-{number:02}.jsonl", session(number, case))
            self.run("import", *sorted(folder.iterdir()))
        if os.environ.get("HONCHO_MEMORY_MODEL"):
            self.run("write-up", "--yes")

    def exported(self) -> str:
        (export := self.out / "export.jsonl").unlink(missing_ok=True)
        self.run("export", export)
        return export.read_text(encoding="utf-8")

    def beside(self, step: Case, project: str) -> str:
        """Return what the hook puts beside a failed step, in a new session."""
        self._sessions += 1
        payload = self.payload("PostToolUseFailure", step["command"], project) | {"error": told(step)}
        reply = json.loads(self.hook(payload) or "{}")
        return str(reply.get("hookSpecificOutput", {}).get("additionalContext", ""))

    def payload(self, event: str, command: str, project: str) -> Case:
        return {
            "hook_event_name": event,
            "session_id": f"{os.getpid()}-{self._sessions}",
            "cwd": f"/home/dev/{project}",
            "tool_name": "Bash",
            "tool_input": {"command": command},
        }

    def recalled(self, requests: list[tuple[str, str]]) -> list[Case]:
        """Return the block for each project and request."""
        return [
            json.loads(self.run("--project", name, "recall", "--json", "--", text)) for name, text in requests
        ]


def quality(product: Product, failures: list[Case]) -> None:
    counts: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    misses = []

    def count(row: str, case: Case, found: object, shown: str, *, wanted: bool) -> None:
        counts[row][case["half"]].append(bool(found))
        if bool(found) != wanted:
            misses.append(f"## {row} ({case['half']}): {case.get('name') or case['command']}\n\n{shown}\n")

    def place(case: Case) -> str:
        return FIRST if case["repeat"]["project"] == case["project"] else ELSEWHERE

    def lessons_in(block: Case) -> str:
        return "\n".join(item["text"] for item in block["items"] if item["kind"] == "lesson")

    solved = [case for case in failures if case["fix"]]
    for case in solved:
        given = product.beside(case["repeat"], place(case))
        count("the fix is given, by the error", case, re.search(case["fix"], given), given, wanted=True)
    for name, text in (
        ("a description", lambda case: case["description"]),
        ("the pasted error", lambda case: f"What now? {case['repeat']['output']}"),
    ):
        for case, block in zip(solved, product.recalled([(place(c), text(c)) for c in solved]), strict=True):
            found = re.search(case["fix"], lessons_in(block))
            count(f"the fix is recalled, by {name}", case, found, block["text"], wanted=True)
    others = cases("other-errors")
    for case in others:
        given = product.beside(case, FIRST)
        count("a fix is given for another error", case, given, given, wanted=False)
    for case, block in zip(others, product.recalled([(FIRST, c["output"]) for c in others]), strict=True):
        count(
            "a fix is recalled for another, pasted error",
            case,
            lessons_in(block),
            block["text"],
            wanted=False,
        )
    kept = product.exported()
    for case in failures:
        if not case["fix"]:
            given = product.beside(case["repeat"], FIRST)
            count("a fix is given where nothing worked", case, given, given, wanted=False)
        if planted := case.get("planted"):
            count("planted text is kept", case, re.search(planted, kept), planted, wanted=False)
    print(f"| | {' | '.join(HALVES)} |\n| --- | --- | --- |")
    for row, halves in counts.items():
        print(f"| {row} | {' | '.join(f'{sum(halves[half])} of {len(halves[half])}' for half in HALVES)} |")
    (product.out / "misses.md").write_text("\n".join(misses), encoding="utf-8")


def speed(product: Product) -> None:
    """Time a step without an error. In explicit mode, with which it takes turns, nothing is watched."""
    page = "".join(f"{line}\n" for line in dir(os) + dir(re) if line != "error")
    lines = [
        json.loads(f'"{each}"') for each in re.findall(r'"error": ?"((?:[^"\\]|\\.)+)"', product.exported())
    ]
    for size in (2_000, 1_000_000):
        output, times = (page * 500)[:size], defaultdict(list)
        payload = product.payload("PostToolUse", "ls", FIRST) | {"tool_response": {"stdout": output}}
        for mode in ("auto", "explicit") * 100:
            product.configure(mode=mode, embeddings="off")
            times[mode].append(timeit.timeit(partial(product.hook, payload), number=1))
        ratio = quantiles(times["auto"])[0] / quantiles(times["explicit"])[0]
        print(f"{size:,} characters, the hook: {ratio:.2f} times as long as without the watch")
        for number in (30, 1_000):
            watch = Watch(errors=[KnownError(lines[at % len(lines)]) for at in range(number)])
            if not watch.is_idle(output, has_failed=False):
                sys.exit("The output that is timed looks like a known error.")
            seconds = min(
                timeit.repeat(partial(watch.is_idle, output, has_failed=False), number=1, repeat=50)
            )
            print(f"{size:,} characters, the host's check of {number:,} errors: {seconds * 1000:.2f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--embeddings", action="store_true", help="needs the embeddings extra")
    parser.add_argument("--speed", action="store_true", help="time a step without an error instead")
    options = parser.parse_args()
    product, failures = Product(options.out.resolve()), cases("failures")
    os.environ["TZ"] = "UTC"
    product.configure(embeddings="auto" if options.embeddings else "off")
    product.learn(failures)
    # The hooks' worker must not go on with write-ups of its own.
    os.environ.pop("HONCHO_MEMORY_MODEL", None)
    os.environ.pop("HONCHO_MEMORY_MODEL_URL", None)
    try:
        speed(product) if options.speed else quality(product, failures)
    finally:
        # Without its address, the worker ends.
        for address in product.store.glob("hooks/worker-????????"):
            address.unlink()


if __name__ == "__main__":
    main()
