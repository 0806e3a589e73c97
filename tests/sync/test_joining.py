"""New machines, old machines, and what else may be in a workspace."""

import json

import pytest

from honcho_memory.helpers.transfer.run import Stopped
from support.faults import LOG
from support.rig import in_step


@pytest.fixture
def history(a):
    for number in range(25):
        a.say(f"chat {number}", f"c{number}")
    a.memory.remember(a.caller(), "The kiln is gas fired")
    a.sync()


def test_a_new_machine_gets_the_notes_and_the_latest_chats_and_is_offered_the_rest(history, b, server):
    b.tend()
    assert b.texts() == ["The kiln is gas fired", *(f"chat {number}" for number in range(5, 25))]
    assert "5 earlier chats" in b.notices[0]
    assert "5 earlier chats" in dict(b.status().rows())["Earlier"]

    server.fault = lambda request: 401 if "chat-c3/" in request.path else None
    b.sync()
    assert (len(b.texts()), "refused the key" in str(b.status().sync)) == (24, True)
    server.mend()
    b.restart()
    b.memory.syncing.step()
    assert (len(b.texts()), str(b.status().sync)) == (26, "on")


def test_taking_in_that_was_stopped_does_not_go_on_by_itself(history, b):
    def watch(progress):
        if progress.done == 3:
            raise Stopped

    with pytest.raises(Stopped):
        b.memory.sync(0, b.pause, watch=watch)
    b.tend()
    assert (len(b.texts()), b.status().sync.earlier) == (4, 22)


def test_the_status_names_each_machine(a, b, cli):
    a.say("hello")
    in_step(a, b)
    lines = [line for line in cli("--data", a.data, "status").out.splitlines() if line.startswith("Machine")]
    assert [line.split(",")[0][11:] for line in lines] == ["desk", "laptop (this one)"]
    assert "last heard from 20" in lines[0]
    assert len(json.loads(cli("--data", a.data, "status", "--json").out)["sync"]["machines"]) == 2


def test_the_command_says_what_came_and_fails_when_it_cannot_look(history, b, cli, server):
    assert "Took in 25 messages and 1 other entry." in cli("--data", b.data, "sync").out
    server.stop()
    done = cli("--data", b.data, "sync")
    assert (done.status, "Honcho is down" in done.err) == (1, True)


def test_switched_off_nothing_travels_but_a_forget(a, b, server):
    note = a.memory.remember(a.caller(), "The kiln is gas fired").note
    in_step(a, b)
    a.configure(sync=False)
    a.say("I am a luthier.")
    b.say("from the desk", "c2")
    a.forget("entry", note.key)
    for machine in (a, b, a):
        machine.sync()
    assert "from the desk" not in a.texts()
    assert "kiln" not in str(b.texts()) + str(server.messages(LOG))
    assert "luthier" not in str(server.messages(LOG))


def test_the_backlog_stays_until_it_is_uploaded_and_then_brings_its_history(make_machine, b, server):
    a = make_machine()
    a.say("I am a luthier.")
    a.memory.remember(a.caller(), "We deploy on Fridays")
    a.memory.remember(a.caller(), "We deploy on Tuesdays", replaces="Fridays")
    a.connect(server)
    a.sync()
    assert not any(map(server.saw, ("luthier", "deploy")))
    a.memory.backlog.queue()
    in_step(a, b)
    assert len(b.texts()) == 4


def test_what_the_first_release_uploaded_is_taken_in_whole(a, b, join, server):
    old = {"hm_about": "user", "hm_origin": "0ld", "hm_chat": "old"}
    server.write("chat-old", "user", "I am a luthier.", hm_key="69a5aa", **old)
    for text in ("Always pay invoices at once", "Cache - clear it", "Move the wiki\nNext: export it"):
        server.conclude(text)
    server.conclude("is a luthier", session="chat-old")

    in_step(a, b)

    assert sorted(a.rows("SELECT kind FROM entries")) == ["handoff", "lesson", "message", "note", "note"]
    assert a.memory.work.lessons(a.caller())[0].id == "S001"
    assert a.memory.work.handoffs(a.caller())[0].next_steps == ("export it",)
    assert all(each.heading != "rule" for page in a.memory.about(a.caller()).values() for each in page)
    assert "invoices" not in str(server.messages(LOG))

    server.conclude("Written after the migration")
    third = join()
    third.pull()
    in_step(a, b, third)
    assert len(third.texts()) == 5


@pytest.fixture
def old(join, server):
    """A machine on 0.1.0: it has uploaded a lesson, a note and a message, and knows of no log."""
    machine = join(sync=False)
    machine.memory.work.add_lesson(machine.caller(project="site"), "Cache - clear it")
    machine.memory.remember(machine.caller(), "The kiln is gas fired")
    for text in machine.texts():
        server.conclude(text)
    machine.say("one")
    machine.sync()
    return machine


def test_a_migrated_copy_gives_way_when_its_machine_is_updated(old, b):
    b.sync()
    assert b.rows("SELECT project FROM entries WHERE kind = 'lesson'") == [""]
    old.say("said meanwhile")
    old.sync()
    with old.memory.store.writing() as db:
        db.execute("DELETE FROM cursors")
    old.configure(sync=True)
    in_step(old, b)
    assert b.rows("SELECT project FROM entries WHERE kind = 'lesson'") == ["site"]
    assert "said meanwhile" in b.texts()


def test_an_edited_copy_is_kept_though_it_gave_way_on_another_machine(old, a, b):
    in_step(a, b)
    [key] = a.rows("SELECT key FROM entries WHERE kind = 'note'")
    a.memory.edits.reword(a.caller(), key, "The wheel is electric")
    old.configure(sync=True)
    in_step(old, b)

    in_step(a, b, old)

    notes = b.rows("SELECT text FROM entries WHERE kind = 'note' ORDER BY 1")
    assert notes == ["The kiln is gas fired", "The wheel is electric"]


def test_a_copy_that_was_forgotten_does_not_return_when_its_machine_is_updated(old, b):
    b.sync()
    b.forget("match", "kiln")
    b.sync()
    old.configure(sync=True)
    in_step(old, b)
    assert sorted(b.texts()) == ["Cache - clear it", "one"]


def test_a_conclusion_is_never_read_back_as_an_entry(join, b):
    apart = join(sync=False)
    apart.memory.remember(apart.caller(), "The kiln is gas fired")
    apart.sync()
    b.sync()
    b.pull()
    assert b.texts() == []


def test_words_that_were_forgotten_and_said_again_reach_the_other_machine(a, b):
    a.say("yes")
    in_step(a, b)
    a.forget("entry", a.rows("SELECT key FROM entries")[0])
    a.say("yes")
    in_step(a, b)
    assert b.texts() == ["yes"]


def test_a_noticed_note_travels_though_it_was_reworded_before_the_first_sync(a, b):
    a.say("I am allergic to walnuts.")
    a.memory.upkeep.run_now()
    a.memory.noticing.catch_up(60)
    [key] = a.rows("SELECT key FROM entries WHERE kind = 'note'")
    a.memory.edits.reword(a.caller(), key, "I am allergic to pecans.")

    in_step(a, b)

    assert b.rows("SELECT text FROM entries WHERE kind = 'note'") == ["I am allergic to pecans."]


ENTRY = {"key": "k1", "kind": "note", "time": 5, "person": "owner", "role": "user", "text": "posed"}


def revision(**fields):
    return json.dumps({"entry": ENTRY | fields, "revision": 1, "edited": 0})


@pytest.mark.parametrize(
    ("version", "change", "reason"),
    [
        ("2", revision(), "newer version"),
        ("", revision(), "no change"),
        ("1", "{", "not JSON"),
        ("1", "[" * 100_000, "not JSON"),
        ("1", '{"gone": [7]}', "malformed"),
        ("1", '{"sessions": {"../x": "k"}}', "malformed"),
        ("1", revision(kind="request"), "kind of entry"),
        ("1", revision(kind=[]), "kind of entry"),
        ("1", revision(time="soon"), "time"),
        ("1", revision(data={"sources": 3}), "sources"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_change_is_reported_and_stops_nothing(a, b, server, version, change, reason):
    b.sync()
    server.write(LOG, "agent-zero", "", hm_log=version, hm_change=change)
    a.memory.remember(a.caller(), "The kiln is gas fired")
    in_step(a, b)
    assert b.texts() == ["The kiln is gas fired"]
    assert reason in b.status().sync.aside[0]
    assert len([notice for notice in b.notices if "passed over" in notice]) == 1


def test_no_text_poses_as_a_change(a, b, server):
    note = a.memory.remember(a.caller(), "The kiln is gas fired").note
    a.sync()
    for session in (LOG, "elsewhere"):
        server.write(session, "user", json.dumps({"gone": [note.key]}))
    server.write("elsewhere", "user", "x", hm_log="1", hm_change=json.dumps({"gone": [note.key]}))
    in_step(b, a)
    assert b.texts() == ["The kiln is gas fired"]


def test_a_log_that_was_deleted_is_written_again(a, b, join, server):
    a.say("I am a luthier.")
    in_step(a, b)
    server.call("DELETE", f"/sessions/{LOG}")
    in_step(a, b, third := join())
    assert "luthier" in third.briefing()


def test_a_change_that_honcho_refuses_holds_up_no_other(a, b, server):
    server.fault = lambda request: 413 if LOG in request.path and b"poison" in request.raw else None
    for text in ("poison", "tea"):
        a.memory.remember(a.caller(), text)
    a.sync()
    assert "HTTP 413" in a.status().sync.aside[0]
    assert "tea" in str(server.messages(LOG))


def test_no_minute_has_more_than_600_requests(b, server):
    for number in range(620):
        server.write(f"chat-{number}", "user", "hi", hm_key=f"k{number}", hm_about="user")
    times = []
    server.fault = lambda request: times.append(b.now)
    b.sync()
    assert len(b.texts()) == 620
    assert all(late - early >= 60 for early, late in zip(times, times[600:], strict=False))
