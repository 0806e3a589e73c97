"""ZIPs, the parts of an export, and files that are cut off or made to waste time."""

import io
import json
import zipfile

import pytest


def chat(name, count=1):
    messages = [{"uuid": f"{name}{n}", "sender": "human", "text": f"Words {n}"} for n in range(count)]
    return {"uuid": name, "chat_messages": messages}


def packed(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


PART = packed({"conversations.json": json.dumps([chat("a")])})


def test_the_chats_in_an_inner_zip_are_read_and_its_attachments_are_counted(rig, write):
    members = {
        "User Online Activity/Conversations_1-chatgpt-0001.zip": PART,
        "User Online Activity/Files_1-files-0001.zip": packed({"AGENTS.md": "Attached"}),
        "report.html": "<html>",
    }
    tally = rig.take(write(packed(members), "portal.zip"))
    assert (rig.texts(), rig.faults, +tally.reasons) == (["Words 0"], [], {"files that hold no chats": 2})


@pytest.mark.parametrize("given", ["export", "export/manifest-1.json"])
def test_a_manifest_brings_the_parts_beside_it_and_names_the_missing(rig, write, tmp_path, given):
    names = ("conversations-000.zip", "memories-000.zip")
    files = [{"filename": name, "export_url": "https://example.com/once"} for name in names]
    write(json.dumps({"data_files": files}), "export/manifest-1.json")
    write(PART, "export/conversations-000.zip")

    tally = rig.take(tmp_path / given)

    assert (tally.added, tally.known) == (1, 0)
    assert [fault.split(": ")[-1] for fault in rig.faults] == ["memories-000.zip"]


@pytest.mark.parametrize("depth", [1, 2])
def test_a_zip_of_blank_lines_is_refused_unread(rig, write, depth):
    data = packed({"a.jsonl": b"\n" * 60_000_000})
    rig.take(write(data if depth == 1 else packed({"inner.zip": data}), "blank.zip"))
    assert ["unpacks to more than 50 MB" in fault for fault in rig.faults] == [True]


def test_zips_do_not_nest_without_end(rig, write):
    data = PART
    for _ in range(5):
        data = packed({"inner.zip": data})
    rig.take(write(data, "deep.zip"))
    assert ["lies within 3 other ZIPs" in fault for fault in rig.faults] == [True]


def test_a_file_of_bad_lines_is_given_up(rig, write):
    tally = rig.take(write(json.dumps(chat("a")) + "\nx" * 50_000))
    assert (tally.added, tally.faults, "bad records in a row" in rig.faults[-1]) == (1, 1_001, True)


def test_blank_lines_show_progress(rig, write):
    seen = []
    rig.take(write("\n" * 1_000_000), watch=seen.append)
    assert len({each.percent for each in seen}) > 10


@pytest.mark.parametrize("indent", [None, 2])
def test_wherever_an_export_is_cut_off_one_sentence_says_so(rig, write, indent):
    text = json.dumps([chat("a", 3) | {"x": [True, -1.5e3, "é"]}, chat("b", 3)], indent=indent)
    for end in range(1, len(text), 5):
        rig.take(write(text[:end]), dry_run=True)
        assert ["is incomplete" in fault for fault in rig.faults] == [True], text[:end]


@pytest.mark.parametrize("lost", [1, 20, 60])
def test_a_zip_and_an_own_export_that_are_cut_off_say_so_too(rig, other, write, tmp_path, lost):
    rig.say("hello")
    rig.memory.transfer.export(path := tmp_path / "export.jsonl")
    other.take(write(path.read_bytes()[: -1 - lost]), write(PART[:-lost], "part.zip"))
    assert ["is incomplete" in fault for fault in other.faults] == [True, True]


def test_undoing_names_the_edited_messages_that_stay(rig, write):
    number = rig.take(write([chat("a", 2)])).number
    key = rig.rows("SELECT key FROM entries")[0]
    rig.memory.edits.reword(rig.caller(""), key, "My own words")

    question, said = rig.memory.transfer.preview_undo(number).question, rig.memory.transfer.undo(number)

    assert all("edited since stays: “My own words”" in each for each in (question, said))
    assert rig.texts() == ["My own words"]


def test_undoing_takes_what_a_forget_has_left_of_a_message(rig, write):
    said = {"chat": "a", "role": "user", "text": "Dana is sober. Any gift ideas for a gardener?"}
    number = rig.take(write([said])).number
    rig.forget("match", "sober")
    assert rig.texts() == ["Any gift ideas for a gardener?"]

    assert rig.memory.transfer.undo(number) == "Removed 1 entry."
    assert rig.texts() == []


def test_a_files_name_leaves_the_list_only_when_its_words_are_forgotten(rig, write):
    rig.take(write([chat("a", 2)], "wombat.jsonl"))
    rig.forget("entry", rig.rows("SELECT key FROM entries")[0])
    assert [each.files for each in rig.memory.transfer.imports()] == ["wombat.jsonl"]

    rig.say("I keep a wombat.")
    rig.forget("match", "wombat")

    assert not rig.holds_bytes("wombat")
