"""Times forgetting and editing one entry among many, and recalls beside it against calm ones.

    ./run python benchmarks/forgetting.py [--sizes 10000 100000 1000000] [--words 250]

The store has a running copy and a snapshot, which are cleared too. It runs on Linux only.
"""

import argparse
import runpy
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

from honcho_memory import Memory, Origin, Problem, Target
from honcho_memory.helpers.base.notices import Notices
from honcho_memory.helpers.store import counts, state
from honcho_memory.helpers.store.store import Store, add

LANGUAGE = runpy.run_path(str(Path(__file__).with_name("generated.py")))["Language"]()


def fill(folder: Path, size: int, words: int) -> list[str]:
    store, messages, keys = Store(folder, Notices(print)), LANGUAGE.messages(size), []
    more = [LANGUAGE.sentence(words // 2) for _ in range(5_000)]
    while batch := list(islice(messages, len(more))):
        with store.writing() as db:
            for entry, text in zip(batch, more, strict=False):
                add(db, replace(entry, text=f"{entry.text} {text}"), None)
            state.put(db, "noticed:words", counts.last_row(db))
        keys += [entry.key for entry in batch[:: min(1_000, size // 5)]]
    return keys


def written() -> int:
    return int(Path("/proc/self/io").read_text().split()[3])


def measure(memory: Memory, keys: list[str]) -> None:
    caller = memory.caller(Origin(chat="new"))

    def recall() -> float:
        """A turn's deadline is 0.3 s. One that fails takes for ever."""
        begun = time.monotonic()
        try:
            memory.reader.recall(caller, LANGUAGE.sentence(4), 600, arrived=begun)
        except Problem:
            return float("inf")
        return time.monotonic() - begun

    def forget() -> None:
        memory.forget(memory.forgetting.plan(caller, Target("entry", keys.pop(len(keys) // 2))))

    def edit() -> None:
        memory.edits.reword(caller, keys.pop(len(keys) // 2), LANGUAGE.sentence(9))

    memory.backups.tend()
    recall()
    calm = max(recall() for _ in range(60))
    works: dict[str, Callable[[], None]] = {"the first forget": forget, "a forget": forget, "an edit": edit}
    for name, work in works.items():
        before, begun, beside = written(), time.monotonic(), []
        with ThreadPoolExecutor() as pool:
            working = pool.submit(work)
            while not working.done():
                beside.append(recall())
                time.sleep(0.02)
            working.result()
        print(
            f"  {name:<17}{time.monotonic() - begun:6.2f} s, {(written() - before) / 1e6:7.2f} MB written;"
            f" the slowest of {len(beside)} recalls took {max(beside) / calm:.1f} times the slowest calm one"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--words", type=int, default=0, help="so many more in each entry")
    options = parser.parse_args()
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as folder:
            keys = fill(Path(folder), size, options.words)
            print(f"{size:,} entries, {Path(folder, 'memory.db').stat().st_size / 1e6:,.0f} MB")
            with closing(Memory(Path(folder), print, background=False)) as memory:
                measure(memory, keys)


if __name__ == "__main__":
    main()
