"""Prints the table of speeds. Each figure is a ratio to a baseline that takes turns with it.

    [A0_DIR=... A0_PYTHON=...] ./run python benchmarks/speed.py [--stores FOLDER] [--old CHECKOUT] [WORD ...]

With words, it measures only the rows whose names hold one of them. The rows of a whole turn need Agent Zero.
That of the dashboard needs a checkout of 0.2.0.
The generated stores are kept in --stores for the next run; that of a million entries takes minutes to build.
"""

import argparse
import json
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from honcho_memory import Memory, Origin
from honcho_memory.helpers.store.terms import words

sys.path.append(str(Path(__file__).parent))

import generated
import in_host

USUAL = 100_000


class Timed(NamedTuple):
    """Seconds of the plugin and of the baseline, in pairs."""

    own: list[float]
    baseline: list[float]


@dataclass
class Bench:
    """What the rows share."""

    stores: Path
    scratch: Path
    chats: int
    #: A checkout of 0.2.0.
    old: Path | None
    turns: dict[tuple[int, bool], Timed] = field(default_factory=dict)

    def store(self, entries: int = USUAL, to: Path | None = None) -> Path:
        """Return a copy of the generated data folder of that size, which a row may change."""
        if not (built := self.stores / str(entries)).exists():
            generated.build(draft := Path(tempfile.mkdtemp(dir=self.stores)), entries)
            draft.rename(built)
        return shutil.copytree(built, to or Path(tempfile.mkdtemp(dir=self.scratch)), dirs_exist_ok=True)


def in_turns(own: Callable, baseline: Callable, inputs: Iterable, clock=time.process_time) -> Timed:
    """Time both on each input. The first only warms them up."""
    timed = Timed([], [])
    for each in inputs:
        for work, times in zip((own, baseline), timed, strict=True):
            begun = clock()
            work(each)
            times.append(clock() - begun)
    return Timed(timed.own[1:], timed.baseline[1:])


def recall(bench: Bench, entries: int) -> Timed:
    """Time whole recalls, and a query for the top 200 by BM25 on a connection that stays open."""
    folder, language = bench.store(entries), generated.Language()
    with closing(Memory(folder, print)) as memory, closing(sqlite3.connect(folder / "bare.db")) as bare:
        caller, query = memory.caller(Origin(chat="new")), "SELECT rowid FROM bare(?) ORDER BY rank LIMIT 200"
        return in_turns(
            lambda text: memory.reader.recall(caller, text, 600, arrived=time.monotonic()),
            lambda text: bare.execute(query, (" OR ".join(words(text)),)).fetchall(),
            [language.request() for _ in range(300)],
        )


def turn(
    bench: Bench, entries: int = USUAL, *, embeddings: bool = False, first: bool = False
) -> Timed | None:
    """Time whole turns in a real Agent Zero, and in one without the plugin."""
    if "A0_DIR" not in os.environ:
        return None
    if (entries, embeddings) not in bench.turns:
        timed = in_host.turns(bench.stores, lambda to: bench.store(entries, to), bench.chats, embeddings)
        bench.turns[entries, embeddings] = Timed(*timed)
    return Timed(
        *(times[:: in_host.TURNS_A_CHAT if first else 1] for times in bench.turns[entries, embeddings])
    )


def importing(bench: Bench) -> Timed:
    """Time an import with its notes and its snapshot, and the same lines put into a plain FTS5 table."""

    def own(path: Path) -> None:
        with closing(Memory(Path(tempfile.mkdtemp(dir=bench.scratch)), print, background=False)) as memory:
            memory.transfer.import_paths(memory.caller(Origin()), [path], print)
            memory.indexing.read_all(lambda progress: None)

    def bare(path: Path) -> None:
        with closing(sqlite3.connect(path.with_suffix(".db"))) as db, db, path.open() as lines:
            columns = "chat UNINDEXED, role UNINDEXED, time UNINDEXED, text"
            db.execute(f"CREATE VIRTUAL TABLE bare USING fts5 ({columns}, tokenize='porter unicode61')")
            db.executemany("INSERT INTO bare VALUES (:chat, :role, :time, :text)", map(json.loads, lines))

    return in_turns(
        own, bare, (generated.write_transcript(bench.scratch / f"{n}.jsonl", n) for n in (100, USUAL))
    )


def command(bench: Bench, *arguments: str, is_doctor: bool = False) -> Timed:
    """Time whole processes, with their bytecode cached. The baseline starts Python, or checks the store."""
    folder = bench.store()
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(bench.scratch)}

    def run(*words: object) -> None:
        subprocess.run(list(map(str, words)), env=environment, capture_output=True, check=True)

    with closing(sqlite3.connect(folder / "memory.db")) as db:
        return in_turns(
            lambda _: run(Path(sys.executable).with_name("honcho-memory"), "--data", folder, *arguments),
            lambda _: (
                db.execute("PRAGMA integrity_check") if is_doctor else run(sys.executable, "-c", "pass")
            ),
            range(6),
            time.perf_counter,
        )


def hook(bench: Bench, *, is_cold: bool) -> Timed:
    """Time the hook of a prompt that gets recall, from its start to its reply."""
    folder, language, timed = bench.store(), generated.Language(), Timed([], [])
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(bench.scratch)}
    program = [sys.executable, Path(__file__).parents[1] / "execute.py", "--data", folder, "hook"]

    def end_worker() -> None:
        for address in folder.glob("hooks/worker-????????"):
            worker = psutil.Process(int(address.read_text().split()[-1]))
            address.unlink()
            worker.wait()

    for number in range(16):
        fields = {"hook_event_name": "UserPromptSubmit", "session_id": str(number), "cwd": str(bench.scratch)}
        sent = json.dumps(fields | {"prompt": language.request()}).encode()
        pair = []
        for run in ([sys.executable, "-c", "pass"], program):
            begun = time.perf_counter()
            reply = subprocess.run(run, input=sent, env=environment, capture_output=True, check=True).stdout
            pair.append(time.perf_counter() - begun)
        # The first only warms up.
        if number and reply:
            timed.baseline.append(pair[0])
            timed.own.append(pair[1])
        end_worker() if is_cold else time.sleep(0.5)
    end_worker()
    return timed


def dashboard(bench: Bench) -> Timed | None:
    """Time the slowest view of this code and of 0.2.0, each in new processes with their bytecode cached."""
    if bench.old is None:
        return None
    own, old = Path(__file__).parents[1], bench.old

    def run(checkout: Path, *words: object) -> str:
        if not (home := bench.scratch / ("old" if checkout == old else "own")).exists():
            home.mkdir()
            (home / "honcho_memory").symlink_to(checkout.resolve())
        environment = {
            "HOME": home,
            "PYTHONPATH": home,
            "PYTHONPYCACHEPREFIX": bench.scratch,
            "HONCHO_URL": url,
        }
        script = [sys.executable, "-P", Path(__file__).with_name("views.py"), *map(str, words)]
        return subprocess.check_output(script, env=environment, text=True)

    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        url, folders = f"http://127.0.0.1:{refusing.getsockname()[1]}", {own: bench.store()}
        if not (built := bench.stores / f"{USUAL}-0.2.0").exists():
            run(old, "copy", draft := Path(tempfile.mkdtemp(dir=bench.stores)), folders[own])
            draft.rename(built)
        folders[old] = shutil.copytree(built, bench.scratch / built.name)
        for checkout, folder in folders.items():
            run(checkout, "fill", folder)
        rounds = [[json.loads(run(each, "time", folders[each])) for each in folders] for _ in range(6)][1:]
    return Timed(*([max(views.values()) for views in times] for times in zip(*rounds, strict=True)))


#: The name, the target, and what measures it.
ROWS: list[tuple[str, float, Callable[[Bench], Timed | None]]] = [
    ("a whole turn in the host, by words", 1.05, turn),
    ("a whole turn in the host, with embeddings", 1.10, lambda bench: turn(bench, embeddings=True)),
    ("a chat's first turn, by words", 1.15, lambda bench: turn(bench, first=True)),
    ("a chat's first turn, with embeddings", 1.15, lambda bench: turn(bench, embeddings=True, first=True)),
    ("a whole turn at a million entries", 1.15, lambda bench: turn(bench, 1_000_000)),
    ("a chat's first turn at a million entries", 1.15, lambda bench: turn(bench, 1_000_000, first=True)),
    ("a recall, against bare FTS5", 0.7, lambda bench: recall(bench, USUAL)),
    ("a recall at 10,000 entries, against bare FTS5", 3, lambda bench: recall(bench, 10_000)),
    ("importing, against a bare insert with FTS5", 5, importing),
    ("a hook that must start its worker", 12, lambda bench: hook(bench, is_cold=True)),
    ("a hook whose worker is running", 5, lambda bench: hook(bench, is_cold=False)),
    ("the command recall", 10, lambda bench: command(bench, "recall", generated.Language().request())),
    ("the command briefing", 10, lambda bench: command(bench, "briefing")),
    ("the command about", 10, lambda bench: command(bench, "about")),
    ("doctor, against an integrity check", 3, lambda bench: command(bench, "doctor", is_doctor=True)),
    ("the slowest view of the dashboard, against 0.2.0's", 0.1, dashboard),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("words", nargs="*", default=[""], metavar="WORD")
    parser.add_argument("--stores", type=Path, metavar="FOLDER")
    parser.add_argument("--old", type=Path, metavar="CHECKOUT")
    parser.add_argument("--chats", type=int, default=12, help="how many are timed in the host")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench((options.stores or Path(scratch)).resolve(), Path(scratch), options.chats, options.old)
        bench.stores.mkdir(parents=True, exist_ok=True)
        print(f"{'':<62}{'ratio':>7}{'target':>8}{'ms':>9}{'baseline':>10}")
        for name, target, measure in ROWS:
            if any(word in name for word in options.words) and (timed := measure(bench)):
                own, baseline = map(median, timed)
                figures = f"{own / baseline:7.2f}{target:8g}{1000 * own:9.1f}{1000 * baseline:10.1f}"
                print(f"{name:<62}{figures}{'  missed' * (own / baseline > target)}", flush=True)


if __name__ == "__main__":
    main()
