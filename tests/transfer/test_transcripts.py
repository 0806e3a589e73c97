import io
import json
import os
import warnings
import zipfile
from datetime import UTC, datetime

import pytest
from dateutil import parser

from honcho_memory.helpers.base.errors import BadInput
from honcho_memory.helpers.transfer import records, sources, times

NOON = datetime(2026, 3, 2, 12, 0, tzinfo=UTC).timestamp()
TEXTS = ["Café opens on Fridays.", "Noted."]
LINES = [
    {
        "chat": "c1",
        "role": "user",
        "name": "Ada",
        "time": "2026-03-02T12:00:00Z",
        "id": "m1",
        "text": TEXTS[0],
    },
    {"chat": "c1", "role": "assistant", "time": "2026-03-02T12:01:00Z", "text": TEXTS[1]},
]
PLAIN = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in LINES)


def said(text, chat="c1", **more):
    return {"chat": chat, "role": "user", "text": text, **more}


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(LINES),
        json.dumps(LINES, indent=2),
        json.dumps(LINES, indent="\t").replace("\n", "\r\n"),
        "\n".join(json.dumps(line, indent=1) for line in LINES),
        PLAIN.replace('"text"', '"content"'),
        PLAIN.replace('"user"', '"USER"').replace('"assistant"', '" Assistant "').replace('"role"', '"Role"'),
        PLAIN.replace("\n", "\r\n\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", ""),
        PLAIN.replace("}", ",}"),
        f"```json\n# saved by hand\n{PLAIN}```",
        "// saved by hand\n" + json.dumps(LINES, indent=2).replace("\n  }", ",\n  }"),
        PLAIN.replace('"Noted."', '[{"type": "text", "text": "Noted."}, {"type": "image"}]'),
        *(PLAIN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-32", "cp1252")),
        f"\ufeff{PLAIN}".encode("utf-16-be"),
        json.dumps(LINES, indent=2).encode("utf-16"),
    ],
)
def test_every_spelling_of_a_transcript_holds_the_same_messages(rig, write, content):
    assert rig.take(write(content)).added == 2
    assert not rig.faults
    assert rig.rows("SELECT chat, role, name, time, source_id, text FROM entries") == [
        ("c1", "user", "Ada", NOON, "m1", TEXTS[0]),
        ("c1", "assistant", "", NOON + 60, "", TEXTS[1]),
    ]
    assert rig.take(write(LINES)).known == 2


@pytest.mark.parametrize(
    "spelling",
    [
        *("2026-03-02 12:00", "2026-03-02t12:00:00.000z", "2026-03-02T14:00+02:00", "20260302T120000Z"),
        *("2026/03/02 12:00", "02.03.2026 12:00", "2 March 2026 12:00", "Mar 2, 2026, 12:00 PM"),
        *("Mon, 02 Mar 2026 12:00:00 GMT", "Mon Mar 02 2026 13:00:00 GMT+0100 (Central European Time)"),
        *("2026-03-02 07:00 EST", "2026-03-02 12:00:00 UTC", "02-Mar-26 12:00", "20260302120000"),
        *("202603021200", "2026年3月2日 12:00", "2026-03-02 21:00 JST", "2 Mar 2026 14:00 EET"),
        *(int(NOON), NOON, str(int(NOON * 1000)), int(NOON) * 10**9),
    ],
)
def test_common_spellings_of_a_time(spelling):
    assert times.parse(spelling) == NOON


@pytest.mark.parametrize(
    "spelling", ["soon", "12:00", "March 2026", "2026-13-40", "5 Mar 2026 9:00 XYZ", -5, True]
)
def test_what_is_no_date_is_not_guessed(spelling):
    with pytest.raises(BadInput, match="is not a date"):
        times.parse(spelling)


def test_a_zone_whose_name_is_ambiguous_is_named():
    with pytest.raises(BadInput, match="write CST as an offset"):
        times.parse("2026-03-02 06:00 CST")


def test_reading_a_time_leaves_the_hosts_warnings_alone(monkeypatch):
    """The filters belong to the whole process: another thread's warning would become an error."""
    seen, parse = [], parser.parse
    monkeypatch.setattr(
        parser, "parse", lambda *a, **k: seen.append(list(warnings.filters)) or parse(*a, **k)
    )
    assert times.parse("2 March 2026 12:00") == NOON
    assert seen == [warnings.filters]


def test_an_ambiguous_date_needs_its_order(rig, write):
    path = write([said("one", time="02/03/2026 12:00"), said("two", time="25/03/2026 12:00")])
    assert rig.take(path).added == 1
    assert "in.jsonl:1:" in rig.faults[0]
    assert "--date-order" in rig.faults[0]
    assert rig.take(path, day_first=True).added == 1
    assert rig.rows("SELECT time FROM entries ORDER BY time") == [NOON, NOON + 23 * 86_400]


def test_bad_records_are_named_by_line_and_the_rest_go_in(cli, write, tmp_path):
    lines = [
        json.dumps(said("first")),
        "{broken",
        "",
        json.dumps({"chat": "c1", "role": "narrator", "text": "x"}),
        json.dumps({"role": "user", "text": "x"}),
        json.dumps(said({"a": 1})),
        "[" * 100_000,
        "17",
        json.dumps({"chat": "c1", "role": "system", "text": "Be brief."}),
        json.dumps(said("last \ud83d \0")),
    ]
    result = cli("--data", tmp_path / "d", "import", path := write("\n".join(lines)))
    assert (result.status, result.out) == (1, "Imported 2 messages, 1 left out, 6 bad.\n")
    assert [line.split(": ")[0] for line in result.err.splitlines()[:7]] == [
        *(f"{path}:{n}" for n in (2, 4, 5, 6, 7, 8)),
        "Format",
    ]


@pytest.mark.parametrize("indent", [None, 2])
def test_an_array_goes_on_after_a_broken_record(rig, write, indent):
    text = json.dumps([said(f"message {number}") for number in range(9_000)], indent=indent)
    assert rig.take(write(text.replace('"message 7"', "message 7"))).added == 8_999
    assert len(rig.faults) == 1
    assert f"in.jsonl:{2 + 5 * 7 if indent else 1}: not JSON" in rig.faults[0]


def test_an_array_that_is_cut_off_says_so(rig, write):
    assert rig.take(write(json.dumps(LINES)[:-1])).added == 2
    assert "cut off" in rig.faults[0]


@pytest.mark.parametrize(
    "content",
    [
        b"%PDF-1.7\n\x00\xff\xfe",
        "chat,role,text\nc1,user,hi\n",
        '{"name": "a package"}',
        b"\x1f\x8b\x08\0",
        b"PK\3\4x",
    ],
)
def test_an_unknown_file_is_refused_by_name_and_the_next_goes_in(rig, write, content):
    assert rig.take(write(content, "odd.json"), write(LINES)).added == 2
    assert len(rig.faults) == 1
    assert "odd.json: is " in rig.faults[0]


@pytest.mark.parametrize("name", ["in.jsonl", "memories.txt"])
def test_a_file_in_windows_1251_is_read(rig, write, name):
    text = json.dumps(said("Я пью чай"), ensure_ascii=False) if name == "in.jsonl" else "- Я пью чай"
    assert rig.take(write(text.encode("cp1251"), name)).added == 1
    assert rig.texts() == ["Я пью чай"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_the_first_accent_may_come_late_in_a_file(rig, write, encoding):
    assert rig.take(write((" " * 200_000 + "\n" + PLAIN).encode(encoding))).added == 2
    assert rig.texts() == TEXTS


def test_a_late_record_in_another_encoding_is_refused_alone(rig, write):
    other = json.dumps(said("Я пью чай"), ensure_ascii=False).encode("cp1251")
    rig.take(write(PLAIN.encode() + b" " * 200_000 + other))
    assert rig.texts() == TEXTS
    assert "in.jsonl:3: not in the encoding" in rig.faults[0]


def test_a_file_that_is_cut_off_inside_a_character_keeps_its_whole_records(rig, write):
    tally = rig.take(write((PLAIN + '{"text": "é').encode()[:-1]))
    assert (rig.texts(), tally.faults) == (TEXTS, 1)


def test_what_is_missing_empty_or_no_file_is_a_fault(rig, tmp_path):
    (tmp_path / "empty").mkdir()
    os.mkfifo(tmp_path / "pipe")
    assert rig.take(tmp_path / "absent", tmp_path / "empty", tmp_path / "pipe").faults == 3


def test_an_empty_file_is_pointed_out(rig, write):
    assert rig.take(path := write("\n")).remarks == [f"{path} is empty."]


def test_a_record_past_the_limit_is_refused_alone(rig, write, monkeypatch):
    monkeypatch.setattr(records, "LONGEST_RECORD", 300_000)
    lines = [said("a"), said("x" * 2_000_000), said("b")]
    assert rig.take(write(lines), write(json.dumps(lines, indent=1), "array.json")).faults == 2
    assert rig.texts() == ["a", "b"]
    assert [fault.split(": ")[1] for fault in rig.faults] == ["longer than 300,000 characters"] * 2


def test_a_zip_that_unpacks_past_the_limit_is_refused(rig, tmp_path, monkeypatch):
    with zipfile.ZipFile(path := tmp_path / "chats.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("../../a.jsonl", PLAIN + " " * 10_000)
        archive.writestr("__MACOSX/._a.jsonl", b"\0\5")
    with monkeypatch.context() as patch:
        patch.setattr(sources, "MOST_UNPACKED", 10_000)
        assert rig.take(path).added == 0
        assert "chats.zip: unpacks to more than" in rig.faults[0]
    assert str(rig.take(path)) == "Imported 2 messages."


def test_a_word_said_twice_is_kept_twice_and_no_more(rig, write):
    assert rig.take(write([said("yes"), said("yes"), said("yes", "c2")])).added == 3
    assert rig.take(write([said("yes")] * 3)).added == 1


def test_what_was_captured_live_is_not_doubled(rig, write):
    rig.say("yes")
    assert rig.take(path := write([said("yes"), said("yes"), said("yes", "c2")])).added == 2
    assert rig.take(path).added == 0


def test_a_stopped_import_is_resumed_and_progress_ends_at_the_whole(rig, write):
    path = write([said(f"message {number % 4000}") for number in range(5_000)])

    def stop(progress):
        if progress.percent > 50:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        rig.take(path, watch=stop)
    seen = []
    tally = rig.take(path, watch=seen.append)
    assert (tally.known, tally.added) == (2_000, 3_000)
    assert [step.done for step in seen] == sorted(step.done for step in seen)
    assert (seen[0].percent, seen[-1].percent) == (0, 100)


def test_an_import_is_redacted_and_queues_nothing(rig, write, honcho):
    rig.connect(honcho, redact_patterns=["Project [A-Z]+"])
    rig.set_secrets(DEPLOY="tangerine-42")
    rig.take(write([said("tangerine-42 opens Project OMEGA <private>my pin</private>", name="tangerine-42")]))
    assert rig.texts() == ["§§secret(DEPLOY) opens [redacted] [private]"]
    assert not rig.holds_bytes("tangerine")
    assert rig.sync().uploaded == 0
    assert rig.memory.backlog.estimate().entries == 1


def test_the_forgotten_the_private_and_the_expired_stay_out(rig, write):
    rig.say("my locker is 17", "live")
    rig.take(write([said("my badge is 23", id="m1")]))
    rig.forget("all")
    rig.memory.forgetting.keep_private("hush")
    rig.configure(retention_days=30)
    lines = [
        said("my locker  is 17", "live"),
        said("my badge is 23"),
        said("x", "hush"),
        said("y", time=NOON - 1e8),
    ]
    assert rig.take(write(lines)).left_out == 4
    assert rig.texts() == []


@pytest.mark.parametrize("setting", ["enabled", "save_messages"])
def test_nothing_is_imported_while_saving_is_off(rig, write, setting):
    rig.configure(**{setting: False})
    with pytest.raises(BadInput, match="Nothing was imported"):
        rig.take(write(LINES))


def test_an_upload_is_known_by_its_content_and_called_by_its_name(rig, write):
    faults = []
    paths = [write(PLAIN + "{", "tmp81")]
    tally = rig.memory.transfer.import_paths(
        rig.caller(""), paths, faults.append, names={paths[0]: "mine.txt"}
    )
    assert (tally.added, faults[0].split(": ")[0]) == (2, "mine.txt:3")


def test_an_answer_does_not_bring_in_the_private_passage_that_it_repeats(rig, write):
    answer = said("So your adviser is Zanzibarth Quill.") | {"role": "assistant"}
    rig.take(write([said("My adviser is <private>Zanzibarth Quill</private>"), answer]))
    assert rig.texts() == ["My adviser is [private]", "So your adviser is [private]."]


@pytest.mark.parametrize("damage", ["a name of no length", "an offset past every file"])
def test_a_damaged_zip_is_reported_or_read_as_far_as_it_can_be(rig, write, monkeypatch, damage):
    with monkeypatch.context() as patch, zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        patch.setattr(zipfile, "ZIP64_LIMIT", 0)
        archive.writestr("x", "")
        archive.writestr("b.jsonl", PLAIN)
        if damage == "a name of no length":
            archive.filelist[0].filename = ""
        else:
            archive.filelist[1].header_offset = 2**64 - 1
    added = rig.take(write(packed.getvalue(), "chats.zip")).added
    if damage == "a name of no length":
        assert (added, rig.faults) == (2, [])
    else:
        assert (added, "is a damaged ZIP" in rig.faults[0]) == (0, True)


@pytest.mark.parametrize(
    ("name", "unit", "fault"),
    [("in.json", "[] ", "1,000 empty lists in a row"), ("MEMORY.md", "- a\n", "more than 20,000 memories")],
)
def test_a_file_of_endless_trifles_is_refused(rig, write, name, unit, fault):
    rig.take(write(unit * 21_000, name))
    assert (rig.texts(), fault in rig.faults[0]) == ([], True)


@pytest.mark.parametrize(
    "content",
    [
        [said("The kiln is lit.", time="2099-01-01T00:00:00Z")],
        [{"role": "user", "content": "The kiln is lit.", "timestamp": "2569-03-02"}],
        "### [S001] Quote paths\n- **Learned**: 2099-12-27\n> It has bitten us.\n",
    ],
)
def test_what_is_dated_in_the_future_gets_the_time_of_the_import(rig, write, content):
    tally = rig.take(path := write(content))

    assert rig.rows("SELECT time FROM entries") == [rig.now]
    assert "future" in " ".join(tally.remarks)
    rig.pause(60)
    assert rig.take(path).added == 0


def test_a_saved_chat_from_a_clock_that_ran_ahead_gets_the_time_of_the_import(rig, chat):
    now, rig.now = rig.now, 4e9
    path = chat().turn("Light the kiln.", "It is lit.").save()
    rig.now = now

    rig.take(path)

    assert rig.rows("SELECT time FROM entries") == [now, now]


def test_a_label_above_a_list_stays_with_its_items(rig, write):
    rig.take(write("Dislikes:\n- cilantro\n- olives\n\nPronouns:\nTime zone: UTC\n", "memories.txt"))

    assert set(rig.texts()) == {"Dislikes: cilantro", "Dislikes: olives", "Time zone: UTC"}
