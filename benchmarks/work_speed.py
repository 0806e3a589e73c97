"""Times recall and the briefing at 10,000 messages, with 1,000 lessons and 200 handoffs or none.

    ./run python benchmarks/work_speed.py

The worst case: all are live, and in one project. The two stores take turns, so that the ratio holds on a
busy machine.
"""

import json
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import median, quantiles

sys.path.append(str(Path(__file__).parent))

from generated import Language

from honcho_memory.helpers.base import tokens
from honcho_memory.helpers.base.handoff import with_parts
from honcho_memory.helpers.base.model import HANDOFF, LESSON, NOTE, Entry, Scope
from honcho_memory.helpers.base.notices import Notices
from honcho_memory.helpers.honcho_helper import Memory
from honcho_memory.helpers.intake.caller import Caller
from honcho_memory.helpers.settings.resolve import Layer, resolve
from honcho_memory.helpers.store.store import Store, add
from honcho_memory.helpers.work.handoffs import Change, Step

SETTINGS = {"endpoint": "embedded", "embeddings": "off", "lessons_per_level": 2000}
CALLER = Caller(Scope(chat="new"), resolve([Layer("benchmark", SETTINGS)], {}))


def fill(folder: Path, lessons: int, handoffs: int) -> None:
    language, now = Language(), time.time()
    say = language.sentence
    found = list(language.messages(10_000))
    found += [Entry(f"note-{n}", NOTE, say(8), now, Scope()) for n in range(30)]
    for n in range(lessons):
        data = {"id": f"S{n + 1:03d}", "uses": n % 40, "velocity": n % 7, "used": now}
        found.append(Entry(f"lesson-{n}", LESSON, f"{say(2)} - {say(8)}", now, Scope(), data=data))
    for n in range(handoffs):
        tried = tuple(Step(outcome, say(6)) for outcome in ("fail", "partial", "fail", "success"))
        change = Change(say(3), "", "", tried, say(8), (say(4), say(4)), ("src/app.py", "README.md"))
        found.append(with_parts(Entry(f"hf-{n:07x}", HANDOFF, "", now, Scope()), change.parts()))
    with Store(folder, Notices(print)).writing() as db:
        for entry in found:
            add(db, entry, None)


def p95(times: list[float]) -> float:
    return quantiles(times, n=20)[-1]


def compare(name: str, memories: list[Memory], runs: int, work: Callable[[Memory, str], object]) -> None:
    language, times, busy = Language(), [[] for _ in memories], [[] for _ in memories]
    for _ in range(runs):
        text = language.sentence(5)
        for memory, taken, used in zip(memories, times, busy, strict=True):
            begun, spent = time.perf_counter(), time.thread_time()
            work(memory, text)
            taken.append(1000 * (time.perf_counter() - begun))
            used.append(1000 * (time.thread_time() - spent))
    without, full = (
        f"p50 {median(taken):.1f} ms, p95 {p95(taken):.1f} ms, of CPU p95 {p95(used):.1f} ms"
        for taken, used in zip(times, busy, strict=True)
    )
    print(f"{name}: {full} (with none: {without})")


def core(folder: Path) -> None:
    fill(folder / "none", 0, 0)
    fill(folder / "full", 1000, 200)
    both = [Memory(folder / name, print, background=False) for name in ("none", "full")]
    for each in both:
        each.upkeep.embed_all()
    compare("a whole recall", both, 300, lambda memory, text: memory.reader.recall(CALLER, text, 600))
    compare("a chat's first briefing", both, 40, lambda memory, _: memory.reader.briefing(CALLER))
    for number in range(50):
        both[1].work.log_activity(CALLER, "ran", f"pytest tests/test_{number}.py", "ok")
    for budget in (600, 1200, 2400):
        block = both[1].reader.briefing(CALLER, budget=budget)
        parts = json.dumps(Counter(item.entry.kind for item in block.items))
        print(f"a budget of {budget}: {tokens.count(block.text)} tokens, {parts}")
    compare("saving a lesson", both, 20, lambda memory, text: memory.work.add_lesson(CALLER, text))
    compare("beginning a handoff", both, 20, lambda m, text: m.work.begin_handoff(CALLER, Change(text)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        core(Path(scratch))
