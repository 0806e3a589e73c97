import json
import stat

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from honcho_memory.helpers.errors import Problem
from honcho_memory.helpers.work.handoff import Change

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
    assert other.memory.reporter.counts().erasures == 0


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
