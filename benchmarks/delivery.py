"""Uploads a backlog to a real Honcho, and counts the requests and Python's peak memory.

HONCHO_TEST_URL=... ./run python benchmarks/delivery.py [--sizes 1000 10000]
"""

import argparse
import json
import os
import secrets
import tempfile
import time
import tracemalloc
from contextlib import closing
from pathlib import Path

import httpx

from honcho_memory.helpers.honcho_helper import Memory
from honcho_memory.helpers.intake.origins import Origin

# A batch holds one session's messages, so each further chat adds at most one request.
CHAT_LENGTH = 1000


def upload(size: int, requests: list[str]) -> str:
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Memory(Path(scratch), print, background=False)) as memory,
    ):
        config = Path(scratch, "config.json")
        config.write_text('{"endpoint": "embedded"}')
        for number in range(size):
            caller = memory.caller(Origin(chat=f"c{number // CHAT_LENGTH}"))
            memory.record(caller, "assistant", f"Message {number} is about the staging database. " * 3)
        memory.upkeep.run_now()
        config.write_text(
            json.dumps({"endpoint": "self-hosted", "workspace": f"bench-{secrets.token_hex(4)}"})
        )
        requests.clear()
        tracemalloc.start()
        begun = time.perf_counter()
        memory.backlog.queue()
        memory.sync(3600)
        seconds, peak = time.perf_counter() - begun, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        writes = sum(path.endswith("/messages") for path in requests)
        return (
            f"{memory.reporter.counts().uploaded:,} of {size:,} uploaded in {seconds:.0f} s: "
            f"{writes} writes, {len(requests) - writes} other requests, peak {peak / 1e6:.1f} MB"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000])
    # A variable, since it would win over any setting.
    os.environ["HONCHO_URL"] = os.environ["HONCHO_TEST_URL"]
    os.environ.pop("HONCHO_WORKSPACE_ID", None)
    requests: list[str] = []
    send = httpx.Client.send

    def counting(client: httpx.Client, request: httpx.Request, **options: object) -> httpx.Response:
        requests.append(request.url.path)
        return send(client, request, **options)

    httpx.Client.send = counting
    sizes = parser.parse_args().sizes
    upload(1, requests)  # Loads the SDK and the vocabulary.
    for size in sizes:
        print(upload(size, requests))


if __name__ == "__main__":
    main()
