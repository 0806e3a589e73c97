import json

import pytest

SECRET = "Sunfl0wer" + "!88"
TOLD, ECHO = f"the wifi pw is {SECRET} is that why", f"{SECRET} has a zero in it."


def stored(rig):
    rig.memory.upkeep.run_now()
    return rig.rows("SELECT text FROM entries WHERE kind = 'message' ORDER BY id")


@pytest.mark.parametrize(
    ("told", "echo", "kept"),
    [
        (TOLD, ECHO, "[redacted] has a zero in it."),
        (
            "my bank pin is 7391",
            "7391 is weak, but 173912 is a number.",
            "[redacted] is weak, but 173912 is a number.",
        ),
        ("mysql -u ada -pS3cret_x shop", "Try quoting S3cret_x.", "Try quoting [redacted]."),
        ("my email passwrd is bluebadger77", "Change bluebadger77.", "Change [redacted]."),
        ("it ends 04/28 cvv 737", "Noted.", "Noted."),
        ("POSTGRES_PASSWORD=postgres", "Restart postgres.", "Restart postgres."),
    ],
)
def test_an_answer_does_not_keep_the_secret_that_it_repeats(rig, told, echo, kept):
    rig.say(told)
    rig.say(echo, role="assistant")

    request, answer = stored(rig)
    assert "[redacted]" in request
    assert answer == kept


def test_other_chats_and_other_pins_are_left_alone(rig):
    texts = ["my pin is 2024", "the GPIO pin is 17, and the pin is 2024.10 for black"]
    for number, text in enumerate(texts):
        rig.say(text, f"chat{number}")

    assert stored(rig) == ["my pin is [redacted]", texts[1]]


def test_an_import_does_not_keep_it_either(rig, tmp_path):
    lines = [{"chat": "c", "role": "user", "text": TOLD}, {"chat": "c", "role": "assistant", "text": ECHO}]
    (path := tmp_path / "chats.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))

    rig.take(path)
    rig.take(path)

    assert stored(rig) == [TOLD.replace(SECRET, "[redacted]"), ECHO.replace(SECRET, "[redacted]")]


def test_the_secrets_in_many_commands_do_not_push_it_out(rig):
    rig.say(TOLD)
    for number in range(30):
        rig.memory.work.log_activity(rig.caller(), "ran", f"sshpass -p S3cret_{number} ssh pi", "ok")
    rig.say(ECHO)

    assert stored(rig)[-1] == ECHO.replace(SECRET, "[redacted]")


def test_no_command_note_handoff_or_query_keeps_it(rig, honcho):
    rig.connect(honcho)
    rig.say(TOLD)

    rig.memory.work.log_activity(rig.caller(), "ran", f"./join.sh home {SECRET}", "ok")
    rig.tool("remember", {"text": f"The home network takes {SECRET}"}, "c1")
    rig.tool("handoff", {"title": "Join the network", "next": f"try {SECRET} again"}, "c1")
    rig.tool("search", {"query": f"network {SECRET}"}, "c1")
    rig.recall(f"does {SECRET} work for the printer?", "c1")
    rig.sync()

    assert len([text for text in rig.texts() if "[redacted]" in text]) == 4
    assert honcho.saw("printer")
    assert not rig.holds_bytes(SECRET)
    assert not honcho.saw(SECRET)


@pytest.mark.parametrize("name", ["list.md", "MEMORY.md", "AGENTS.md"])
def test_a_file_is_redacted_before_it_is_cut_into_notes_or_pages(rig, tmp_path, name):
    filler = "".join(f"- Shelf {number} holds the jars\n" for number in range(30))
    key = f"-----BEGIN PRIVATE KEY-----\n{'MIIEvQIBADANBgkq' * 4}\n-----END PRIVATE KEY-----\n"
    text = f"- Likes tea\n{key}<private>\n{filler}## Health\n- Has lupus\n</private>\n- Swims on Fridays\n"
    (path := tmp_path / name).write_text(text)

    rig.take(path)

    held = [rig.holds_bytes(each) for each in ("Likes tea", "Swims on Fridays", "lupus", "MIIEvQIB")]
    assert held == [True, True, False, False]


@pytest.mark.parametrize("name", ["list.md", "MEMORY.md", "AGENTS.md"])
def test_a_file_that_speaks_of_the_private_tag_keeps_what_follows(rig, tmp_path, name):
    text = "- Uses `<private>` tags\n- Is <private>Quillon</private>\n- Swims on Fridays\n- <private>lupus\n"
    (path := tmp_path / name).write_text(text)

    rig.take(path)

    assert [rig.holds_bytes(each) for each in ("Swims on Fridays", "Quillon", "lupus")] == [
        True,
        False,
        False,
    ]
