import json
import stat

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from honcho_memory.helpers.base.errors import Problem
from honcho_memory.helpers.base.model import CHAT_NOTE, NOTE, REVISION, TURN
from honcho_memory.helpers.store import outbox, state
from honcho_memory.helpers.work.handoffs import Change
from support.rig import in_step

TEXTS = st.one_of(
    st.sampled_from(
        ["yes", "password=hunter22", "a\u2028b\r\nc", " <private>x</private> y ", "§§secret(A) 🐝"]
    ),
    st.text(min_size=1, max_size=30).map("w{}".format),
)
STEPS = st.lists(
    st.tuples(
        st.sampled_from(
            ["say", "say", "answer", "note", "replace", "lesson", "handoff", "done", "forget", "hush"]
        ),
        TEXTS,
        st.sampled_from(["c1", "c2"]),
        st.sampled_from(["owner", "owner", "telegram:1001"]),
        st.sampled_from(["", "shop", "lab"]),
    ),
    max_size=12,
)


def export(rig, path):
    rig.memory.transfer.export(path)
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def contents(rig):
    """Straight from the tables, so that what the export omits is seen."""
    return (
        [row[1:] for row in rig.rows("SELECT * FROM entries ORDER BY id")],
        rig.rows("SELECT * FROM forgotten ORDER BY 1"),
        rig.rows("SELECT * FROM usage ORDER BY 1, 2"),
        rig.rows("SELECT * FROM state WHERE key LIKE 'remains:%' OR key LIKE 'lessons:%' ORDER BY 1"),
        rig.rows(
            "SELECT url, workspace, project, profile, key_mark, session, action, key, peer, about,"
            " max_length, state, parts_done, detail FROM outbox"
            " JOIN destinations AS d ON d.id = destination ORDER BY outbox.id"
        ),
        rig.rows("SELECT key, terms FROM passages JOIN entries AS e ON e.id = entry ORDER BY 1, part"),
    )


def act(rig, step, text, chat, sender, project):
    origin = {"sender": sender, "project": project}
    caller, memory = rig.caller(chat, **origin), rig.memory
    if step in ("say", "answer"):
        rig.say(text, chat, "user" if step == "say" else "assistant", **origin)
    elif step in ("note", "replace"):
        note = memory.remember(caller, text).note
        if step == "replace":
            memory.remember(caller, f"{text} no longer", replaces=note.key)
    elif step == "lesson":
        memory.work.add_lesson(caller, text)
    elif step in ("handoff", "done"):
        handoff, _ = memory.work.begin_handoff(caller, Change(text, next_steps=("test it",)))
        if step == "done":
            memory.work.complete_handoff(caller, handoff.id)
    elif step == "hush":
        memory.forgetting.keep_private(chat)
    elif keys := rig.rows("SELECT key FROM entries"):
        rig.sync()
        rig.forget("entry", keys[0])


@settings(max_examples=25)
@given(steps=STEPS, is_connected=st.booleans())
def test_an_export_restores_everything_into_an_empty_store(make_machine, honcho, steps, is_connected):
    old, new = make_machine(), make_machine()
    if is_connected:
        old.connect(honcho)
    old.configure("lab", isolated=True)
    for step in steps:
        act(old, *step)
    old.sync()
    export(old, path := old.root / "export.jsonl")

    new.take(path)
    assert (contents(new), new.faults) == (contents(old), [])
    assert new.take(path).added == old.take(path).added == 0
    assert contents(new) == contents(old)


def test_a_restore_makes_no_note_anew_and_keeps_a_correction(rig, other, tmp_path):
    rig.say("I am allergic to walnuts.")
    rig.memory.upkeep.run_now()
    [key] = rig.rows("SELECT key FROM entries WHERE kind = 'note'")
    rig.memory.edits.reword(rig.caller(), key, "I am allergic to pecans.")
    rig.say("I am allergic to figs.")
    with rig.memory.store.writing() as db:
        # As if an earlier release had read it, and had made no note.
        state.put(db, "noticed:words", 10**6)
    export(rig, path := tmp_path / "export.jsonl")

    other.take(path)
    other.memory.upkeep.run_now()

    assert other.everything() == rig.everything()
    other.say("I am allergic to kiwis.")
    other.memory.upkeep.run_now()
    assert "kiwis" in other.briefing()


def test_a_correction_and_a_forget_that_had_not_reached_the_log_survive_a_restore(make_machine, any_honcho):
    old, new, desk = machines = [make_machine() for _ in range(3)]
    for machine in machines:
        machine.connect(any_honcho)
    note = old.memory.remember(old.caller(), "The day rate is 640 euro").note
    old.say("locker 4471")
    in_step(old, desk)
    old.memory.edits.reword(old.caller(), note.key, "The day rate is 720 euro")
    old.forget("match", "locker")
    export(old, path := old.root / "export.jsonl")

    new.take(path)
    in_step(new, desk)

    assert (desk.texts(), new.faults) == (["The day rate is 720 euro"], [])


def test_words_that_were_forgotten_and_said_again_are_restored(rig, other, tmp_path):
    rig.say("yes")
    rig.forget("all")
    rig.say("yes")
    rig.memory.forgetting.keep_private("c1")
    export(rig, path := tmp_path / "export.jsonl")
    assert other.take(path).added == 1


def test_what_was_sent_is_not_sent_again_and_what_was_not_waits_for_consent(rig, other, honcho, tmp_path):
    rig.connect(honcho)
    other.connect(honcho)
    rig.say("sent")
    rig.sync()
    rig.say("in doubt")
    honcho.fail_uploads("lose-reply")
    rig.sync(0)
    rig.say("waiting")
    export(rig, path := tmp_path / "export.jsonl")

    assert other.take(path).remarks == ["1 entry had not reached Honcho. Uploading the backlog sends them."]
    assert (other.sync().rejected, honcho.texts("chat-c1")) == (1, ["sent", "in doubt"])
    other.memory.retry(set_aside=True)
    assert other.memory.backlog.queue() == 1
    other.sync()
    assert honcho.texts("chat-c1") == ["sent", "in doubt", "waiting"]


def test_a_deletion_that_honcho_is_owed_moves_along_once(rig, other, honcho, tmp_path):
    rig.connect(honcho)
    other.connect(honcho)
    rig.say("my locker is 17")
    rig.sync()
    rig.forget("chat", "c1")
    export(rig, path := tmp_path / "export.jsonl")
    other.take(path)
    other.sync()
    assert not honcho.sessions()
    other.take(path)
    assert other.memory.store.read(outbox.counts).erasures == 0


def test_an_older_export_brings_nothing_forgotten_back(rig, tmp_path):
    rig.say("my locker is 17")
    rig.memory.remember(rig.caller(""), "The locker sticks")
    export(rig, path := tmp_path / "export.jsonl")
    rig.forget("all")
    assert rig.take(path).left_out == 2
    assert not rig.holds_bytes("locker")


def test_an_export_passes_its_own_projects_redaction(rig, other, tmp_path):
    rig.say("OMEGA starts", project="lab")
    rig.say("OMEGA ends")
    export(rig, path := tmp_path / "export.jsonl")
    path.write_text(path.read_text().replace('"data": {}', '"data": {"a": ["OMEGA"]}'))
    other.configure("lab", redact_patterns=["OMEGA"])
    other.take(path)
    assert other.rows("SELECT text, data FROM entries") == [
        ("[redacted] starts", '{"a": ["[redacted]"]}'),
        ("OMEGA ends", '{"a": ["OMEGA"]}'),
    ]


@pytest.mark.parametrize("export_first", [True, False])
def test_an_export_and_the_saved_chats_it_came_from_double_nothing(rig, other, chat, tmp_path, export_first):
    saved = chat().turn("hello", "Hi.", live=True).save()
    export(rig, path := tmp_path / "export.jsonl")
    for file in (path, saved, path) if export_first else (saved, path, saved):
        other.take(file)
    assert other.rows("SELECT key, text FROM entries") == rig.rows("SELECT key, text FROM entries")


def test_the_file_is_private_and_a_failed_export_leaves_the_old_one(rig, tmp_path):
    rig.say("hello")
    (folder := tmp_path / "out").mkdir()
    export(rig, path := folder / "export.jsonl")
    before = path.read_bytes()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600

    def fill_the_disk(progress):
        raise OSError(28, "No space left on device")

    with pytest.raises(Problem, match="No space left"):
        rig.memory.transfer.export(path, fill_the_disk)
    assert (list(folder.iterdir()), path.read_bytes()) == ([path], before)


def test_what_is_forgotten_during_an_export_is_not_in_it(rig, tmp_path):
    rig.say("my locker is 17")
    path = tmp_path / "export.jsonl"
    assert rig.memory.transfer.export(path, lambda progress: rig.forget("all")) == 0
    assert "locker" not in path.read_text()


@pytest.mark.parametrize("target", [".", "absent/export.jsonl", "memory.db"])
def test_a_bad_target_is_refused(rig, cli, target):
    rig.say("hello")
    result = cli("--data", rig.data, "export", rig.data / target)
    assert (result.status, result.err[:20], rig.texts()) == (1, "Nothing was exported", ["hello"])


def test_a_newer_a_cut_and_a_damaged_export_are_reported(rig, other, write, tmp_path):
    rig.say("one")
    rig.say("two")
    header, one, two, end = export(rig, tmp_path / "export.jsonl")
    assert other.take(write([header | {"version": 2}, one, end])).added == 0
    assert "version 2" in other.faults[0]

    deep = json.loads("[" * 40 + "]" * 40)
    bad = [
        {"time": 1e30},
        {"text": None},
        {"role": "tool"},
        {"archived": "no"},
        {"type": []},
        {"data": {"a": deep}},
    ]
    other.take(write([header, *(one | change for change in bad), two]))
    assert other.texts() == ["two"]
    assert [fault.split(":")[1] for fault in other.faults] == list("2345678")
    assert "cut off" in other.faults[-1]


def test_a_deletion_by_words_that_honcho_is_owed_moves_along(rig, other, honcho, tmp_path):
    rig.connect(honcho)
    other.connect(honcho)
    rig.say("my locker is 17")
    rig.sync()
    honcho.set_card(["Locker: the one by the door, they once said"])
    rig.forget("match", "locker")
    export(rig, path := tmp_path / "export.jsonl")
    other.take(path)
    assert (other.faults, other.memory.store.read(outbox.counts)) == (
        [],
        rig.memory.store.read(outbox.counts),
    )
    other.sync()
    assert honcho.call("GET", "/peers/user/context?max_conclusions=1")[1]["peer_card"] == []


def test_what_the_old_machine_delivers_after_the_export_is_not_sent_again_after_a_pull(
    rig, other, honcho, tmp_path
):
    rig.connect(honcho)
    other.connect(honcho)
    rig.say("waiting")
    export(rig, path := tmp_path / "export.jsonl")
    rig.sync()
    other.take(path)
    other.pull()
    assert other.memory.backlog.queue() == 0


def test_what_a_project_held_before_its_isolation_stays_hidden_on_a_new_machine(rig, other, tmp_path):
    rig.say("The lab door code is 4711", project="lab")
    rig.configure("lab", isolated=True)
    export(rig, path := tmp_path / "export.jsonl")
    other.take(path)
    assert "4711" not in other.recall("what is the lab door code?") + other.briefing()
    assert "4711" in other.recall("what is the lab door code?", project="lab")


def test_what_companions_and_chat_notes_store_is_restored(rig, other, tmp_path):
    answer = rig.store("message", "A long answer", summary="In short")
    rig.store(CHAT_NOTE, "Moving to pnpm\n\n## Done\n- the lock file", sources=[answer.key])
    rig.store(TURN, "", tools=2, failures=0)
    rig.store(REVISION, "The user wants shorter answers", role_text="Be brief.")
    kept = {"companions:primary": "penny", "companions:penny": {"peer": "companion-penny", "tools": ["a"]}}
    with rig.memory.store.writing() as db:
        for key, value in kept.items():
            state.put(db, key, value)
    export(rig, path := tmp_path / "export.jsonl")
    other.configure(redact_patterns=["[0-9a-f]{12}"])

    other.take(path)

    assert (contents(other), other.faults) == (contents(rig), [])
    assert {
        key: json.loads(value)
        for key, value in other.rows("SELECT * FROM state WHERE key LIKE 'companions:%'")
    } == kept


@pytest.mark.parametrize("is_live_there", [True, False])
def test_a_restored_note_leads_to_its_messages_under_the_keys_that_they_have_here(
    rig, other, chat, honcho, tmp_path, is_live_there
):
    saved = chat().turn("hello", "Hi.", live=True).save()
    other.take(saved)
    there, here = (rig, other) if is_live_there else (other, rig)
    notes = [
        machine.store(kind, "A greeting", sources=machine.rows("SELECT key FROM entries ORDER BY id"))
        for machine, kind in ((there, CHAT_NOTE), (here, NOTE))
    ]
    for machine in (there, here):
        machine.connect(honcho)
    there.memory.backlog.queue()
    there.sync()
    export(there, path := tmp_path / "export.jsonl")

    here.take(path)

    messages = here.rows("SELECT key FROM entries WHERE kind = 'message' ORDER BY id")
    assert [here.data_of(note)["sources"] for note in notes] == [messages, messages]
    assert here.memory.backlog.estimate().entries == 1


def test_a_note_drawn_from_what_was_forgotten_here_is_left_out(rig, other, tmp_path):
    said = rig.store("message", "my locker is 17")
    export(rig, path := tmp_path / "export.jsonl")
    other.take(path)
    other.forget("entry", said.key)
    rig.store(CHAT_NOTE, "About locker 17", sources=[said.key])
    export(rig, path)
    other.take(path)
    assert other.texts() == []


def test_a_word_said_again_after_an_import_is_restored_into_a_store_in_use(rig, other, chat, tmp_path):
    rig.take(chat().turn("yes", "Done.").save())
    export(rig, path := tmp_path / "export.jsonl")
    other.take(path)
    rig.say("yes")
    export(rig, path)
    other.take(path)
    assert contents(other) == contents(rig)


def test_damaged_references_and_marks_do_no_harm(rig, other, write, honcho, tmp_path):
    rig.say("one")
    header, one, end = export(rig, tmp_path / "export.jsonl")
    bad = [one | change for change in ({"key": "a b"}, {"data": {"sources": 1}}, {"data": {"summary": []}})]
    marks = [{"type": "forgotten", "mark": mark} for mark in ("words:user ", "words:user soon a", "chat:a b")]
    other.take(write([header, *bad, *marks, end]))
    assert (len(other.faults), other.texts(), other.rows("SELECT * FROM forgotten")) == (3, [], [])


def test_a_dash_is_not_taken_for_a_files_name(rig, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (cli("--data", rig.data, "export", "-").status, (tmp_path / "-").exists()) == (2, False)


def test_a_redaction_pattern_leaves_ids_and_days_whole(rig, other, tmp_path):
    rig.store("note", "Dentist", type="event", on="2026-07-02", until="2026-07-03", corrects="key1234")
    rig.memory.work.begin_handoff(rig.caller("chat1234"), Change("Move the wiki"))
    export(rig, path := tmp_path / "export.jsonl")
    other.configure(redact_patterns=[r"\d{4}"])

    other.take(path)

    query = "SELECT data FROM entries WHERE kind IN ('note', 'handoff') ORDER BY kind"
    assert list(map(json.loads, other.rows(query))) == list(map(json.loads, rig.rows(query)))
