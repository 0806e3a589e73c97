"""Local embedding models load one at a time, whoever asks for them."""

import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import ModuleType

import pytest

from honcho_memory.helpers.host.a0.embedding import share_loader


@pytest.fixture
def models(monkeypatch):
    """The host's module, with a model class that notes each load and how many were under way."""
    module, loading = ModuleType("models"), []
    module.loads, module.begun = [], threading.Event()

    class SentenceTransformer:
        def __init__(self, name):
            loading.append(name)
            module.loads.append((name, len(loading)))
            module.begun.set()
            time.sleep(0.05)
            loading.remove(name)
            if module.loads == [("flaky", 1)]:
                raise OSError

        def encode(self, texts):
            return [[1.0]]

    module.SentenceTransformer = SentenceTransformer
    monkeypatch.setitem(sys.modules, "models", module)
    return module


def load(models, name):
    share_loader()
    return models.SentenceTransformer(name)


def test_loads_of_one_model_share_it_and_others_take_turns(models):
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(load, [models] * 4, "aaaa"))) == 1
        list(pool.map(load, [models] * 3, "bcd"))
    assert sorted(models.loads) == [("a", 1), ("b", 1), ("c", 1), ("d", 1)]


def test_a_load_that_began_before_the_plugin_came_is_awaited(models):
    threading.Thread(target=models.SentenceTransformer, args=["the host's"]).start()
    assert models.begun.wait(20)
    load(models, "ours")
    assert models.loads == [("the host's", 1), ("ours", 1)]


def test_a_failed_load_is_not_final(models):
    with pytest.raises(OSError):  # noqa: PT011
        load(models, "flaky")
    assert load(models, "flaky").encode(["x"])
