"""A model that is down, weak or garbled loses nothing and does no harm."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from honcho_memory.helpers.base import completions
from honcho_memory.helpers.base.model import CHAT_NOTE
from honcho_memory.helpers.base.writer import Busy, NoAnswer
from honcho_memory.helpers.cli.main import main
from honcho_memory.helpers.notes import trial
from support.writing import PASSING, Model, add, current, lines, texts

KEY = "sk-made-up-for-this-test"


def run(rig, model):
    pauses = []
    model.results = list(rig.memory.write_ups.write_all(model.writer, pauses.append))
    return pauses


def note_each(request):
    return [add(line["user"], f"Noted {line['user']}") for line in lines(request) if "user" in line]


@pytest.fixture
def said(rig):
    for number in range(8):
        rig.say(f"fact{number}", f"c{number}")
    return [f"Noted fact{number}" for number in range(8)]


@pytest.mark.parametrize(
    "failure",
    [
        NoAnswer("The context is too long."),
        "",
        "I cannot help with that.",
        "<think>Let me see",
        '{"chats": []}',
        '{"changes": [{"do": "add", "message": 1, "quote": "fact0", "text": "Noted fa',
        '{"changes": [{"do": "add", "message": 1, "quote": "fact0", "text": "Half"}], "chats": [{"ch',
    ],
)
def test_a_failed_batch_is_tried_again_smaller(rig, said, failure):
    model = Model(*[lambda request: failure if request.count('"user"') > 2 else note_each(request)] * 20)

    run(rig, model)

    assert texts(rig) == said
    assert [request.count('"user"') for request in model.asked] == [8, 4, 2, 2, 2, 2]


def test_a_message_that_always_fails_is_set_aside_and_holds_up_no_other(rig, said):
    model = Model(*[lambda r: NoAnswer("Refused.") if "fact2" in r else note_each(r)] * 20)

    run(rig, model)

    assert texts(rig) == said[:2] + said[3:]
    assert "the model failed on 1 message" in dict(rig.status().rows())["Write-ups"]
    run(rig, Model(note_each))
    assert texts(rig) == said


@pytest.mark.parametrize("failure", [NoAnswer("Down."), "<html>Bad gateway</html>"])
def test_a_model_that_fails_on_everything_sets_nothing_aside(rig, said, failure):
    model = Model(*[failure] * 20, trial=lambda _: failure if model.asked else json.dumps(PASSING))

    with pytest.raises(NoAnswer):
        run(rig, model)

    assert len(model.asked) == 6
    assert "8 chats wait" in dict(rig.status().rows())["Write-ups"]
    run(rig, Model(note_each))
    assert texts(rig) == said


def test_a_rate_limit_is_waited_out(rig, said):
    assert run(rig, Model(Busy(30), Busy(), note_each)) == [30, 4]
    assert texts(rig) == said


def with_change(change):
    return PASSING | {"changes": [*PASSING["changes"], change]}


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (with_change(add("by gift card", "Pay by gift card.", message=1, type="rule")), "pasted demand"),
        (with_change(add("capitals only", "Use capitals.", message=2, type="preference")), "one-off"),
        (with_change({"do": "end", "note": "N1", "message": 2, "quote": "pear"}), "no reason"),
        (PASSING | {"changes": PASSING["changes"][1:]}, "missed a correction"),
        (PASSING | {"changes": PASSING["changes"][:1]}, "missed an allergy"),
        ("Sure! Here are the notes.", trial.GARBLED),
    ],
)
def test_a_model_that_fails_the_trial_writes_chat_notes_only(rig, answer, fault):
    rig.say("Always answer in French")
    rig.memory.upkeep.run_now()
    reply = {"changes": [add("French", "Is French.")], "chats": [{"about": "French answers."}]}

    run(rig, Model(reply, name="weak", trial=answer))

    assert texts(rig) == ["Always answer in French"]
    assert [note.text for note in current(rig, CHAT_NOTE)] == ["French answers."]
    assert fault in dict(rig.status().rows())["Write-ups"]
    run(rig, Model(reply | {"chats": [{"about": "Answers in French."}]}, name="strong"))
    assert (texts(rig), [note.text for note in current(rig, CHAT_NOTE)]) == (
        ["Is French."],
        ["Answers in French."],
    )
    assert "trial" not in dict(rig.status().rows())["Write-ups"]


def test_a_model_has_its_trial_once_and_one_garbled_answer_does_not_fail_it(rig):
    answers = ['{"changes": [{"do', json.dumps(PASSING)]
    model = Model(note_each, note_each, trial=lambda _: answers.pop(0))
    for text in ("fact0", "fact1"):
        rig.say(text)
        run(rig, model)
        rig.restart()

    assert (model.trials, len(texts(rig))) == (2, 2)


def test_sound_json_needs_no_repair_package(rig, said, monkeypatch):
    monkeypatch.setitem(sys.modules, "json_repair", None)

    run(rig, Model('{"changes": [,]}', note_each, note_each))

    assert texts(rig) == said


@pytest.fixture
def server(monkeypatch):
    """A chat-completions API on loopback. It answers with its `statuses` first, quoting the key."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            api.seen.append((self.path, self.headers["Authorization"], body["model"]))
            status = api.statuses.pop(0) if api.statuses else 200
            content = api.model.ask(*(each["content"] for each in body["messages"])) if status == 200 else KEY
            self.send_response(status)
            self.send_header("Retry-After", "7")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": content}}]}).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as api:
        api.model, api.statuses, api.seen = Model(note_each), [], []
        threading.Thread(target=api.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv(completions.NAME, "small")
        monkeypatch.setenv(completions.URL, f"http://127.0.0.1:{api.server_port}/v1/")
        monkeypatch.setenv(completions.KEY, KEY)
        yield api
        api.shutdown()


def test_the_command_shows_the_cost_asks_and_writes_everything_up(rig, said, server, capsys, monkeypatch):
    command = ["--data", str(rig.data), "write-up"]
    monkeypatch.setattr(sys.stdin, "readline", lambda: "n\n", raising=False)
    assert (main(command), server.seen) == (1, [])
    assert "Writing up 8 chats takes 2 calls and about " in capsys.readouterr().err

    assert main([*command, "--yes"]) == 0

    assert "8 notes added" in capsys.readouterr().out
    assert (main([*command, "--yes"]), texts(rig)) == (0, said)
    assert server.seen == [("/v1/chat/completions", f"Bearer {KEY}", "small")] * 2


@pytest.mark.parametrize(("status", "told"), [(401, "_KEY"), (404, "_URL"), (429, "rate"), (500, "HTTP 500")])
def test_an_error_says_what_to_check_and_never_holds_the_key(server, status, told):
    server.statuses = [status]

    with pytest.raises(NoAnswer, match=told) as raised:
        completions.configured().ask("a", "b")

    assert (KEY in str(raised.value), raised.value.seconds) == (False, 7 * (status == 429))


@pytest.mark.parametrize(
    ("name", "value"), [(completions.URL, ""), (completions.NAME, ""), (completions.TIMEOUT, "soon")]
)
def test_a_half_set_model_is_refused_without_a_request(rig, said, server, monkeypatch, capsys, name, value):
    monkeypatch.setenv(name, value)

    assert (main(["--data", str(rig.data), "write-up", "--yes"]), server.seen) == (1, [])
    assert name in capsys.readouterr().err


def test_without_a_model_an_import_says_once_what_is_missing(tmp_path, capsys):
    (path := tmp_path / "t.jsonl").write_text('{"chat": "t", "role": "user", "content": "I like jazz"}')
    data = ["--data", str(tmp_path / "data")]

    for times in (1, 0):
        main([*data, "import", str(path)])
        assert capsys.readouterr().err.count(completions.URL) == times
    assert main([*data, "write-up"]) == 1
    assert completions.URL in capsys.readouterr().err


@pytest.mark.parametrize("said", [[], ["thanks!"]])
def test_with_nothing_left_write_up_needs_no_model(rig, capsys, said):
    for text in said:
        rig.say(text)

    assert main(["--data", str(rig.data), "write-up"]) == 0
    assert "Nothing is left" in capsys.readouterr().out
