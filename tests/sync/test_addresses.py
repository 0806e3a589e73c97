"""The same Honcho under a new address, and a different one."""

import pytest

from support.fake_honcho import FakeHoncho
from support.faults import LOG
from support.rig import in_step


@pytest.fixture
def server(any_honcho):
    return any_honcho


def rename(machine, server):
    """The old address stops answering."""
    server.fault = lambda request: "drop" if request.headers["host"].startswith("127.") else None
    machine.configure(url=server.url.replace("127.0.0.1", "localhost"))


def as_released(machine, version):
    """Leaves in the store only what that release kept about a workspace."""
    with machine.memory.store.writing() as db:
        db.execute("DELETE FROM state WHERE key LIKE 'workspace:%'")
        for table in ("shared", "cursors") if version == "0.1.0" else ():
            db.execute(f"DELETE FROM {table}")


def settle(machine):
    return machine.sync_in_real_time() if machine.is_on_real_server else machine.sync()


@pytest.mark.parametrize("first", ["sync", "status", "step"])
def test_what_was_made_in_an_outage_arrives_after_the_address_changed(a, b, server, first):
    a.say("hello")
    note = a.memory.remember(a.caller(), "The kiln is gas fired").note
    in_step(a, b)
    server.fault = lambda request: "drop"
    a.say("I am allergic to walnuts.")
    a.memory.edits.pin(a.caller(), note.key, True)
    a.memory.upkeep.run_now()
    assert a.memory.syncing.status().unsent == 2
    for machine in (a, b):
        rename(machine, server)

    {"sync": a.sync, "status": a.status, "step": a.memory.syncing.step}[first]()
    in_step(a, b)

    assert b.rows("SELECT count(*) FROM entries WHERE kind = 'note'") == [2]
    assert server.texts("chat-c1") == ["hello", "I am allergic to walnuts."]
    assert (str(a.status().sync), a.status().held, len(a.status().sync.machines)) == ("on", [], 2)


@pytest.mark.parametrize("version", ["0.1.0", "0.2.0", "today"])
def test_nothing_is_backlog_or_doubled_and_an_owed_deletion_arrives(join, server, version):
    a = join(sync=version != "0.1.0")
    a.set_secrets(HONCHO_API_KEY="first")
    a.say("one")
    a.say("locker 4471", "c2")
    a.memory.remember(a.caller(), "The kiln is gas fired")
    a.sync()
    a.forget("chat", "c2")
    a.say("two")
    if version != "today":
        as_released(a, version)
    rename(a, server)
    a.set_secrets(HONCHO_API_KEY="second")

    status = a.status()
    assert (status.backlog.entries, status.uploaded_elsewhere, status.held) == (0, 0, [])
    assert a.memory.backlog.queue() == 0
    assert settle(a).waiting == 0

    assert (server.texts("chat-c1"), server.texts("chat-c2")) == (["one", "two"], [])
    assert server.conclusions() == ["The kiln is gas fired"]


def test_a_machine_that_has_only_read_with_an_earlier_release_knows_the_workspace(a, b, server):
    a.say("one")
    in_step(a, b)
    as_released(b, "0.2.0")
    rename(b, server)
    assert (b.status().backlog.entries, b.status().taken) == (0, 1)


def test_a_message_whose_reply_was_lost_is_not_doubled_and_the_old_address_can_return(a, b, server):
    server.fail_uploads("lose-reply")
    a.say("one")
    a.sync(0)
    rename(a, server)
    a.say("two")
    a.sync()
    server.mend()
    a.connect(server)
    a.say("three")
    in_step(a, b)
    assert (server.texts("chat-c1"), a.status().backlog.entries) == (["one", "two", "three"], 0)


def test_a_project_may_stay_on_the_old_address(a, b, server):
    a.configure("site", url=server.url, max_message_length=5_000)
    a.say("I am allergic to figs.", "c2", project="site")
    a.say("one")
    in_step(a, b)
    a.configure(url=server.url.replace("127.0.0.1", "localhost"))
    for project in ("", "site"):
        a.memory.remember(a.caller(project=project), f"A note for {project or 'all'}")
    in_step(a, b)
    assert (len(b.texts()), a.status().backlog.entries, str(a.status().sync)) == (5, 0, "on")


def test_a_restored_export_knows_the_workspace_under_a_new_address(a, join, server):
    a.say("one")
    a.sync()
    a.memory.transfer.export(a.root / "export.jsonl")
    rename(new := join(), server)
    new.take(a.root / "export.jsonl")
    assert new.status().backlog.entries == 0


@pytest.mark.parametrize("version", ["0.2.0", "today"])
def test_a_different_server_gets_nothing_unasked_though_it_holds_a_copy(a, b, server, version):
    a.say("one")
    note = a.memory.remember(a.caller(), "The kiln is gas fired").note
    in_step(a, b)
    if version != "today":
        as_released(a, version)
    with FakeHoncho() as other:
        other.workspace = server.workspace
        b.configure(url=other.url)
        b.memory.backlog.queue()
        b.sync()
        server.stop()
        a.say("I am allergic to walnuts.")
        a.memory.upkeep.run_now()
        a.configure(url=other.url)
        a.sync(5)

        assert not other.saw("walnuts")
        assert (a.status().sync.unsent, "sync --move" in a.status().held[0]) == (1, True)
        a.memory.backlog.queue()
        a.memory.edits.pin(a.caller(), note.key, True)
        in_step(a, b)

        assert other.texts("chat-c1") == ["one", "I am allergic to walnuts."]
        assert "walnuts" in str(other.messages(LOG))
        assert (str(a.status().sync), a.status().held) == ("on", [])


def test_a_backlog_that_another_machine_has_uploaded_is_not_doubled(a, b, server):
    a.say("one")
    in_step(a, b)
    with FakeHoncho() as other:
        for machine in (a, b):
            machine.connect(other)
            machine.memory.backlog.queue()
        in_step(a, b)
        assert other.texts("chat-c1") == ["one"]


def test_a_replaced_note_arrives_after_another_address_was_tried_in_an_outage(a, b, server):
    server.fault = lambda request: "drop"
    old = a.memory.remember(a.caller(), "The day rate is 640 euro").note
    a.memory.remember(a.caller(), "The day rate is 720 euro", replaces=old.key)
    a.configure(url=server.url.replace("127.0.0.1", "localhost"))
    a.sync(0)
    a.configure(url=server.url)
    server.mend()
    a.pause(3600)
    in_step(a, b)

    assert b.texts() == a.texts() == ["The day rate is 640 euro", "The day rate is 720 euro"]
