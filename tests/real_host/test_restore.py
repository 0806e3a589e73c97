"""The host's own Backup and Restore, into a running host whose chats go on. RESTORES=20 repeats it."""

import io
import json
import os
import runpy
import sqlite3
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import pytest

from honcho_memory.helpers.base.notices import Notices
from honcho_memory.helpers.store.store import Store, add
from support.real_host import wait_until

ENTRIES = 100_000
LANGUAGE = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/generated.py"))["Language"]


@pytest.mark.parametrize("files", ["**", "memory.db"])
def test_every_entry_of_the_backup_is_there(make_host, model, files):
    host = make_host()
    with Store(host.data, Notices(print)).writing() as db:
        for entry in LANGUAGE().messages(ENTRIES):
            add(db, replace(entry, role="assistant"), None)
    chat = host.start().new_chat()
    host.say(chat, "hello")
    wait_until(lambda: (host.data / "snapshots/running.db").exists())
    patterns = {"include_patterns": [f"{host.data}/{files}"], "exclude_patterns": [], "backup_name": "b"}
    archive = host.request("POST", "backup_create", json=patterns).content
    metadata = zipfile.ZipFile(io.BytesIO(archive)).read("metadata.json")
    form = {"metadata": json.dumps(json.loads(metadata)), "overwrite_policy": "overwrite"}

    for turn in range(int(os.environ.get("RESTORES", "2")) // 2):
        with ThreadPoolExecutor() as pool:
            upload = {"backup_file": ("b.zip", archive)}
            restoring = pool.submit(host.request, "POST", "backup_restore", data=form, files=upload)
            while not restoring.done():
                # The host cancels the turns that are running when it loads its chats again.
                host.request("POST", "message", json={"context": chat, "text": "what about the kibo?"})
        assert restoring.result().json()["success"]
        host.say(chat, f"after restore {turn}")

        wait_until(lambda turn=turn: has_settled(host, f"after restore {turn}"), 180)
        with closing(sqlite3.connect(host.data / "memory.db", timeout=30)) as db:
            assert db.execute("SELECT count(*) FROM entries WHERE chat LIKE 'chat-%'").fetchone() == (
                ENTRIES,
            )
            assert db.execute("PRAGMA quick_check").fetchone() == ("ok",)
    print("notices:", host.notices())


def has_settled(host, text):
    with suppress(sqlite3.DatabaseError):
        return host.stored(text)
