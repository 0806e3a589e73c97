"""Times every view of the dashboard on a store of generated entries, from request to finished HTML.

    ./run python benchmarks/dashboard_speed.py [--entries 100000]

Honcho is set to a loopback port that refuses connections, and half of the messages wait in its queue.
Exits 1 if the median of a view is 100 ms or more. Changes are listed apart.
"""

import argparse
import json
import os
import socket
import sys
import tempfile
import threading
import time
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from runpy import run_path
from statistics import median

from honcho_memory.helpers.base.model import NOTE, Scope
from honcho_memory.helpers.base.notices import Notices
from honcho_memory.helpers.companions import catalogue
from honcho_memory.helpers.companions.hatching import HatchRequest
from honcho_memory.helpers.honcho_helper import Memory
from honcho_memory.helpers.intake.origins import Origin
from honcho_memory.helpers.store.store import Store, add
from honcho_memory.helpers.web import reads
from honcho_memory.helpers.web.console import application
from honcho_memory.helpers.web.polling import background
from honcho_memory.helpers.work.handoffs import Change, Step

generated = run_path(str(Path(__file__).with_name("generated.py")))
NOW, TARGET_MS, RUNS = generated["NOW"], 100, 9


def fill(memory: Memory, count: int) -> None:
    """One entry in 100 is a note and one in 100 a stranger's; the project "rare" has only the oldest.

    Beside them, ten companions have had a turn for every tenth entry.
    """
    language, store = generated["Language"](), Store(memory.store.folder, Notices(print))
    owner = memory.caller(Origin())
    messages = enumerate(language.messages(count))
    while batch := list(islice(messages, 5000)):
        with store.writing() as db:
            for number, entry in batch:
                entry = replace(entry, text=f"{entry.text} everywhere", session=entry.scope.chat)
                if number == 0:
                    entry = replace(entry, scope=Scope(project="rare"))
                elif number % 100 == 1:
                    entry = replace(entry, kind=NOTE)
                elif number % 100 == 2:
                    entry = replace(entry, scope=Scope(f"telegram:{number // 100 % 20}"))
                add(db, entry, owner.route(entry.role) if number % 2 else None)
    for number in range(100):
        caller = memory.caller(Origin(project=f"project-{number % 5}"))
        memory.work.add_lesson(caller, language.sentence(10))
        steps = tuple(Step("fail", language.sentence(8)) for _ in range(4))
        memory.work.begin_handoff(caller, Change(language.sentence(5), tried=steps))
    for kind in list(catalogue.roles())[:10]:
        memory.companions.hatch(owner, HatchRequest(kind), None)
        for number in range(count // 100):
            memory.companions.count_turn(replace(owner, companion=kind), number % 3, 0)
    memory.upkeep.run_now()


def questions(memory: Memory, count: int) -> list[tuple[str, str, dict[str, str]]]:
    entry = reads.chat(memory, memory.caller(Origin()), "chat-7")[1].found[0].entry
    common = generated["Language"]().vocabulary
    first_day = str(datetime.fromtimestamp(NOW - count * 60, UTC).date())
    return [
        *((view, view, {}) for view in ("start", "overview", "flow", "memory", "search")),
        *(
            (view, view, {})
            for view in ("lessons", "handoffs", "companions", "preview", "transfer", "settings")
        ),
        ("search, a rare word", "results", {"words": common[5000]}),
        ("search, a word in 1 of 35", "results", {"words": common[65]}),
        ("search, a word in 1 of 6", "results", {"words": common[0]}),
        ("search, a word in all", "results", {"words": "everywhere"}),
        ("search, a word in all, oldest day", "results", {"words": "everywhere", "to": first_day}),
        ("search, an unfinished word", "results", {"words": common[0][:3]}),
        ("search, everyone", "results", {"words": common[65], "person": "*"}),
        ("list, everyone", "results", {"person": "*"}),
        ("list, the rarest project", "results", {"project": "rare"}),
        ("list, the last page", "results", {"after": json.dumps([NOW - (count - 30) * 60, 0, 0])}),
        ("chat", "chat", {"chat": "chat-7"}),
        ("edit form", "entry-edit", {"key": entry.key}),
        ("asking to forget a chat", "forget-ask", {"what": "chat", "chat": "chat-7"}),
        ("asking to forget a person", "forget-ask", {"what": "person"}),
        ("preview of the briefing", "blocks", {}),
        ("preview of a message", "blocks", {"message": " ".join(common[40:200:20])}),
        ("backlog, while it is counted", "flow", {}),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=100_000)
    count = parser.parse_args().entries
    with tempfile.TemporaryDirectory() as folder, socket.socket() as refusing:
        for name in [name for name in os.environ if name.startswith("HONCHO_")]:
            del os.environ[name]
        refusing.bind(("127.0.0.1", 0))
        os.environ.update(HOME=folder, HONCHO_URL=f"http://127.0.0.1:{refusing.getsockname()[1]}")
        # Unless the host has the plugin, nothing is indexed, and each view would do a share of that work.
        (plugin := Path(folder, "usr/plugins/honcho_memory")).mkdir(parents=True)
        (plugin / "plugin.yaml").touch()
        memory = Memory(
            Path(folder, "usr/honcho_memory"), lambda notice: None, background=False, clock=lambda: NOW
        )
        fill(memory, count)
        memory.upkeep.embed_all()
        client = application(memory, 80, "token").test_client()

        def timed(view: str, fields: dict[str, str]) -> float:
            began = time.perf_counter()
            answer = client.post(f"/page?view={view}&token=token", data=fields)
            assert answer.status_code == 200, (view, answer.text)
            return 1000 * (time.perf_counter() - began)

        print(f"{count:,} entries; ms of {RUNS} runs\n{'view':36}{'median':>8}{'CPU':>8}{'first':>8}")
        slowest = 0.0
        for title, view, fields in questions(memory, count):
            first = timed(view, fields)
            # The first preview loads Honcho's SDK in the background, once for the whole process.
            while any(thread.name == "honcho-memory-refresh" for thread in threading.enumerate()):
                time.sleep(0.1)
            began = time.thread_time()
            times = [timed(view, fields) for _ in range(RUNS)]
            busy = 1000 * (time.thread_time() - began) / RUNS
            slowest = max(slowest, median(times))
            print(f"{title:36}{median(times):8.1f}{busy:8.1f}{first:8.1f}")
        while background(memory).upload.status().is_counting:
            time.sleep(0.1)
        one, other = (
            each.entry.key for each in reads.chat(memory, memory.caller(Origin()), "chat-7")[1].found[:2]
        )
        print(f"{'saving an edit':36}{timed('entry-save', {'key': one, 'text': 'Reworded.'}):8.0f}")
        print(f"{'forgetting':36}{timed('forget', {'key': other, 'what': 'entry', 'confirmed': 'yes'}):8.0f}")
        memory.close()
    return int(slowest >= TARGET_MS)


if __name__ == "__main__":
    sys.exit(main())
