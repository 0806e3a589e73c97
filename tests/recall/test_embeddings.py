import threading
import time
import zlib

import numpy as np
import pytest

from honcho_memory.helpers.base.model import Scope
from honcho_memory.helpers.recall import meaning
from honcho_memory.helpers.recall.model_thread import ModelThread, outcome
from honcho_memory.helpers.store import entries, vectors
from honcho_memory.helpers.store.search import Search
from honcho_memory.helpers.store.terms import words

TOPICS = (("car", "vehicle", "drive"), ("dog", "puppy", "pet"), ("tea", "drink"))


class Topics:
    """Knows three topics. `shared` is what all its vectors have in common, as in many real models."""

    def __init__(self, name="topics", spare=64, shared=0.0):
        self.name, self.spare, self.shared = name, spare, shared
        self.seen = []
        self.before = lambda: None

    def embed(self, texts):
        self.before()
        self.seen += texts
        return [self._vector(text) for text in texts]

    def _vector(self, text):
        known = [float(any(word in topic for word in words(text))) for topic in TOPICS]
        other = [float(not any(known) and sum(text.encode()) % self.spare == at) for at in range(self.spare)]
        return [*known, *other, self.shared]


def catch_up(memory, embedder, wanted=lambda _: True):
    assert not memory.recaller.catch_up(embedder, 60, wanted)


def threads():
    return [thread for thread in threading.enumerate() if thread.name == "honcho-memory-embedder"]


@pytest.fixture(autouse=True)
def no_thread_stays():
    yield
    for thread in threads():
        thread.join(10)
    assert not threads()


@pytest.mark.parametrize("shared", [0, 2])
def test_meaning_finds_what_words_do_not_and_keeps_its_floor(memory, shared):
    model = Topics(shared=shared)
    car = memory.say("The car is a Volvo")
    memory.say("The dog is a beagle")
    assert memory.recalled("which vehicle?", embedder=model) == []
    catch_up(memory, model)
    [item] = memory.block("which vehicle?", embedder=model).items
    assert (item.entry, item.reason) == (car, "close in meaning")
    assert memory.recalled("Write a CSV parser", embedder=model) == []


def test_an_entry_without_a_vector_yet_is_not_put_behind(memory):
    model = Topics()
    memory.say("The car is old")
    catch_up(memory, model)
    fresh = memory.say("The vehicle inspection is due")
    assert memory.search("vehicle inspection", embedder=model)[0] == fresh


def test_vectors_out_of_view_neither_appear_nor_crowd_out(memory):
    model = Topics()
    mine = memory.say("The car and the dog")
    memory.keep([memory.entry(f"car {n}", scope=Scope(person="stranger")) for n in range(1100)])
    catch_up(memory, model)
    assert memory.recalled("vehicle", embedder=model) == [mine]


def test_catching_up_goes_newest_first_once_and_skips_the_unwanted(memory):
    model = Topics()
    memory.say("first car")
    memory.say("hidden car", scope=Scope(project="quiet"))
    memory.say("last car")
    catch_up(memory, model, lambda scope: not scope.project)
    assert model.seen == ["last car", "first car"]
    memory.say("later car")
    catch_up(memory, model)
    catch_up(memory, model)
    assert model.seen[2:] == ["later car", "hidden car"]


def test_catching_up_in_short_calls_does_each_entry_once(memory):
    model = Topics()
    memory.keep([memory.entry(f"car {n}") for n in range(100)])
    assert memory.recaller.catch_up(model, 0, lambda _: True)
    memory.say("a late dog")
    while memory.recaller.catch_up(model, 0.001, lambda _: True):
        pass
    assert len(model.seen) == len(set(model.seen)) == 101
    assert not memory.recaller.catch_up(model, 0, lambda _: True)


def test_an_entry_forgotten_while_the_model_runs_leaves_no_vector(memory):
    model = Topics()
    entry = memory.say("The car is a Volvo")

    def forget():
        with memory.store.writing(wait=0) as db:
            entries.delete(db, [entry.key])

    model.before = forget
    catch_up(memory, model)
    assert model.seen == [entry.text]
    with memory.store.reading() as db:
        assert db.execute("SELECT count(*) FROM vectors").fetchone()[0] == 0


def test_forgetting_takes_the_vector_out_of_the_file(memory):
    entry = memory.say("The car and the tea")
    catch_up(memory, Topics())
    with memory.store.reading() as db:
        [(vector,)] = db.execute("SELECT vector FROM vectors")
    assert vector in memory.store.path.read_bytes()
    with memory.store.writing() as db:
        entries.delete(db, [entry.key])
    assert vector not in memory.store.path.read_bytes()


@pytest.mark.parametrize("changed", [{"name": "other"}, {"spare": 32}])
def test_a_changed_model_falls_back_to_words_until_it_has_caught_up(memory, changed):
    car = memory.say("The car is a Volvo")
    catch_up(memory, Topics())
    model = Topics(**changed)
    assert memory.recalled("vehicle", embedder=model) == []
    assert memory.recalled("Volvo", embedder=model) == [car]
    memory.say("The dog is a beagle")
    while memory.recaller.catch_up(model, 60, lambda _: True):
        pass
    assert memory.recalled("vehicle", embedder=model) == [car]


@pytest.mark.parametrize("answer", [ZeroDivisionError, [], [[float("nan")]], [["text"]], None])
def test_a_broken_model_is_tried_once(memory, mocker, answer):
    car = memory.say("The car is a Volvo")
    model = Topics()
    model.embed = mocker.Mock(side_effect=[answer])
    for _ in range(3):
        assert memory.recalled("Volvo", embedder=model) == [car]
        catch_up(memory, model)
    assert model.embed.call_count == 1
    assert memory.recaller.fault(model)


def test_a_stuck_model_holds_one_thread_and_no_turn(memory):
    car = memory.say("The car is a Volvo")
    model, release = Topics(), threading.Event()
    model.before = release.wait
    try:
        for _ in range(3):
            assert memory.recalled("Volvo", embedder=model, deadline=time.monotonic() + 0.4) == [car]
            assert memory.recaller.catch_up(model, 0, lambda _: True)
        assert len(threads()) == 1
    finally:
        release.set()
    catch_up(memory, model)
    assert memory.recalled("vehicle", embedder=model) == [car]


def test_a_failed_model_is_tried_again_after_a_rest():
    now = [0.0]
    runner = ModelThread(lambda: now[0])
    assert outcome(runner.submit(lambda: 1 / 0), 10) is None
    assert outcome(runner.submit(lambda: "too soon"), 10) is None
    now[0] += 61
    assert outcome(runner.submit(lambda: "well"), 10) == "well"
    assert not runner.fault


@pytest.mark.parametrize("is_numpy_1", [False, True])
def test_a_large_store_is_searched_through_its_sketch_and_finds_the_same(
    memory, mocker, monkeypatch, is_numpy_1
):
    class Hashing:
        name = "hashing"

        def embed(self, texts):
            # All on one side, as with some real models. Texts are alike by their last word.
            return [
                np.random.default_rng(zlib.crc32(t.split()[-1].encode())).normal(1, 1, 100) for t in texts
            ]

    if is_numpy_1:
        monkeypatch.delattr(np, "bitwise_count", raising=False)
    mocker.patch.object(meaning, "_STRETCH", 200)
    stored = memory.keep([memory.entry(f"entry {number} q{number}") for number in range(1500)])
    stranger = memory.say("entry q7", scope=Scope(person="telegram:1"))
    while memory.recaller.catch_up(Hashing(), 30, lambda scope: True):
        pass
    mocker.patch.object(Search, "postings", lambda self, terms, limit: {term: [] for term in terms})
    scanned = mocker.spy(vectors, "latest")

    for number in (7, 700, 1499):
        found = memory.search(f"q{number}", embedder=Hashing())
        assert found[0] == stored[number]
        assert stranger not in found
    assert all(call.args[-2] > 0 for call in scanned.call_args_list)


def test_what_is_said_after_the_hosts_restore_is_found_by_meaning(memory, mocker):
    class Hashing:
        name = "hashing"

        def embed(self, texts):
            seeds = (zlib.crc32(text.split()[-1].encode()) for text in texts)
            return [np.random.default_rng(seed).normal(0, 1, 100) for seed in seeds]

    def keep(numbers):
        stored = memory.keep([memory.entry(f"entry q{number}") for number in numbers])
        while memory.recaller.catch_up(Hashing(), 30, lambda scope: True):
            pass
        return stored

    mocker.patch.object(meaning, "_STRETCH", 200)
    mocker.patch.object(Search, "postings", lambda self, terms, limit: {term: [] for term in terms})
    keep(range(10))
    backup = memory.store.path.read_bytes()
    keep(range(10, 600))

    memory.store.path.write_bytes(backup)

    assert keep([900]) == memory.search("q900", embedder=Hashing())[:1]
