"""Keeps 20 chats talking in a real Agent Zero while Honcho fails in turn in every way that the tests know.

    A0_DIR=... A0_PYTHON=... HONCHO_TEST_URL=... ./run python benchmarks/soak.py [--minutes 30] [--bare]

Then it lets the queue drain, and checks that all that was typed and answered is in the store and in Honcho,
once and in order. The exit status is 1 if not. Threads, open files and memory are the whole host's. A chat is
reset or replaced every few turns, as the host's own histories would otherwise grow. It runs on a temporary
copy of the host, with a scripted model, and on Linux only.
"""

import argparse
import os
import random
import re
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median

from honcho_memory.helpers.base.model import MESSAGE
from honcho_memory.helpers.base.notices import Notices
from honcho_memory.helpers.store import outbox, queries
from honcho_memory.helpers.store.store import Store

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from support.faults import FaultyProxy
from support.real_host import Installation, RealHost, wait_until
from support.scripted_model import ScriptedModel, answer

TURNS_A_CHAT = 3
DRAIN_SECONDS = 900
REFUSED = "refused"
#: By name: the fault that requests meet, and the share of them that do.
OUTAGES = {
    "no connection": (REFUSED, 1),
    "answers lost": ("lose-reply", 0.5),
    "503": (503, 1),
    "late writes": ("hold", 0.5),
    "hung": ("hang", 1),
    "rate limit": ((429, 3), 0.7),
    "connections dropped": ("drop", 0.5),
    "a login page": ("html", 1),
    # Last, as the plugin then leaves Honcho alone for five minutes.
    "key refused": (401, 1),
}
WORDS = ("staging", "database", "deploy", "invoice", "garden", "backup", "release", "printer", "budget")


@dataclass
class Chat:
    id: str
    typed: list[str] = field(default_factory=list)
    due: float = 0


class Talk:
    """The chats, and what the host's own logs say was said in them."""

    def __init__(self, host: RealHost, model: ScriptedModel, size: int) -> None:
        self.host, self.model = host, model
        self.chats = [Chat(host.new_chat()) for _ in range(size)]
        self.said: dict[str, list[str]] = defaultdict(list)
        self.faults: list[str] = []
        self.turns = 0
        self._random = random.Random(1)

    def busy(self) -> set[str]:
        everyone = self.host.post("poll", {"context": "", "timezone": "UTC"})["contexts"]
        return {chat["id"] for chat in everyone if chat["running"]}

    def step(self) -> None:
        busy = self.busy()
        for place, chat in enumerate(self.chats):
            if chat.id in busy or time.monotonic() < chat.due:
                continue
            if len(chat.typed) >= TURNS_A_CHAT + place % 5:
                self.read(chat)
                self.host.post("chat_remove" if place % 2 else "chat_reset", {"context": chat.id})
                chat = self.chats[place] = Chat(self.host.new_chat() if place % 2 else chat.id)
            self._type(chat)
        self.model.requests.clear()

    def read(self, chat: Chat) -> None:
        log = [item for item in self.host.chat_log(chat.id) if item["type"] in ("user", "response")]
        texts = [item["content"] for item in log if item["type"] == "user" or "Answer " in item["content"]]
        if texts[::2] != chat.typed or len(texts) != 2 * len(chat.typed):
            self.faults.append(f"chat {chat.id}: the host did not answer each message once")
        self.said[chat.id] += texts

    def _type(self, chat: Chat) -> None:
        self.turns += 1
        topic = " ".join(self._random.sample(WORDS, 3))
        text = f"What did we decide about the {topic}, point {self.turns}?"
        if self.turns % 25 == 0:
            text += f"\nLESSON: Rule {self.turns} - check the {topic} first"
        self.model.queue(answer(f"Answer {self.turns}: the {topic} stays.", delay=self._random.random()))
        # The host's own server stalls under many calls that wait for their answers.
        self.host.post("message_async", {"context": chat.id, "text": text})
        chat.typed.append(text)
        chat.due = time.monotonic() + self._random.uniform(2, 12)


class Weather(threading.Thread):
    """Each outage in turn, after a calm of the same length. It keeps time however slow the host is."""

    def __init__(self, server: FaultyProxy, seconds: float) -> None:
        super().__init__(daemon=True)
        self.server, self.seconds = server, seconds
        self.met = dict.fromkeys((name for name, (fault, _) in OUTAGES.items() if fault != REFUSED), 0)
        self._over = threading.Event()

    def run(self) -> None:
        for name in cycle(OUTAGES):
            self._last()
            if self._over.is_set():
                return
            if OUTAGES[name][0] == REFUSED:
                self.server.stop()
                self._last()
                self.server.start()
            else:
                self.server.fault = partial(self._strike, name)
                self._last()
                self.server.mend()

    def clear(self) -> None:
        self._over.set()
        self.join()
        self.server.release()

    def _last(self) -> None:
        end = time.monotonic() + self.seconds
        while time.monotonic() < end and not self._over.wait(1):
            self.server.release()
            self.server.requests.clear()

    def _strike(self, name: str, request: object) -> object:
        fault, share = OUTAGES[name]
        is_hit = random.random() < share
        self.met[name] += is_hit
        return fault if is_hit else None


def usage(pid: int) -> tuple[int, int, float]:
    """Threads, open files, and resident megabytes."""
    status = dict(re.findall(r"(\w+):\s+(\d+)", Path(f"/proc/{pid}/status").read_text()))
    return int(status["Threads"]), len(os.listdir(f"/proc/{pid}/fd")), int(status["VmRSS"]) / 1000


def waiting(store: Store) -> outbox.Counts:
    with store.reading() as db:
        return outbox.counts(db)


def report(label: str, turns: int, queued: int, samples: list[tuple[int, int, float]]) -> None:
    threads, files, memory = (f"{median(each):.0f} / {max(each):.0f}" for each in zip(*samples, strict=True))
    print(f"{label:>8} {turns:>7} {queued:>7} {threads:>11} {files:>11} {memory:>13}", flush=True)


def soak(talk: Talk, weather: Weather, store: Store, minutes: float) -> None:
    print(f"{'minute':>8} {'turns':>7} {'queued':>7} {'threads':>11} {'open files':>11} {'MB':>13}")
    print(f"{'median / most':>62}")
    begun, rows = time.monotonic(), min(10, max(1, round(minutes)))
    weather.start()
    for row in range(1, rows + 1):
        samples = []
        while not samples or time.monotonic() < begun + 60 * minutes * row / rows:
            talk.step()
            samples.append(usage(talk.host.pid))
            time.sleep(0.5)
        report(f"{(time.monotonic() - begun) / 60:.1f}", talk.turns, waiting(store).queued, samples)
    weather.clear()


def drain(talk: Talk, store: Store) -> None:
    """With no nudge: the plugin has to notice by itself that Honcho is back."""
    begun = time.monotonic()
    wait_until(lambda: not talk.busy(), 300, "the chats never finished")
    for chat in talk.chats:
        talk.read(chat)
    time.sleep(5)
    while waiting(store).waiting and time.monotonic() < begun + DRAIN_SECONDS:
        time.sleep(1)
    report("drained", talk.turns, waiting(store).queued, [usage(talk.host.pid)])
    print(f"draining took {time.monotonic() - begun:.0f} s")


def differences(talk: Talk, store: Store, server: FaultyProxy) -> list[str]:
    stored: dict[str, list[str]] = defaultdict(list)
    with store.reading() as db:
        for entry in queries.select(db, queries.EVERYTHING, kind=MESSAGE, archived=None):
            stored[entry.scope.chat].append(entry.text)
    found = list(talk.faults)
    for chat in talk.said.keys() | stored.keys():
        said = talk.said.get(chat, [])
        for place, held in (("the store", stored[chat]), ("Honcho", server.texts(f"chat-{chat}"))):
            if held != said:
                lost, extra = len(set(said) - set(held)), len(held) - len(set(held) & set(said))
                found.append(f"chat {chat} in {place}: {lost} lost, {extra} too many, or out of order")
    if (counts := waiting(store)).waiting or counts.rejected:
        found.append(f"{counts.waiting} still wait for Honcho, and {counts.rejected} were set aside")
    return found


def tracebacks(log: str) -> Counter[str]:
    """Each error, with the file that raised it and whether it passed through the plugin."""
    found: Counter[str] = Counter()
    for frames, error in re.findall(r"Traceback \(most recent call last\):\n((?:(?: .*)?\n)*)(.*)", log):
        last = "".join(re.findall(r'File "(.*?)"', frames)[-1:])
        whose = "through the plugin" if "/usr/plugins/honcho_memory/" in frames else "outside the plugin"
        found[f"{error[:120]} ({Path(last).name}, {whose})"] += 1
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--chats", type=int, default=20)
    parser.add_argument(
        "--bare", action="store_true", help="without the plugin, to see the host's own growth"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, FaultyProxy(os.environ["HONCHO_TEST_URL"]) as server:
        folder, model = Path(scratch), ScriptedModel()
        installation = Installation(os.environ["A0_DIR"], os.environ["A0_PYTHON"], folder)
        python = installation.overlay(folder / "overlay", with_packages=True)
        host = RealHost(installation, folder / "host", python, model, plugin=not options.bare)
        if not options.bare:
            host.write_config(url=server.url, workspace=server.workspace, embeddings="off")
        store = Store(host.data, Notices(print))
        # Every outage comes up at least once.
        weather = Weather(server, min(45, 60 * options.minutes / (2 * len(OUTAGES) + 1)))
        try:
            talk = Talk(host.start(), model, options.chats)
            soak(talk, weather, store, options.minutes)
            drain(talk, store)
            if options.bare:
                return 0
            found = differences(talk, store, server)
            errors = tracebacks(host.log)
        finally:
            host.kill()
            model.close()
    print("requests that met a fault:", ", ".join(f"{name} {number}" for name, number in weather.met.items()))
    print(f"tracebacks on the host's console: {errors.total()}")
    for error, number in errors.most_common():
        print(f"  {number} times {error}")
    total = sum(map(len, talk.said.values()))
    print("\n".join(found) or f"all {total:,} messages of {len(talk.said)} chats arrived once and in order")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
