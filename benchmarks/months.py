"""Writes what the chat model is given after months of one user's chats, for a judge to read.

    ./run python benchmarks/months.py OUT FOLDER ... [--no-model] [--embeddings] [--checkout PATH]
    ./run python benchmarks/months.py OUT --verdicts FILE

A FOLDER is a history (chats.txt and requests.txt, as in tests/recall/model-labelled) or a persona of Memora.
Its chats are imported into OUT/NAME.store, and written up by the model that HONCHO_MEMORY_MODEL and
HONCHO_MEMORY_MODEL_URL name. A store that is there already is used again. OUT/NAME.prompts.md then gets the
briefing and each request's recall, and OUT/NAME.checks.jsonl what a judge is to look for.

--verdicts prints Memora's FAMA. FILE has a line {"id": …, "answer": "yes"} for each check in OUT.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from importlib.util import find_spec
from pathlib import Path
from statistics import mean
from typing import Any

ASKED = datetime(2026, 7, 1, 12, tzinfo=UTC)
# Runs a checkout's command line with the clock set to a given time.
COMMAND_LINE = """
import importlib.util, sys, time
checkout, now = sys.argv.pop(1), float(sys.argv.pop(1))
time.time = lambda start=time.monotonic(): now + time.monotonic() - start
spec = importlib.util.spec_from_file_location("honcho_memory", checkout + "/__init__.py")
spec.loader.exec_module(sys.modules.setdefault("honcho_memory", importlib.util.module_from_spec(spec)))
from honcho_memory.helpers.cli.start import main
sys.exit(main())
"""


@dataclass(frozen=True)
class History:
    messages: list[dict[str, str]]
    requests: list[str]
    checks: list[dict[str, Any]]
    now: datetime


def message(chat: str, is_user: bool, text: str, time: datetime) -> dict[str, str]:
    return {"chat": chat, "role": "user" if is_user else "assistant", "text": text, "time": time.isoformat()}


def lines_of(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def read_history(folder: Path) -> History:
    messages, chat, time = [], "", ASKED
    for line in lines_of(folder / "chats.txt"):
        if line.startswith("## "):
            chat, time = f"chat-{len(messages)}", datetime.fromisoformat(line[3:19]).replace(tzinfo=UTC)
        elif line.startswith(("U: ", "A: ")):
            time += timedelta(seconds=30)
            messages.append(message(chat, line[0] == "U", line[3:].replace("\\n", "\n"), time))
        else:
            sys.exit(f"{folder / 'chats.txt'} has a line that is no heading and no message: {line[:80]}")
    asked = [
        [part.strip() for part in line.partition("||")[::2]] for line in lines_of(folder / "requests.txt")
    ]
    checks = [{"number": n, "request": text, "needed": needed} for n, (text, needed) in enumerate(asked, 1)]
    return History(messages, [text for text, _ in asked], checks, ASKED)


def read_persona(folder: Path) -> History:
    """Only the conversations' words and dates are used, and none of their labels."""
    messages, starts = [], {}
    for path in sorted(folder.glob("conversations/*.json")):
        session = json.loads(path.read_text(encoding="utf-8"))
        day = datetime.fromisoformat(session["date"]).replace(tzinfo=UTC)
        start = starts[day] = starts.get(day, day + timedelta(hours=6)) + timedelta(minutes=15)
        messages += [
            message(
                path.stem, turn["speaker"] == "user_agent", turn["message"], start + timedelta(seconds=10 * n)
            )
            for n, turn in enumerate(session["conversation"])
        ]
    by_task = json.loads(next(folder.glob("evaluation_questions_*.json")).read_text(encoding="utf-8"))[
        "questions"
    ]
    questions = [(task, question) for task, each in by_task.items() for question in each]
    checks = [
        {
            "id": f"{folder.name}-{number}-{at}",
            "persona": folder.name,
            "number": number,
            "task": task,
            "check": check["evaluation_question"],
            "expected": check["expected_answer"],
            "type": check["evaluation_type"],
        }
        for number, (task, question) in enumerate(questions, 1)
        for at, check in enumerate(question["evaluation"]["evaluation_questions"], 1)
    ]
    now = datetime.fromisoformat(max(question["question_date"] for _, question in questions) + "T23:00Z")
    return History(messages, [question["question"] for _, question in questions], checks, now)


def write_lines(path: Path, values: list[dict[str, Any]]) -> None:
    path.write_text(
        "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values), encoding="utf-8"
    )


def measure(folder: Path, options: argparse.Namespace) -> None:
    history = (read_persona if (folder / "conversations").is_dir() else read_history)(folder)
    store = options.out / f"{folder.name}.store"

    def run(*arguments: object, stdin: str = "") -> str:
        command = [sys.executable, "-P", "-c", COMMAND_LINE, options.checkout, history.now.timestamp()]
        command += ["--data", store, *arguments]
        environment = os.environ | {"TZ": "UTC"}
        done = subprocess.run(
            list(map(str, command)),
            input=stdin.encode(),
            stdout=subprocess.PIPE,
            env=environment,
            check=False,
        )
        if done.returncode:
            sys.exit(f"{arguments[0]} failed for {folder.name}. Run this again to go on from here.")
        return done.stdout.decode()

    store.mkdir(parents=True, exist_ok=True)
    settings = {"endpoint": "embedded", "embeddings": "auto" if options.embeddings else "off"}
    (store / "config.json").write_text(json.dumps(settings))
    if not (transcript := options.out / f"{folder.name}.chats.jsonl").exists() or not any(store.glob("*.db")):
        write_lines(transcript, history.messages)
        run("import", transcript)
    if not options.no_model:
        run("write-up", "--yes")
    recalls = [
        json.loads(line) for line in run("recall", "-", stdin="\n".join(history.requests)).splitlines()
    ]
    briefing = json.loads(run("briefing", "--json"))
    recalled = mean(block["tokens"] for block in recalls)
    figures = (
        f"{folder.name}: briefing {briefing['tokens']} tokens, mean recall {recalled:.0f},"
        f" together {briefing['tokens'] + recalled:.0f}"
    )
    parts = [
        f"# {figures}",
        f"Each request opens a new chat on {history.now:%A, %Y-%m-%d}.",
        briefing["text"],
    ]
    for number, (request, block) in enumerate(zip(history.requests, recalls, strict=True), 1):
        parts += [f"## {number}. {request}", block["text"] or "(no recall)"]
    (options.out / f"{folder.name}.prompts.md").write_text("\n\n".join(parts) + "\n", encoding="utf-8")
    write_lines(options.out / f"{folder.name}.checks.jsonl", history.checks)
    print(figures)


def fama(out: Path, verdicts: Path) -> None:
    """Print the mean for each persona and task of max(0, MPA - λ(1 - FAA)), as Memora's authors define it."""
    answers = {each["id"]: each["answer"].lower() for each in map(json.loads, lines_of(verdicts))}
    checks = [json.loads(line) for path in sorted(out.glob("*.checks.jsonl")) for line in lines_of(path)]
    judged = {check["persona"] for check in checks if check.get("id") in answers}
    questions: dict[tuple[str, str, int], dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for check in (check for check in checks if check.get("persona") in judged):
        if check["id"] not in answers:
            sys.exit(f"{verdicts} has no verdict on {check['id']}.")
        is_right = answers[check["id"]] == check["expected"].lower()
        questions[check["persona"], check["task"], check["number"]][check["type"]].append(is_right)
    scores = defaultdict(list)
    for (persona, task, _), marks in questions.items():
        present, absent = marks["memory_presence"], marks["forgetting_absence"]
        penalty = absent.count(False) / (len(present) + len(absent))
        scores[persona, task].append(max(0, mean(present or [True]) - penalty))
    for (persona, task), values in scores.items():
        print(f"{persona:<24}{task:<16}{100 * mean(values):6.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--no-model", action="store_true", help="run no write-up")
    parser.add_argument("--embeddings", action="store_true", help="needs the embeddings extra")
    parser.add_argument(
        "--checkout", type=Path, default=Path(__file__).parents[1], help="the code to measure"
    )
    parser.add_argument("--verdicts", type=Path)
    options = parser.parse_args()
    if options.embeddings and not all(map(find_spec, ("onnxruntime", "tokenizers"))):
        parser.error("install the embeddings extra first")
    for folder in options.folders:
        measure(folder.resolve(), options)
    if options.verdicts:
        fama(options.out, options.verdicts)


if __name__ == "__main__":
    main()
