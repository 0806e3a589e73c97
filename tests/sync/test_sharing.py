"""What is done on one machine is so on the others."""

import json

import pytest

from honcho_memory.helpers.work.handoffs import Change, Step
from support.faults import LOG
from support.rig import holds_bytes, in_step
from support.writing import Model, add, current, texts, write_up


@pytest.fixture
def server(any_honcho):
    return any_honcho


def log(server):
    return json.dumps([message["metadata"] for message in server.messages(LOG)])


def test_a_chat_is_recalled_with_honcho_down_and_is_not_uploaded_again(a, b, server):
    b.sync()
    a.say("The release is called Juniper", project="shop", profile="coder")
    a.say("long " * 12_000 + "end", role="assistant", project="shop", profile="coder")
    a.say("Oh and never force-push.")
    a.sync()
    server.requests.clear()

    in_step(b, a)

    assert not [r for r in server.requests if r.is_upload or r.path.endswith("/conclusions")]
    assert log(server).count("force-push") == 1
    status = b.status()
    assert (status.backlog.entries, status.uploaded, status.taken) == (0, 0, 3)
    server.stop()
    assert "called Juniper" in b.recall("what is the release called?")
    assert "never force-push" in b.briefing()


def test_a_lesson_and_a_handoff_arrive_as_such_and_both_sides_changes_are_kept(a, b):
    a.memory.work.add_lesson(a.caller(project="site"), "gotcha: Cache - clear it after a deploy")
    handoff, _ = a.memory.work.begin_handoff(a.caller(), Change("Move the wiki", next_steps=("export",)))
    in_step(a, b)
    for machine, turns, tried in ((a, "xy", "rsync"), (b, "z", "scp")):
        work, chat = machine.memory.work, f"on-{tried}"
        for turn in turns:
            work.pending.settle(
                work.pending.add_answer(
                    machine.caller(project="site"), "By [L001] I did.", "go", ["L001"], turn
                )
            )
        work.resume_handoff(machine.caller(chat), handoff.id)
        work.update_handoff(machine.caller(chat), "", Change(tried=(Step("fail", tried),)))
    b.memory.work.update_handoff(b.caller(), handoff.id, Change(next_steps=("import",)))

    in_step(a, b)

    (lesson,) = b.memory.work.lessons(b.caller(project="site"))
    assert (lesson.id, lesson.category, lesson.uses, lesson.stars) == ("L001", "gotcha", 3, 3)
    body = a.memory.work.handoff(a.caller(), handoff.id)
    assert ({step.text for step in body.tried}, body.next_steps) == ({"rsync", "scp"}, ("import",))


@pytest.mark.parametrize("way", ["replaces", "edit"])
def test_a_correction_wins_in_the_briefing(a, b, server, way):
    note = a.memory.remember(a.caller(), "The day rate is 640 euro").note
    in_step(a, b)
    b.memory.backups.make()
    if way == "edit":
        a.memory.edits.reword(a.caller(), note.key, "The day rate is 720 euro")
    else:
        a.memory.remember(a.caller(), "The day rate is 720 euro", replaces=note.key)

    in_step(a, b)

    assert "720 euro" in b.briefing()
    assert "640 euro" not in b.briefing()
    assert server.conclusions() == ["The day rate is 720 euro"]
    assert b.holds_bytes("640 euro") == ("640 euro" in log(server)) == (way == "replaces")


def test_a_forgotten_message_leaves_every_file_and_never_reaches_a_third_machine(a, b, join, server):
    b.configure(vault_path=str(b.root / "vault"))
    for text in ("The kiln is gas fired", "I am allergic to quokkas.", "Glaze on Monday"):
        a.say(text)
    in_step(a, b)
    b.memory.backups.make()
    assert holds_bytes(b.root / "vault", "quokkas")
    server.requests.clear()

    assert "other machines forget it too" in str(a.forget("match", "quokkas"))
    in_step(a, b)

    assert not any([server.saw("quokkas"), "quokkas" in log(server), holds_bytes(b.root, "quokka")])
    third = join()
    third.pull()
    assert third.texts() == ["The kiln is gas fired", "Glaze on Monday"]
    assert not third.holds_bytes("quokka")


def test_pins_chat_notes_and_companions_notes_travel_and_one_machine_writes_a_chat_up(a, b):
    for text in ("Plan the new kiln shed", "Make the roof steel", "Put the door on the north side"):
        a.say(text)
    note = a.memory.remember(a.caller(companion="pace"), "Run a marathon in May", "goal").note
    in_step(a, b)
    assert write_up(b).asked == []
    write_up(a, chats=[{"about": "Planning the kiln.", "open": "Order bricks."}])
    b.memory.edits.pin(b.caller(), note.key, True)

    in_step(a, b)

    assert [each.data["open"] for each in current(b, "chat-note")] == ["Order bricks."]
    assert {"pinned": True, "companion": "pace"}.items() <= a.data_of(note).items()


@pytest.mark.parametrize(("chat_notes", "calls"), [(True, 1), (False, 0)])
def test_one_other_machine_writes_up_the_chat_of_one_without_a_model(join, mocker, chat_notes, calls):
    bare, *able = join(chat_notes=chat_notes), join(chat_notes=True), join(chat_notes=True)
    model = Model([add("keep bees", "Keeps bees.")])
    # The one that is not to read has the chat before it hears of the other.
    able.sort(key=lambda machine: machine.memory.store.identity(machine.now).origin, reverse=True)
    for machine in able:
        machine.memory.scheduler.models = lambda scope: model.writer
    bare.say("We keep bees")
    # Outside Agent Zero, and with no model named.
    mocker.patch.object(bare.memory.settings, "usr", None)
    in_step(bare, *able)

    for machine in able:
        machine.pause(3_600)
        machine.memory.scheduler.finish("owner")
    in_step(*able, bare)

    assert (len(model.asked), texts(bare)) == (calls, ["Keeps bees."] * calls)
    assert [write_up(machine).asked for machine in able] == [[], []]


@pytest.mark.parametrize(
    ("fraction", "chats"), [(0.1234562, [{"about": "Bees."}]), (0.1234568, [{"about": "Bees."}]), (0, [])]
)
def test_a_chat_that_another_machine_has_written_up_waits_no_more(join, mocker, fraction, chats):
    bare, able = join(chat_notes=True), join(chat_notes=True)
    model = Model({"chats": chats})
    able.memory.scheduler.models = lambda scope: model.writer
    bare.now = int(bare.now) + fraction
    bare.say("We keep bees")
    mocker.patch.object(bare.memory.settings, "usr", None)
    in_step(bare, able)
    assert bare.memory.scheduler.status(bare.caller().settings).waiting == 1

    able.pause(3_600)
    able.memory.scheduler.finish("owner")
    in_step(able, bare)

    assert bare.memory.scheduler.status(bare.caller().settings).waiting == 0


def test_a_machine_whose_model_failed_the_trial_is_not_relied_on(join, mocker):
    bare, *others = (join(chat_notes=True) for _ in range(3))
    weak, able = sorted(others, key=lambda machine: machine.memory.store.identity(machine.now).origin)
    failing = Model({"chats": [{"about": "The kiln."}]}, trial={"changes": [], "chats": []})
    model = Model([add("keep bees", "Keeps bees.")])
    weak.memory.scheduler.models = lambda scope: failing.writer
    able.memory.scheduler.models = lambda scope: model.writer
    weak.say("The kiln is gas fired")
    weak.memory.scheduler.finish("owner")
    bare.say("We keep bees")
    mocker.patch.object(bare.memory.settings, "usr", None)
    in_step(bare, weak, able)

    able.pause(3_600)
    able.memory.scheduler.finish("owner")
    in_step(able, bare)

    assert texts(bare) == ["Keeps bees."]
    assert not any("gas fired" in request for request in model.asked)
    assert bare.memory.scheduler.status(bare.caller().settings).waiting == 0


def test_two_machines_that_write_up_one_import_merge_their_twins(a, b, tmp_path):
    line = {"chat": "t", "role": "user", "content": "I keep bees, and paid 9 for wax", "time": 1_700_000_000}
    (path := tmp_path / "t.jsonl").write_text(json.dumps(line))
    for machine, words in ((a, "Keeps bees."), (b, "Keeps some bees.")):
        machine.take(path)
        wax = add("paid 9", f"Paid 9 for wax. {words}", type="amount", value=9)
        write_up(machine, add("I keep bees", words), wax)
        machine.memory.backlog.queue()

    in_step(a, b)

    assert sorted(note.data["type"] for note in current(a)) == ["amount", "fact"]


def test_people_projects_and_isolation_travel_and_private_chats_do_not(a, b, join, server):
    for machine in (a, b):
        machine.configure("lab", isolated=True)
    a.say("I am a baker.", "c2", sender="email:bo@example.com")
    a.say("I am a pharmacist.", "c3", project="lab")
    a.say("I am a xylographer.", "c4", private=True)

    in_step(a, b)

    assert "baker" in b.briefing(sender="email:bo@example.com")
    assert "pharmacist" in b.briefing(project="lab")
    assert (b.briefing(), server.saw("xylographer"), "pharmacist" in log(server)) == ("", False, False)
    stranger = join(user_peer="kim")
    stranger.memory.remember(stranger.caller(), "Kim likes tea")
    stranger.sync()
    b.sync()
    assert "Kim likes tea" not in b.texts()


def test_the_log_is_neither_reasoned_about_nor_found(a, b, server):
    a.memory.remember(a.caller(), "The kiln runs at 1240 degrees")
    a.say("hello")
    a.sync()
    assert {(message["content"], message["token_count"]) for message in server.messages(LOG)} == {("", 0)}
    assert [hit["content"] for hit in server.call("POST", "/search", {"query": "kiln", "limit": 50})[1]] in (
        [],
        ["hello"],
    )
    assert "in the log of changes" in dict(a.status().rows())["This month"]


def test_a_sync_with_nothing_new_takes_two_requests(a, b, server):
    for number in range(12):
        a.say("hello", f"c{number}")
    in_step(a, b)
    b.restart()
    server.requests.clear()
    b.sync()
    assert len(server.requests) == 2

    a.say("news", "c3")
    a.sync()
    server.requests.clear()
    b.sync()
    assert (len(server.requests), b.texts()[-1]) == (3, "news")


def test_a_correction_hides_only_its_own_sentence_on_the_other_machine_too(a, b):
    a.say("I am allergic to quokkas. The kiln is gas fired.")
    in_step(a, b)
    a.memory.edits.reword(
        a.caller(), a.rows("SELECT key FROM entries WHERE kind = 'note'")[0], "No allergies"
    )
    in_step(a, b)

    assert "gas fired" in b.recall("kiln")
    assert "quokkas" not in b.recall("allergic quokkas kiln")


@pytest.mark.parametrize("is_synced", [True, False])
def test_a_forget_takes_a_handoffs_earlier_steps_out_of_the_log(a, b, server, is_synced):
    a.say("The biopsy is on Monday.")
    a.memory.work.begin_handoff(a.caller(), Change("Sort the post", next_steps=("Ask about the biopsy",)))
    in_step(a, b)
    a.memory.work.update_handoff(a.caller(), "", Change(next_steps=("Pay the bill",)))
    if is_synced:
        in_step(a, b)

    a.forget("match", "biopsy")
    in_step(a, b)

    assert [text in log(server) for text in ("Pay the bill", "biopsy")] == [True, False]
