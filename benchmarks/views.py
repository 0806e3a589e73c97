"""Times each view of the dashboard in a new process, for speed.py. It runs on 0.2.0 as well as on this code.

    views.py copy FOLDER SOURCE   fills FOLDER with the entries of the store in SOURCE
    views.py fill FOLDER          adds lessons and handoffs, and queues every other entry for Honcho
    views.py time FOLDER          prints, as JSON, each view's slowest time among its first three requests

HONCHO_URL names a loopback port that refuses connections.
"""

import gc
import json
import sqlite3
import sys
import threading
import time
from contextlib import closing
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path

from honcho_memory import Entry, Memory, Origin, Scope
from honcho_memory.helpers.base.notices import Notices
from honcho_memory.helpers.store import outbox
from honcho_memory.helpers.store.store import Store, add
from honcho_memory.helpers.web.console import application

REQUESTS = 3
IN_ONE_VERSION = ("flow", "queue", "take-over", "write-up", "history")
TABS = ("memory", "search", "lessons", "handoffs", "companions", "preview", "transfer", "settings")


def entries(folder: Path, where: str = "1") -> list[Entry]:
    query = (
        f"SELECT key, kind, text, time, role, data, person, project, profile, chat FROM entries WHERE {where}"
    )
    with closing(sqlite3.connect(folder / "memory.db")) as db:
        return [
            Entry(*row[:4], Scope(*row[6:]), row[4], session=row[9], data=json.loads(row[5] or "{}"))
            for row in db.execute(query)
        ]


def copy(memory: Memory, folder: Path, source: str) -> None:
    with Store(folder, Notices(print)).writing() as db:
        for entry in entries(Path(source)):
            add(db, entry, None)
    memory.upkeep.embed_all()


def fill(memory: Memory, folder: Path) -> None:
    client, route = application(memory, 80, "token").test_client(), memory.caller(Origin()).route("user")
    for number, entry in enumerate(entries(folder, "id <= 200")):
        fields = {"text": entry.text[:150], "project": entry.scope.project}
        client.post(f"/page?view={('lesson', 'handoff')[number % 2]}-add&token=token", data=fields)
    queued = entries(folder, "id % 2")
    with Store(folder, Notices(print)).writing() as db:
        for entry in queued:
            outbox.queue(db, entry, route)


def questions(folder: Path) -> list[tuple[str, str, dict[str, str]]]:
    """Return each view's title, name and fields, in the order in which a user meets them."""
    first, note = entries(folder, "id = 1")[0], entries(folder, "key = 'note100'")[0]
    # Every message has the commonest words of the invented language.
    said = [word.strip(".") for each in entries(folder, "id <= 300") for word in each.text.split()[1::2]]
    common, *_, rare = sorted(dict.fromkeys(said), key=said.count, reverse=True)
    first_day = str(datetime.fromtimestamp(first.time, UTC).date())
    return [
        *(
            (view, view, {})
            for view in ("start", "overview", "flow", "queue", "take-over", "write-up", *TABS)
        ),
        ("a subject's page", "memory", {"subject": note.data.get("subject", "")}),
        ("the history of all notes", "history", {}),
        ("one note", "entry", {"key": note.key}),
        ("a search for a rare word", "results", {"words": rare}),
        ("a search for the commonest word", "results", {"words": common}),
        ("the same, on the oldest day", "results", {"words": common, "to": first_day}),
        ("a search for an unfinished word", "results", {"words": common[:3]}),
        ("a list of everyone's", "results", {"person": "*"}),
        ("the last page of a list", "results", {"after": json.dumps([first.time + 1800, 0, 0])}),
        ("a chat", "chat", {"chat": "chat-7"}),
        ("an edit form", "entry-edit", {"key": first.key}),
        ("asking to forget a chat", "forget-ask", {"what": "chat", "chat": "chat-7"}),
        ("asking to forget a person", "forget-ask", {"what": "person"}),
        ("the preview of the briefing", "blocks", {}),
        ("the preview of a message", "blocks", {"message": " ".join(said[40:48])}),
    ]


def measure(memory: Memory, folder: Path) -> None:
    client, seconds = application(memory, 80, "token").test_client(), {}
    # A running host has these parts, which 0.2.0 builds at once, and has loaded Honcho's SDK.
    _ = memory.transfer, memory.companions, memory.work, memory.forgetting
    import_module("honcho_memory.helpers.remote.gateway")
    for title, view, fields in questions(folder):
        for _ in range(REQUESTS):
            begun = time.perf_counter()
            answer = client.post(f"/page?view={view}&token=token", data=fields)
            seconds[title] = max(seconds.get(title, 0), time.perf_counter() - begun)
            assert answer.status_code == 200 or view in IN_ONE_VERSION, (title, answer.text)
        # What a view has begun in the background is not charged to the next.
        for thread in set(threading.enumerate()) - {threading.current_thread()}:
            thread.join(30)
        gc.collect()
    print(json.dumps(seconds))


if __name__ == "__main__":
    job, folder, *more = sys.argv[1:]
    with closing(Memory(Path(folder), lambda notice: None, background=False)) as memory:
        {"copy": copy, "fill": fill, "time": measure}[job](memory, Path(folder), *more)
