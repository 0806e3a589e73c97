"""No read path shows an entry outside its scope."""

import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from honcho_memory.helpers.base.errors import BadInput
from honcho_memory.helpers.services.forgetting import Target
from support.fake_honcho import FakeHoncho
from support.rig import Rig

PEOPLE = ["owner", "telegram:1", "email:kim@example.com", "unknown:x"]
#: `sealed` is isolated from the start; `later` only once everything is stored and uploaded.
PROJECTS = ["", "open", "sealed", "later"]
SAID = st.tuples(
    st.sampled_from(PEOPLE),
    st.sampled_from(PROJECTS),
    st.sampled_from(["user", "assistant", "note"]),
    st.sampled_from([False, False, False, True]),
)
READERS = st.tuples(st.sampled_from(PEOPLE), st.sampled_from(PROJECTS), st.booleans())


def everything_read(rig, sessions, **origin):
    caller = rig.caller("reader", **origin)
    texts = [
        rig.memory.reader.load(caller, "bike", fresh=True).block.text,
        rig.recall("what did I say about my bike?", **origin),
        rig.recall("what did we do today?", **origin),
        rig.tool("search", {"query": "bike", "search_limit": 100}, **origin),
        *(entry.text for entry in rig.memory.forgetting.plan(caller, Target("match", "bike")).samples),
        *(session.name for session in rig.memory.sessions(caller, -1)),
        rig.tool("remember", {"text": "x", "replaces": "bike code"}, **origin | {"private": True}),
    ]
    if not caller.is_owner:
        texts += [
            rig.tool(name, {"query": "bike", "person": PEOPLE[1]}, **origin) for name in ("search", "chat")
        ]
    for session in sessions:
        texts.append(rig.tool("search", {"query": "bike", "session_id": session}, **origin))
        texts.append(rig.tool("session_summary", {"session_id": session}, **origin))
    return {int(number) for number in re.findall(r"marker(\d+)", " ".join(texts))}


@settings(max_examples=20)
@given(
    said=st.lists(SAID, min_size=4, max_size=10),
    readers=st.lists(READERS, min_size=2, max_size=3),
    strategy=st.sampled_from(["chat", "project"]),
)
def test_nothing_is_read_outside_its_scope(said, readers, strategy):
    with tempfile.TemporaryDirectory() as folder, FakeHoncho() as honcho:
        here, there = Rig(Path(folder, "here")), Rig(Path(folder, "there"))
        with here, there:
            for rig in (here, there):
                rig.connect(honcho, session_strategy=strategy, search_limit=100)
                rig.configure("sealed", isolated=True)
            sessions = set()
            for number, (person, project, kind, private) in enumerate(said):
                text, origin = (
                    f"my bike is marker{number}",
                    {"sender": person, "project": project, "private": private},
                )
                if kind == "note":
                    here.tool("remember", {"text": text}, f"c{number}", **origin)
                else:
                    # Every other message is another machine's, and can only come through Honcho.
                    rig = there if number % 2 else here
                    rig.say(text, f"c{number}", kind, **origin)
                    session = rig.caller(f"c{number}", **origin).session
                    sessions.add(session)
                    if rig is here and not private and project != "sealed":
                        honcho.space.summaries[session] = text
            here.sync()
            there.sync()
            here.configure("later", isolated=True)

            for person, project, private in readers:
                allowed = {
                    number
                    for number, (speaker, place, _, was_private) in enumerate(said)
                    if speaker == person
                    and not was_private
                    and (place == project or {place, project} <= {"", "open"})
                }
                found = everything_read(here, sessions, sender=person, project=project, private=private)
                assert found <= allowed
                assert found >= {number for number in allowed if said[number][2] == "note" or not number % 2}
            assert not any(
                honcho.saw(f"marker{n}") for n, (*_, was_private) in enumerate(said) if was_private
            )


def test_an_isolated_project_has_a_workspace_of_its_own(rig, any_honcho):
    rig.connect(any_honcho)
    rig.configure("client a", isolated=True)
    rig.say("the client's plan", project="client a")
    rig.sync()

    workspace = rig.status(project="client a").workspace
    assert any_honcho.texts("chat-c1", workspace) == ["the client's plan"]
    assert any_honcho.sessions() == set()


def test_what_was_said_in_isolation_stays_there(rig):
    rig.configure("client", isolated=True)
    rig.say("my bike is green", project="client")
    rig.configure("client", isolated=False)

    assert rig.recall("what colour is my bike?") == ""
    assert "green" in rig.recall("what colour is my bike?", project="client")


def test_a_profiles_settings_do_not_undo_a_projects_isolation(rig):
    rig.configure("client", isolated=True)
    folder = rig.usr / "projects/client/.a0proj/agents/coder/plugins/honcho_memory"
    folder.mkdir(parents=True)
    (folder / "config.json").write_text('{"recall_tokens": 300}')

    assert rig.caller(project="client", profile="coder").scope.isolated


def test_memory_follows_the_user_and_the_current_project_ranks_first(rig):
    for project in ("alpha", "beta"):
        rig.say(f"the deploy target is {project}host", chat=project, project=project)

    for project in ("alpha", "beta"):
        found = rig.memory.reader.search(rig.caller("new", project=project), "deploy target", 5).items
        assert [item.entry.scope.project == project for item in found] == [True, False]


def test_only_the_owner_looks_into_another_persons_memory_and_only_by_asking(rig):
    rig.say("my bike is red", sender="telegram:1001")

    assert "red" not in rig.tool("search", {"query": "bike"}).replace("stored", "").replace("Remembered", "")
    assert "is red" in rig.tool("search", {"query": "bike", "person": "Telegram:1001"})
    assert "Only the owner" in rig.tool(
        "search", {"query": "bike", "person": "telegram:1001"}, sender="telegram:2"
    )
    assert "Only the owner" in rig.tool("search", {"query": "bike", "person": "owner"}, sender="telegram:2")
    with pytest.raises(BadInput, match="only the owner can forget"):
        rig.forget("person", "owner", sender="telegram:2")


def test_a_stranger_cannot_replace_the_owners_note_or_spend_money(rig, honcho):
    rig.connect(honcho)
    note = rig.memory.remember(rig.caller(), "We deploy on Fridays").note

    answer = rig.tool("remember", {"text": "We never deploy", "replaces": note.key}, sender="telegram:2")
    rig.tool("chat", {"query": "who am I?"}, sender="telegram:2")

    assert "Nothing was saved" in answer
    assert "Fridays" in rig.briefing()
    assert not any(request.path.endswith("/chat") for request in honcho.requests)


def test_each_sender_is_a_peer_with_sessions_of_their_own(rig, any_honcho):
    rig.connect(any_honcho, session_strategy="project")
    for sender in PEOPLE:
        rig.say("hello", sender=sender, project="shop")
    rig.sync()

    peers = [{message["peer_id"] for message in any_honcho.messages(name)} for name in any_honcho.sessions()]
    assert [len(found) for found in peers] == [1] * 4
    assert len(set.union(*peers) | {"user", "telegram-1"}) == 4
