"""A forget lists and queues what Agent Zero's built-in memory holds, and names the host's chats."""

import json
import pickle
import sys
import types

import numpy
import pytest

from honcho_memory import Target
from honcho_memory.helpers.base.errors import Problem
from honcho_memory.helpers.store import queries
from honcho_memory.helpers.transfer import builtin_copies


@pytest.fixture
def index(rig, monkeypatch):
    module = types.ModuleType("langchain_made_up")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    shared = {"__module__": module.__name__}
    module.InMemoryDocstore = type("InMemoryDocstore", (), shared)
    module.Document = type("Document", (), shared | {"__getstate__": lambda self: {"__dict__": vars(self)}})
    (rig.usr / "plugins").mkdir(parents=True, exist_ok=True)

    def write(folder, **texts):
        store = module.InMemoryDocstore()
        store._dict = {name: module.Document() for name in texts}
        for name, document in store._dict.items():
            document.page_content, document.metadata = texts[name], {"id": name, "score": numpy.float32(1)}
        (rig.usr / folder).mkdir(parents=True)
        (rig.usr / folder / "index.pkl").write_bytes(pickle.dumps((store, {})))

    write("memory/default", a="User has asthma.", b="User's brother has asthma.", c="User keeps ferrets.")
    write("projects/shop/.a0proj/memory", d="The user's asthma is mild.")
    write("projects/secret/.a0proj/memory", e="User has asthma.")
    rig.configure("secret", isolated=True)
    rig.restart()
    return write


def plan(rig, kind, value, **origin):
    return rig.memory.forgetting.plan(rig.caller("", **origin), Target(kind, value))


def queued(rig):
    with rig.memory.store.reading() as db:
        return builtin_copies.queued(db)


def test_only_the_owners_matching_memories_in_view_are_listed(rig, index):
    assert [copy.id for copy in plan(rig, "match", "my asthma").copies] == ["a", "d"]
    assert plan(rig, "match", "my asthma", sender="telegram:7").copies == ()
    note = rig.memory.remember(rig.caller(), "I keep ferrets").note
    assert [copy.id for copy in plan(rig, "entry", note.key).copies] == ["c"]


def test_deletions_wait_for_the_host_and_outlast_its_failure(rig, index):
    def refuse(index, ids):
        raise Problem("It is busy.")

    outcome = rig.memory.forget(plan(rig, "match", "my asthma").without([2]))
    assert "after its next start" in str(outcome)
    rig.restart()
    rig.memory.forgetting.delete_in_host = refuse
    with pytest.raises(Problem):
        rig.memory.forgetting.delete_copies()
    assert queued(rig) == {"default": ["a"]}

    rig.memory.forgetting.delete_in_host = lambda index, ids: 0
    rig.memory.forgetting.delete_copies()

    assert queued(rig) == {}


def test_deleting_a_lesson_leaves_a_memory_that_says_more(rig, index, cli):
    index("memory/more", f="Never edit the lock file.", g="Never edit the lock file. The port is 5433.")
    lesson = rig.memory.work.add_lesson(rig.caller(), "Never edit the lock file.").lesson

    assert cli("--data", rig.data, "lessons", "delete", lesson.id).status == 0

    assert queued(rig) == {"more": ["f"]}


def test_another_machines_forget_takes_only_retellings(rig, index):
    index("memory/more", f="User has asthma. The port is 5433.")
    rig.say("I have asthma.")
    rig.say("I keep ferrets. They bite.")
    rig.memory.store.fold()
    with rig.memory.store.writing() as db:
        gone = queries.select(db, queries.EVERYTHING, kind="message", archived=None)
        builtin_copies.queue_retellings(db, rig.usr, rig.memory.store.view(rig.caller().scope), gone)
    assert queued(rig) == {"default": ["a"]}


def test_an_index_that_cannot_be_read_is_named(rig, index):
    (rig.usr / "memory/default/index.pkl").write_bytes(b"cut sh")
    assert "“default” could not be read" in plan(rig, "match", "asthma").notes[0]


def test_the_chats_that_still_show_it_are_named(rig, index):
    for chat, title in (("c1", "Running plan"), ("c2", "Taxes")):
        rig.say("I have asthma." if chat == "c1" else "File my taxes.", chat)
        (rig.usr / "chats" / chat).mkdir(parents=True)
        (rig.usr / "chats" / chat / "chat.json").write_text(json.dumps({"name": title}))
    (note,) = plan(rig, "match", "asthma").notes
    assert note.endswith(": “Running plan”.")
