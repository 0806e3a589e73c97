"""A message right after the start, while the host preloads its local embedding model.

COLD_STARTS gives the number of starts with the built-in memory on, and again with it off.
"""

import os
import sqlite3
from contextlib import closing

import pytest

from support.real_host import wait_until
from support.scripted_model import DEFAULT_ANSWER

# Holds the first load where transformers has torch patched, until a second load gets there or time is up.
OVERLAP = """
import threading, time
from helpers.extension import Extension
from transformers import BertModel

class Overlap(Extension):
    def execute(self, **kwargs):
        build, loads, second = BertModel.__init__, [], threading.Event()

        def held(*args, **kwargs):
            loads.append(threading.current_thread().name)
            print("MODEL LOAD", len(loads), flush=True)
            if len(loads) == 1:
                second.wait(12)
            else:
                second.set()
                time.sleep(3)
            build(*args, **kwargs)

        BertModel.__init__ = held
"""
HOST_MODEL = """
import torch
from helpers.api import ApiHandler

class HostModel(ApiHandler):
    async def process(self, input, request):
        return {
            "size": len(self.use_context("").agent0.get_embedding_model().embed_query("alders")),
            "device": torch.nn.Linear(1, 1).weight.device.type,
        }
"""


def is_embedded(host, text):
    query = (
        "SELECT 1 FROM vectors v JOIN passages p ON p.id = v.passage JOIN entries e ON e.id = p.entry "
        "WHERE e.text = ?"
    )
    with closing(sqlite3.connect(f"file:{host.data}/memory.db?mode=ro", uri=True)) as db:
        return db.execute(query, (text,)).fetchone()


def start_and_check(host, text):
    """Start the host, send `text` at once, and return what the host has printed."""
    before = len(host.log)
    host.start()
    assert host.say(host.new_chat(), text) == DEFAULT_ANSWER
    assert host.stored(text)
    wait_until(lambda: "Preload completed" in host.log[before:], 120, "the host's preload did not end")
    assert host.post("host_model") == {"size": 384, "device": "cpu"}
    wait_until(lambda: is_embedded(host, text), 120, "the message got no vector")
    assert [notice for notice in host.notices() if "fail" in notice or "error" in notice] == []
    assert "Error in preload" not in host.log[before:]
    host.kill()
    return host.log[before:]


@pytest.mark.parametrize("builtin_memory", [False, True], ids=["alone", "builtin"])
def test_a_message_at_once_is_answered_and_both_models_work(make_host, builtin_memory):
    host = make_host(embedding="local", builtin_memory=builtin_memory)
    host.add_file("api/host_model.py", HOST_MODEL)
    for start in range(int(os.environ.get("COLD_STARTS", "1"))):
        start_and_check(host, f"The ferry to the island leaves from pier {start} on weekdays.")
        print(f"Cold start {start + 1} passed.")


def test_a_slow_preload_is_awaited_and_its_model_is_reused(make_host):
    host = make_host(embedding="local")
    host.add_file("api/host_model.py", HOST_MODEL)
    host.add_file("extensions/python/startup_migration/_01_overlap.py", OVERLAP)
    assert start_and_check(host, "The ferry to the island leaves at noon.").count("MODEL LOAD") == 1
