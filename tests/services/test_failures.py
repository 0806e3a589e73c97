"""A background job that fails is shown everywhere, with one notice, until it works again."""

import os
from types import SimpleNamespace

import pytest

from honcho_memory import Memory
from honcho_memory.helpers.services.parts import Host
from support.rig import eventually


@pytest.fixture(autouse=True)
def as_users_run_it(monkeypatch):
    monkeypatch.delenv("HONCHO_MEMORY_STRICT")


def shown(rig, cli, job):
    """Whether status, doctor and index name the job, each in a run of its own."""
    runs = [cli("--data", rig.data, command) for command in ("status", "doctor", "index")]
    named = [f"“{job}” is failing" in run.out + run.err for run in runs]
    assert runs[2].status == int(named[2] and job in ("indexer", "embedding"))
    return named


@pytest.mark.parametrize(
    ("job", "part", "step"),
    [
        ("housework", "store", "scrub"),
        ("sender", "delivery", "step"),
        ("indexer", "indexing", "by_words"),
    ],
)
def test_a_worker_that_keeps_failing(rig, cli, monkeypatch, job, part, step):
    notices, runs = [], []
    memory = Memory(rig.data, notices.append)

    def fail(*_):
        runs.append(1)
        raise KeyError("what the user wrote")

    try:
        with monkeypatch.context() as patch:
            patch.setattr(getattr(memory, part), step, fail)
            eventually(lambda: memory.upkeep.wake() or len(runs) > 3)
            assert shown(rig, cli, job) == [True] * 3
            assert [job in notice.text for notice in notices] == [True]
            assert not rig.holds_bytes("what the user wrote")
        eventually(lambda: memory.upkeep.wake() or not memory.failures.listed())
        assert shown(rig, cli, job) == [False] * 3
    finally:
        memory.close()


def test_a_failing_chore_holds_up_no_other_and_is_told_again_after_a_recovery(rig):
    chores, done = rig.memory.upkeep.chores, []
    chores["first"], chores["second"] = lambda: 1 / 0, lambda: done.append(1)
    rig.memory.upkeep.run_now()
    rig.memory.upkeep.run_now()
    assert (len(done), len(rig.notices)) == (2, 1)
    assert "ZeroDivisionError" in dict(rig.status().rows())["Failing"]

    chores["first"] = lambda: None
    rig.memory.upkeep.run_now()
    assert rig.status().failing == []
    chores["first"] = lambda: 1 / 0
    rig.memory.upkeep.run_now()
    assert len(rig.notices) == 2


def test_a_model_that_fails_to_load_is_shown_and_tried_again(rig, cli):
    faults = ["Cannot copy out of meta tensor"]

    def embed(texts):
        if faults:
            raise NotImplementedError(faults.pop())
        return [[1.0, len(text)] for text in texts]

    model, notices = SimpleNamespace(name="m", embed=embed), []
    rig.say("The ferry to the island leaves at noon.")
    host = Memory(rig.data, notices.append, embedder_for=lambda _: model, background=False, host=Host())
    host.upkeep.run_now()
    host.upkeep.embed_all()
    host.upkeep.embed_all()
    assert shown(rig, cli, "embedding") == [True] * 3

    host.recaller._meaning(model).thread._rests_until = 0
    host.upkeep.embed_all()
    assert host.indexing.left() == 0
    assert ["meta tensor" in notice.text for notice in notices] == [True]
    assert shown(rig, cli, "embedding") == [False] * 3


@pytest.mark.parametrize("refused", ["/conclusions", "/"], ids=["one lane", "the server"])
def test_delivery_that_honcho_keeps_refusing(rig, honcho, cli, refused):
    rig.connect(honcho)
    honcho.fault = lambda request: 500 if refused in request.path else None
    rig.memory.remember(rig.caller(), "We deploy on Fridays.")
    rig.say("hello")
    rig.sync(600)
    assert shown(rig, cli, "delivery") == [True] * 3
    assert len(rig.notices) == 1

    honcho.mend()
    assert rig.sync().waiting == 0
    assert shown(rig, cli, "delivery") == [False] * 3


def test_sync_that_honcho_keeps_refusing(rig, honcho, cli, monkeypatch):
    monkeypatch.setattr(rig.memory.syncing._stopped, "wait", rig.pause)

    def look():
        rig.pause(120)
        rig.memory.syncing.look(1)
        rig.memory.syncing.step()

    rig.connect(honcho)
    rig.say("hello")
    rig.sync()
    honcho.fault = lambda request: 503
    for _ in range(10):
        look()
    assert shown(rig, cli, "exchange") == [True] * 3
    assert len(rig.notices) == 1

    honcho.mend()
    look()
    assert shown(rig, cli, "exchange") == [False] * 3


def test_a_job_that_is_no_longer_tried_is_not_shown_for_good(rig):
    rig.memory.failures.record("chat-note", OSError())
    os.utime(rig.data / "failing/chat-note", (0, 0))
    assert rig.status().failing == []


def test_an_embedding_providers_error_is_kept_without_its_key(rig):
    key = "AIza" + "a1B2" * 9

    def embed(texts):
        raise OSError(f"400 for /v1/embed?key={key}")

    model = SimpleNamespace(name="m", embed=embed)
    rig.say("The ferry to the island leaves at noon.")
    host = Memory(rig.data, print, embedder_for=lambda _: model, background=False, host=Host())
    host.upkeep.run_now()
    host.upkeep.embed_all()

    assert [rig.holds_bytes(text) for text in ("/v1/embed", key)] == [True, False]
