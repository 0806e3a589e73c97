"""Requests, time and memory of syncing, against a real Honcho that has no authentication.

./run python benchmarks/sync.py http://127.0.0.1:8000 --messages 100000
"""

import argparse
import json
import random
import resource
import secrets
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from honcho_memory import Memory, Origin
from honcho_memory.helpers.remote import log, wire
from honcho_memory.helpers.remote.health import seconds_until
from honcho_memory.helpers.remote.links import Links, Timeouts
from honcho_memory.helpers.store.cursors import Cursor


def fill(gateway, messages, per_session):
    chance = random.Random(1)
    words = [secrets.token_hex(3) for _ in range(5_000)]
    for start in range(0, messages, wire.BATCH_SIZE):
        chat = f"c{start // per_session}"
        labels = {wire.ABOUT: "user", wire.PERSON: "owner", wire.CHAT: chat}
        batch = [
            wire.Message(
                ("user", "agent-zero")[number % 2],
                " ".join(chance.choices(words, k=20)),
                1.7e9 + number,
                {wire.KEY: f"{number:020x}", **labels},
            )
            for number in range(start, start + wire.BATCH_SIZE)
        ]
        gateway.add_messages(f"chat-{chat}", batch, reason=False)


def list_all(link):
    """Merely listing, at the same limit of requests a minute."""

    def gateway():
        time.sleep(seconds_until(link.rate_limit.free_at, time.time()))
        return link.writer()

    sessions, number = [], 1
    while found := gateway().latest_sessions(number)[0]:
        sessions, number = sessions + found, number + 1
    for session in sessions:
        for _ in log.pages(lambda *page, session=session: gateway().page(session, *page), Cursor()):
            pass


def machine(folder, url, workspace):
    Path(folder, "config.json").write_text(
        json.dumps({"url": url, "workspace": workspace, "embeddings": "off"})
    )
    memory, times = Memory(Path(folder), print, background=False), []
    rate_limit = memory.links.get(url, workspace, "").rate_limit
    count = rate_limit.count
    rate_limit.count = lambda: (times.append(time.time()), count())
    return memory, times


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--per-session", type=int, default=200)
    parser.add_argument("--workspace", help="one that an earlier run has filled")
    options = parser.parse_args()
    url, workspace = options.url, options.workspace or f"sync-{secrets.token_hex(4)}"
    link = Links(Timeouts(), time.time).get(url, workspace, "")
    if not options.workspace:
        fill(link.writer(), options.messages, options.per_session)
        print(f"Filled {workspace}.", file=sys.stderr)
    listing = timed(lambda: list_all(Links(Timeouts(), time.time).get(url, workspace, "")))
    with tempfile.TemporaryDirectory() as folder:
        memory, times = machine(folder, url, workspace)
        peaks, waits = {}, []

        def watch(progress):
            peaks[progress.percent // 25 * 25] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024

        with closing(memory):
            taking = timed(
                lambda: memory.sync(0, lambda wait: (waits.append(wait), time.sleep(wait)), watch=watch)
            )
            taken, requests = memory.reporter.counts().taken, len(times)
            busiest = max(sum(start <= other < start + 60 for other in times) for start in times)
            print(f"{taken:,} messages in {requests:,} requests, at most {busiest} a minute")
            print(f"listing {listing:.1f} s; taking in {taking:.1f} s, of which {sum(waits):.1f} s waiting")
            print(f"ratio {taking / listing:.2f}; peak MB by percent done: {peaks}")
            for what in ("nothing new", "one note of its own"):
                times.clear()
                memory.sync(60)
                print(f"{what}: {len(times)} requests")
                memory.remember(memory.caller(Origin()), f"A note, {secrets.token_hex(4)}")


if __name__ == "__main__":
    main()
